"""The four tree families, each fitted by its own library and kept as a `TreeEnsemble`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from shaftpower_assets.attribution.convert import to_ensemble
from shaftpower_assets.attribution.trees import TreeEnsemble

# One setting, under the names that the library's scikit-learn interface uses.
Parameters = Mapping[str, Any]
Result = TypeVar("Result")

_CATBOOST = {
    # Left unset, the rate depends on `iterations`, and a short fit is no prefix of a long.
    "learning_rate": 0.03,
    "allow_writing_files": False,
    "allow_const_label": True,
    "logging_level": "Silent",
    # The same trees, sooner: it skips the empty leaves that deep trees are full of.
    "dev_leafwise_scoring": True,
}


class Training:
    def __init__(self, X: ArrayLike, y: ArrayLike, seed: int) -> None:
        self.X, self.y = np.asarray(X, np.float64), np.asarray(y, np.float64)
        self.seed = seed


def _fit_random_forest(parameters: Parameters, training: Training, threads: int) -> Any:
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(**parameters, random_state=training.seed, n_jobs=threads)
    return forest.fit(training.X, training.y)


def _fit_catboost(parameters: Parameters, training: Training, threads: int) -> Any:
    from catboost import CatBoost

    X = training.X
    rounded = X.astype(np.float32)
    varies = np.fmax.reduce(rounded) > np.fmin.reduce(rounded)
    if np.ptp(training.y.astype(np.float32)) == 0 or not varies.any():
        # CatBoost refuses rows with nothing to learn. Trees of no depth give their mean.
        X = np.indices(X.shape)[0]
        parameters = {**parameters, "depth": 0, "bootstrap_type": "No"}
    options = {"random_seed": training.seed, "thread_count": threads}
    return CatBoost({**_CATBOOST, **parameters, **options}).fit(X, training.y)


def _fit_xgboost(parameters: Parameters, training: Training, threads: int) -> Any:
    from xgboost import XGBRegressor

    # The default cache of histograms grows to gigabytes on deep trees.
    model = XGBRegressor(random_state=training.seed, n_jobs=1, max_cached_hist_node=512)
    return model.set_params(**parameters).fit(training.X, training.y)


def _fit_lightgbm(parameters: Parameters, training: Training, threads: int) -> Any:
    from lightgbm import LGBMRegressor

    model = LGBMRegressor(random_state=training.seed, n_jobs=1, force_col_wise=True, verbose=-1)
    return model.set_params(**parameters).fit(training.X, training.y)


def _xgboost_reaches(model: Any, depth: int) -> bool:
    # The dump indents each node by its depth.
    return any("\t" * depth in tree.get_dump()[0] for tree in model.get_booster())


def _predict_catboost(model: Any, X: np.ndarray, rounds: int) -> np.ndarray:
    return model.predict(X, ntree_end=min(rounds, model.tree_count_), thread_count=1)


def _predict_xgboost(model: Any, X: np.ndarray, rounds: int) -> np.ndarray:
    return model.predict(X, iteration_range=(0, rounds))


def _predict_lightgbm(model: Any, X: np.ndarray, rounds: int) -> np.ndarray:
    return model.booster_.predict(X, num_iteration=rounds, num_threads=1)


@dataclass(frozen=True)
class Family:
    """How to fit it, and how one fit of a booster can score many settings."""

    fit: Callable[[Parameters, Training, int], Any]
    predict_first: Callable[[Any, np.ndarray, int], np.ndarray] | None = None  # so many rounds
    # False only if a greater `max_depth` would give the same trees.
    may_reach: Callable[[Any, int], bool] = lambda model, depth: True
    rounds: str = "n_estimators"  # the parameter's name


FAMILIES = {
    "random_forest": Family(_fit_random_forest),
    "catboost": Family(_fit_catboost, _predict_catboost, rounds="iterations"),
    "xgboost": Family(_fit_xgboost, _predict_xgboost, _xgboost_reaches),
    "lightgbm": Family(_fit_lightgbm, _predict_lightgbm, lambda model, d: d < model.num_leaves),
}


def unless_it_fails(work: Callable[..., Result], *args: Any, **kwargs: Any) -> Result | None:
    """What a family's `work` gives, or None: no library's failure may cost a ship its model.

    Each library raises errors of its own. The search table shows a failure as a blank score.
    """
    try:
        return work(*args, **kwargs)
    except Exception:
        return None


def fit_family(
    family: str, setting: Parameters, X: ArrayLike, y: ArrayLike, *, seed: int, threads: int = 1
) -> TreeEnsemble:
    """Fit one setting. `X` may hold NaN, and a DataFrame's columns name the features.

    The result does not depend on `threads`. XGBoost and LightGBM therefore use only one: the
    order in which their threads add up gradients can decide a tied split.
    """
    model = FAMILIES[family].fit(setting, Training(X, y, seed), threads)
    ensemble = to_ensemble(model)
    return replace(ensemble, feature_names=tuple(getattr(X, "columns", ensemble.feature_names)))
