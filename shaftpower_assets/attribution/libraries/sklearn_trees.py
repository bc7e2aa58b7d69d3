"""scikit-learn's trees and forests: float32(x) <= threshold goes left."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from shaftpower_assets.attribution.convert import UnsupportedModel
from shaftpower_assets.attribution.trees import Nodes, TreeEnsemble, float32_threshold, numbered


def convert(model: Any) -> list[TreeEnsemble]:
    if not isinstance(model, RandomForestRegressor | ExtraTreesRegressor | DecisionTreeRegressor):
        raise UnsupportedModel(model, "explain.not_a_forest")
    if not hasattr(model, "estimators_") and not hasattr(model, "tree_"):
        raise UnsupportedModel(model, "explain.not_fitted")
    if model.n_outputs_ > 1:
        raise UnsupportedModel(model, "explain.several_outputs")
    members = getattr(model, "estimators_", [model])
    names = getattr(model, "feature_names_in_", numbered(model.n_features_in_))
    trees = [_nodes(member.tree_, 1 / len(members)) for member in members]
    return [TreeEnsemble.from_trees(list(names), trees)]


def predict(model: Any, X: np.ndarray) -> np.ndarray:
    names = getattr(model, "feature_names_in_", None)
    return model.predict(X if names is None else pd.DataFrame(X, columns=names))


def _nodes(tree: Any, weight: float) -> Nodes:
    """An estimator's `tree_`, with its values multiplied by `weight`."""
    return Nodes(
        left=tree.children_left,
        right=tree.children_right,
        feature=tree.feature,
        threshold=float32_threshold(tree.threshold),
        missing_left=tree.missing_go_to_left,
        value=tree.value[:, 0, 0] * weight,
        cover=tree.weighted_n_node_samples,
    )
