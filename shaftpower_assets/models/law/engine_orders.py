"""What changes of engine order say about the exponent of speed.

The weather is much the same two hours before a change and two hours after it, so each change is
a small speed trial. Only a log is fine enough to show them.
"""

import numpy as np
import pandas as pd

from shaftpower_assets.features.derived import values, water_speed_kn
from shaftpower_assets.intake.arrays import MAD_TO_SD

STEADY_HOURS = 2
FEWEST_CHANGES = 5
# In ln(power): the least that counts as a change, and the most that counts as steady.
_CHANGE = 0.1
_STEADY = 0.04
# Of the exponent: ships slow down near land, so no number of changes settles it better.
_LEAST_SD = 0.12


def order_changes(
    rows: pd.DataFrame, days: np.ndarray, *more: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The means of the steady spells before and after each change of power.

    Each has a row for each change, and the columns ln(power), ln(speed) and each of `more`.
    """
    columns = np.log(values(rows, "shaft_power_kw")), np.log(water_speed_kn(rows)), *more
    hours, hour = np.unique((days * 24 + 1e-6) // 1, return_inverse=True)
    means = np.column_stack([np.bincount(hour, of) / np.bincount(hour) for of in columns])
    # Steady spells of two hours, by their first.
    spells = np.flatnonzero((np.diff(hours) == 1) & (np.abs(np.diff(means[:, 0])) < _STEADY))
    starts = hours[spells]
    means = (means[spells] + means[spells + 1]) / 2
    after = np.minimum(np.searchsorted(starts, starts + STEADY_HOURS + 1), len(starts) - 1)
    is_change = np.isin(starts[after] - starts, (STEADY_HOURS + 1, STEADY_HOURS + 2))
    is_change &= np.abs(means[after, 0] - means[:, 0]) > _CHANGE
    # Of several spells that lead up to one change, the last stands for it.
    before = np.flatnonzero(is_change)
    before = before[np.diff(starts[before], append=np.inf) > STEADY_HOURS]
    return means[before], means[after[before]]


def measured_exponent(log_power: np.ndarray, log_speed: np.ndarray) -> tuple[float, float] | None:
    """The exponent and its sd, from each change's rise in both; None if they cannot say.

    Power is what was ordered, so the errors are in speed.
    """
    if len(log_power) < FEWEST_CHANGES:
        return None
    ratios = log_speed / log_power
    weights = log_power**2
    scatter = MAD_TO_SD * np.median(np.abs(ratios - np.median(ratios)))
    ratios = ratios.clip(np.median(ratios) - 2 * scatter, np.median(ratios) + 2 * scatter)
    inverse = np.average(ratios, weights=weights)
    if inverse <= 0.1:
        return None
    error = np.sqrt(np.sum((weights * (ratios - inverse)) ** 2)) / weights.sum()
    return 1 / inverse, float(np.hypot(error / inverse**2, _LEAST_SD))
