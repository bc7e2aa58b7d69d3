"""The Kalman filter and disturbance smoother of a linear Gaussian state-space model.

    x[t] = T[t] x[t−1] + η[t],   η[t] ~ N(0, diag(q[t])),   x[−1] = 0
    y[t] = Z[t] x[t] + ε[t],     ε[t] ~ N(0, diag(h[t]))

Observations are taken one at a time, so no matrix is inverted. The notation is that of Durbin and
Koopman, "Time Series Analysis by State Space Methods", 2nd edition, chapters 4 and 6. Several
series (columns) share one pass, since the gains do not depend on the data.
"""

from typing import NamedTuple

import numpy as np

from shaftpower_assets.compilation import compiled

A = np.ndarray


class Smoothed(NamedTuple):
    """A shock to a state on a day has the least-squares size r ÷ N, with variance 1 ÷ N."""

    states: np.ndarray  # days × states × columns, given all days
    filtered: np.ndarray  # days × states: the last column's, given the days so far
    innovations: np.ndarray  # days × signals × columns, standardised
    r: np.ndarray  # days × states × columns: the smoothing cumulant
    n: np.ndarray  # days × states: the diagonal of its variance, N


def smooth(
    transitions: np.ndarray,
    shock_variances: np.ndarray,
    loadings: np.ndarray,
    noise_variances: np.ndarray,
    observed: np.ndarray,
    contrasts: np.ndarray | None = None,
) -> Smoothed:
    """Smooth `observed`, days × signals × columns, with T, q, Z and h by day.

    A signal whose noise variance is not finite is missing. A column with no data and with
    `contrasts` w, days × states × columns, gets the states' posterior covariance with Σ w·x.
    """
    if contrasts is None:
        contrasts = np.zeros((*shock_variances.shape, observed.shape[-1]))
    given = transitions, shock_variances, loadings, noise_variances, observed, contrasts
    t, q, z, h, y, w = (np.array(each, float, order="C", copy=None) for each in given)
    gains = np.zeros(z.shape)
    sds = np.zeros(h.shape)
    found = Smoothed(*(np.zeros(like.shape) for like in (w, q, y, w, q)))
    _filter(t, q, z, h, y, w, gains, sds, found)
    _smooth(t, q, z, w, gains, sds, found)
    return found


# The kernels use loops, because numba takes seconds longer to compile array expressions.
@compiled()
def _filter(t: A, q: A, z: A, h: A, y: A, w: A, gains: A, sds: A, found: Smoothed) -> None:
    """A gain is P·z ÷ sd, where sd is the innovation's; it stays zero for a missing signal."""
    days, signals, size = z.shape
    mean = np.zeros((size, y.shape[2]))
    covariance = np.zeros((size, size))
    for day in range(days):
        mean = _product(t[day], mean)
        covariance = _product(t[day], _product(t[day], covariance).T)
        for i in range(size):
            covariance[i, i] += q[day, i]
            _add_outer(mean, 1.0, covariance[i], w[day, i])
        for signal in range(signals):
            if h[day, signal] < np.inf:
                gain = gains[day, signal]
                surprise = found.innovations[day, signal]
                _add_left_product(gain, z[day, signal], covariance)
                _add_left_product(surprise, z[day, signal], mean)
                sds[day, signal] = sd = ((z[day, signal] * gain).sum() + h[day, signal]) ** 0.5
                for i in range(size):
                    gain[i] /= sd
                for k in range(len(surprise)):
                    surprise[k] = (y[day, signal, k] - surprise[k]) / sd
                _add_outer(mean, 1.0, gain, surprise)
                _add_outer(covariance, -1.0, gain, gain)
        for i in range(size):
            found.filtered[day, i] = mean[i, -1]


@compiled()
def _smooth(t: A, q: A, z: A, w: A, gains: A, sds: A, found: Smoothed) -> None:
    (days, signals, size) = z.shape
    columns = w.shape[2]
    r = np.zeros((size, columns))
    n = np.zeros((size, size))
    for day in range(days - 1, -1, -1):
        for signal in range(signals - 1, -1, -1):
            loading = z[day, signal]
            gain = gains[day, signal]
            sd = sds[day, signal]
            if sd > 0:
                foreseen = np.zeros(columns)
                shared = np.zeros(size)
                _add_left_product(foreseen, gain, r)
                _add_left_product(shared, gain, n)
                _add_outer(r, 1 / sd, loading, found.innovations[day, signal])
                _add_outer(r, -1 / sd, loading, foreseen)
                _add_outer(n, (1 + (gain * shared).sum()) / sd**2, loading, loading)
                _add_outer(n, -1 / sd, loading, shared)
                _add_outer(n, -1 / sd, shared, loading)
        for i in range(size):
            found.n[day, i] = n[i, i]
            for k in range(columns):
                found.r[day, i, k] = r[i, k] = r[i, k] + w[day, i, k]
        r = _product(t[day].T, r)
        n = _product(t[day].T, _product(t[day].T, n).T)
    for day in range(days):
        carried = _product(t[day], found.states[day - 1])
        for i in range(size):
            for k in range(columns):
                found.states[day, i, k] = carried[i, k] + q[day, i] * found.r[day, i, k]


@compiled()
def _product(left: A, right: A) -> A:
    product = np.zeros((left.shape[0], right.shape[1]))
    for i in range(len(left)):
        _add_left_product(product[i], left[i], right)
    return product


@compiled()
def _add_left_product(total: A, vector: A, matrix: A) -> None:
    for i in range(len(vector)):
        if vector[i] != 0:
            for j in range(len(total)):
                total[j] += vector[i] * matrix[i, j]


@compiled()
def _add_outer(matrix: A, scale: float, left: A, right: A) -> None:
    for i in range(len(left)):
        if left[i] != 0:
            for j in range(len(right)):
                matrix[i, j] += scale * left[i] * right[j]
