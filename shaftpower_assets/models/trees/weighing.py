"""Model averaging of the four tree families, for the meter forecast.

Every setting predicts some later folds from the rows before each (forward validation). A family's
weight is the share of Bayesian bootstrap resamples of those folds (Rubin, 1981) in which its best
setting has the least absolute error. Having no trees at all competes as a fifth family.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.attribution.trees import TreeEnsemble
from shaftpower_assets.models.evaluation.splits import thinned
from shaftpower_assets.models.trees import families
from shaftpower_assets.models.trees.search import Grid, as_text, predict_each, settings_of

NO_TREES = "power_law"
_ROUNDS = [10, 20, 40, 80]
GRIDS: Mapping[str, Grid] = {
    "random_forest": {
        "n_estimators": [10, 25],
        "max_depth": [2, 4, 6, 10],
        "min_samples_split": [20, 60],
        "min_samples_leaf": [10],
    },
    "catboost": {
        "iterations": _ROUNDS,
        "depth": [2, 4],
        "learning_rate": [0.08],
        "border_count": [32],
    },
    "xgboost": {
        "n_estimators": _ROUNDS,
        "max_depth": [2, 4],
        "learning_rate": [0.05],
        "min_child_weight": [10],
        "max_bin": [32],
    },
    "lightgbm": {
        "n_estimators": _ROUNDS,
        "num_leaves": [4, 12],
        "learning_rate": [0.05],
        "min_child_samples": [10],
        "max_bin": [32],
    },
}
MOST_ROWS = 1500
# A fold's rows err together, so it is resampled in this many parts.
_PARTS = 4
_RESAMPLES = 400
_LEAST_WEIGHT = 0.05


class Candidate(NamedTuple):
    family: str
    parameters: families.Parameters


CANDIDATES = [Candidate(NO_TREES, {})] + [
    Candidate(family, setting) for family, grid in GRIDS.items() for setting in settings_of(grid)
]
_FAMILY_OF = np.array([candidate.family for candidate in CANDIDATES])


class Residuals:
    """What is left for trees to learn, in logarithms."""

    def __init__(self, inputs: pd.DataFrame, values: np.ndarray) -> None:
        kept = thinned(len(values), MOST_ROWS)
        # The libraries work in float32, where values that differ by rounding are one.
        varies = np.ptp(inputs.to_numpy(np.float32)[kept], axis=0) > 0
        self.inputs, self.values = inputs.iloc[kept, varies], values[kept]

    def corrections(self, unseen: pd.DataFrame, seed: int) -> np.ndarray:
        """Candidates by rows. A family that fails has NaN."""
        logs = np.full((len(CANDIDATES), len(unseen)), np.nan)
        logs[0] = 0
        training = families.Training(self.inputs, self.values, seed)
        predict = partial(predict_each, training=training, X=unseen[list(self.inputs)])
        for family, grid in () if self.inputs.empty else GRIDS.items():
            if found := families.unless_it_fails(predict, family, settings_of(grid)):
                logs[family == _FAMILY_OF] = found
        return logs

    def fit(self, weights: np.ndarray, seed: int) -> TreeEnsemble | None:
        """The candidates' weighted sum, as one ensemble."""
        fit = partial(families.fit_family, X=self.inputs, y=self.values, seed=seed)
        chosen = np.flatnonzero(weights[1:]) + 1
        tried = [(weights[i], families.unless_it_fails(fit, *CANDIDATES[i])) for i in chosen]
        fitted = [(weight, trees) for weight, trees in tried if trees]
        return _weighted_sum(fitted) if fitted else None


def errors_kw(predicted_kw: np.ndarray, measured_kw: np.ndarray) -> np.ndarray:
    """One fold's absolute errors, summed: parts by candidates."""
    parts = np.array_split(np.abs(predicted_kw - measured_kw), _PARTS, axis=1)
    return np.array([part.sum(axis=1) for part in parts if part.size])


def best_of_each(errors: Sequence[np.ndarray]) -> dict[str, int]:
    """Each family's best candidate over these folds; with none, its first."""
    totals = np.concatenate([np.zeros((1, len(CANDIDATES))), *errors]).sum(axis=0)
    by_family = pd.Series(totals).groupby(_FAMILY_OF, sort=False)
    return {family: int(own.idxmin()) for family, own in by_family if not own.hasnans}


def weights_from(errors: Sequence[np.ndarray]) -> np.ndarray:
    """For each candidate; they sum to 1. With no folds, there is no evidence for trees."""
    if not errors:
        return np.eye(len(CANDIDATES))[0]
    best = list(best_of_each(errors).values())
    parts = np.concatenate(errors)[:, best]
    resampled = np.random.default_rng(0).exponential(size=(_RESAMPLES, len(parts))) @ parts
    wins = np.bincount(resampled.argmin(axis=1), minlength=len(best)) / _RESAMPLES
    weights = np.bincount(best, np.where(wins < _LEAST_WEIGHT, 0, wins), len(CANDIDATES))
    return weights / weights.sum()


def search_table(errors: Sequence[np.ndarray], rows: int) -> pd.DataFrame:
    """A row for each candidate. `chosen` marks the one with the most weight."""
    weights = weights_from(errors)
    table = pd.DataFrame(CANDIDATES)
    table["parameters"] = table["parameters"].map(as_text)
    table["cv_mae_kw"] = np.concatenate(errors).sum(axis=0) / rows if errors else np.nan
    table = table.assign(chosen=table.index == weights.argmax(), weight=weights)
    return table if errors else table[:1]


def _weighted_sum(fitted: Sequence[tuple[float, TreeEnsemble]]) -> TreeEnsemble:
    weighted = [trees.nodes._replace(value=weight * trees.nodes.value) for weight, trees in fitted]
    intercept = sum(weight * trees.intercept for weight, trees in fitted)
    first = fitted[0][1]
    # Each ensemble is joined as if it were one tree, and then gets its own roots back.
    joined = TreeEnsemble.from_trees(first.feature_names, weighted, intercept, first.missing_range)
    roots = [start + trees.roots for start, (_, trees) in zip(joined.roots, fitted, strict=True)]
    return replace(joined, roots=np.concatenate(roots))
