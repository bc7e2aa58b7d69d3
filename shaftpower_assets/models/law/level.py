"""The estimated states of the hull and the instruments, as a model stores them.

`state_space` says what the states are, and `estimation` finds them. Days are days on record.
"""

import numpy as np
from pydantic import BaseModel

Z_90 = 1.645
USUAL_GAP_DAYS = 14  # between two rows. A longer gap is a stay in which a hull fouls.


class LevelShift(BaseModel, frozen=True):
    """A change between two rows. Its size is the rows' own estimate, with no prior."""

    after_day: float
    first_day: float
    size: float
    sd: float
    events: tuple[str, ...] = ()  # the kinds of event that are logged then

    @property
    def is_at_sea(self) -> bool:
        """Neither logged work nor a long stay explains it."""
        return not self.events and self.first_day - self.after_day <= USUAL_GAP_DAYS

    @property
    def is_logged(self) -> bool:
        """Of an instrument's step."""
        return "sensor_calibration" in self.events


class Level(BaseModel, frozen=True):
    """A state's path in logarithms: straight between knots, and flat beyond them."""

    days: tuple[float, ...] = (0.0,)
    values: tuple[float, ...] = (0.0,)
    steps: tuple[LevelShift, ...] = ()
    sd: float = 0.0  # of an instrument's last value
    # For each of the last periods, the estimate from the rows up to its end.
    filtered: tuple[float, ...] = ()

    def at(self, days: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.interp(days, self.days, self.values))

    def since_start(self) -> "Level":
        shifted = {n: np.subtract(getattr(self, n), self.values[0]) for n in ("values", "filtered")}
        return Level(days=self.days, sd=self.sd, **shifted)


class States(BaseModel, frozen=True):
    """An instrument is None if the ship lacks it, or has nothing to hold it against."""

    hull: Level = Level()  # ln(calm-water power)
    hull_covariance: tuple[tuple[float, ...], ...] = ((0.0,),)  # between its knots
    fouling_per_day: float = 0.0  # the hull's mean rise between steps
    suspected: Level = Level()  # the part of its rise that may be steps, and so no fouling
    meter: Level = Level()  # ln(the power meter's reading ÷ the true power), as far as it lasts
    meter_error: Level = Level()  # the rest of that, which fades within weeks
    fuel: Level | None = None  # ln(MJ of fuel for a true kWh), at the usual load
    fuel_level_sd: float = 0.0  # of its last value. `fuel.sd` is that of the change since the first
    log: Level | None = None  # ln(reported ÷ true speed through water)
    load: Level | None = None  # ln(true power ÷ rpm³)

    @property
    def step_days(self) -> list[float]:
        """The days on which the hull or the power meter stepped."""
        return [step.first_day for step in (*self.hull.steps, *self.meter.steps)]

    def hull_sd(self, days: np.ndarray, since: np.ndarray | None) -> np.ndarray:
        """Of the hull's level on each day, less its mean over `since` if given."""

        def weights(on: np.ndarray) -> np.ndarray:
            knots = self.hull.days
            return np.column_stack([np.interp(on, knots, one) for one in np.eye(len(knots))])

        contrast = weights(days) - (0 if since is None else weights(since).mean(axis=0))
        variance = (contrast @ np.array(self.hull_covariance) * contrast).sum(axis=1)
        return np.sqrt(variance.clip(0))
