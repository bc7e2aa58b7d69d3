"""XGBoost: float32(x) < threshold goes left, and cover is the sum of hessians."""

import json
from typing import Any

import numpy as np
import pandas as pd
import xgboost

from shaftpower_assets.attribution.convert import UnsupportedInput, UnsupportedModel
from shaftpower_assets.attribution.trees import Nodes, TreeEnsemble, float32_threshold, numbered
from shaftpower_assets.messages import say

_SUMMING_OBJECTIVES = {
    "reg:squarederror",
    "reg:squaredlogerror",
    "reg:pseudohubererror",
    "reg:absoluteerror",
    "reg:quantileerror",
    "rank:pairwise",
    "rank:ndcg",
    "rank:map",
}


def convert(model: Any) -> list[TreeEnsemble]:
    booster, code = _predicting_booster(model)
    learner = json.loads(booster.save_raw("json"))["learner"]
    shape = learner["learner_model_param"]
    objective = learner["objective"]["name"]
    boosting = learner["gradient_booster"]
    if objective.startswith(("binary:", "multi:")):
        raise UnsupportedModel(model, "explain.classifier")
    if objective not in _SUMMING_OBJECTIVES:
        raise UnsupportedModel(model, "explain.not_a_sum", objective=objective)
    if int(shape["num_target"]) > 1 or int(shape["num_class"]) > 1:
        raise UnsupportedModel(model, "explain.several_outputs")
    if boosting["name"] == "gblinear":
        raise UnsupportedModel(model, "explain.linear_booster")
    # Older versions wrap a dart model around a plain one, and keep its weights outside.
    forest = boosting | boosting.get("gbtree", boosting)["model"]
    trees = forest["trees"]
    if any(any(tree["split_type"]) for tree in trees) or "c" in (booster.feature_types or ()):
        raise UnsupportedModel(model, "explain.categorical")
    dart_weights = forest.get("weight_drop") or [1.0] * len(trees)
    names = booster.feature_names or numbered(booster.num_features())
    nodes = [_nodes(tree, weight) for tree, weight in zip(trees, dart_weights, strict=True)]
    intercept = float(np.float32(shape["base_score"].strip("[]")))
    return [TreeEnsemble.from_trees(names, nodes, intercept, missing_range=_rounding_to(code))]


def predict(model: Any, X: np.ndarray) -> np.ndarray:
    method = model.inplace_predict if isinstance(model, xgboost.Booster) else model.predict
    return method(X, validate_features=False)


def mark_missing(model: Any, X: np.ndarray, missing: float) -> np.ndarray:
    """`X` with NaN for each value that `DMatrix(X, missing=missing)` would leave out."""
    _, own = _predicting_booster(model)
    if not np.isnan(own) and own != np.float32(missing):
        raise UnsupportedInput(say("explain.missing_differs", given=missing, own=own))
    least, greatest = _rounding_to(missing)
    return np.where((least <= X) & (greatest >= X), np.nan, X)


def dense_table(matrix: xgboost.DMatrix) -> pd.DataFrame | np.ndarray:
    """A DMatrix's values, with NaN for those that it left out as missing."""
    present = matrix.get_data().tocoo()
    table = np.full(present.shape, np.nan)
    table[present.row, present.col] = present.data
    return pd.DataFrame(table, columns=matrix.feature_names) if matrix.feature_names else table


def _rounding_to(code: float) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest float64 that equal `code` in float32."""
    single = np.float32(code)
    return -float32_threshold(-single), float32_threshold(single)


def _predicting_booster(model: Any) -> tuple[xgboost.Booster, float]:
    """The trees that `model.predict` uses, and the value that it reads as missing."""
    if isinstance(model, xgboost.Booster):
        try:
            model.num_features()
            model.save_config()
        except xgboost.core.XGBoostError:
            raise UnsupportedModel(model, "explain.not_fitted") from None
        # Unlike the wrapper, a Booster predicts with every round even after early stopping.
        return model, np.nan
    if not isinstance(model, xgboost.XGBModel):
        raise UnsupportedModel(model, "explain.not_a_model")
    if not model.__sklearn_is_fitted__():
        raise UnsupportedModel(model, "explain.not_fitted")
    booster = model.get_booster()
    if hasattr(model, "best_iteration") and model.booster != "gblinear":
        booster = booster[: model.best_iteration + 1]
    return booster, np.nan if model.missing is None else float(np.float32(model.missing))


def _nodes(tree: dict[str, Any], weight: float) -> Nodes:
    # One list holds a split's threshold and a leaf's value.
    numbers = np.array(tree["split_conditions"], np.float32).astype(np.float64)
    return Nodes(
        left=np.array(tree["left_children"]),
        right=np.array(tree["right_children"]),
        feature=np.array(tree["split_indices"]),
        threshold=float32_threshold(numbers, strict=True),
        missing_left=np.array(tree["default_left"]),
        value=numbers * weight,
        cover=np.array(tree["sum_hessian"]),
    )
