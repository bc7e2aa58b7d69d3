"""The four tree families, each fitted by its own library and kept as a `TreeEnsemble`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shaftpower_assets.attribution.convert import to_ensemble
from shaftpower_assets.attribution.trees import TreeEnsemble

# Settings under the names that the library's scikit-learn interface gives them.
Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Training:
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    seed: int

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None, seed: int) -> "Training":
        weights = None if weights is None else np.asarray(weights, np.float64)
        return cls(np.asarray(X, np.float64), np.asarray(y, np.float64), weights, seed)


def _fit_random_forest(parameters: Parameters, training: Training, threads: int) -> Any:
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(**parameters, random_state=training.seed, n_jobs=threads)
    return forest.fit(training.X, training.y, sample_weight=training.weights)


def _fit_catboost(parameters: Parameters, training: Training, threads: int) -> Any:
    from catboost import CatBoostRegressor

    model = CatBoostRegressor(
        **parameters,
        random_seed=training.seed,
        thread_count=threads,
        allow_writing_files=False,
        allow_const_label=True,
        logging_level="Silent",
    )
    return model.fit(training.X, training.y, sample_weight=training.weights)


def _fit_xgboost(parameters: Parameters, training: Training, threads: int) -> Any:
    from xgboost import XGBRegressor

    # One thread, because the order in which threads add up gradients can decide a tied split.
    # The default cache of histograms grows to gigabytes on deep trees.
    model = XGBRegressor(
        **parameters, random_state=training.seed, n_jobs=1, max_cached_hist_node=512
    )
    return model.fit(training.X, training.y, sample_weight=training.weights)


def _fit_lightgbm(parameters: Parameters, training: Training, threads: int) -> Any:
    from lightgbm import LGBMRegressor

    model = LGBMRegressor(
        **parameters,
        random_state=training.seed,
        n_jobs=1,
        deterministic=True,
        force_col_wise=True,
        verbose=-1,
    )
    return model.fit(training.X, training.y, sample_weight=training.weights)


@dataclass(frozen=True)
class Family:
    fit: Callable[[Parameters, Training, int], Any]
    trees_parameter: str


FAMILIES = {
    "random_forest": Family(_fit_random_forest, "n_estimators"),
    "catboost": Family(_fit_catboost, "iterations"),
    "xgboost": Family(_fit_xgboost, "n_estimators"),
    "lightgbm": Family(_fit_lightgbm, "n_estimators"),
}


def fit_family(
    family: str,
    parameters: Parameters,
    X: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    seed: int,
    threads: int = 1,
) -> TreeEnsemble:
    """Fit one setting. `X` may hold NaN, and a DataFrame's columns name the features."""
    ensemble = to_ensemble(
        FAMILIES[family].fit(parameters, Training.of(X, y, weights, seed), threads)
    )
    names: Sequence[str] = getattr(X, "columns", ensemble.feature_names)
    return replace(ensemble, feature_names=tuple(names))
