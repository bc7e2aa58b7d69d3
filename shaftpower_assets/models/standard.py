"""The standard method: fit the physics model and the meter forecast, and validate them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from shaftpower_assets.features.catalogue import HULL_PREDICTORS
from shaftpower_assets.features.derived import values, water_speed_kn
from shaftpower_assets.intake.inventory import Event, TrialPoint
from shaftpower_assets.models.evaluation import baselines, forward, splits
from shaftpower_assets.models.evaluation.envelope import Envelope
from shaftpower_assets.models.evaluation.forward import Fold
from shaftpower_assets.models.evaluation.scores import coverage_pct, rmse, score_row
from shaftpower_assets.models.fit import Fit
from shaftpower_assets.models.law.fitting import fit_ship_law, with_sea_margin
from shaftpower_assets.models.law.history import History
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.law.robust_fit import one_blas_thread
from shaftpower_assets.models.law.shapley import with_terms
from shaftpower_assets.models.law.training_rows import TrainingRows
from shaftpower_assets.models.power_model import ModelMetadata, PowerModel
from shaftpower_assets.models.trees import weighing

# In metrics.
STANDARD = "standard"
LIKELY_READING = "likely_reading"

Sisters = Mapping[str, tuple[pd.DataFrame, Sequence[Event]]]


@dataclass(frozen=True)
class ForwardRun:
    model: PowerModel
    table: pd.DataFrame  # in order of time, with the meter's steps taken out of its power
    folds: list[Fold]
    split: str


def run_forward(
    table: pd.DataFrame,
    events: Sequence[Event] | None,
    sisters: Sisters,
    trials: Sequence[TrialPoint],
    seed: int,
    threads: int,
) -> ForwardRun:
    """The model of all the rows, and its folds.

    With `events` of None, as for a voyage, it has no hull factor and no meter forecast.
    """
    table = table.sort_values("time", kind="stable", ignore_index=True)
    tests, split = splits.forward_tests(table)
    record = record_of(table, events, trials, cuts=[test["time"].iloc[0] for test in tests])
    kin = [
        record_of(*sister)
        for _, sister in sorted(sisters.items())
        if splits.driven(sister[0]).any()
    ]
    with one_blas_thread():
        law, kin = fit_ship_law(record, kin)
        record = replace(record, states=law.states, reversed_directions=law.reversed_directions)
        table = replace(record, rows=table).true_rows
        law = with_sea_margin(law, table).centred_on(table)
        tests = [table.loc[test.index] for test in tests]
        folds = forward.forward_folds(tests, [record, *kin], seed, threads)
        weights = weighing.weights_from(forward.tree_errors(folds))
        line = trees = None
        if record.has_hull:
            line, residuals = forward.fit_reading(law, record)
            trees = residuals.fit(weights, seed)
        predictors = with_terms(law, table, (*law.usual.reported, *_hull_predictors(law, table)))
        metadata = ModelMetadata(
            family=weighing.CANDIDATES[weights.argmax()].family,
            predictors=predictors,
            envelope=Envelope.of(table, predictors),
            interval=forward.calibrate(folds),
            law=law,
            reading_line=line,
        )
        return ForwardRun(PowerModel(metadata, trees).zeroed_on(table), table, folds, split)


def record_of(
    table: pd.DataFrame,
    events: Sequence[Event] | None,
    trials: Sequence[TrialPoint] = (),
    cuts: Sequence[pd.Timestamp] = (),
) -> TrainingRows:
    """Either method's engineered rows as they are fitted: in blocks, none over a cut."""
    rows = table[splits.driven(table)].sort_values("time", kind="stable")
    history = History.of(rows, events or ())
    return TrainingRows(splits.averaged(rows, cuts), history, events is not None, trials)


def _hull_predictors(law: PowerLaw, table: pd.DataFrame) -> list[str]:
    known = law.history.predictors(table) if law.has_hull else {}
    return [name for name in HULL_PREDICTORS if name in known and not np.isnan(known[name]).all()]


def score(run: ForwardRun, voyage: str, seed: int) -> Fit:
    """Score the later half of the record, each fold by the choices that earlier ones support."""
    table = run.table
    folds = run.folds
    split = run.split
    halfway = min(len(table) // 2, max(fold.test.index[-1] for fold in folds))
    scored = [(fold, folds[:i]) for i, fold in enumerate(folds) if fold.test.index[-1] >= halfway]
    test = pd.concat([fold.test for fold, _ in scored])
    held_out = pd.concat([_held_out(fold, before) for fold, before in scored], ignore_index=True)
    predictions = {STANDARD: held_out["predicted_kw"].to_numpy()}
    rivals: dict[str, baselines.Baseline] = {"cubic_law": baselines.cubic_law_kw}
    if run.model.metadata.reading_line:  # a vessel's model
        rivals["paper_forest"] = partial(baselines.forest_kw, seed=seed)
        predictions |= _readings(scored)
        held_out["likely_reading_kw"] = predictions[LIKELY_READING]
    for name, rival in rivals.items():
        predictions[name] = np.concatenate(
            [rival(splits.earlier(table, fold.test), fold.test) for fold, _ in scored]
        )
    metrics = {name: score_row(voyage, name, split, test, kw) for name, kw in predictions.items()}
    metrics[STANDARD]["coverage_pct"] = coverage_pct(held_out.dropna(subset="low_kw"))
    speeds_kn = [speed_at_measured_power_kn(fold.law, fold.test) for fold, _ in scored]
    metrics[STANDARD]["speed_rmse_kn"] = rmse(np.concatenate(speeds_kn) - water_speed_kn(test))
    cubic_kn = water_speed_kn(test) * np.cbrt(test["shaft_power_kw"] / predictions["cubic_law"])
    metrics["cubic_law"]["speed_rmse_kn"] = rmse(cubic_kn - water_speed_kn(test))
    trained = score_row(voyage, STANDARD, "train", table, run.model.predict(table))
    searched_rows = sum(len(fold.test) for fold in folds if fold.corrections is not None)
    search = weighing.search_table(forward.tree_errors(folds), searched_rows)
    return Fit(run.model, pd.DataFrame([*metrics.values(), trained]), search, held_out)


def speed_at_measured_power_kn(law: PowerLaw, table: pd.DataFrame) -> np.ndarray:
    """Through the water, as reported. It reads neither speed, nor the gap between them."""
    still = table.assign(speed_kn=1.0, current_along_kn=0.0)
    true_kn = law.speed_kn(still, values(table, "shaft_power_kw"))
    if law.states.log is None:
        return true_kn
    gains = law.states.log.at(law.history.days_on_record(table))
    return true_kn * np.exp(gains * ~np.isnan(values(table, "current_along_kn")))


def _readings(scored: Sequence[tuple[Fold, Sequence[Fold]]]) -> dict[str, np.ndarray]:
    """The meter forecast as weighed, and with each family alone."""
    readings: dict[str, list[np.ndarray]] = {name: [] for name in (LIKELY_READING, *weighing.GRIDS)}
    for fold, before in scored:
        errors = forward.tree_errors(before)
        alone = np.eye(len(weighing.CANDIDATES))
        readings[LIKELY_READING].append(fold.reading_kw(weighing.weights_from(errors)))
        best = weighing.best_of_each(errors)
        for family in weighing.GRIDS:
            readings[family].append(fold.reading_kw(alone[best.get(family, 0)]))
    return {name: np.concatenate(parts) for name, parts in readings.items()}


def _held_out(fold: Fold, before: Sequence[Fold]) -> pd.DataFrame:
    # With nothing earlier to calibrate on, there is no honest interval to test.
    low_kw = high_kw = np.full(len(fold.test), np.nan)
    if before:
        low_kw, high_kw = forward.calibrate(before).around(fold.law_kw, fold.law, fold.test)
    rows = fold.test[["time", "voyage", "period_h", "shaft_power_kw"]]
    return rows.assign(predicted_kw=fold.law_kw, low_kw=low_kw, high_kw=high_kw)
