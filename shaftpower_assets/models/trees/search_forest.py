"""Many forests' predictions from the trees of one.

A smaller forest is a prefix of the largest. A limit on depth or on `min_samples_split` is the
full tree, cut short at prediction.

That forest is scikit-learn's, grown from columns that are sorted once. scikit-learn sorts every
feature again at every node, which is most of the cost of the paper's search. These trees use its
bootstrap samples and its split rule, and differ only where two splits tie. They serve to score
settings; the model that is kept comes from scikit-learn.
"""

from collections.abc import Iterator

import numpy as np

from shaftpower_assets.attribution.trees import Nodes
from shaftpower_assets.compilation import compiled
from shaftpower_assets.models.trees.families import Parameters, Training

# The settings that are cuts of a larger forest, with scikit-learn's defaults.
CUTS = {"n_estimators": 100, "max_depth": None, "min_samples_split": 2}

_ANY_DEPTH = 2**30
# scikit-learn does not split between values closer than this.
_SAME_VALUE = np.float32(1e-7)
# A split must beat the best so far by more than rounding error.
_TIE = 1 + 1e-12
_NODE_TYPES = (np.int64, np.int64, np.int64, np.float64, np.bool_, np.float64, np.int64)


def predict_cuts(group: list[Parameters], training: Training, X: np.ndarray) -> list[np.ndarray]:
    """The predictions of settings that differ only in `CUTS`."""
    wanted = np.array([[(CUTS | {**each})[cut] or _ANY_DEPTH for cut in CUTS] for each in group])
    sizes, depths, splits = (np.unique(column) for column in wanted.T)
    uncut = map(int, (sizes[-1], depths[-1], splits[0]))
    largest = {**group[0], **dict(zip(CUTS, uncut, strict=True))}
    rounded = np.ascontiguousarray(X, np.float32)
    totals = np.zeros((len(X), len(depths), len(splits)))
    means = {}
    for size, tree in enumerate(grow_forest(training, **largest), 1):
        _add_cuts(tree, rounded, depths, splits, totals)
        if size in sizes:
            means[size] = totals / size
    return [means[n][:, depths.searchsorted(d), splits.searchsorted(s)] for n, d, s in wanted]


@compiled()
def _add_cuts(
    tree: Nodes, X: np.ndarray, depths: np.ndarray, splits: np.ndarray, totals: np.ndarray
) -> None:
    """Add to `totals[row, i, j]` the tree's value when cut at `depths[i]` and `splits[j]`."""
    left, right, feature, threshold, missing_left, value, rows = tree
    path = np.empty(len(left), np.int64)
    for row in range(len(X)):
        node = end = path[0] = 0
        while left[node] >= 0:
            x = X[row, feature[node]]
            goes_left = (x <= threshold[node]) | ((x != x) & (missing_left[node] != 0))
            node = right[node] + goes_left * (left[node] - right[node])
            end += 1
            path[end] = node
        for j in range(len(splits)):
            while end and rows[path[end - 1]] < splits[j]:
                end -= 1
            for i in range(len(depths)):
                totals[row, i, j] += value[path[min(end, depths[i])]]


def grow_forest(
    training: Training,
    n_estimators: int,
    max_depth: int,
    min_samples_split: int,
    min_samples_leaf: int = 1,
) -> Iterator[Nodes]:
    """The trees, with a value at every node and distinct rows as cover."""
    columns = np.ascontiguousarray(training.X.T, np.float32)
    y = training.y
    ranked = np.argsort(columns, axis=1, kind="stable").astype(np.uint32)
    limits = (max_depth, max(min_samples_split, 2 * min_samples_leaf), min_samples_leaf)
    forest_random = np.random.RandomState(training.seed)
    for _ in range(n_estimators):
        random = np.random.RandomState(forest_random.randint(np.iinfo(np.int32).max))
        draws = np.bincount(random.randint(0, len(y), len(y)), minlength=len(y))
        order = np.compress(draws.astype(bool).take(ranked).ravel(), ranked)
        order = order.reshape(len(columns), -1)
        tree = Nodes._make(np.zeros(2 * order.shape[1], kind) for kind in _NODE_TYPES)
        tree.left[:] = tree.right[:] = -1
        _grow(tree, columns, y, draws.astype(np.float64), order, limits, random.randint(1, 2**31))
        yield tree


@compiled(error_model="numpy")
def _grow(
    tree: Nodes,
    columns: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    order: np.ndarray,
    limits: tuple[int, int, int],
    random: int,
) -> None:
    """Fill `tree`. A node's rows are `order[:, start:stop]`, sorted by each feature, NaN last."""
    max_depth, fewest_to_split, fewest_in_leaf = limits
    features = np.arange(len(columns))
    residual = np.empty(len(y))
    goes_left = np.empty(len(y), np.uint8)
    spare = np.empty(order.shape[1], np.uint32)
    pending = [(0, 0, order.shape[1], 0)]
    nodes = 1
    while pending:
        node, start, stop, depth = pending.pop()
        rows = order[0, start:stop]
        count, last = stop - start, stop - 1
        total = weighted = 0.0
        varies = False
        for row in rows:
            total += weight[row]
            weighted += weight[row] * y[row]
            varies |= y[row] != y[rows[0]]
        mean = weighted / total
        tree.value[node], tree.cover[node] = mean, count
        if depth >= max_depth or count < fewest_to_split or not varies:
            continue
        for row in rows:
            residual[row] = weight[row] * (y[row] - mean)

        best_gain = -1.0
        split = (-1, 0, 0, 0)
        for tried in range(len(features)):
            # Features come in random order, so that ties favour none.
            random = random * 48271 % 2147483647
            pick = tried + (random * (len(features) - tried) >> 31)
            features[tried], features[pick] = features[pick], features[tried]
            feature = features[tried]
            missing, missing_weight, missing_residual = 0, 0.0, 0.0
            while missing < count and np.isnan(columns[feature, order[feature, last - missing]]):
                missing_weight += weight[order[feature, last - missing]]
                missing_residual += residual[order[feature, last - missing]]
                missing += 1
            # Rows that lack the feature are tried on the right, then on the left.
            for side in range(2 if missing else 1):
                left_weight, left_residual = side * missing_weight, side * missing_residual
                joined = side * missing
                for taken in range(1, count - max(missing, joined + fewest_in_leaf) + 1):
                    row = order[feature, np.uint64(start + taken - 1)]
                    left_weight += float(weight[row])
                    left_residual += float(residual[row])
                    # The fall in squared error is `total` times the ratio of these two.
                    square = left_residual**2
                    balance = left_weight * (total - left_weight)
                    if square > best_gain * balance and taken + joined >= fewest_in_leaf:
                        following = columns[feature, order[feature, start + taken]]
                        if not following <= columns[feature, row] + _SAME_VALUE:
                            best_gain = square / balance * _TIE
                            split = feature, start + taken, missing, side
        best, cut, best_missing, best_side = split
        if best < 0:
            continue

        below, above = columns[best, order[best, cut - 1]], columns[best, order[best, cut]]
        tree.feature[node] = best
        tree.threshold[node] = np.inf if np.isnan(above) else below / 2.0 + above / 2.0
        # Where training had nothing missing, missing values follow the majority.
        tree.missing_left[node] = best_side > 0 if best_missing else cut - start > stop - cut
        joined = best_side * best_missing
        for position in range(start, stop):
            goes_left[order[best, position]] = position < cut or position >= stop - joined
        middle = cut + joined
        tree.left[node], tree.right[node] = nodes, nodes + 1
        pending.append((nodes + 1, middle, stop, depth + 1))
        pending.append((nodes, start, middle, depth + 1))
        nodes += 2
        for feature in range(len(columns)):
            # A stable partition without branches. Unsigned indices spare numba's wraparound.
            kept, moved = np.uint64(start), np.uint64(0)
            for position in range(start, stop):
                row = order[feature, np.uint64(position)]
                order[feature, kept] = spare[moved] = row
                kept += np.uint64(goes_left[row])
                moved += np.uint64(1 - goes_left[row])
            for position in range(stop - middle):
                order[feature, np.uint64(middle + position)] = spare[position]
