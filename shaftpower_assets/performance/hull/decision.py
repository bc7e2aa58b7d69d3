"""Clean, inspect or wait: the action with the lowest expected cost.

A cleaning wins `a + s·x` in ln(power), where x is the loss that has grown since the hull was last
clean. The gain fades as fouling returns, and ends at the next dry dock. An inspection shows part of
x, and is worth its expected value of sample information (Raiffa and Schlaifer, "Applied Statistical
Decision Theory", 1961).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from shaftpower_assets.models.law.history import CLEANINGS
from shaftpower_assets.models.law.level import Level
from shaftpower_assets.performance.hull.reference import DOCKING_DAYS, Reference, sisters_offset
from shaftpower_assets.performance.hull.results import expected_overshoot
from shaftpower_assets.performance.hull.track import MONTH_DAYS, HullTrack
from shaftpower_assets.settings.hull import Hull

WAIT, INSPECT, CLEAN = range(3)
# The prior of a and s. Thirteen cleanings of container ships won 0.4 points of speed on average,
# and 2.7 where over 7 had been lost: divers remove no ageing, and can roughen the coating.
_GAIN_MEANS = np.array([-0.025, 0.4])
_GAIN_SDS = np.array([0.015, 0.2])
_BETWEEN_CLEANINGS_SD = 0.02
_FADES_IN_MONTHS = 6.0
_REVIEW_MONTHS = 3.0
# Where no cost is set, as tonnes of fuel: 30,000 and 6,000 USD at 600 USD a tonne.
USUAL_CLEANING_T = 50.0
_USUAL_INSPECTION_T = 10.0
_SEEN_BY_DIVERS = 0.5  # the share of the variance of x that photographs settle
_HYSTERESIS_SDS = 0.5


@dataclass(frozen=True)
class CleaningCase:
    """Costs and savings are in tonnes of fuel, so that a ship without prices gets advice too."""

    gain_means: np.ndarray  # of a and s
    gain_covariance: np.ndarray
    past_cleanings: int
    months_to_dock: float
    monthly_fuel_t: float
    cleaning_t: float
    inspection_t: float

    @classmethod
    def of(cls, track: HullTrack, reference: Reference, settings: Hull) -> Self:
        """Bayesian linear regression on the ship's and its sisters' past cleanings."""
        law = track.law
        today = track.judged[-1]
        past: list[tuple[float, float, float]] = []
        for ship in (law.states, *law.sisters):
            past += _cleanings(ship.hull, reference.level - sisters_offset(law.states, ship))
        losses, gains, sds = np.reshape(past, (-1, 3)).T
        design = np.column_stack([np.ones(len(past)), losses])
        weighted = design.T / (sds**2 + _BETWEEN_CLEANINGS_SD**2)
        covariance = np.linalg.inv(weighted @ design + np.diag(_GAIN_SDS**-2))
        due = law.history.days_of("dry_dock").max(initial=-np.inf) + DOCKING_DAYS
        due = law.history.day_of(settings.next_dry_dock) if settings.next_dry_dock else due

        def tonnes(cost: float | None, usual_t: float) -> float:
            return cost / track.cost_per_t if cost and track.cost_per_t else usual_t

        return cls(
            gain_means=covariance @ (weighted @ gains + _GAIN_MEANS / _GAIN_SDS**2),
            gain_covariance=covariance,
            past_cleanings=len(past),
            months_to_dock=(due - today) / MONTH_DAYS if due >= today // 1 else np.inf,
            monthly_fuel_t=track.monthly_fuel_t,
            cleaning_t=tonnes(settings.cleaning_cost, USUAL_CLEANING_T),
            inspection_t=tonnes(settings.inspection_cost, _USUAL_INSPECTION_T),
        )

    @property
    def fuel_at_stake_t(self) -> float:
        """What a gain of 100% would save before it fades or the ship docks."""
        fading = -np.expm1(-max(self.months_to_dock, 1e-3) / _FADES_IN_MONTHS)
        return self.monthly_fuel_t * _FADES_IN_MONTHS * fading

    def gain(self, loss: float, sd: float) -> tuple[float, float]:
        """The next cleaning's, with its predictive sd."""
        given = np.array([1, loss])
        variance = given @ self.gain_covariance @ given + (self.gain_means[1] * sd) ** 2
        variance += _BETWEEN_CLEANINGS_SD**2
        return min(given @ self.gain_means, max(loss, 0)), np.sqrt(variance)

    def best_actions(self, losses: np.ndarray, sd: float) -> np.ndarray:
        """WAIT, INSPECT or CLEAN for each loss.

        A cleaning that is put off can be made at the next review, so only the months until then
        are lost. One that was not needed is lost in full. An inspection is worth the mistake that
        it may prevent.
        """
        a, s = self.gain_means
        share = -np.expm1(-_REVIEW_MONTHS / _FADES_IN_MONTHS)
        net_t = self.fuel_at_stake_t * np.minimum(a + s * losses, losses) - self.cleaning_t
        spread_t = self.fuel_at_stake_t * max(s, 1e-3) * sd * np.sqrt(_SEEN_BY_DIVERS)
        prevented_t = np.where(net_t > 0, 1, share) * expected_overshoot(net_t, spread_t)
        return np.argmax([0 * net_t, net_t.clip(0) + prevented_t - self.inspection_t, net_t], 0)

    def standing_action(self, hull: Level, loss: float, sd: float) -> int:
        """The action for today's `loss`, given those for the losses as they were known each day."""
        losses = np.array(hull.filtered) - hull.filtered[-1] + loss
        margin = _HYSTERESIS_SDS * sd
        return with_hysteresis(*(self.best_actions(losses + d, sd) for d in (-margin, margin)))


def with_hysteresis(lowest: np.ndarray, highest: np.ndarray) -> int:
    """The last of a run of choices, each of which stands for as long as it is within the bounds."""
    choice = 0
    for low, high in zip(lowest, highest, strict=True):
        choice = min(max(choice, low), high)
    return int(choice)


def _cleanings(hull: Level, clean: float) -> Iterator[tuple[float, float, float]]:
    """For each cleaning afloat: the loss since the one before, the gain and the gain's sd."""
    left = clean
    for step in hull.steps:
        if "hull_cleaning" in step.events and not {"dry_dock", "coating"} & {*step.events}:
            yield max(hull.at(step.after_day) - left, 0), -step.size, step.sd
        if {*step.events} & {*CLEANINGS}:
            left = max(float(hull.at(step.first_day)), clean)
