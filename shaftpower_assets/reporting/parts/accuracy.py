"""How far the model can be trusted: scores on later time, and the paper's Tables 7, 8 and 9."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from shaftpower_assets.columns import WHOLE_RECORD
from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import heading, number
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.figures.gallery import Gallery, sampled
from shaftpower_assets.reporting.figures.plots import predicted_against_measured
from shaftpower_assets.reporting.parts.part import Part, Section, TextColumn, TextTable
from shaftpower_assets.schemas.models import METRICS
from shaftpower_assets.schemas.reports import VOYAGES_MODELS

MODELS = {
    "standard": "Physics model",
    "likely_reading": "Meter forecast",
    "cubic_law": "Textbook cubic law",
    "paper_forest": "The paper's forest, on a sample of rows",
    "random_forest": "Random forest",
    "catboost": "CatBoost",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
}
SPLITS = {
    "later_voyages": "later voyages",
    "later_block": "later hours",
    "random_test": "random rows",
    "train": "training rows",
}
SCORES = {
    "rows": TextColumn("Rows", number),
    "mape_pct": TextColumn("MAPE, %", number, 1),
    "mae_kw": TextColumn("Mean error, kW", number),
    "rmse_kw": TextColumn("RMSE, kW", number),
    "r2": TextColumn("R²", number, 2),
}
SPEED_SCORE = {"speed_rmse_kn": TextColumn("Speed RMSE, kn", number, 2)}
LATER = ["later_voyages", "later_block"]

# Beyond any of these, the report warns against leaning on the model.
WEAK_R2 = 0.5  # under `paper`: physics explains little of a power that the crew holds steady
WEAK_ERROR_PCT = 25
WEAK_COVERAGE_PCT = 70
FEW_TEST_ROWS = 30


def caution(score: dict[str, Any]) -> Message | None:
    """Why the model's figures are only a rough guide, if they are."""
    tested = SPLITS[score["split"]]
    if score["rows"] < FEW_TEST_ROWS:
        doubt = say("page.few_test_rows", rows=score["rows"])
    elif score["error_pct"] > WEAK_ERROR_PCT:
        doubt = say("page.large_error", error_pct=score["error_pct"], tested=tested)
    elif score["model"] != "standard" and not score["r2"] >= WEAK_R2:
        doubt = say("page.low_r2", r2=max(0, score["r2"]), tested=tested)
    elif score.get("coverage_pct", 100) < WEAK_COVERAGE_PCT:
        doubt = say("page.low_coverage", coverage_pct=score["coverage_pct"])
    elif score["split"] != "later_voyages":
        doubt = say("page.untested")
    else:
        return None
    return say("page.caution", doubt=doubt)


@Section("accuracy", "Accuracy", "The evidence", 110)
def accuracy_part(results: VesselResults, gallery: Gallery) -> Part:
    metrics = METRICS.arranged(results.metrics)
    # Each fit lists its own model first, and then its rivals.
    is_chosen = metrics["model"] == metrics.groupby("voyage")["model"].transform("first")
    is_overall = metrics["voyage"] == WHOLE_RECORD
    overall = metrics.assign(chosen=is_chosen)[is_overall]
    chosen = metrics[is_overall & is_chosen]
    by_voyage = _with_average(metrics[is_chosen & ~is_overall])
    tables = {
        "metrics.csv": metrics,
        "table_7_search.csv": results.search,
        "table_8_models.csv": overall,
        "table_9_voyages.csv": pd.concat([by_voyage, chosen])[VOYAGES_MODELS.required],
    }
    later = chosen[chosen["split"].isin(LATER)]
    if results.model is None or later.empty:
        return Part(results.no_model_reason or say("page.no_score"), tables)

    score = later.iloc[0].to_dict()
    score["tested"] = SPLITS[score["split"]]
    # Unlike the paper's MAPE, this cannot be swamped by one row with a tiny reading.
    relative_pct = 100 * score["mae_kw"] / results.held_out["shaft_power_kw"].mean()
    score["error_pct"] = relative_pct if results.law else score["mape_pct"]
    sample = tables["held_out_sample.csv"] = sampled(results.held_out)
    rows = sample[["shaft_power_kw", "predicted_kw"]]
    gallery.add("predicted_against_measured", predicted_against_measured, rows=rows)
    is_standard = results.law is not None
    shown = {
        "score": {name: value for name, value in score.items() if pd.notna(value)},
        "tested_voyages": results.held_out["voyage"].nunique(),
        "model": _name(score["model"], is_standard),
        "reading": _reading(overall, results.search),
        "models": _models_grid(overall, is_standard),
        "voyages": _voyages_grid(by_voyage) if len(by_voyage) else None,
    }
    summary = {"caution": str(caution(score) or "")}
    if score["split"] == "later_voyages":
        summary["later_voyages_mape_pct"] = score["error_pct"]
    return Part(_finding(score, overall), tables, shown, summary=summary)


def _name(model: str, is_standard: bool) -> str:
    if is_standard and model in ("random_forest", "catboost", "xgboost", "lightgbm"):
        return f"Meter forecast, with {MODELS[model].replace('Random', 'random')}"
    return MODELS.get(model, heading(model))


def _reading(overall: pd.DataFrame, search: pd.DataFrame) -> dict[str, object]:
    """The meter forecast's scores, and the weights of its trees."""
    scores = overall[overall["model"] == "likely_reading"]
    if scores.empty:
        return {}
    weights = search[["family", "weight"]].to_numpy()
    trees = [f"{MODELS[name]} {part:.0%}" for name, part in weights if name in MODELS and part > 0]
    return {"mae_kw": scores["mae_kw"].iloc[0], "trees": ", ".join(trees)}


def _finding(score: dict[str, Any], overall: pd.DataFrame) -> Message:
    scores = {(line["model"], line["split"]): line for line in overall.to_dict("records")}
    own = {name: score[name] for name in ("mape_pct", "mae_kw", "tested")}
    if random_rows := scores.get((score["model"], "random_test")):
        return say("page.error_and_random_rows", random_pct=random_rows["mape_pct"], **own)
    if cubic_law := scores.get(("cubic_law", score["split"])):
        return say("page.error_and_cubic_law", cubic_kw=cubic_law["mae_kw"], **own)
    return say("page.error", **own)


def _with_average(by_voyage: pd.DataFrame) -> pd.DataFrame:
    """As in the paper's Table 9, the scores of each voyage's own model and then their average."""
    average = by_voyage.groupby("split", as_index=False)[list(SCORES)].mean()
    average = average.assign(voyage="Average", rows=average["rows"].round().astype(int))
    return pd.concat([by_voyage, average])


def _models_grid(scores: pd.DataFrame, is_standard: bool) -> TextTable:
    scores = scores.iloc[scores["split"].map(list(SPLITS).index).argsort(kind="stable")]
    lines = scores[["model", "chosen"]].to_numpy()
    names = [_name(model, is_standard) + " (chosen)" * is_chosen for model, is_chosen in lines]
    scores = scores.assign(name=names, split=[heading(SPLITS[split]) for split in scores["split"]])
    table = TextTable.of(scores, {"name": "Model", "split": "Scored on", **SCORES, **SPEED_SCORE})
    return replace(table, marked=frozenset(np.flatnonzero(scores["chosen"])))


def _voyages_grid(table: pd.DataFrame) -> TextTable:
    """A row for each voyage, with its splits side by side."""
    rows = {voyage: {"voyage": voyage} for voyage in table["voyage"].unique()[::-1]}
    for scores in table.to_dict("records"):
        rows[scores["voyage"]] |= {f"{scores['split']}_{name}": scores[name] for name in SCORES}
    columns: dict[str, TextColumn | str] = {"voyage": "Voyage"}
    for split, name in product(SPLITS, ("mape_pct", "rmse_kw", "r2")):
        header = f"{heading(SPLITS[split])}: {SCORES[name].header}"
        columns[f"{split}_{name}"] = replace(SCORES[name], header=header)
    return TextTable.of(pd.DataFrame(rows.values()), columns)
