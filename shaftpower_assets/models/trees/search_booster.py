"""XGBoost's trees for squared error, grown by visiting only the bins that a node's rows fill.

XGBoost scans all 256 bins of every feature at every node, and most nodes of the paper's deep
trees hold a few rows. These trees use its bins, its rounding and its rule for ties, so they are
the same trees. They serve to score settings; the model that is kept comes from XGBoost.

With G the sum of a node's gradients (prediction − target) and n its rows, a leaf is −η·G/(n + 1).
A split gains G²/(n + 1) of both children, less the parent's: equations 5 and 7 of Chen and
Guestrin, "XGBoost: A Scalable Tree Boosting System", 2016, with λ = 1.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from shaftpower_assets.compilation import compiled
from shaftpower_assets.models.trees.families import Parameters, Training

# numba's annotations do not drop the first parameter, which callers never pass.
trailing_zeros: Callable[..., Any] = numbers.trailing_zeros

_BINS = 256
_LEAST_GAIN = np.float32(1e-6)


def can_grow(setting: Parameters, training: Training, X: np.ndarray) -> bool:
    """Whether the setting is of the paper's kind, and no value is missing."""
    is_complete = np.isfinite(training.X).all() and np.isfinite(X).all()
    return bool(is_complete) and setting.keys() == {"n_estimators", "max_depth", "learning_rate"}


def predict_rounds(group: list[Parameters], training: Training, X: np.ndarray) -> list[np.ndarray]:
    """The predictions of settings that differ only in `n_estimators` and `max_depth`."""
    from xgboost import QuantileDMatrix

    starts, edges = QuantileDMatrix(training.X, nthread=1).get_quantile_cut()
    columns = np.vstack([training.X, X]).astype(np.float32).T
    inner_edges = (of[1:-1] for of in np.split(edges, starts[1:-1].astype(int)))
    by_column = [of.searchsorted(x, "right") for of, x in zip(inner_edges, columns, strict=True)]
    bins = np.column_stack(by_column).astype(np.uint8)
    y = training.y.astype(np.float32)
    rate = np.float32(group[0]["learning_rate"])
    found = {}
    for depth in {setting["max_depth"] for setting in group}:
        wanted = {setting["n_estimators"] for setting in group if setting["max_depth"] == depth}
        predicted = np.full(len(bins), y.mean(dtype=np.float64), np.float32)
        for rounds in range(1, max(wanted) + 1):
            _add_tree(bins, predicted[: len(y)] - y, depth or len(y), rate, predicted)
            if rounds in wanted:
                found[depth, rounds] = predicted[len(y) :].astype(np.float64)
    return [found[setting["max_depth"], setting["n_estimators"]] for setting in group]


@compiled(error_model="numpy")
def _add_tree(
    bins: np.ndarray, gradients: np.ndarray, max_depth: int, rate: float, predicted: np.ndarray
) -> None:
    """Grow a tree on the first rows, which have gradients, and add it to every row's prediction."""
    rows = np.arange(len(bins)).astype(np.uint32)
    spare = np.empty_like(rows)
    histogram = np.zeros((bins.shape[1], _BINS, 2))  # G and n
    filled = np.zeros((bins.shape[1], _BINS // 64), np.uint64)  # a bit for each bin
    # A node has `rows[start:stop]`, of which the first `count` are training rows.
    pending = [(0, len(bins), len(gradients), gradients.astype(np.float64).sum(), 0)]
    while pending:
        start, stop, count, total, depth = pending.pop()
        feature, cut, left_count, left_total = -1, 0, 0, 0.0
        if count > 1 and depth < max_depth:
            for row in rows[start : start + count]:
                gradient = gradients[row]
                for column in range(bins.shape[1]):
                    place = bins[row, column]
                    histogram[column, place, 0] += gradient
                    histogram[column, place, 1] += 1
                    filled[column, place >> 6] |= np.uint64(1) << np.uint64(place & 63)
            feature, cut, left_count, left_total = _best_split(histogram, filled, total, count)
        if feature < 0:
            for row in rows[start:stop]:
                predicted[row] += np.float32(-total / (count + 1)) * rate
            continue
        # A stable partition without branches. Unsigned indices spare numba's wraparound.
        kept, moved = np.uint64(start), np.uint64(0)
        for row in rows[start:stop]:
            rows[kept] = spare[moved] = row
            goes_left = np.uint64(bins[row, feature] <= cut)
            kept += goes_left
            moved += np.uint64(1) - goes_left
        middle = stop - int(np.int64(moved))
        for position in range(stop - middle):
            rows[middle + position] = spare[position]
        pending.append((middle, stop, count - left_count, total - left_total, depth + 1))
        pending.append((start, middle, left_count, left_total, depth + 1))


@compiled(error_model="numpy")
def _best_split(
    histogram: np.ndarray, filled: np.ndarray, total: float, count: int
) -> tuple[int, int, int, float]:
    """The feature (or −1), the last bin on the left, and its n and G. Empties both tables."""
    best: tuple[int, Any, int, float] = (-1, 0, 0, 0.0)
    best_gain = _LEAST_GAIN
    unsplit = _score(total, count)
    for feature in range(len(filled)):
        left_total = left_count = 0.0
        for word in range(_BINS // 64):
            bits, filled[feature, word] = filled[feature, word], 0
            while bits:
                cut = np.uint8(64 * word + trailing_zeros(bits))
                bits &= bits - np.uint64(1)
                left_total += histogram[feature, cut, 0]
                left_count += histogram[feature, cut, 1]
                histogram[feature, cut, 0] = histogram[feature, cut, 1] = 0
                right = _score(total - left_total, count - left_count)
                gain = _score(left_total, left_count) + right - unsplit
                if gain > best_gain and left_count < count:
                    best, best_gain = (feature, np.int64(cut), int(left_count), left_total), gain
    return best


@compiled(error_model="numpy")
def _score(total: float, count: float) -> np.float32:
    return np.float32(total * total) / np.float32(count + 1)
