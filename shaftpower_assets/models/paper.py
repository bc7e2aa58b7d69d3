"""The paper's method: a random 80/20 split, Table 7's grids, and the scores of Tables 8 and 9.

Rows minutes apart are near copies, so a random split flatters a model. Each setting is
therefore also fitted on the earlier rows alone, and scored on the later ones.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from shaftpower_assets.attribution.parallel import thread_map
from shaftpower_assets.attribution.trees import TreeEnsemble
from shaftpower_assets.columns import POWER, WHOLE_RECORD
from shaftpower_assets.features.catalogue import PAPER_PREDICTORS, available
from shaftpower_assets.messages import say
from shaftpower_assets.models.evaluation.scores import score_row
from shaftpower_assets.models.fit import Fit
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.models.trees import families
from shaftpower_assets.models.trees.search import Grid, as_text, best_settings, predict_each, search
from shaftpower_assets.progress import tracked
from shaftpower_assets.settings.vessel import VesselSettings

TEST_SHARE = 0.2
FOLDS = 5
_LEAST_EARLIER_SHARE = 0.25
_FitAndScored = tuple[pd.DataFrame, pd.DataFrame]  # the rows to fit, and the rows to predict

# Table 7, less what cannot work: CatBoost's depths 25 and 50, and XGBoost's learning rate of 0.
GRIDS: Mapping[str, Grid] = {
    "random_forest": {
        "n_estimators": [10, 25, 50, 75, 100],
        "max_depth": [10, 25, 50, 75, 100],
        "min_samples_split": [2, 4, 6, 8, 10],
        "min_samples_leaf": [1, 2, 3, 4, 5],
    },
    "catboost": {"depth": [10], "learning_rate": [0.1, 0.5, 1], "iterations": [50, 100, 250]},
    "xgboost": [
        {
            "n_estimators": [50, 100, 150, 200, 250],
            "max_depth": [5, 10, 25, 50],
            "learning_rate": [0.5, 1],
        },
        # The published winner, which lies outside the published grid.
        {"n_estimators": [250], "max_depth": [7], "learning_rate": [0.01]},
    ],
    "lightgbm": {
        "n_estimators": [50, 75, 100],
        "max_depth": [10, 50, 100],
        "learning_rate": [0.05, 0.1, 0.5, 1],
    },
}

TUNED_FOREST: families.Parameters = {
    "n_estimators": 100,
    "max_depth": 25,
    "min_samples_split": 2,
    "min_samples_leaf": 1,
}


def fit_vessel(table: pd.DataFrame, settings: VesselSettings, threads: int = 1) -> Fit:
    """The best of the grids by cross-validated MAE, with every tuned family's scores."""
    return _fit(table, WHOLE_RECORD, GRIDS, settings.model.seed, threads)


def fit_voyage(table: pd.DataFrame, settings: VesselSettings, threads: int = 1) -> Fit:
    """The paper's tuned forest, unless the settings ask for the search."""
    grids = GRIDS if settings.model.search_each_voyage else None
    return _fit(table, str(table["voyage"].iloc[0]), grids, settings.model.seed, threads)


def _fit(
    table: pd.DataFrame, voyage: str, grids: Mapping[str, Grid] | None, seed: int, threads: int
) -> Fit:
    # Only now: the import takes longer than the whole of `predict`.
    from sklearn.model_selection import KFold, train_test_split

    table = table.sort_values("time", kind="stable", ignore_index=True)
    predictors = available(table, PAPER_PREDICTORS)
    train, test = train_test_split(table, test_size=TEST_SHARE, random_state=seed)
    earlier, later, later_split = _split_in_time(table)

    if grids:
        training = families.Training(train[predictors], train[POWER], seed)
        searched = search(grids, training, list(KFold(FOLDS).split(train)), threads)
    else:
        only = {"family": ["random_forest"], "parameters": as_text(TUNED_FOREST)}
        searched = pd.DataFrame(only).assign(cv_mae_kw=np.nan, chosen=True)
    tuned = best_settings(searched) if grids else {"random_forest": TUNED_FOREST}
    chosen = searched.loc[searched["chosen"], "family"].item()

    def fit(family: str, rows: _FitAndScored) -> tuple[TreeEnsemble | None, np.ndarray]:
        """The trees, if they are the ones to keep, and their predictions."""
        X, y = rows[0][predictors], rows[0][POWER]
        scored = rows[1][predictors]
        if family == "xgboost" != chosen:  # the search's own trees give its scores sooner
            training = families.Training(X, y, seed)
            return None, predict_each(family, [tuned[family]], training, scored)[0]
        trees = families.fit_family(family, tuned[family], X, y, seed=seed, threads=threads)
        is_kept = family == chosen and rows[0] is train
        return trees if is_kept else None, trees.predict(scored, threads)

    splits = {"train": train, "random_test": test, later_split: later}
    both_fits = (train, pd.concat([train, test])), (earlier, later)
    metrics = []
    names = sorted(tuned, key=lambda family: family != chosen)
    for family in tracked(names, len(names), say("progress.families")) if grids else names:
        # A forest uses every thread by itself, and two at once would double the peak of memory.
        at_once = 1 if family == "random_forest" else threads
        both = partial(thread_map, partial(fit, family), both_fits, at_once)
        fitted = both() if family == chosen else families.unless_it_fails(both)
        if fitted:
            (trees, at_random_kw), (_, in_time_kw) = fitted
            predicted_kw = [*np.split(at_random_kw, [len(train)]), in_time_kw]
            for (split, rows), kw in zip(splits.items(), predicted_kw, strict=True):
                metrics.append(score_row(voyage, family, split, rows, kw))
            if trees:
                model = PowerModel.from_trees(family, trees, train)
                later_kw = in_time_kw

    # These rows set the interval's width, so they cannot also test it.
    held_out = later[["time", "voyage", "period_h", POWER]].reset_index(drop=True)
    held_out = held_out.assign(predicted_kw=later_kw, low_kw=np.nan, high_kw=np.nan)
    model = model.calibrated(later, later_kw).zeroed_on(table)
    return Fit(model, pd.DataFrame(metrics), searched, held_out)


def _split_in_time(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """Earlier rows, later rows and the split's name: between voyages, where enough come before."""
    wanted = round(len(table) * (1 - TEST_SHARE))
    # The position of the first row of each row's voyage.
    starts = table.index.to_series().groupby(table["voyage"]).transform("min")
    cuts = starts[starts >= len(table) * _LEAST_EARLIER_SHARE].to_numpy()
    if not len(cuts):
        return table[:wanted], table[wanted:], "later_block"
    cut = cuts[np.abs(cuts - wanted).argmin()]
    return table[:cut], table[starts >= cut], "later_voyages"
