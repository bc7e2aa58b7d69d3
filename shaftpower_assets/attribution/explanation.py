"""`explain`: exact SHAP values of a user's own model, in the form that shap's plots take."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np
import pandas as pd
import shap
from numba.core import config
from scipy.sparse import issparse

from shaftpower_assets.attribution.convert import UnsupportedInput, UnsupportedModel, library_of
from shaftpower_assets.attribution.tree_shap import shap_values
from shaftpower_assets.attribution.trees import numbered
from shaftpower_assets.messages import say

# Those that the process may use, unless NUMBA_NUM_THREADS says otherwise.
_CORES = vars(config)["NUMBA_NUM_THREADS"]

_CHECKED_ROWS = 64


def explain(
    model: Any, X: Any, threads: int | None = None, *, missing: float | None = None
) -> shap.Explanation:
    """Exact path-dependent TreeSHAP values for every row of `X`.

    `model` is a fitted regression forest or tree of scikit-learn, or a regressor or booster of
    XGBoost, LightGBM or CatBoost. Each row's values and base value sum to `model.predict`.

    `X` is a DataFrame, an array or an XGBoost `DMatrix`. Its columns are matched to the model's
    by name, where both have names, and the result keeps the order of `X`. `threads` defaults to
    every core, and does not change the result.

    `missing` is for XGBoost alone: the value that stood for missing in training, besides NaN.
    A `Booster` does not record it, nor does a file from `save_model`, so pass it for those
    unless `X` is a `DMatrix` that was built with it.

    Raises `ValueError`, naming the cause, for a model or a table that cannot be explained exactly.
    """
    if threads is not None and threads < 1:
        raise UnsupportedInput(say("explain.threads", threads=threads))
    library = library_of(model)
    parts = library.convert(model)
    names = parts[0].feature_names
    base_value = sum(part.expected_value for part in parts)
    data, labels = _as_numbers(X)
    order = _model_order(names, labels, data.shape[1])
    rows = data[:, order]
    if missing is not None and not np.isnan(missing):
        if not hasattr(library, "mark_missing"):
            raise UnsupportedModel(model, "explain.missing_not_xgboost")
        rows = library.mark_missing(model, rows, missing)
    values = np.empty_like(data)
    values[:, order] = reduce(iadd, (shap_values(part, rows, threads or _CORES) for part in parts))
    _check_sums(model, rows[:_CHECKED_ROWS], values[:_CHECKED_ROWS], base_value)
    if labels is None and names == numbered(len(order)):
        labels = [f"Feature {column}" for column in order]
    base_values = np.full(len(data), base_value)
    return shap.Explanation(values, base_values, data, feature_names=labels or list(names))


def _check_sums(model: Any, X: np.ndarray, values: np.ndarray, base_value: float) -> None:
    """Compare with the library's own prediction, in case a release changes how it saves models."""
    # scikit-learn will not predict beyond float32's range.
    usable = ~(np.abs(X) > np.finfo(np.float32).max).any(axis=1)
    if usable.any():
        predicted = np.ravel(library_of(model).predict(model, X[usable]))
        error = np.abs(base_value + values[usable].sum(axis=1) - predicted).max()
        if error > 1e-4 * (abs(base_value) + np.abs(values).sum(axis=1).max()) + 1e-12:
            raise UnsupportedModel(model, "explain.not_its_trees", error=error)


def _as_numbers(X: Any) -> tuple[np.ndarray, list[str] | None]:
    """`X` as a float64 matrix with NaN for missing, and its column labels if it has any."""
    if issparse(X):
        raise UnsupportedInput(say("explain.sparse"))
    if hasattr(X, "to_pandas"):  # Polars and Arrow
        X = X.to_pandas()
    elif hasattr(X, "num_nonmissing"):  # XGBoost's DMatrix
        X = library_of(X).dense_table(X)
    if np.ndim(X) != 2:
        shape = str(np.shape(X))
        raise UnsupportedInput(say("explain.not_a_table", kind=type(X).__name__, shape=shape))
    table = pd.DataFrame(X)
    data = np.empty(table.shape)
    for position, (label, column) in enumerate(table.items()):
        if column.dtype == object:
            column = column.convert_dtypes()
        if column.dtype.kind not in "biuf" and column.notna().any():
            raise UnsupportedInput(say("explain.not_numbers", column=label, kind=str(column.dtype)))
        data[:, position] = column.to_numpy(np.float64, na_value=np.nan)
    return data, list(map(str, X.columns)) if isinstance(X, pd.DataFrame) else None


def _model_order(names: Sequence[str], labels: list[str] | None, width: int) -> list[int]:
    """For each of the model's features, its column in `X`."""
    is_unnamed = tuple(names) == numbered(len(names))
    if labels is None or is_unnamed or labels == list(names):
        if width != len(names):
            raise UnsupportedInput(say("explain.width", features=len(names), columns=width))
        if labels and labels != list(names) and set(labels) == set(names):
            raise UnsupportedInput(say("explain.numbered_out_of_order"))
        return list(range(width))

    # LightGBM writes the spaces in a name as underscores.
    respelt = {label: label.replace(" ", "_") for label in labels if label not in names}
    labels = [respelt[label] if respelt.get(label) in names else label for label in labels]
    faults = {
        "explain.lacks": [name for name in names if name not in labels],
        "explain.repeats": [label for label, count in Counter(labels).items() if count > 1],
        "explain.adds": [label for label in labels if label not in names],
    }
    if found := [say(code, names=list(map(repr, of))) for code, of in faults.items() if of]:
        raise UnsupportedInput(say("explain.columns", faults=found))
    return [labels.index(name) for name in names]
