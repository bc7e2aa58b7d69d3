"""A level that moves slowly and jumps at events, fitted together with known influences.

Fitting both at once keeps them apart: the level takes whatever changes with the date, and the
terms are left with what changes from one day to the next. It is a Bayesian linear model, so any
difference between two dates has an interval, which includes the doubt about the terms.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

KNOT_DAYS = 30
HUBER_LIMIT = 1.345
TAIL_FREEDOM = 3
REWEIGHTINGS = 12
Z_90 = 1.645


@dataclass(frozen=True)
class Pace:
    """How far the level is expected to move, as standard deviations in its own unit."""

    steady_per_year: float  # between two events
    wander_per_month: float
    jumps: Mapping[int, float]  # by day number
    least_error: float  # of the instruments, which no number of days averages out


@dataclass(frozen=True)
class Trend:
    """The level is a sum of ramps, each rising from 0 at its start to 1 at its end."""

    ramps: np.ndarray
    ramp_heights: np.ndarray
    covariance: np.ndarray
    coefficients: np.ndarray  # of the terms
    residuals: np.ndarray
    least_error: float

    def change(self, days: np.ndarray, since: np.ndarray) -> np.ndarray:
        """The level on each day less its mean over `since`: columns of value, low and high."""
        contrast = _rise(self.ramps, days) - _rise(self.ramps, since).mean(axis=0)
        variance = ((contrast @ self.covariance) * contrast).sum(axis=1)
        margin = Z_90 * np.sqrt(variance + self.least_error**2)
        return (contrast @ self.ramp_heights)[:, None] + margin[:, None] * [0, -1, 1]

    def plain_margin(self, *counts: int) -> float:
        """The 90% margin between plain means of so many days each, with no help from priors."""
        return Z_90 * _robust_sd(self.residuals) * float(np.sqrt(sum(1 / n for n in counts)))


def fit_trend(
    days: np.ndarray,
    observed: np.ndarray,
    weights: np.ndarray,
    pace: Pace,
    terms: np.ndarray,
    priors: np.ndarray,
) -> Trend:
    """`days` are rising day numbers. `priors` has a mean and an sd for each column of `terms`."""
    ramps, ramp_sds = _ramps(days, pace)
    design = np.column_stack([_rise(ramps, days), terms, np.ones(len(days))])
    prior_mean = np.concatenate([np.zeros(len(ramps)), priors[:, 0], [np.median(observed)]])
    prior_variance = np.concatenate([ramp_sds, priors[:, 1], [10]]) ** 2
    level = slice(len(ramps))
    surprise = observed - design @ prior_mean

    residuals, freedom = surprise - np.median(surprise), 1.0
    for _ in range(REWEIGHTINGS):
        precision = _precision(days, residuals, weights, freedom, pace.least_error)
        weighted = design.T * precision
        information = weighted @ design
        covariance = np.linalg.inv(information + np.diag(1 / prior_variance))
        update = covariance @ (weighted @ surprise)
        residuals = surprise - design @ update
        freedom = max(1 - (covariance * information).sum() / len(days), 0.2)
        # Student's t for the ramps, so that one idle month can foul more than a year at sea.
        seen = update[level] ** 2 + covariance.diagonal()[level]
        prior_variance[level] = (TAIL_FREEDOM * ramp_sds**2 + seen) / (TAIL_FREEDOM + 1)
    coefficients = (prior_mean + update)[len(ramps) : -1]
    return Trend(
        ramps, update[level], covariance[level, level], coefficients, residuals, pace.least_error
    )


def _ramps(days: np.ndarray, pace: Pace) -> tuple[np.ndarray, np.ndarray]:
    """Each ramp's start and end, and the prior sd of its height."""
    jumps = sorted(day for day in pace.jumps if days[0] < day <= days[-1])
    stretches = list(zip([days[0], *jumps], [*jumps, days[-1] + 1], strict=True))
    months = [(day, day + KNOT_DAYS) for day in range(days[0], days[-1], KNOT_DAYS)]
    ramps = [*stretches, *months, *((day - 1, day) for day in jumps)]
    sds = [pace.steady_per_year * (end - start) / 365 for start, end in stretches]
    sds += [pace.wander_per_month] * len(months) + [pace.jumps[day] for day in jumps]
    return np.array(ramps), np.array(sds)


def _rise(ramps: np.ndarray, days: np.ndarray) -> np.ndarray:
    start, end = ramps.T
    return np.clip((days[:, None] - start) / (end - start), 0, 1)


def _robust_sd(residuals: np.ndarray) -> float:
    return 1.4826 * float(np.median(np.abs(residuals)))


def _precision(
    days: np.ndarray, residuals: np.ndarray, weights: np.ndarray, freedom: float, least: float
) -> np.ndarray:
    """What each day is worth: less if it is short, if it is wild, or if it repeats the last."""
    scaled = residuals * np.sqrt(weights)
    noise = max(_robust_sd(scaled) / np.sqrt(freedom), least)
    tamed = np.clip(scaled, -HUBER_LIMIT * noise, HUBER_LIMIT * noise)
    huber = np.minimum(HUBER_LIMIT * noise / np.maximum(np.abs(scaled), 1e-12), 1)
    follows = np.diff(days) <= 2
    products = (tamed[1:] * tamed[:-1])[follows].sum() / max(tamed @ tamed, 1e-12)
    persistence = np.clip(products, 0, 0.8)
    return weights * huber / noise**2 * (1 - persistence) / (1 + persistence)
