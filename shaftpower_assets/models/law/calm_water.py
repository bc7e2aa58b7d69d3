"""The shape of calm-water power in speed: from its trials, or else from its service."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

from shaftpower_assets.intake.inventory import TrialPoint
from shaftpower_assets.models.law.conditions import Usual
from shaftpower_assets.models.law.terms import CUBIC

_KNOT_QUANTILES = (0, 0.15, 0.6, 1)
_SAME_DRAFT_M = 0.3
_TRIAL_KNOTS = 17
# Of a trial curve between two knots. Anything else is a slip, and power must rise with speed.
_TRIAL_EXPONENTS = (1.5, 8.0)


class Slope(BaseModel, frozen=True):
    """How well the exponent of speed is known at the usual speeds, and from what."""

    sd: float
    source: Literal["trials", "rows", "physics", "limit"]  # the last: of what physics allows


class CalmWater(BaseModel, frozen=True):
    """ln(power) at knots of speed, for one draft or several; straight in logarithms between.

    Power is cubic outside the knots. Outside the drafts, the physics model's draft term takes over.
    """

    knots_kn: tuple[float, ...]
    drafts_m: tuple[float, ...]
    log_kw: tuple[tuple[float, ...], ...]  # drafts by knots
    is_from_trials: bool = False

    @classmethod
    def cubic(cls, usual: Usual, speed_kn: np.ndarray) -> Self:
        """The textbook curve, with knots that part its slow, usual and fast speeds."""
        # Its curve goes on as it is for a little way beyond the speeds that the ship has sailed.
        knots_kn = np.quantile(speed_kn, _KNOT_QUANTILES) * [0.9, 1, 1.0001, 1.1]
        return cls(
            knots_kn=tuple(knots_kn),
            drafts_m=(usual.values["draft_m"],),
            log_kw=(tuple(np.log(usual.kw_per_kn3 * knots_kn**CUBIC)),),
        )

    @classmethod
    def of_trials(cls, trials: Sequence[TrialPoint]) -> Self:
        """A faired curve through the points of each draft."""
        points = np.array(sorted((p.draft_m, p.speed_kn, p.shaft_power_kw) for p in trials))
        curves = np.split(points, np.flatnonzero(np.diff(points[:, 0]) > _SAME_DRAFT_M) + 1)
        knots_kn = np.geomspace(points[:, 1].min(), points[:, 1].max() + 1e-6, _TRIAL_KNOTS)
        return cls(
            knots_kn=tuple(knots_kn),
            drafts_m=tuple(curve[:, 0].mean() for curve in curves),
            log_kw=tuple(tuple(_faired(c, np.log(knots_kn))) for c in curves),
            is_from_trials=True,
        )

    def log_power(self, speed_kn: np.ndarray, draft_m: np.ndarray) -> np.ndarray:
        """ln(kW), at the nearest draft that there is a curve for, or between two."""
        log_kn = np.log(speed_kn)
        knots = np.log(self.knots_kn)
        total = CUBIC * (log_kn - np.clip(log_kn, knots[0], knots[-1]))
        for curve, is_its in zip(self.log_kw, np.eye(len(self.drafts_m)), strict=True):
            weight = np.interp(draft_m, self.drafts_m, is_its) if len(is_its) > 1 else 1
            total = total + weight * np.interp(log_kn, knots, curve)
        return total

    def exponent(self, speed_kn: np.ndarray, draft_m: np.ndarray) -> np.ndarray:
        """The exponent of speed, over 2% to either side."""
        faster, slower = (self.log_power(speed_kn * np.exp(s), draft_m) for s in (0.02, -0.02))
        return (faster - slower) / 0.04

    def draft_ratio(self, draft_m: np.ndarray) -> np.ndarray:
        """A draft over the nearest that the curves cover."""
        return draft_m / np.clip(draft_m, self.drafts_m[0], self.drafts_m[-1])


def spans(knots_kn: Sequence[float], usual_kn: float, speed_kn: np.ndarray) -> np.ndarray:
    """How much of the way from the usual speed, in logarithms, lies between each two knots."""
    lower, upper = np.log(knots_kn[:-1]), np.log(knots_kn[1:])
    return np.log(speed_kn)[:, None].clip(lower, upper) - np.log(usual_kn).clip(lower, upper)


def _faired(points: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A polynomial in logarithms within the speeds tried, and cubic beyond them."""
    _, log_kn, log_kw = np.log(points).T
    # The two runs of a double run differ a little in speed, and say nothing of the slope.
    speeds = 1 + (np.diff(np.sort(log_kn)) > 0.02).sum()
    tried = np.clip(knots, log_kn.min(), log_kn.max()) - log_kn.mean()
    degree = min(speeds - 1, 2 if speeds < 5 else 3)
    excess = np.polyval(np.polyfit(log_kn - log_kn.mean(), log_kw - CUBIC * log_kn, degree), tried)
    curve = excess + CUBIC * knots
    rises = np.clip(np.diff(curve), *np.outer(_TRIAL_EXPONENTS, np.diff(knots)))
    rising = np.append(0, rises.cumsum())
    return rising + np.mean(curve - rising)
