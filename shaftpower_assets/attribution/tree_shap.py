"""Exact path-dependent TreeSHAP, for a block of rows at a time.

Let each feature be known with probability t. A feature's Shapley value is the integral over t,
from 0 to 1, of the expected prediction's derivative in that feature's own t (Owen's formula).
The derivative is a polynomial of degree below d, the most distinct features on any path, so
Gauss-Legendre quadrature on ⌈d/2⌉ points gives the integral exactly.

At a split that sent a share r of the training rows left, a row goes left with probability

    r + known · lean,    known = t / (t + (1 − t)·c),

where c is the product of the shares taken at earlier splits on the same feature. `lean` is
1 − r if the row's value goes left, −r if it goes right, and 0 if it disagreed with one of those
earlier splits, for then only the unknown case gets this far. So the split's feature earns

    reach · lean · d(known)/dt · (outcome on the left − outcome on the right),

with `reach` the probability of arriving, found on the way down, and `outcome` a subtree's
expected value, found on the way up. Nothing in this branches on a row or divides.

Sources: Lundberg, Erion and Lee, "Consistent Individualized Feature Attribution for Tree
Ensembles", 2018, for the game; Owen, "Multilinear Extensions of Games", 1972, for the integral.
"""

from functools import cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shaftpower_assets.attribution import lanes
from shaftpower_assets.attribution.lanes import BLOCK_ROWS, accumulate, load, repeat, store
from shaftpower_assets.attribution.parallel import row_chunks, thread_map
from shaftpower_assets.attribution.trees import Nodes, TreeEnsemble
from shaftpower_assets.attribution.walks import left_share
from shaftpower_assets.compilation import compiled

# The most of X that a thread holds at a time.
_CHUNK_ROWS, _CHUNK_CELLS = 4096, 2**20
# Sums move from float32 to float64 after this many splits, or after one for each feature if more.
_SPLITS_IN_FLOAT32 = 256

# One split of a tree. Levels count from 1; an edge's number is 2 × level, plus 1 on the right.
_SPLIT = np.dtype(
    [
        ("threshold", np.float64),
        ("column", np.int32),  # 2 × feature, plus 1 if missing values go left
        ("edge", np.int32),  # the edge that leads here
        ("parent", np.int32),
        ("earlier_edge", np.int32),  # the path's last edge on the same feature, or 0
        ("earlier_share", np.float32),  # c
        ("share", np.float32),  # r
        ("left_leaf", np.float32),  # the child's value, or NaN if it is a split
        ("right_leaf", np.float32),
    ],
    align=True,
)
_FACTORS = np.dtype([(name, np.float32) for name in ("known", "offset", "slope")], align=True)
_Tables = tuple[np.ndarray, ...]


def shap_values(ensemble: TreeEnsemble, X: ArrayLike, threads: int = 1) -> np.ndarray:
    """Rows by features. Each row sums to its prediction less `ensemble.expected_value`."""
    X = np.asarray(X)
    means = ensemble.tree_means
    # Comparing in float32 is quicker, and only LightGBM's thresholds lie between two of them.
    precision = np.float32 if _suits_float32(ensemble.nodes) else np.float64
    chunk_rows = max(BLOCK_ROWS, min(_CHUNK_ROWS, _CHUNK_CELLS // len(ensemble.feature_names)))
    values = np.empty(X.shape)

    def explain_chunk(rows: slice) -> None:
        with np.errstate(over="ignore"):
            matrix = ensemble.as_matrix(X[rows]).astype(precision, copy=False)
        values[rows] = _explain_rows(ensemble, means, matrix)

    thread_map(explain_chunk, row_chunks(len(X), threads, chunk_rows), threads)
    return values


def _explain_rows(ensemble: TreeEnsemble, means: np.ndarray, X: np.ndarray) -> np.ndarray:
    rows, features = X.shape
    blocks = -(-rows // BLOCK_ROWS)
    by_block = np.resize(X, (blocks, BLOCK_ROWS, features)).transpose(0, 2, 1)
    # Each feature twice: NaN fails every `<=` and so goes right, and -inf goes left.
    columns = _aligned((blocks, 2 * features), X.dtype.type)
    columns[:, 0::2] = by_block
    columns[:, 1::2] = np.where(np.isnan(by_block), -np.inf, by_block)
    sums, totals = (_aligned((blocks, features), kind) for kind in (np.float32, np.float64))
    sizes = np.diff(ensemble.roots, append=len(ensemble.nodes.left))
    splits = np.empty(sizes.max(initial=0) // 2 + 1, _SPLIT)
    scratch = _aligned((0,), np.float32)
    summed = 0
    for root, mean in zip(ensemble.roots, means, strict=True):
        count, levels, distinct = _list_splits(ensemble.nodes, root, mean, splits)
        if count:
            t, weights = _quadrature((distinct + 1) // 2)
            needed = 3 * (levels + 1) * (len(t) + 1)
            if len(scratch) < needed:
                scratch = _aligned((needed,), np.float32)
            tree = splits[:count]
            factors = _point_factors(tree, t, weights)
            summed = _add_tree(tree, factors, levels, columns, scratch, sums, totals, summed)
    return (totals + sums).transpose(0, 2, 1).reshape(-1, features)[:rows]


@cache
def _quadrature(points: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Legendre points and weights on 0 to 1."""
    t, weights = np.polynomial.legendre.leggauss(points)
    return ((t + 1) / 2).astype(np.float32), (weights / 2).astype(np.float32)


def _aligned(shape: tuple[int, ...], kind: type) -> np.ndarray:
    """Zeros that start on a cache line, with a last axis of `BLOCK_ROWS` added to `shape`."""
    size = prod(shape) * BLOCK_ROWS * np.dtype(kind).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(kind).reshape(*shape, BLOCK_ROWS)


@compiled()
def _suits_float32(nodes: Nodes) -> bool:
    """Whether every row takes the same path when it and the thresholds are rounded to float32."""
    for node, threshold in enumerate(nodes.threshold):
        is_between = np.float32(threshold) == np.float32(np.nextafter(threshold, np.inf))
        if is_between and nodes.left[node] >= 0 and threshold < np.inf:
            return False
    return True


@compiled()
def _list_splits(nodes: Nodes, root: int, mean: float, splits: np.ndarray) -> tuple[int, int, int]:
    """List a tree's splits depth first. Returns their count, its depth and its d."""
    left, right, feature, threshold, missing_left, value, cover = nodes
    # By level: the path's feature, the edge taken, the distinct features so far, and the split.
    path = np.empty((len(splits) + 1, 4), np.int32)
    path[0] = 0
    shares = np.empty(2 * len(splits) + 2)  # by edge: c for the splits below it
    shares[0] = 1.0
    pending = np.empty((len(splits) + 1, 2), np.int32)
    pending[0, 0], pending[0, 1] = root, 0
    waiting = 1 if left[root] >= 0 else 0
    count = levels = distinct = 0
    while waiting:
        waiting -= 1
        node, edge = pending[waiting, 0], pending[waiting, 1]
        level = edge // 2 + 1
        path[level - 1, 1] = edge
        path[level, 0] = feature[node]
        above = level - 1
        while above and path[above, 0] != feature[node]:
            above -= 1
        earlier = path[above, 1] if above else 0
        path[level, 2] = path[level - 1, 2] + (above == 0)
        levels, distinct = max(levels, level), max(distinct, path[level, 2])
        share = left_share(cover[left[node]], cover[right[node]])
        shares[2 * level] = shares[earlier] * share
        shares[2 * level + 1] = shares[earlier] * (1 - share)

        split = splits[count]
        split.parent = path[level - 1, 3]
        path[level, 3] = count
        count += 1
        split.threshold = threshold[node]
        split.column = 2 * feature[node] + missing_left[node]
        split.edge, split.earlier_edge = edge, earlier
        split.share, split.earlier_share = share, shares[earlier]
        # Only differences between leaves matter, so centring them saves float32's digits.
        split.left_leaf = value[left[node]] - mean if left[left[node]] < 0 else np.nan
        split.right_leaf = value[right[node]] - mean if left[right[node]] < 0 else np.nan
        for side, child in ((1, right[node]), (0, left[node])):
            if left[child] >= 0:
                pending[waiting, 0], pending[waiting, 1] = child, 2 * level + side
                waiting += 1
    return count, levels, distinct


@compiled(error_model="numpy")
def _point_factors(splits: np.ndarray, t: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What does not depend on the row, for each split and then each quadrature point.

    The kernel's `reach` includes the point's weight and d(known)/dt ÷ c = (t + (1 − t)·c)⁻², so a
    split's is its parent's times `offset + slope · lean`, with the parent's lean.
    """
    factors = np.empty(len(splits) * len(t), _FACTORS)
    for s, split in enumerate(splits):
        parent = splits[split.parent]
        share, sign = (1 - parent.share, -1) if split.edge & 1 else (parent.share, 1)
        for q in range(len(t)):
            own = factors[s * len(t) + q]
            inverse = 1 / (t[q] + (1 - t[q]) * split.earlier_share)
            ratio = (t[q] + (1 - t[q]) * parent.earlier_share) * inverse
            own.known = t[q] * inverse
            own.offset = ratio * ratio * share if s else weights[q]
            own.slope = ratio * own.known * sign
    return factors


# Counting references to the arrays, in calls this short, would take a sixth of the time.
@compiled(variant=(lanes.WIDTH, lanes.STRIPS), _nrt=False)
def _add_tree(
    splits: np.ndarray,
    factors: np.ndarray,
    levels: int,
    columns: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
    totals: np.ndarray,
    summed: int,
) -> int:
    """Add one tree's SHAP values to `sums`, for each block of rows, and empty it into `totals`
    whenever it is due. `summed` counts the splits in `sums`, and the new count is returned.
    """
    points = len(factors) // len(splits)
    features = sums.shape[1]
    # Level 0 stands above the root. Each of the last two tables has a row for each point too.
    agrees = scratch  # by edge: 1 if a row agrees with it and the earlier ones on its feature
    leans = agrees[2 * (levels + 1) :]  # by level
    reaches = leans[levels + 1 :]  # by level
    outcomes = reaches[(levels + 1) * points :]  # by edge
    agrees[0], leans[0], reaches[:points] = 1, 0, 1

    for block in range(len(columns)):
        tables = columns[block], agrees, leans, reaches, outcomes, sums[block]
        emptied_at = -summed
        for s in range(len(splits)):
            split = splits[s]
            if np.isnan(split.left_leaf) or np.isnan(split.right_leaf):
                _descend(split, factors, s * points, points, tables)
                continue
            _turn_round(split, factors, s * points, points, tables)
            # Climb to the parent of the next split, finishing each split on the way.
            stop = splits[s + 1].edge >> 1 if s + 1 < len(splits) else 0
            for _ in range((split.edge >> 1) - stop):
                first = split.parent * points
                split = splits[np.uint32(split.parent)]
                # Two calls, so that each is compiled without the test in its inner loop.
                if np.isnan(split.left_leaf) and np.isnan(split.right_leaf):
                    _ascend(split, factors, first, points, tables, False)
                else:
                    _ascend(split, factors, first, points, tables, True)
            if s - emptied_at > max(_SPLITS_IN_FLOAT32, features):
                emptied_at = s
                for row in range(block * features, (block + 1) * features):
                    for strip in _strips(scratch):
                        accumulate(totals, row, strip, load(sums, row, strip))
                        store(sums, row, strip, repeat(0))
    return len(splits) - emptied_at


@compiled(inline="always")
def _strips(table: np.ndarray) -> range:
    """Not `range(STRIPS)`: LLVM would unroll it, and round each copy's sums in its own way."""
    return range(table.shape[1] // lanes.WIDTH)


@compiled(inline="always")
def _descend(split: Any, factors: np.ndarray, first: int, points: int, tables: _Tables) -> None:
    """On the way down: store which rows agree with each side, their lean and their reach."""
    columns, agrees, leans, reaches, _, sums = tables
    level = (split.edge >> 1) + 1
    earlier, share = split.earlier_edge, split.share
    column, threshold = split.column, split.threshold
    for strip in _strips(sums):
        agree = load(agrees, earlier, strip)
        agree_left = lanes.where_at_most(columns, column, strip, threshold, agree)
        store(agrees, 2 * level, strip, agree_left)
        store(agrees, 2 * level + 1, strip, agree - agree_left)
        store(leans, level, strip, agree_left - agree * repeat(share))
        parent_lean = load(leans, level - 1, strip)
        for q in range(points):
            own = factors[np.uint64(first + q)]
            above = load(reaches, (level - 1) * points + q, strip)
            turn = repeat(own.offset) + repeat(own.slope) * parent_lean
            store(reaches, level * points + q, strip, above * turn)


@compiled(inline="always")
def _turn_round(split: Any, factors: np.ndarray, first: int, points: int, tables: _Tables) -> None:
    """At a split with two leaves: down and up at once, storing only its outcome."""
    columns, agrees, leans, reaches, outcomes, sums = tables
    edge, earlier = split.edge, split.earlier_edge
    share, c = split.share, split.earlier_share
    column, threshold = split.column, split.threshold
    gap = split.left_leaf - split.right_leaf
    middle = split.right_leaf + share * gap
    for strip in _strips(sums):
        agree = load(agrees, earlier, strip)
        agree_left = lanes.where_at_most(columns, column, strip, threshold, agree)
        swing = (agree_left - agree * repeat(share)) * repeat(gap)
        for q in range(points):
            known = repeat(factors[np.uint64(first + q)].known)
            store(outcomes, edge * points + q, strip, repeat(middle) + known * swing)
        offsets = slopes = repeat(0)
        for q in range(points):
            own = factors[np.uint64(first + q)]
            above = load(reaches, (edge >> 1) * points + q, strip)
            offsets = offsets + above * repeat(own.offset)
            slopes = slopes + above * repeat(own.slope)
        reach = offsets + slopes * load(leans, edge >> 1, strip)
        accumulate(sums, column >> 1, strip, reach * (swing * repeat(c)))


@compiled(inline="always")
def _ascend(
    split: Any, factors: np.ndarray, first: int, points: int, tables: _Tables, has_leaf: bool
) -> None:
    """On the way up: credit the split's feature, and store its outcome."""
    _, _, leans, reaches, outcomes, sums = tables
    edge, c = split.edge, split.earlier_share
    feature = split.column >> 1
    level = (edge >> 1) + 1
    # Seen from a child that is a split.
    side, sign, share, leaf = 0, np.float32(1), split.share, split.right_leaf
    if has_leaf and np.isnan(split.right_leaf):
        side, sign, share, leaf = 1, -sign, sign - share, split.left_leaf
    below = (2 * level + side) * points
    for strip in _strips(sums):
        lean = load(leans, level, strip) * repeat(sign)
        earned = repeat(0)
        for q in range(points):
            other = repeat(leaf) if has_leaf else load(outcomes, below + points + q, strip)
            gap = load(outcomes, below + q, strip) - other
            earned = earned + load(reaches, level * points + q, strip) * gap
            turn = repeat(share) + repeat(factors[np.uint64(first + q)].known) * lean
            store(outcomes, edge * points + q, strip, other + turn * gap)
        accumulate(sums, feature, strip, earned * (lean * repeat(c)))
