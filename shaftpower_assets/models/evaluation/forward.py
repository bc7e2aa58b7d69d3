"""Forward validation: each fold is predicted from the rows before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from shaftpower_assets.attribution.parallel import thread_map
from shaftpower_assets.features.derived import values
from shaftpower_assets.models.evaluation import splits
from shaftpower_assets.models.evaluation.intervals import Interval, spread_kw
from shaftpower_assets.models.law.estimation import first_states
from shaftpower_assets.models.law.fitting import fit_law
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.law.training_rows import TrainingRows
from shaftpower_assets.models.meter_forecast import ReadingLine, Regressors
from shaftpower_assets.models.trees import weighing

# The trees cost far more than the physics model, so they are searched on the last few folds alone.
SEARCHED_FOLDS = 4


@dataclass(frozen=True)
class Fold:
    test: pd.DataFrame
    law: PowerLaw  # fitted on the rows before it
    law_kw: np.ndarray
    spread_kw: np.ndarray
    line_kw: np.ndarray | None = None  # the meter forecast without trees
    corrections: np.ndarray | None = None  # of that, in logarithms: candidates by rows

    @property
    def measured_kw(self) -> np.ndarray:
        return values(self.test, "shaft_power_kw")

    def reading_kw(self, weights: np.ndarray) -> np.ndarray:
        """The meter forecast, with these weights on the candidates."""
        assert self.line_kw is not None
        if self.corrections is None:
            return self.line_kw
        return self.line_kw * np.exp(weights @ np.nan_to_num(self.corrections))


def forward_folds(
    tests: Sequence[pd.DataFrame], ships: Sequence[TrainingRows], seed: int, threads: int
) -> list[Fold]:
    """A fold for each of `tests`, whose power has the meter's steps taken out.

    `ships` has the ship's own record, and then any sisters'.
    """
    records = [replace(each, rows=each.true_rows) for each in ships]

    def fold(place: int) -> Fold:
        test = tests[place]
        pasts = (replace(each, rows=splits.earlier(each.rows, test)) for each in records)
        own, *kin = (replace(past, states=first_states(past)) for past in pasts if len(past.rows))
        law = fit_law(own, kin)
        law_kw = law.power_kw(test)
        result = Fold(test, law, law_kw, spread_kw(law_kw, law, test))
        if not own.has_hull:
            return result
        line, residuals = fit_reading(law, own)
        unseen = Regressors.of(law, test)
        is_searched = place >= len(tests) - SEARCHED_FOLDS
        corrections = residuals.corrections(unseen.of_trees, seed) if is_searched else None
        return replace(result, line_kw=line.reading_kw(unseen), corrections=corrections)

    return thread_map(fold, range(len(tests)), threads)


def fit_reading(law: PowerLaw, record: TrainingRows) -> tuple[ReadingLine, weighing.Residuals]:
    """The meter forecast's line, and what it leaves for the trees."""
    given = Regressors.of(law, record.rows)
    line, residuals = ReadingLine.fit(record.true_rows, given, record.days)
    return line, weighing.Residuals(given.of_trees, residuals)


def tree_errors(folds: Sequence[Fold]) -> list[np.ndarray]:
    """Each candidate's errors, for each fold on which trees were searched."""
    return [
        weighing.errors_kw(fold.line_kw * np.exp(fold.corrections), fold.measured_kw)
        for fold in folds
        if fold.corrections is not None
    ]


def calibrate(folds: Sequence[Fold]) -> Interval:
    """The physics model's interval, from its errors on these folds."""
    errors = [(fold.measured_kw - fold.law_kw) / fold.spread_kw for fold in folds]
    return Interval.from_errors(np.concatenate(errors), len(folds))
