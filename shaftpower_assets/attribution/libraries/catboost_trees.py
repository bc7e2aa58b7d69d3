"""CatBoost: float32(x) > border goes right, and cover is the weight of the rows in a leaf."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import catboost
import numpy as np

from shaftpower_assets.attribution.convert import UnsupportedModel
from shaftpower_assets.attribution.trees import Nodes, TreeEnsemble, float32_threshold

_CLASSIFYING_LOSSES = ("Logloss", "CrossEntropy", "MultiClass", "MultiLogloss", "Focal")
# CatBoostRegressor.predict returns the exponent of the sum for these.
_EXPONENTIAL_LOSSES = ("Poisson", "Tweedie")


def convert(model: Any) -> list[TreeEnsemble]:
    if not isinstance(model, catboost.CatBoost):
        raise UnsupportedModel(model, "explain.not_a_model")
    if not model.is_fitted():
        raise UnsupportedModel(model, "explain.not_fitted")
    if model.get_cat_feature_indices():
        raise UnsupportedModel(model, "explain.categorical")
    if model.get_text_feature_indices() or model.get_embedding_feature_indices():
        raise UnsupportedModel(model, "explain.text_features")
    # CatBoost gives its exact borders only in a file.
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        saved = json.loads(path.read_bytes())

    loss = saved["model_info"].get("params", {}).get("loss_function", {}).get("type", "")
    if isinstance(model, catboost.CatBoostClassifier) or loss.startswith(_CLASSIFYING_LOSSES):
        raise UnsupportedModel(model, "explain.classifier")
    if loss in _EXPONENTIAL_LOSSES:
        raise UnsupportedModel(model, "explain.not_a_sum", objective=loss)
    scale, biases = saved["scale_and_bias"]
    if len(biases) > 1:
        raise UnsupportedModel(model, "explain.several_outputs")

    features = saved["features_info"]["float_features"]
    missing_left = np.array([item["nan_value_treatment"] != "AsTrue" for item in features])
    symmetric, nested = saved.get("oblivious_trees", ()), saved.get("trees", ())
    trees = [*map(_symmetric_nodes, symmetric), *map(_nested_nodes, nested)]
    if not all(tree.cover[0] > 0 for tree in trees):
        raise UnsupportedModel(model, "explain.no_weights")
    trees = [t._replace(missing_left=missing_left[t.feature], value=t.value * scale) for t in trees]
    return [TreeEnsemble.from_trees(model.feature_names_, trees, intercept=sum(biases))]


def predict(model: Any, X: np.ndarray) -> np.ndarray:
    return model.predict(X, thread_count=1)


def _nodes(is_split: Any, splits: list, at: Any, value: np.ndarray, cover: np.ndarray) -> Nodes:
    """Nodes in breadth-first order. A node's split is `splits[at[node]]`."""
    feature = np.array([split.get("float_feature_index", 0) for split in splits])
    threshold = float32_threshold(np.array([split.get("border", 0) for split in splits], "float32"))
    left, right = np.where(is_split, 2 * np.cumsum(is_split) - [[1], [0]], -1)
    return Nodes(left, right, feature[at], threshold[at], np.empty(0), value, cover)


def _symmetric_nodes(tree: dict[str, Any]) -> Nodes:
    """A tree whose levels each share one split, in heap order. The last split is the root's."""
    splits = (tree["splits"] or [])[::-1]
    values, weights = np.array(tree["leaf_values"], float), np.array(tree["leaf_weights"], float)
    widths = 1 << np.arange(len(splits) + 1)

    def summed_upwards(leaves: np.ndarray) -> np.ndarray:
        return np.concatenate([leaves.reshape(width, -1).sum(axis=1) for width in widths])

    # Deep trees are mostly empty leaves, worth zero. A subtree of nothing else becomes one leaf.
    node = np.arange(2 * len(values) - 1)
    is_split = (summed_upwards(np.abs(values)) > 0) & (node < len(values) - 1)
    kept = np.concatenate([[True], np.repeat(is_split[: len(values) - 1], 2)])
    level = np.repeat(np.arange(len(widths)), widths)[kept]
    value = np.concatenate([np.zeros(len(values) - 1), values])
    return _nodes(is_split[kept], [*splits, {}], level, value[kept], summed_upwards(weights)[kept])


def _nested_nodes(root: dict[str, Any]) -> Nodes:
    """A tree grown by the Depthwise or Lossguide policy, in breadth-first order."""
    nodes = [root]
    for node in nodes:
        if "split" in node:
            nodes += [node["left"], node["right"]]
    is_split = np.array(["split" in node for node in nodes])
    cover = np.array([node.get("weight", 0) for node in nodes], float)
    for before, parent in reversed(list(enumerate(np.flatnonzero(is_split)))):
        cover[parent] = cover[2 * before + 1] + cover[2 * before + 2]
    splits = [node.get("split", {}) for node in nodes]
    value = np.array([node.get("value", 0) for node in nodes], float)
    return _nodes(is_split, splits, np.arange(len(nodes)), value, cover)
