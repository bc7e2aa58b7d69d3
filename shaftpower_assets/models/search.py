"""Grid search that scores every setting but fits few of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shaftpower_assets.models.families import Parameters, fit_family

# Every combination of the listed values; or several such grids, as in `GridSearchCV`.
Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]


def settings_of(grid: Grid) -> list[Parameters]:
    parts = [grid] if isinstance(grid, Mapping) else grid
    return [
        dict(zip(part, values, strict=True)) for part in parts for values in product(*part.values())
    ]


def grid_predictions(
    family: str,
    grid: Grid,
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    seed: int,
    threads: int = 1,
) -> Iterator[tuple[Parameters, np.ndarray]]:
    """Each setting of the grid, in order, with its predictions for `X_test`."""
    for setting in settings_of(grid):
        fitted = fit_family(family, setting, X_train, y_train, weights=weights, seed=seed)
        yield setting, fitted.predict(X_test, threads)
