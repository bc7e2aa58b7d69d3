"""Fuel as reported, by year, consumer and grade; and the ship's own SFOC."""

import pandas as pd

from shaftpower_assets.fuels import UNKNOWN_GRADE
from shaftpower_assets.messages import say
from shaftpower_assets.performance.fuel.engine import FuelUse
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.figures.charts import sfoc_chart
from shaftpower_assets.reporting.figures.gallery import Gallery
from shaftpower_assets.reporting.parts.part import Card, Part, Section, TextTable
from shaftpower_assets.reporting.summary import ENGINE_FAULTS, Action

CONSUMERS = {
    "main_engine": "Main engine, t",
    "auxiliary": "Auxiliaries, t",
    "boiler": "Boilers, t",
    "other": "Other, t",
    "unassigned": "Not assigned, t",
}


@Section("fuel", "Fuel and engine", "Decisions", 40)
def fuel_part(results: VesselResults, use: FuelUse, gallery: Gallery) -> Part:
    totals = use.totals
    fuel = results.settings.fuel
    reason = use.verdict.reason
    summary = {"engine_advice": use.verdict.advice, "engine_reason": str(reason)}
    if totals.empty:
        return Part(say("engine.no_fuel"), summary=summary)
    grades = totals["grade"].replace(UNKNOWN_GRADE, "Not named")
    shown = {
        "reasons": [reason],
        "by_year": _grid(totals, totals["year"].astype(str), "Year", fuel.currency),
        "by_grade": _grid(totals, grades, "Grade", fuel.currency),
        "has_unassigned": (totals["consumer"] == "unassigned").any(),
    }
    finding = say("engine.reported")
    if len(use.curve):
        finding = say("engine.burns", **use.engine.iloc[0][["sfoc_g_per_kwh", "shaft_power_kw"]])
        if fuel.sfoc_g_per_kwh:
            shown["reasons"] = [reason, say("engine.outranks_setting", stated=fuel.sfoc_g_per_kwh)]
        gallery.chart("sfoc", sfoc_chart(use.series, use.curve))
    if use.verdict.advice not in ENGINE_FAULTS:
        return Part(finding, shown=shown, summary=summary)
    task = say(f"engine.{use.verdict.advice.replace(' ', '_')}")
    card = Card("Engine", task, reason, "watch")
    action = Action("fuel", task, reason)
    return Part(finding, shown=shown, cards=[card], actions=[action], summary=summary)


def _grid(totals: pd.DataFrame, by: pd.Series, header: str, currency: str) -> TextTable:
    """A sum of CO₂ or money that lacks a grade's is left blank."""
    tonnes = totals.groupby([by, "consumer"])["fuel_t"].sum().unstack()
    sums = totals.groupby(by)[["fuel_t", "co2_t", "cost"]].sum(skipna=False)
    if tonnes.shape[1] == 1:  # its one consumer's fuel is all of it
        del sums["fuel_t"]
    headers = {"by": header, **CONSUMERS, "fuel_t": "All, t", "co2_t": "CO₂, t", "cost": currency}
    return TextTable.of(tonnes.join(sums).reset_index(names="by"), headers)
