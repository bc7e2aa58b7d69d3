"""Each voyage's cost against the usual mile, and its bridge: waterfall charts set as tables."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import heading, number, period, signed
from shaftpower_assets.performance.bridge import VoyageBridge
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.performance.voyage_cost import VoyageCost
from shaftpower_assets.reporting.parts.part import Card, Part, Section

_USUAL_PCT = 0.5  # a smaller excess is none
_COST_LABELS = {
    "reference": "Usual for these miles",
    "usual_fouling": "Less the usual fouling",
    "hull": "Hull fouling",
    "difference": "Against usual",
    "measured": "This voyage",
}

_BRIDGE_LABELS = {
    "reference": "Average",
    "difference": "Against the average",
    "hull": "Hull's trend",
}

_ENDS = ("reference", "measured")
_TOTALS = (*_ENDS, "difference")
_EXCESS = ("extra_cost", "extra_fuel_t", "extra_energy_mwh")  # the card shows the first known


class Quantity(NamedTuple):
    """A column of a waterfall."""

    name: str
    header: str
    decimals: int


@Section("cost", "Voyage cost", "Decisions", 20, rests_on_model=True)
def voyage_cost_part(results: VesselResults, cost: VoyageCost) -> Part:
    lines = cost.lines.assign(days=cost.lines["compared_h"] / 24)
    fuel = Quantity("costed_fuel_t", "t fuel", 1)
    quantities = [
        fuel if lines[fuel.name].count() else Quantity("compared_energy_mwh", "MWh", 1),
        Quantity("days", "Days", 1),
        Quantity("engine_co2_t", "t CO₂", 0),
        Quantity("cost", results.settings.fuel.currency, 0),
    ]
    excess = {row["voyage"]: row for row in cost.excess.to_dict("records")}
    findings = {voyage: _cost_finding(row) for voyage, row in excess.items()}
    shown = _waterfalls(results, lines, quantities, findings, _COST_LABELS)
    lacks = [name for name in (fuel.name, "engine_co2_t", "cost") if lines[name].isna().any()]
    shown |= {"lines": set(lines["line"]), "lacks": lacks}
    latest = next(excess[one.name] for one in results.intake.voyages[::-1] if one.name in excess)
    name = next(name for name in _EXCESS if pd.notna(latest[name]))
    figure = say(f"trade.{name}", amount=latest[name], currency=results.settings.fuel.currency)
    card = Card("Latest voyage", figure, findings[latest["voyage"]])
    return Part(card.text, shown=shown, cards=[card])


def _cost_finding(excess: dict[str, Any]) -> Message:
    adds = excess["extra_pct"] > 0
    amount = "fuel_t" if pd.notna(excess["extra_fuel_t"]) else "energy_mwh"
    code = f"trade.{'more' if adds else 'less'}_{amount}"
    said = [say(code, voyage=excess["voyage"], amount=abs(excess[f"extra_{amount}"]))]
    if not excess["has_causes"]:
        said.append(say("trade.too_short"))
    elif pd.notna(excess["cause"]) and abs(excess["extra_pct"]) >= _USUAL_PCT:
        speeds = {name: excess[name] for name in ("setting_speed_kn", "usual_speed_kn")}
        said.append(say(f"trade.cause_{excess['cause']}", adds=adds, **speeds))
    if excess["fuel_basis"] == "estimated":
        said.append(say("trade.estimated"))
    return say("common.text", text=said)


@Section("bridge", "Voyage bridge", "What drives power", 80, rests_on_model=True)
def bridge_part(results: VesselResults, bridge: VoyageBridge) -> Part:
    kw = bridge.lines.pivot(index="voyage", columns="line", values="mean_kw")
    findings = {voyage: _bridge_finding(voyage, own) for voyage, own in kw.to_dict("index").items()}
    source = ", from fuel" if results.operations.has_fuel_but_no_power else ""
    labels = _BRIDGE_LABELS | {"measured": f"Steady sailing{source}"}
    quantities = [Quantity("mean_kw", "kW", 0), Quantity("steady_energy_mwh", "MWh", 1)]
    shown = _waterfalls(results, bridge.lines, quantities, findings, labels)
    return Part(shown["waterfalls"][0].finding, shown=shown | {"unmodelled": bridge.unmodelled})


def _bridge_finding(voyage: str, kw: dict[str, float]) -> Message:
    ends = {"reference_kw": kw.pop("reference"), "measured_kw": kw.pop("measured")}
    line = max(kw, key=lambda name: abs(kw[name]))
    return say("trade.bridge", voyage=voyage, line=line, mean_kw=kw[line], **ends)


class Bar(NamedTuple):
    label: str
    kind: str  # total, up, down or unexplained
    left_pct: float
    width_pct: float
    amounts: list[str]


class Waterfall(NamedTuple):
    label: str
    finding: Message
    steps: list[Bar]


def _waterfalls(
    results: VesselResults,
    lines: pd.DataFrame,
    quantities: list[Quantity],
    findings: dict[str, Message],
    labels: dict[str, str],
) -> dict[str, Any]:
    """What the widget shows, the latest voyage first. The first known quantity is drawn."""
    known = [quantity for quantity in quantities if lines[quantity.name].count()]
    rounded = [_rounded(lines, quantity) for quantity in known]
    figures = np.stack([*_bar_places(rounded[0]), *rounded], axis=-1)  # by voyage and line
    by_voyage = dict(zip(rounded[0].index, figures.tolist(), strict=True))
    order = rounded[0].columns.tolist()

    def bars(voyage: str) -> Iterator[Bar]:
        for line, (left_pct, width_pct, *amounts) in zip(order, by_voyage[voyage], strict=True):
            if any(amounts) or line == "difference":
                write = number if line in _ENDS else signed
                texts = list(map(write, amounts, (quantity.decimals for quantity in known)))
                label = labels.get(line, heading(line))
                yield Bar(label, _kind(line, amounts[0]), left_pct, width_pct, texts)

    spans = {voyage.name: (voyage.start, voyage.end) for voyage in results.intake.voyages}
    waterfalls = [
        Waterfall(f"Voyage {name}: {period(*span)}", findings[name], list(bars(name)))
        for name, span in reversed(spans.items())
        if name in by_voyage
    ]
    return {"waterfalls": waterfalls, "headers": [quantity.header for quantity in known]}


def _rounded(lines: pd.DataFrame, quantity: Quantity) -> pd.DataFrame:
    """By voyage and line. `difference` is the sum of the changes, of which `meter` is no part."""
    wide = lines.pivot(index="voyage", columns="line", values=quantity.name)
    changes = [line for line in lines["line"].unique() if line not in (*_ENDS, "meter")]
    rounded = rounded_to_sum(wide[changes].to_numpy(), quantity.decimals)
    steps = pd.DataFrame(rounded, wide.index, [*changes, "difference"])
    in_order = [wide["reference"], steps, wide.filter(["meter", "measured"])]
    return pd.concat(in_order, axis=1).round(quantity.decimals)


def _bar_places(amounts: pd.DataFrame) -> np.ndarray:
    """The left edges and the widths, in % of each voyage's chart, whose zero is the reference."""
    ends = (amounts.to_numpy() * ~amounts.columns.isin(_TOTALS)).cumsum(axis=1)
    starts = ends - amounts.to_numpy() * ~amounts.columns.isin(_ENDS)
    lefts = np.minimum(starts, ends) - ends.min(axis=1, keepdims=True)
    span = np.ptp(ends, axis=1, keepdims=True) + 1e-9
    return np.round(99 * np.array([lefts, abs(ends - starts)]) / span, 1)


def rounded_to_sum(terms: np.ndarray, decimals: int) -> np.ndarray:
    """Each row's terms and then their total, rounded by largest remainder so that they add up."""
    units = terms * 10.0**decimals
    floors = np.floor(units)
    totals = units.sum(axis=-1, keepdims=True).round()
    ranks = (floors - units).argsort(kind="stable").argsort()
    rounded = floors + (ranks < totals - floors.sum(axis=-1, keepdims=True))
    return np.hstack([rounded, totals]) / 10.0**decimals


def _kind(line: str, change: float) -> str:
    if line in _TOTALS:
        return "total"
    direction = "up" if change > 0 else "down"
    return f"{direction} unexplained" if line in ("unexplained", "meter") else direction
