"""Grid search that scores every setting but fits few of them.

Settings that differ only in what one fit can answer form a group. For a booster that is the
number of rounds, and depth limits that no tree reaches. For forests, see `search_forest`.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shaftpower_assets.attribution.parallel import thread_map
from shaftpower_assets.messages import say
from shaftpower_assets.models.trees import search_booster, search_forest
from shaftpower_assets.models.trees.families import FAMILIES, Parameters, Training, unless_it_fails

# Every combination of the listed values; or several such grids, as in `GridSearchCV`.
Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]
# The positions of the rows to train on, and of those to score.
RowSplit = tuple[np.ndarray, np.ndarray]


def settings_of(grid: Grid) -> list[Parameters]:
    parts = [grid] if isinstance(grid, Mapping) else grid
    combinations = ((part, values) for part in parts for values in product(*part.values()))
    return [dict(zip(names, values, strict=True)) for names, values in combinations]


def predict_each(
    family: str, settings: Sequence[Parameters], training: Training, X: ArrayLike
) -> list[np.ndarray]:
    """Each setting's predictions for `X`, in order."""
    rows = np.asarray(X, np.float64)
    found: dict[str, np.ndarray] = {}
    for group in _groups(family, settings):
        found.update(zip(map(as_text, group), _predict(family, group, training, rows), strict=True))
    return [found[as_text(setting)] for setting in settings]


def search(
    grids: Mapping[str, Grid], whole: Training, folds: Sequence[RowSplit], threads: int = 1
) -> pd.DataFrame:
    """A row for each setting of each family: family, parameters (JSON), cv_mae_kw and chosen.

    The score is the mean of the folds' MAEs. The first of the lowest is chosen. A setting that
    fails has no score.
    """
    settings = {family: settings_of(grid) for family, grid in grids.items()}
    groups = [(family, group) for family, own in settings.items() for group in _groups(family, own)]
    keys = [(family, as_text(setting)) for family in grids for setting in settings[family]]
    errors_kw = {key: np.full(len(folds), np.nan) for key in keys}

    def score(task: tuple[tuple[str, list[Parameters]], tuple[int, RowSplit]]) -> None:
        (family, group), (fold, (train, test)) = task
        training = Training(whole.X[train], whole.y[train], whole.seed)
        predictions = unless_it_fails(_predict, family, group, training, whole.X[test])
        for setting, predicted in zip(group, predictions or (), strict=False):
            errors_kw[family, as_text(setting)][fold] = np.abs(predicted - whole.y[test]).mean()

    thread_map(score, list(product(groups, enumerate(folds))), threads, say("progress.search"))
    table = pd.DataFrame(list(errors_kw), columns=["family", "parameters"])
    table["cv_mae_kw"] = list(map(np.mean, errors_kw.values()))
    return table.assign(chosen=table.index == table["cv_mae_kw"].idxmin())


def best_settings(table: pd.DataFrame) -> dict[str, Parameters]:
    """Each family's best setting in a table from `search`."""
    best = table.loc[table.dropna().groupby("family", sort=False)["cv_mae_kw"].idxmin()]
    return dict(zip(best["family"], map(json.loads, best["parameters"]), strict=True))


def as_text(setting: Parameters) -> str:
    return json.dumps(setting, sort_keys=True)


def _groups(family: str, settings: Sequence[Parameters]) -> list[list[Parameters]]:
    kind = FAMILIES[family]
    free = (kind.rounds, "max_depth") if kind.predict_first else search_forest.CUTS
    groups = defaultdict(list)
    for setting in settings:
        fixed = {name: None if name in free else value for name, value in setting.items()}
        groups[as_text(fixed)].append(setting)
    return list(groups.values())


def _predict(
    family: str, group: list[Parameters], training: Training, X: np.ndarray
) -> list[np.ndarray]:
    """The predictions of each setting in a group."""
    kind = FAMILIES[family]
    if kind.predict_first is None:
        return search_forest.predict_cuts(group, training, X)
    if family == "xgboost" and search_booster.can_grow(group[0], training, X):
        return search_booster.predict_rounds(group, training, X)
    longest = {kind.rounds: max(setting[kind.rounds] for setting in group)}
    found: dict[str, np.ndarray] = {}
    model, reached = None, 0.0  # the last fit, and its limit on depth
    for depth, own in groupby(sorted(group, key=_depth_limit), _depth_limit):
        settings = list(own)
        if not reached or kind.may_reach(model, int(reached)):
            model, reached = kind.fit({**settings[0], **longest}, training, 1), depth
        found |= {as_text(one): kind.predict_first(model, X, one[kind.rounds]) for one in settings}
    return [np.asarray(found[as_text(setting)], np.float64) for setting in group]


def _depth_limit(setting: Parameters) -> float:
    """Infinite where the setting names none: the libraries write that as 0 or -1."""
    depth = setting.get("max_depth", 0)
    return depth if depth > 0 else np.inf
