"""One ship's rows, as the physics model is fitted to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from shaftpower_assets.intake.inventory import TrialPoint
from shaftpower_assets.models.law.history import History
from shaftpower_assets.models.law.level import States

_PERIOD_DAYS = 7
_FEWEST_PERIODS = 20


@dataclass(frozen=True)
class TrainingRows:
    """Rows in order of time, with positive speed and power; and what is known of their faults."""

    rows: pd.DataFrame
    history: History
    has_hull: bool = True  # one voyage is too short to show a hull's changes
    trials: Sequence[TrialPoint] = ()
    states: States = field(default_factory=States)
    reversed_directions: tuple[str, ...] = ()

    @cached_property
    def days(self) -> np.ndarray:
        return self.history.days_on_record(self.rows)

    @cached_property
    def period_of_row(self) -> np.ndarray:
        """The state-space model's time steps: weeks, or less in a short record, cut at events."""
        length = np.clip(np.ptp(self.days) // _FEWEST_PERIODS, 1, _PERIOD_DAYS)
        events = [self.history.day_of(event.day) for event in self.history.events]
        periods = self.days // length + np.searchsorted(events, self.days, side="right")
        return np.unique(periods, return_inverse=True)[1]

    @cached_property
    def first_rows(self) -> np.ndarray:
        """Of each period."""
        return np.flatnonzero(np.diff(self.period_of_row, prepend=-1))

    @property
    def true_rows(self) -> pd.DataFrame:
        """The rows, with the power meter's known error taken out."""
        gain = np.exp(self.states.meter.at(self.days))
        return self.rows.assign(shaft_power_kw=self.rows["shaft_power_kw"] / gain)
