"""The slow wander in a ship's power that no predictor explains: paint, fouling, sensors.

It is a Gaussian process in time. Allowing for it keeps the law's coefficients from standing in
for the date, and lets a forecast start from where the ship is now.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel

# Standard deviations of the logarithm of power, and how long each part is remembered.
SHIP_SPREAD = 0.05
LASTING_SPREAD = 0.04
LASTING_DAYS = 300.0
PASSING_SPREAD = 0.02
PASSING_DAYS = 4.0
KEPT_AFTER_CLEANING = 0.5

_MAX_PERIODS = 150


class Drift(BaseModel, frozen=True):
    """The lasting part, by days on record. Beyond the record it fades to the ship's own level."""

    days: tuple[float, ...] = (0.0,)
    levels: tuple[float, ...] = (0.0,)
    ship_level: float = 0.0

    def at(self, days: np.ndarray) -> np.ndarray:
        days = np.nan_to_num(days, nan=self.days[-1])
        beyond_days = np.abs(days - np.clip(days, self.days[0], self.days[-1]))
        level = np.interp(days, self.days, self.levels) * np.exp(-beyond_days / LASTING_DAYS)
        return self.ship_level + level


@dataclass(frozen=True)
class Periods:
    """One ship's rows in short runs of time that share a level."""

    rows: slice
    starts: np.ndarray  # the first row of each period
    days: np.ndarray
    lasting: np.ndarray  # covariances between periods
    covariance: np.ndarray

    @classmethod
    def of(cls, rows: slice, days: np.ndarray, cleaned_days: np.ndarray) -> Self:
        """`days` are in order; `cleaned_days` gives each row's last cleaning on the same clock."""
        whole_days = np.floor(days)
        length_days = np.ceil(len(np.unique(whole_days)) / _MAX_PERIODS)
        is_cleaned = np.diff(cleaned_days, prepend=cleaned_days[0]) > 0.5
        starts = np.flatnonzero(
            is_cleaned | (np.diff(whole_days // length_days, prepend=-np.inf) != 0)
        )
        centres = np.add.reduceat(days, starts) / np.diff(starts, append=len(days))
        cleanings = np.cumsum(is_cleaned)[starts]
        apart_days = np.abs(centres[:, None] - centres)
        lasting = LASTING_SPREAD**2 * np.exp(-apart_days / LASTING_DAYS)
        lasting *= KEPT_AFTER_CLEANING ** np.abs(cleanings[:, None] - cleanings)
        passing = PASSING_SPREAD**2 * np.exp(-apart_days / PASSING_DAYS)
        return cls(rows, starts, centres, lasting, SHIP_SPREAD**2 + lasting + passing)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[self.rows], self.starts)

    def spread_to_rows(self, levels: np.ndarray) -> np.ndarray:
        return np.repeat(levels, np.diff(self.starts, append=self.rows.stop - self.rows.start))

    def drift(self, pulls: np.ndarray) -> Drift:
        """The drift for the process's dual weights, whose levels are `covariance @ pulls`."""
        return Drift(
            days=tuple(self.days),
            levels=tuple(self.lasting @ pulls),
            ship_level=SHIP_SPREAD**2 * pulls.sum(),
        )
