"""One plain-array form for the tree ensembles of every library. Models are stored in it.

`walks` is imported where it is used: loading numba would double the time of `shaftpower predict`.
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from shaftpower_assets.attribution.parallel import row_chunks, thread_map

_CHUNK_ROWS = 16_384
# Rows times trees that NumPy walks sooner than numba can be loaded.
_FEW_WALKS = 1_000_000


class Nodes(NamedTuple):
    """Arrays with an entry for each node. A row goes left when its value is <= `threshold`."""

    left: np.ndarray  # a node's index, or -1 at a leaf
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    value: np.ndarray  # read at leaves only
    cover: np.ndarray  # the weight of the training rows that reached the node


_NODE_TYPES = (np.int32, np.int32, np.int32, np.float64, np.bool_, np.float64, np.float64)


def float32_threshold(threshold: ArrayLike, *, strict: bool = False) -> np.ndarray:
    """The T for which `x <= T` is `float32(x) <= threshold` (`<` if strict), for any float64 x."""
    threshold = np.asarray(threshold, np.float64)
    with np.errstate(over="ignore"):
        nearest = threshold.astype(np.float32)
        too_high = nearest >= threshold if strict else nearest > threshold
        last_left = np.where(too_high, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        first_right = np.nextafter(last_left, np.float32(np.inf))
        # Rounding treats infinity as the next power of two.
        ends = np.clip(np.array([last_left, first_right], np.float64), -(2.0**128), 2.0**128)
        halfway = np.where(last_left == np.inf, np.inf, ends.mean(axis=0))
        rounds_left = halfway.astype(np.float32) == last_left
    return np.where(rounds_left, halfway, np.nextafter(halfway, -np.inf))


def numbered(features: int) -> tuple[str, ...]:
    """The names of features that have none."""
    return tuple(map(str, range(features)))


@dataclass(frozen=True, eq=False)
class TreeEnsemble:
    """Predicts `intercept` plus the value of the leaf that a row reaches in each tree."""

    feature_names: tuple[str, ...]
    nodes: Nodes
    roots: np.ndarray
    intercept: float
    # For each feature, the least and greatest value that count as missing. Usually both are NaN.
    missing_range: np.ndarray

    @classmethod
    def from_trees(
        cls,
        feature_names: Sequence[str],
        trees: Sequence[Nodes],
        intercept: float = 0.0,
        missing_range: ArrayLike = np.nan,
    ) -> Self:
        """Join trees that each number their own nodes, from the root at 0."""
        sizes = np.array([len(tree.left) for tree in trees], np.int32)
        roots = np.cumsum(sizes, dtype=np.int32) - sizes
        # The empty arrays give each field its type, even with no trees.
        columns = zip(Nodes._make(np.empty(0, kind) for kind in _NODE_TYPES), *trees, strict=True)
        nodes = Nodes._make(np.concatenate(c, dtype=c[0].dtype, casting="unsafe") for c in columns)
        shift = np.repeat(roots, sizes) * (nodes.left >= 0)
        for children in (nodes.left, nodes.right):
            children += shift
        ranges = np.full((len(feature_names), 2), missing_range, np.float64)
        return cls(tuple(feature_names), nodes, roots, float(intercept), ranges)

    @cached_property
    def tree_means(self) -> np.ndarray:
        """Each tree's mean output over its training rows."""
        from shaftpower_assets.attribution import walks

        return walks.tree_means(self.nodes, self.roots)

    @property
    def expected_value(self) -> float:
        """The mean prediction over the training rows: SHAP's base value."""
        return self.intercept + float(self.tree_means.sum())

    def as_matrix(self, X: ArrayLike) -> np.ndarray:
        """`X`, whose columns are in `feature_names` order, as float64 with NaN for missing."""
        matrix = np.array(X, np.float64, order="C")
        if matrix.ndim != 2 or matrix.shape[1] != len(self.feature_names):
            raise ValueError(f"X needs {len(self.feature_names)} columns, but is {matrix.shape}.")
        least, greatest = self.missing_range.T
        matrix[(matrix >= least) & (matrix <= greatest)] = np.nan
        return matrix

    def predict(self, X: ArrayLike, threads: int = 1) -> np.ndarray:
        matrix = self.as_matrix(X)
        totals = np.full(len(matrix), self.intercept)
        if "numba" not in sys.modules and len(matrix) * len(self.roots) <= _FEW_WALKS:
            return sum(self.leaf_values(matrix), totals)

        from shaftpower_assets.attribution import walks

        def add_leaves(rows: slice) -> None:
            walks.add_leaves(self.nodes, self.roots, matrix[rows], totals[rows])

        thread_map(add_leaves, row_chunks(len(matrix), threads, _CHUNK_ROWS), threads)
        return totals

    def leaf_values(self, matrix: np.ndarray) -> np.ndarray:
        """Trees by rows: the leaf that each row reaches, found a level at a time without numba."""
        left, right, feature, threshold, missing_left, value, _ = self.nodes
        at = np.repeat(self.roots, len(matrix))
        moving = np.flatnonzero(left[at] >= 0)
        while len(moving):
            node = at[moving]
            x = matrix[moving % len(matrix), feature[node]]
            goes_left = (x <= threshold[node]) | (np.isnan(x) & missing_left[node])
            at[moving] = np.where(goes_left, left[node], right[node])
            moving = moving[left[at[moving]] >= 0]
        return value[at].reshape(len(self.roots), len(matrix))

    def partial_dependence(self, X: ArrayLike, feature: str, grid: ArrayLike) -> np.ndarray:
        """The mean prediction for the rows of `X` with `feature` set to each point of `grid`."""
        is_set = np.array(self.feature_names) == feature
        swept = np.where(is_set, np.reshape(grid, (-1, 1, 1)), self.as_matrix(X))
        return self.predict(swept.reshape(-1, len(is_set))).reshape(len(swept), -1).mean(axis=1)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Arrays that `np.savez` can store without pickle."""
        rest = ("feature_names", "roots", "intercept", "missing_range")
        return self.nodes._asdict() | {name: np.asarray(getattr(self, name)) for name in rest}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(
            feature_names=tuple(arrays["feature_names"].tolist()),
            nodes=Nodes._make(arrays[name] for name in Nodes._fields),
            roots=arrays["roots"],
            intercept=float(arrays["intercept"]),
            missing_range=arrays["missing_range"],
        )
