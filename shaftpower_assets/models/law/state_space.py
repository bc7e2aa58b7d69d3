"""The state-space model of the hull, the instruments and the errors that pass.

A period of about a week gives up to four signals, all in logarithms:

    power   measured ÷ modelled power   = hull + meter − k·log + sea + meter error + speed error
    load    power ÷ rpm³                = b·(hull + sea) + meter + propeller + meter error
    sfoc    fuel energy ÷ metered work  = fuel − meter − meter error + fuel error
    ratio   log speed ÷ ground speed    = log + current

each with white noise. k is about the exponent of speed, and b is `LOAD_SHARE`. So a real loss
shows in power and load but not in sfoc, and a wrong power meter shows alike in all three.

The hull is a local linear trend, the power meter moves only at breaks, the other instruments are
random walks, and the passing errors are Ornstein-Uhlenbeck processes: a structural time series
model (Harvey, "Forecasting, Structural Time Series Models and the Kalman Filter", 1989). The priors
are this project's judgement from five years of noon reports of container ships. Each ship's rows
then rescale the variances.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from shaftpower_assets.models.law.kalman import Smoothed, smooth
from shaftpower_assets.models.law.training_rows import TrainingRows

YEAR_DAYS = 365.25
_FOULING_PER_YEAR = 0.02  # in ln(power): what a dock wins back, over the five years between two
_DOCK_GAIN = 0.11  # ten dry docks won 3.7 ± 5.7 points. Other work is not presumed to help.
LOAD_SHARE = 0.4  # of a rise in resistance, what shows in the propeller's load
# The prior of a variance counts as so many observations of it. Passing errors differ more by ship.
_LASTING_COUNT = 5.0
_PASSING_COUNT = 1.5
_MOST_PASSING_SD = 0.06  # of the prior, however noisy the days are


class Component(NamedTuple):
    """A state. It exists if the ship has the signals that it `needs`."""

    needs: tuple[str, ...]
    loadings: Mapping[str, float]  # by signal
    # A random walk's in a year; else the stationary sd, for a passing error as a share of the
    # white noise of the last signal that it needs.
    sd: float
    fades_in_days: float = np.inf
    first_sd: float = 0.0
    event_sds: Mapping[str, float] = {}  # of its jump at an event


HULL_WORK = {"dry_dock": 0.16, "coating": 0.15, "hull_cleaning": 0.1, "retrofit": 0.06}
HULL_WORK |= {"propeller_polish": 0.02}
_PROPELLER_WORK = {"dry_dock": 0.04, "retrofit": 0.1, "propeller_polish": 0.015}
_CALIBRATED = "sensor_calibration"
_FUEL_WORK = {"dry_dock": 0.02, _CALIBRATED: 0.02}
_LOG_WORK = {"dry_dock": 0.02, _CALIBRATED: 0.04}  # its sensor fouls, and is cleaned with the hull
_RESISTANCE = {"power": 1, "load": LOAD_SHARE}
_METER = {"power": 1, "load": 1, "sfoc": -1}
COMPONENTS = {
    "hull": Component(("power",), _RESISTANCE, 0.035, np.inf, 3, HULL_WORK),
    "hull_rate": Component(("power",), {}, 0.07, 2 * YEAR_DAYS),
    # A power meter is right until an event or a break says otherwise.
    "meter": Component(("power",), _METER, 0, event_sds={_CALIBRATED: 0.07}),
    "propeller": Component(("load",), {"load": 1}, 0.02, np.inf, 10, _PROPELLER_WORK),
    "fuel": Component(("sfoc",), {"sfoc": 1}, 0.02, np.inf, 10, _FUEL_WORK),
    "log": Component(("ratio",), {"ratio": 1}, 0.012, np.inf, 0.05, _LOG_WORK),
    # An instrument has no steady drift until a break starts one.
    "meter_rate": Component(("load or sfoc",), {}, 0),
    "fuel_rate": Component(("sfoc",), {}, 0),
    "log_rate": Component(("ratio",), {}, 0),
}
# Errors that pass, with the days in which they fade. Each also has a part that fades in a day.
_ERRORS: dict[str, tuple[tuple[str, ...], Mapping[str, float], float]] = {
    "sea": (("power",), _RESISTANCE, 10),
    "speed_error": (("load", "power"), {"power": 1}, 10),
    "meter_error": (("load or sfoc",), _METER, 18),
    "fuel_error": (("sfoc",), {"sfoc": 1}, 18),
    "current": (("ratio",), {"ratio": 1}, 18),
}
PASSING_STATES = {
    name + suffix: Component(needs, loadings, sd=1, fades_in_days=days)
    for name, (needs, loadings, spell_days) in _ERRORS.items()
    for suffix, days in (("", spell_days), ("_of_days", 1))
}
COMPONENTS |= PASSING_STATES


class StateSpace:
    """The model's matrices on one ship's periods. Learning and breaks change them in place."""

    def __init__(self, record: TrainingRows, noise: Mapping[str, float]) -> None:
        """`noise` has each signal's white sd on a whole, calm day."""
        self.days = days = record.days[record.first_rows]
        known = dict(noise)
        if witness := noise.get("load", noise.get("sfoc")):
            known["load or sfoc"] = witness
        parts = {name: of for name, of in COMPONENTS.items() if known.keys() >= {*of.needs}}
        self.place = {name: place for place, name in enumerate(parts)}
        self.gaps = np.diff(days, prepend=days[0])
        fades, sds = np.array([(of.fades_in_days, of.sd) for of in parts.values()]).T
        guesses = [min(known[of.needs[-1]], _MOST_PASSING_SD) for of in parts.values()]
        self._is_passing = np.isin(list(parts), list(PASSING_STATES))
        sds *= np.where(self._is_passing, guesses, 1)
        kept = np.exp(-self.gaps[:, None] / fades)
        kept[0] = 0
        self.transitions = kept[:, :, None] * np.eye(len(parts))
        years = self.gaps / YEAR_DAYS
        for name in (name for name in parts if f"{name}_rate" in parts):
            self.transitions[:, self.place[name], self.place[f"{name}_rate"]] = years
        self._spreads = sds**2 * np.where(np.isinf(fades), years[:, None], 1 - kept**2)
        self._scales = np.ones(len(parts))
        loadings = [[of.loadings.get(name, 0.0) for of in parts.values()] for name in noise]
        self.loadings = np.tile(loadings, (len(days), 1, 1))

        self.jumps = np.zeros(kept.shape)  # variances
        self.events: dict[int, tuple[str, ...]] = {}  # by the first period after them
        for event in record.history.events:
            first = int(np.searchsorted(days, record.history.day_of(event.day)))
            if 0 < first < len(days):
                self.events[first] = (*self.events.get(first, ()), event.kind)
                sizes = [of.event_sds.get(event.kind, 0) ** 2 for of in parts.values()]
                self.jumps[first] = np.maximum(self.jumps[first], sizes)
        # The hull's prior mean, which the hull's state is counted from.
        self.is_docked = np.array(["dry_dock" in self.events.get(i, ()) for i in range(len(days))])
        self.expected = np.cumsum(_FOULING_PER_YEAR * years - _DOCK_GAIN * self.is_docked)
        self._first = np.outer(np.arange(len(days)) == 0, [of.first_sd**2 for of in parts.values()])

    def smooth(
        self, observed: np.ndarray, noise: np.ndarray, contrasts: np.ndarray | None = None
    ) -> Smoothed:
        shocks = self._spreads * self._scales + self.jumps + self._first
        return smooth(self.transitions, shocks, self.loadings, noise, observed, contrasts)

    def learn(self, r: np.ndarray, n: np.ndarray, *, lasting: bool = True) -> None:
        """One Fellner-Schall update of the variances: squared shocks ÷ their degrees of freedom."""
        shocks = self._spreads * self._scales * (self._is_passing | lasting)
        shown = self._scales * (shocks * r**2).sum(axis=0)
        count = np.where(self._is_passing, _PASSING_COUNT, _LASTING_COUNT)
        self._scales = (shown + count) / ((shocks * n).sum(axis=0) + count)
