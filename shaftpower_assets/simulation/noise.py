"""Random signals that persist, as weather and sensor errors do."""

import numpy as np

LASTING_H = 24 * 22  # gives `wander` a correlation time of about 18 days


def wander(rng: np.random.Generator, hours: np.ndarray, memory_h: float) -> np.ndarray:
    """A standard normal signal that forgets its value in about `memory_h`."""
    position = hours / memory_h + rng.random()
    knot = position.astype(int)
    draws = rng.standard_normal(knot[-1] + 2)
    # Sine and cosine weights keep the variance at 1 between the knots.
    phase = (position - knot) * (np.pi / 2)
    return draws[knot] * np.cos(phase) + draws[knot + 1] * np.sin(phase)


def outages(rng: np.random.Generator, rows: int, share: float, run_rows: int = 1) -> np.ndarray:
    """A mask over about `share` of the rows, in runs of `run_rows`."""
    runs = -(-rows // run_rows)
    failed = rng.choice(runs, size=round(share * runs), replace=False)
    return np.isin(np.arange(rows) // run_rows, failed)
