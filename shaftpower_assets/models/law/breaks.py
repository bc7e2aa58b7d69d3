"""Structural breaks: shocks to a state that no event announces.

One pass of the smoother tests every state in every period (de Jong and Penzer, "Diagnosing shocks
in time series", 1998). With the smoother's r and N, a shock of N(μ, s²) has the Bayes factor

    ln B = (s²r² + 2μr − Nμ²) ÷ 2(1 + s²N) − ln(1 + s²N) ÷ 2

The sizes and rates are this project's judgement.
"""

from typing import NamedTuple

import numpy as np

from shaftpower_assets.models.law.kalman import Smoothed
from shaftpower_assets.models.law.level import USUAL_GAP_DAYS
from shaftpower_assets.models.law.noise import robust_sd, tail_weights
from shaftpower_assets.models.law.state_space import PASSING_STATES, YEAR_DAYS, StateSpace
from shaftpower_assets.models.law.training_rows import TrainingRows


class Break(NamedTuple):
    state: str
    mean: float
    sd: float
    per_year: float
    when_idle: bool = False  # the rate is for a year of stays that are longer than usual


BREAKS = (
    Break("hull", -0.17, 0.12, 0.2),  # a cleaning that nobody logged
    Break("hull", 0.15, 0.16, 3, when_idle=True),
    Break("hull", 0.15, 0.16, 0.02),  # damage
    Break("hull_rate", 0, 0.5, 0.1),  # a coating that fails
    Break("meter", 0, 0.12, 0.25),  # a calibration that nobody logged
    Break("meter", 0, 0.4, 0.12),
    Break("meter", np.log(1.35), 0.01, 0.03),  # kW to horsepower
    Break("meter", 0, 4, 0.02),  # any other unit
    Break("meter_rate", 0, 0.12, 0.1),
    Break("fuel", 0, 0.5, 0.05),
    Break("fuel_rate", 0.08, 0.06, 0.05),  # an engine wears, and does not mend itself
    Break("log", 0, 0.06, 0.1),
    Break("log_rate", 0, 0.06, 0.1),
    Break("propeller", 0, 2, 0.02),  # the tachometer
    # Bad spells are far more common than any of those. A spell at sea only ever costs power.
    Break("sea", 0.2, 0.12, 2),
    *(Break(name, 0, 0.25, 2) for name in PASSING_STATES if name != "sea"),
)
_SHALLOWER_TRADE = Break("hull", 0.1, 0.05, 0.2)  # where no depth is reported to show it
# A cause that nothing in the record can check has the benefit of the doubt, until the rows show a
# slope: its odds count so many times over against a call to clean.
_UNCHECKED_METER_WEIGHT = 30
_UNCHECKED_DEPTH_WEIGHT = 3
_SPELLS = {name for name, of in PASSING_STATES.items() if of.fades_in_days > 1}
BEYOND_DOUBT = 40  # in ln(odds)
_PLAINLY_WRONG = 0.2
_HELD_BY_METER = 0.05  # the share of ships whose crews set the power by the meter's reading
_LEAST_MOVE = 0.03
_CLEAN_HULL_SD = 0.06


class BreakSearch:
    """Greedy forward selection of breaks, each of which widens its shock in the model."""

    def __init__(self, model: StateSpace, record: TrainingRows) -> None:
        self.model = model
        self.kinds = [kind for kind in BREAKS if kind.state in model.place]
        self.kinds += [_SHALLOWER_TRADE] * ("water_depth_m" not in record.rows)
        readings = np.log(record.rows["shaft_power_kw"]).groupby(record.period_of_row).median()
        self.reading_moves = np.diff(readings, prepend=readings.iloc[0])[:, None]

    def add_likeliest(self, found: Smoothed, least_log_odds: float) -> bool:
        log_odds, _ = self._log_odds(found)
        if least_log_odds >= BEYOND_DOUBT:
            # One at a time, a spell would explain each end of a stretch in another unit better.
            is_spell = [kind.state in _SPELLS for kind in self.kinds]
            log_odds[(np.abs(self.reading_moves) > _PLAINLY_WRONG) & is_spell] = -np.inf
        if log_odds.max() < least_log_odds:
            return False
        period, place = np.unravel_index(log_odds.argmax(), log_odds.shape)
        kind = self.kinds[place]
        self.model.jumps[period, self.model.place[kind.state]] += kind.mean**2 + kind.sd**2
        return True

    def suspected_rises(self, found: Smoothed) -> np.ndarray:
        """By period, the hull's expected rise from breaks at sea that were too doubtful to add."""
        log_odds, sizes = self._log_odds(found)
        is_checked = "meter_rate" in self.model.place
        weights = {"hull": 1, "meter": 1 if is_checked else _UNCHECKED_METER_WEIGHT}
        rivals = np.array([weights.get(of.state, 0) * (not of.when_idle) for of in self.kinds])
        rivals[[kind is _SHALLOWER_TRADE for kind in self.kinds]] = _UNCHECKED_DEPTH_WEIGHT
        odds = np.exp(log_odds.clip(max=20)) * rivals * (sizes > 0)
        odds[self.model.jumps[:, [0, self.model.place["meter"]]].any(axis=1)] = 0
        return (odds * sizes).sum(axis=1) / (1 + odds.sum())

    def _within_fouling(self, found: Smoothed, sizes: np.ndarray) -> np.ndarray:
        """The prior weight of each cleaning: none makes a hull much cleaner than its last dock."""
        level = found.states[:, 0, 0] + self.model.expected
        docks = self.model.is_docked
        docked = np.maximum.accumulate(docks * np.arange(len(level)))
        beyond = (level[docked] - level - sizes).clip(0) * (docked > 0)
        return np.exp(-((beyond / _CLEAN_HULL_SD) ** 2) / 2)

    def _log_odds(self, found: Smoothed) -> tuple[np.ndarray, np.ndarray]:
        """Periods × kinds: the posterior odds of each break, and its least-squares size."""
        places = [self.model.place[kind.state] for kind in self.kinds]
        mean, sd, per_year, when_idle = np.array([kind[1:] for kind in self.kinds]).T
        gaps = self.model.gaps[:, None]
        r = found.r[:, places, 0]
        n = found.n[:, places].clip(1e-9)
        chances = per_year * (gaps - when_idle * USUAL_GAP_DAYS).clip(0) / YEAR_DAYS
        # A meter's step moves the reading too, beside the usual changes of engine order.
        usual = max(robust_sd(self.reading_moves), _LEAST_MOVE)
        likely = (mean + sd**2 * r) / (1 + sd**2 * n)
        moved, stayed = (tail_weights((self.reading_moves - d) / usual) ** 2.5 for d in (likely, 0))
        is_meter = np.equal(places, self.model.place["meter"])
        chances *= np.where(is_meter, _HELD_BY_METER + (1 - _HELD_BY_METER) * moved / stayed, 1)
        chances[:, 0] *= self._within_fouling(found, r[:, 0] / n[:, 0])
        gained = (sd**2 * r**2 + 2 * mean * r - n * mean**2) / (1 + sd**2 * n)
        with np.errstate(divide="ignore"):
            return (gained - np.log1p(sd**2 * n)) / 2 + np.log(chances), r / n
