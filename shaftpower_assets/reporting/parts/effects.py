"""How each input acts on power: the paper's SHAP figures, and the numbers behind them."""

import numpy as np
import pandas as pd

from shaftpower_assets.attribution.ranks import row_weights
from shaftpower_assets.features.catalogue import PREDICTORS
from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import number
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.exports import DECIMALS
from shaftpower_assets.reporting.figures import plots
from shaftpower_assets.reporting.figures.gallery import Gallery, sampled
from shaftpower_assets.reporting.parts.part import Part, Section

LEADING_INPUTS = 3
GRID_POINTS = 25
GRID_QUANTILES = (0.02, 0.98)
AVERAGED_ROWS = 500
WATERFALL_BARS = 8
WATERFALL_QUANTILE = 0.95
INTERACTION_BINS = 20


@Section(
    "effects",
    "How each input acts",
    "What drives power",
    100,
    rests_on_model=True,
    open_under=("paper",),
)
def effects_part(results: VesselResults, gallery: Gallery) -> Part:
    model = results.model
    if model is None or results.shap is None or results.shap.empty:
        return Part(say("page.no_effects"))
    table = results.table[results.is_fitted]
    # Rounded, since the last bit of a voyage that is explained again would redraw the figures.
    shap = results.shap[results.is_fitted].round(DECIMALS)
    sizes_kw = _mean_abs_kw(table, shap, model)
    rows = sampled(table).reset_index(drop=True)
    inputs = model.inputs(rows)[sizes_kw.index]
    effects_kw = sampled(shap).reset_index(drop=True)[sizes_kw.index]
    if (leading := inputs.columns[inputs.max() > inputs.min()][:LEADING_INPUTS]).empty:
        return Part(say("page.no_input_varies"))

    labels = [PREDICTORS[name].label for name in inputs]
    gallery.add("mean_abs_shap", plots.importance, labels=labels, mean_abs_kw=sizes_kw.tolist())
    labelled_kw = effects_kw.set_axis(labels, axis=1)
    gallery.add("beeswarm", plots.beeswarm, inputs=inputs, effects_kw=labelled_kw)
    averaged = sampled(rows, AVERAGED_ROWS)
    mean_kw = float(model.predict(averaged).mean())
    curves = {name: _curve(model, averaged, inputs[name]) for name in leading}
    partners = {}
    for place, name in enumerate(leading, 1):
        values = _with_unit(inputs[name])
        dots = {"values": values, "effect_kw": effects_kw[name]}
        gallery.add(f"dependence_{place}", plots.dependence, **dots)
        plotted = {"values": values, "curve": curves[name], "mean_kw": mean_kw}
        gallery.add(f"partial_dependence_{place}", plots.partial_dependence, **plotted)
        if partner := strongest_partner(inputs, name, effects_kw[name]):
            dots["partner"] = _with_unit(inputs[partner])
            gallery.add(f"interaction_{place}", plots.dependence, **dots)
        partners[PREDICTORS[name].label] = partner and PREDICTORS[partner].label

    # A demanding moment, though not a freak one.
    by_power = np.argsort(shap["predicted_kw"].to_numpy(), kind="stable")
    moment = by_power[int(WATERFALL_QUANTILE * (len(shap) - 1))]
    steps = _one_prediction(table.iloc[[moment]], shap.iloc[moment], model, gallery)
    sample = [rows[["time", "voyage"]], inputs, effects_kw.add_suffix("_shap_kw")]
    tables = {
        "shap_importance.csv": _importance(_mean_abs_kw(results.table, results.shap, model)),
        "shap_sample.csv": pd.concat(sample, axis=1),
        "one_prediction.csv": steps,
        "partial_dependence.csv": pd.concat(curves.values()),
    }
    finding = _finding(leading[0], curves[leading[0]])
    if model.law is None:
        # The trees learn how the ship is run, so their curve is no answer to a what-if.
        finding = say("page.papers_leader", label=PREDICTORS[leading[0]].label.lower())
    shown = {"partners": partners, "moment": table.iloc[moment], "drawn_rows": len(rows)}
    return Part(finding, tables, shown)


def _mean_abs_kw(table: pd.DataFrame, shap: pd.DataFrame, model: PowerModel) -> pd.Series:
    weights = row_weights(table, model.predictors)
    sizes_kw = weights @ shap[list(model.predictors)].abs() / weights.sum()
    return sizes_kw.sort_values(ascending=False, kind="stable")


def _finding(name: str, curve: pd.DataFrame) -> Message:
    (low, low_kw), (high, high_kw) = curve[["value", "predicted_kw"]].to_numpy()[[0, -1]]
    ends = {"low": low, "high": high, "low_kw": low_kw, "high_kw": high_kw}
    return say("page.effect", label=PREDICTORS[name].label, unit=PREDICTORS[name].unit, **ends)


def _importance(sizes_kw: pd.Series) -> pd.DataFrame:
    about = pd.DataFrame([PREDICTORS[name] for name in sizes_kw.index])[["label", "unit", "factor"]]
    return about.assign(feature=sizes_kw.index, mean_abs_shap_kw=sizes_kw.to_numpy())


def _curve(model: PowerModel, rows: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    low, high = values.quantile(GRID_QUANTILES)
    if low == high:
        low, high = values.min(), values.max()
    grid = np.linspace(low, high, GRID_POINTS)
    predicted_kw = model.partial_dependence(rows, str(values.name), grid)
    return pd.DataFrame({"feature": values.name, "value": grid, "predicted_kw": predicted_kw})


def _one_prediction(
    row: pd.DataFrame, terms: pd.Series, model: PowerModel, gallery: Gallery
) -> pd.DataFrame:
    """The steps from the base value to the prediction, as a table and as a figure."""
    values = model.inputs(row).iloc[0]
    effects_kw = terms[values.index].sort_values(key=abs, ascending=False, kind="stable")
    bars = {_with_value(name, values[name]): kw for name, kw in effects_kw[:WATERFALL_BARS].items()}
    if len(effects_kw) > WATERFALL_BARS:
        bars["All other inputs"] = float(effects_kw[WATERFALL_BARS:].sum())
    steps = {"labels": list(bars), "effects_kw": list(bars.values())}
    gallery.add("waterfall", plots.waterfall, base_kw=float(terms["base_kw"]), **steps)
    lines = terms[["base_kw", *effects_kw.index, "predicted_kw"]].rename("kw").to_frame()
    return lines.assign(value=values, **row[["time", "voyage"]].iloc[0]).reset_index(names="line")


def _with_value(name: str, value: float) -> str:
    about = PREDICTORS[name]
    reading = f"{number(value, int(abs(value) < 40))} {about.unit}".replace(" °", "°")
    return f"{about.label}, {'unknown' if np.isnan(value) else reading}"


def _with_unit(values: pd.Series) -> pd.Series:
    about = PREDICTORS[str(values.name)]
    return values.rename(f"{about.label} ({about.unit})")


def strongest_partner(inputs: pd.DataFrame, name: str, effect_kw: pd.Series) -> str | None:
    """The input that moves most with `name`'s effect among rows where `name` is about the same."""
    order = inputs[name].dropna().sort_values(kind="stable").index
    others = inputs.drop(columns=name).loc[order]
    if (others := others.loc[:, others.max() > others.min()]).empty:
        return None
    scaled = np.nan_to_num(others - np.nanmean(others, axis=0)) / np.nanstd(others, axis=0, ddof=1)
    own = inputs[name][order].to_numpy()
    effect = effect_kw[order].to_numpy()
    strength = np.zeros(others.shape[1])
    for rows in np.array_split(np.arange(len(order)), min(INTERACTION_BINS, len(order) // 10 + 1)):
        # What is left of the effect once the input's own slope within the bin is taken out.
        line = np.column_stack([np.ones(len(rows)), own[rows]])
        spread = effect[rows] - line @ np.linalg.lstsq(line, effect[rows])[0]
        strength += np.abs(spread @ scaled[rows])
    return others.columns[strength.argmax()]
