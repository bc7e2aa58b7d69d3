"""Robust regression with priors, bounds and a level in time, by Gauss-Newton steps.

Three things move a row off the curve: the hull's level, passing errors that it shares with its
neighbours, and its own noise, which has the tails of Student's t. The size of each is fitted too.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from shaftpower_assets.models.law.noise import robust_sd, tail_weights
from shaftpower_assets.models.law.state_space import StateSpace
from shaftpower_assets.models.law.terms import Prior
from shaftpower_assets.models.law.training_rows import TrainingRows

_MAX_STEPS = 15
_SETTLED = 1e-3
_USUAL_NOISE = 0.06
_STEP_SD = 0.2


class JointPrior(NamedTuple):
    """What is expected of all the parameters together."""

    mean: np.ndarray
    covariance: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray

    @classmethod
    def independent(cls, priors: Sequence[Prior]) -> "JointPrior":
        mean, sd, lowest, highest = np.array(priors, float).reshape(-1, 4).T
        return cls(mean, np.diag(sd**2), lowest, highest)


class Linearised(NamedTuple):
    """A model near its present parameters, with an entry for each row."""

    residuals: np.ndarray
    jacobian: np.ndarray
    level_slopes: np.ndarray  # of the model's value, for a change in the level
    noise_scales: np.ndarray  # of each row's noise, as a ratio
    # How its first columns would differ if an assumption behind them were one sd out.
    jacobian_doubt: np.ndarray


class Solution(NamedTuple):
    parameters: np.ndarray
    covariance: np.ndarray
    residuals: np.ndarray  # after the level
    levels: np.ndarray


def one_blas_thread() -> AbstractContextManager:
    """Threads in BLAS could change the order of a sum, and with it a fit's last bits."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the libraries takes longer than a voyage's fit. The solver's BLAS is numpy's."""
    return ThreadpoolController()


def solve(
    model: Callable[[np.ndarray, np.ndarray], Linearised],
    weights: np.ndarray,
    prior: JointPrior,
    records: Sequence[TrainingRows],
) -> Solution:
    """Fit `model(parameters, each row's level)`.

    Parameters
    ----------
    weights
        For each row; 1 is one independent observation.
    records
        Of each ship, in the order of the rows. Ships share the parameters, and not the level.
    """
    mean, covariance, lowest, highest = prior
    sd = np.sqrt(covariance.diagonal())
    precision = np.linalg.inv(covariance / np.outer(sd, sd))
    ends = np.cumsum([len(record.rows) for record in records])
    ships = [_NuisanceLevel(record, end) for record, end in zip(records, ends, strict=True)]
    parameters = mean.clip(lowest, highest)
    count = len(mean)
    levels, passing = np.zeros((2, len(weights)))
    now = model(parameters, levels)
    for _ in range(_MAX_STEPS):
        own = (now.residuals - now.level_slopes * passing) / now.noise_scales
        noise = robust_sd(own)
        row_precision = weights * tail_weights(own / noise) / (noise * now.noise_scales) ** 2
        unlevelled = now.residuals + now.level_slopes * levels
        # In units of their prior sds, the parameters are all of one size.
        columns = np.column_stack([now.jacobian * sd, now.jacobian_doubt, unlevelled])
        weighted = columns * row_precision[:, None]
        normal = columns.T @ weighted
        for ship in ships:
            normal -= ship.eliminate(weighted, row_precision, now.level_slopes)
        bias = np.pad(normal[count:-1, -1], (0, 2 * count + 1 - len(normal))) * sd
        information, gradient = _allow_for_bias(normal[:count, :count], normal[:count, -1], bias)
        information += precision
        gradient += precision @ ((mean - parameters) / sd)
        step = _bounded_step(information, gradient, (np.array([lowest, highest]) - parameters) / sd)
        parameters = np.clip(parameters + step * sd, lowest, highest)
        levels, passing = np.vstack([ship.update(step) for ship in ships]).T
        before, now = now, model(parameters, levels)
        if np.sqrt(np.mean((now.residuals - before.residuals) ** 2)) < _SETTLED:
            break
    posterior = np.linalg.inv(information) * np.outer(sd, sd)
    return Solution(parameters, posterior, now.residuals, levels)


class _NuisanceLevel:
    """One ship's hull and passing error, which each step integrates out of the regression.

    So they take whatever changes with the date, and the terms are left with the rest.
    """

    def __init__(self, record: TrainingRows, end_row: int) -> None:
        self._rows = slice(end_row - len(record.rows), end_row)
        self._starts, self._period_of_row = record.first_rows, record.period_of_row
        self._model = StateSpace(record, {"power": _USUAL_NOISE})
        stepped = self._period_of_row[np.searchsorted(record.days, record.states.step_days)]
        is_open = stepped[self._model.jumps[stepped, 0] == 0]
        self._model.jumps[is_open, 0] = _STEP_SD**2

    def eliminate(
        self, weighted: np.ndarray, precision: np.ndarray, slopes: np.ndarray
    ) -> np.ndarray:
        """What the states take off the normal equations: the Schur complement's second term.

        `weighted` is rows × columns, times each row's `precision`. The result is columns × columns:
        the periods' means' own sum of squares, less that of their Kalman innovations.
        """
        slopes = slopes[self._rows]
        sums = np.add.reduceat(weighted[self._rows] * slopes[:, None], self._starts)
        worth = np.add.reduceat(precision[self._rows] * slopes**2, self._starts)[:, None]
        self._found = self._model.smooth((sums / worth)[:, None], 1 / worth)
        innovations = self._found.innovations[:, 0]
        return sums.T @ (sums / worth) - innovations.T @ innovations

    def update(self, step: np.ndarray) -> np.ndarray:
        """Each row's level and passing error after the parameters' step."""
        found = self._found
        states, r = (of[..., -1] - of[..., : len(step)] @ step for of in (found.states, found.r))
        self._model.learn(r, found.n)
        level = states[:, 0] + states[:, self._model.place["meter"]]
        return np.column_stack([level, states[:, -2:].sum(axis=1)])[self._period_of_row]


def _allow_for_bias(
    information: np.ndarray, gradient: np.ndarray, bias: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What the rows are worth if their gradient may be out by `bias` times a standard normal."""
    along = np.linalg.solve(information + 0.01 * np.eye(len(bias)), bias)
    share = bias / (1 + bias @ along)
    return information - np.outer(share, bias), gradient - share * (along @ gradient)


def _bounded_step(information: np.ndarray, gradient: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The Gauss-Newton step within two rows of bounds, by bounded-variable least squares."""
    from scipy.optimize import lsq_linear  # a daily run fits nothing, and is spared it

    root = np.linalg.cholesky(information)
    return lsq_linear(root.T, np.linalg.solve(root, gradient), tuple(bounds), method="bvls").x
