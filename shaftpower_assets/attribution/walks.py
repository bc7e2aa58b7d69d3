"""Compiled walks over the arrays of a `TreeEnsemble`."""

from typing import TYPE_CHECKING

import numpy as np

from shaftpower_assets.compilation import compiled

if TYPE_CHECKING:
    from shaftpower_assets.attribution.trees import Nodes

# Rows that descend a tree together, so that their cache misses overlap.
_ABREAST = 16


@compiled()
def add_leaves(nodes: "Nodes", roots: np.ndarray, X: np.ndarray, totals: np.ndarray) -> None:
    """Add to each row's total the leaf that it reaches in each tree."""
    left, right, feature, threshold, missing_left, value, _ = nodes
    at = np.empty(_ABREAST, np.int32)
    for root in roots:
        for start in range(0, len(X), _ABREAST):
            count = min(_ABREAST, len(X) - start)
            for lane in range(count):
                at[lane] = root
            moving = True
            while moving:
                moving = False
                for lane in range(count):
                    node = at[lane]
                    if left[node] >= 0:
                        x = X[start + lane, feature[node]]
                        goes_left = (x <= threshold[node]) | ((x != x) & missing_left[node])
                        # Arithmetic, because a branch here is mispredicted half the time.
                        at[lane] = right[node] + goes_left * (left[node] - right[node])
                        moving = True
            for lane in range(count):
                totals[start + lane] += value[at[lane]]


@compiled()
def left_share(left_cover: float, right_cover: float) -> float:
    """The share of a node's training rows that went left; a half if it had none."""
    total = left_cover + right_cover
    return left_cover / total if total > 0 else 0.5


@compiled()
def tree_means(nodes: "Nodes", roots: np.ndarray) -> np.ndarray:
    """Each tree's leaves, weighted by the shares of the training rows along their paths."""
    left, right, _, _, _, value, cover = nodes
    means = np.zeros(len(roots))
    for tree, root in enumerate(roots):
        pending = [(root, 1.0)]
        while pending:
            node, weight = pending.pop()
            if left[node] < 0:
                means[tree] += weight * value[node]
            else:
                share = left_share(cover[left[node]], cover[right[node]])
                pending.append((right[node], weight * (1 - share)))
                pending.append((left[node], weight * share))
    return means
