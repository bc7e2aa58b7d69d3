"""The clean hull that a loss is counted from."""

from dataclasses import dataclass

import numpy as np

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.messages import say
from shaftpower_assets.models.law.history import CLEANINGS
from shaftpower_assets.models.law.level import States
from shaftpower_assets.performance.hull.results import ReferenceKind, expected_overshoot
from shaftpower_assets.performance.hull.track import RECENT_DAYS, HullTrack
from shaftpower_assets.settings.hull import Hull

# These count days that can be judged: those with a few hours of steady sailing.
REFERENCE_DAYS = 30
_FEWEST_DAYS = 10  # in a reference period, and after it
DOCKING_DAYS = 5 * 365  # ships dock at least this often
# In ln(power): the error between two dates, against trials, and against sister ships.
_DATES_SD = 0.005
_TRIALS_SD = 0.025
_TRIALS_SD_WITHOUT_WIND = 0.045
_SISTERS_SD = 0.03
# A ship that has beaten its trials by more than this would hide fouling behind them.
_BEATS_TRIALS = 0.045


@dataclass(frozen=True)
class Reference:
    kind: ReferenceKind
    level: float
    sd: float
    days: np.ndarray | None = None  # if it is a period of the ship's own

    def loss(self, states: States, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The loss on each day, and its sd."""
        return states.hull.at(days) - self.level, np.hypot(states.hull_sd(days, self.days), self.sd)

    def loss_today(self, track: HullTrack) -> tuple[float, float]:
        """On the last day that can be judged."""
        loss, sd = self.loss(track.law.states, track.judged[-1:])
        return loss.item(), sd.item()

    def cleanable_loss(self, track: HullTrack) -> tuple[float, float]:
        """The loss that divers could reach, and its sd.

        That leaves out what the last cleaning left, and what came at once at sea, as damage or a
        shallower trade does.
        """
        states, reference = track.law.states, self
        steps = [step for step in states.hull.steps if {*step.events} & {*CLEANINGS}]
        if steps and states.hull.at(steps[-1].first_day) > self.level:
            reference = _own_period("chosen", states, np.array([steps[-1].first_day]))
        start = 0 if reference.days is None else reference.days[0]
        loss, sd = reference.loss_today(track)
        at_sea = [step for step in states.hull.steps if step.is_at_sea and step.first_day > start]
        sudden = sum(max(step.size, 0) for step in at_sea)
        # Sisters share their waters, so no change of trade explains a loss against them.
        if reference.kind != "sisters":
            sudden += states.suspected.values[-1] - float(states.suspected.at(start))
        # If all of a loss x is sudden with probability p, the variance grows by p(1 − p)x².
        return loss - sudden, np.sqrt(sd**2 + max(sudden * (loss - sudden), 0))


def _own_period(kind: ReferenceKind, states: States, days: np.ndarray) -> Reference:
    return Reference(kind, states.hull.at(days).mean(), _DATES_SD, days)


def find_reference(track: HullTrack, settings: Hull) -> Reference:
    """The dates in the settings, the trials, the last dry dock, the sisters or the best period."""
    judged = track.judged
    history = track.law.history
    states = track.law.states
    start, end = settings.reference_start, settings.reference_end
    trials = of_trials(track)
    days = judged[judged >= history.day_of(start)] if start else judged
    if end:
        within = days[days < history.day_of(end) + 1]
        counts = {"within": len(within), "after": len(days) - len(within)}
        if min(counts.values()) < _FEWEST_DAYS:
            raise NotEnoughData(say("hull.short_reference", needed=_FEWEST_DAYS, **counts))
        return _own_period("chosen", states, within)
    needed = _FEWEST_DAYS + (0 if trials and not start else REFERENCE_DAYS)
    if len(days) < needed:
        raise NotEnoughData(say("hull.too_few_days", needed=needed, days=len(days)))
    if start:
        return _own_period("chosen", states, days[:REFERENCE_DAYS])
    best = _own_period("best_period", states, _best_period(track))
    if trials and best.level > trials.level - _BEATS_TRIALS:
        return trials
    docks = history.days_of("dry_dock")
    docked = docks[docks <= judged[-1]].max(initial=-np.inf)
    if docked > judged[0] - RECENT_DAYS:
        return _own_period("dry_dock", states, judged[judged >= docked][:REFERENCE_DAYS])
    return _of_sisters(states, track.law.sisters, best) if track.law.sisters else best


def of_trials(track: HullTrack) -> Reference | None:
    """Without drafts, nothing says which trial curve the ship should be held against."""
    law = track.law
    if not law.calm_water.is_from_trials or "draft_m" not in law.usual.reported:
        return None
    sd = _TRIALS_SD if "wind_speed_ms" in law.usual.reported else _TRIALS_SD_WITHOUT_WIND
    return Reference("trials", np.log(law.sea_margin) - law.log_scale, sd)


def _best_period(track: HullTrack) -> np.ndarray:
    """The run of days with the lowest level. The latest are left out: they are what is judged."""
    days = track.judged[track.judged > track.judged[-1] - DOCKING_DAYS]
    days = days[: max(len(days) - REFERENCE_DAYS, REFERENCE_DAYS)]
    sums = np.convolve(track.law.states.hull.at(days), np.ones(REFERENCE_DAYS), "valid")
    return days[sums.argmin() if len(days) > REFERENCE_DAYS else 0 :][:REFERENCE_DAYS]


def sisters_offset(own: States, sister: States) -> float:
    """What puts a sister's level on this ship's power meter: equal fuel is equal power.

    The gap in fuel is shrunk towards zero while either ship's is still in doubt.
    """
    if not (own.fuel and sister.fuel):
        return 0.0
    weight = _SISTERS_SD**2 / (_SISTERS_SD**2 + own.fuel_level_sd**2 + sister.fuel_level_sd**2)
    return weight * float(np.median(sister.fuel.values) - np.median(own.fuel.values))


def _of_sisters(own: States, sisters: tuple[States, ...], own_best: Reference) -> Reference:
    """The expected minimum of the ship's best level and its sisters' clean level (Clark, 1961).

    The sisters' is the precision-weighted mean of their levels just out of dock, and of a prior.
    The prior is the lower quartile of their best levels, since some have never been clean either.
    """
    best = [min(sister.hull.values) + sisters_offset(own, sister) for sister in sisters]
    docked = [
        (sister.hull.at(step.first_day) + sisters_offset(own, sister), step.sd)
        for sister in sisters
        for step in sister.hull.steps
        if "dry_dock" in step.events
    ]
    levels, sds = np.transpose([(np.quantile(best, 0.25), 0), *docked])
    level = np.average(levels, weights=1 / (sds**2 + _SISTERS_SD**2))
    sd = np.hypot(own.hull_sd(np.asarray(own_best.days), None).mean(), _SISTERS_SD)
    lower = min(level, own_best.level) - expected_overshoot(level - own_best.level, sd)
    return Reference("sisters", float(lower), _SISTERS_SD)
