"""Small functions of one array, in which NaN is a missing value."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from shaftpower_assets.intake.inventory import Interval

# A normal distribution's standard deviation over its median absolute deviation.
MAD_TO_SD = 1.4826


def filled(values: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
    return np.where(np.isnan(values), otherwise, values)


def positive(values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, values, np.nan)


def typical(values: np.ndarray) -> float:
    """The median of the values that are neither zero nor missing, from a sample if many."""
    sample = values[:: len(values) // 5000 + 1]
    sample = sample[np.abs(sample) > 0]
    return float(np.median(sample)) if len(sample) else np.nan


def circular_mean_deg(degrees: np.ndarray, mean: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The direction of the unit vectors' `mean`."""
    # Single precision is several times faster, and good to 0.0001°.
    angles = np.radians(degrees, dtype=np.float32)
    return np.round(np.degrees(np.arctan2(mean(np.sin(angles)), mean(np.cos(angles)))), 3) % 360


def runs(keys: np.ndarray) -> list[slice]:
    """The stretches of equal keys."""
    edges = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(keys)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop]


def intervals(times: np.ndarray, longest_gap: int) -> list[Interval]:
    """Sorted times as stretches, broken where none falls for longer than `longest_gap`."""
    stretches = np.split(times, np.flatnonzero(np.diff(times) > longest_gap) + 1)
    return [(int(stretch[0]), int(stretch[-1])) for stretch in stretches if len(stretch)]
