"""LightGBM: float64 x <= threshold goes left, and cover is a count of rows."""

from collections import defaultdict
from typing import Any

import lightgbm
import numpy as np

from shaftpower_assets.attribution.convert import UnsupportedModel
from shaftpower_assets.attribution.trees import Nodes, TreeEnsemble, numbered

_SUMMING_OBJECTIVES = {
    "regression",
    "regression_l1",
    "huber",
    "fair",
    "quantile",
    "mape",
    "lambdarank",
    "rank_xendcg",
    "custom",
}

# A split's `decision_type` holds two flags, and above them what counts as missing.
_DEFAULT_LEFT = 2
_NOTHING_MISSING, _ZERO_MISSING, _NAN_MISSING = 0, 1, 2

# LightGBM reads anything this close to zero as zero.
_ZERO_BAND = float(np.float32(1e-35))

_Fields = dict[str, str]  # a section of a model's text


def convert(model: Any) -> list[TreeEnsemble]:
    booster = _booster(model)
    # The text stops at the best iteration, as `predict` does.
    text = booster.model_to_string().partition("\nend of trees")[0]
    header, *trees = map(_fields, text.split("\nTree="))
    objective = header.get("objective", "custom")
    if objective.startswith(("binary", "multiclass")):
        raise UnsupportedModel(model, "explain.classifier")
    if objective not in _SUMMING_OBJECTIVES:
        raise UnsupportedModel(model, "explain.not_a_sum", objective=objective)
    if booster.num_model_per_iteration() > 1:
        raise UnsupportedModel(model, "explain.several_outputs")
    if any(tree.get("is_linear") == "1" for tree in trees):
        raise UnsupportedModel(model, "explain.linear_trees")
    # It recodes a DataFrame's categories even where it splits on them as numbers.
    if booster.pandas_categorical or any(tree["num_cat"] != "0" for tree in trees):
        raise UnsupportedModel(model, "explain.categorical")

    names = tuple(booster.feature_name())
    if names == tuple(f"Column_{column}" for column in range(len(names))):
        names = numbered(len(names))
    weight = 1 / len(trees) if "average_output" in header else 1.0
    parts = []
    for features, group in _by_zero_missing_features(trees).items():
        missing_range = np.full((len(names), 2), np.nan)
        missing_range[list(features)] = -_ZERO_BAND, _ZERO_BAND
        nodes = [_nodes(tree, weight) for tree in group]
        parts.append(TreeEnsemble.from_trees(names, nodes, missing_range=missing_range))
    return parts


def predict(model: Any, X: np.ndarray) -> np.ndarray:
    return np.asarray(_booster(model).predict(X, num_threads=1))


def _booster(model: Any) -> lightgbm.Booster:
    if isinstance(model, lightgbm.Booster):
        return model
    if not isinstance(model, lightgbm.LGBMModel):
        raise UnsupportedModel(model, "explain.not_a_model")
    if not model.__sklearn_is_fitted__():
        raise UnsupportedModel(model, "explain.not_fitted")
    return model.booster_


def _by_zero_missing_features(trees: list[_Fields]) -> dict[frozenset[int], list[_Fields]]:
    """The trees, by the features in which they can be given NaN in place of zero.

    There is one group, unless training was continued with `zero_as_missing` changed: then some
    trees send zero with NaN, and others tell the two apart.
    """
    zero_missing = frozenset().union(*(_split_features(tree, _ZERO_MISSING) for tree in trees))
    groups = defaultdict(list)
    for tree in trees:
        groups[zero_missing - _split_features(tree, _NAN_MISSING)].append(tree)
    return groups or {zero_missing: []}


def _split_features(tree: _Fields, missing_type: int) -> set[int]:
    is_of_type = _numbers(tree, "decision_type", int) >> 2 == missing_type
    return set(_numbers(tree, "split_feature", int)[is_of_type].tolist())


def _fields(section: str) -> _Fields:
    return dict(line.partition("=")[::2] for line in section.split("\n"))


def _numbers(tree: _Fields, field: str, kind: type = float) -> np.ndarray:
    return np.array(tree[field].split(), kind)


def _nodes(tree: _Fields, weight: float) -> Nodes:
    """The splits, then the leaves, which LightGBM numbers -1, -2 and so on."""
    values = _numbers(tree, "leaf_value") * weight
    splits = len(values) - 1

    def padded(of_splits: np.ndarray, at_leaves: int = 0) -> np.ndarray:
        return np.concatenate([of_splits, np.full(len(values), at_leaves)])

    def children(field: str) -> np.ndarray:
        child = _numbers(tree, field, int)
        return padded(np.where(child < 0, splits + ~child, child), -1)

    decision = _numbers(tree, "decision_type", int)
    threshold = _numbers(tree, "threshold")
    threshold[threshold == -_ZERO_BAND] = np.nextafter(-_ZERO_BAND, -np.inf)
    # Where training saw nothing missing, NaN is read as zero.
    is_zero = decision >> 2 == _NOTHING_MISSING
    missing_left = np.where(is_zero, threshold >= 0, decision & _DEFAULT_LEFT > 0)
    return Nodes(
        left=children("left_child"),
        right=children("right_child"),
        feature=padded(_numbers(tree, "split_feature", int)),
        threshold=padded(threshold),
        missing_left=padded(missing_left),
        value=np.concatenate([np.zeros(splits), values]),
        cover=np.concatenate([_numbers(tree, "internal_count"), _numbers(tree, "leaf_count")]),
    )
