"""The fleet page: the latest day's exceptions, an action for each ship, the month, and sisters."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote

import numpy as np
import pandas as pd

from shaftpower_assets.columns import WHOLE_RECORD
from shaftpower_assets.errors import as_message
from shaftpower_assets.intake.inventory import Refusal, now
from shaftpower_assets.messages import Message, say
from shaftpower_assets.performance.carbon.rules import POOR_RATINGS
from shaftpower_assets.performance.emissions.fueleu import pool_fleet, pooling_finding
from shaftpower_assets.performance.months import sum_fleet
from shaftpower_assets.performance.sisters import Comparison, Sister, compare_sisters
from shaftpower_assets.reporting.exports import csv_files
from shaftpower_assets.reporting.figures.charts import sisters_chart
from shaftpower_assets.reporting.notices import with_notices
from shaftpower_assets.reporting.pages import render_page
from shaftpower_assets.reporting.parts.daily import overdue_now
from shaftpower_assets.reporting.parts.months import monthly_reviews
from shaftpower_assets.reporting.parts.part import TextColumn, TextTable
from shaftpower_assets.reporting.summary import ENGINE_FAULTS, Action, VesselSummary, workbook_name
from shaftpower_assets.schemas.emissions import FUELEU_POOL
from shaftpower_assets.schemas.months import MONTHS
from shaftpower_assets.schemas.reports import FLEET, SISTER_CURVES, SISTERS

# What a ship may need attention for, the most urgent first.
CONCERNS = (
    *("failed", "unreadable", "clean", "check sensor", "engine", "stale", "carbon", "watch"),
    *("left out", "waiting", "no model"),
)
# Those of the data and not of the ship. The first two put every other figure in doubt.
BLOCKING = ("failed", "unreadable")
OF_THE_DATA = (*BLOCKING, "stale", "left out", "waiting", "no model")

KNOTS_EITHER_SIDE = 2


@dataclass(frozen=True)
class FleetShip:
    name: str
    folder: str  # under reports/
    state: Literal["fresh", "stale", "waiting", "failed"]  # of its report
    reason: str = ""  # why it is not fresh
    summary: VesselSummary | None = None  # of the last report, if there is one
    refusals: Sequence[Refusal] = ()  # the files that the report goes without
    has_ended: bool = False  # its data stops long before the other ships'

    @property
    def link(self) -> str:
        return f"{quote(self.folder, safe='')}/report.html" if self.summary else ""

    @property
    def workbook_link(self) -> str:
        return quote(f"{self.folder}/{workbook_name(self.folder)}")

    @property
    def exceptions(self) -> list[dict[str, Any]]:
        """Of its latest day, and a report that is overdue."""
        if self.summary is None or self.has_ended:
            return []
        return [*self.summary.rows.get("daily_checks", ()), *overdue_now(self.summary, now())]

    @cached_property
    def concerns(self) -> list[str]:
        """Those of `CONCERNS` that apply."""
        applying = {self.state: True, "left out": bool(self.refusals)}
        if summary := self.summary:
            is_unreadable = bool(self.refusals and not summary.voyages)
            applying |= {
                "unreadable": is_unreadable,
                summary.hull_advice: True,
                "engine": summary.engine_advice in ENGINE_FAULTS,
                "carbon": summary.carbon_rating in POOR_RATINGS,
                "left out": bool(summary.left_out or self.refusals),
                "no model": bool(summary.no_model_reason) and not is_unreadable,
            }
        return [concern for concern in CONCERNS if applying.get(concern)]

    @cached_property
    def action(self) -> Action:
        """The one thing to do first."""
        fault = next((concern for concern in self.concerns if concern in OF_THE_DATA), "fine")
        if fault not in BLOCKING:
            if self.has_ended:
                fault = "ended"
            elif self.summary and self.summary.actions:
                return self.summary.actions[0]
        reason = self.summary.no_model_reason if self.summary and fault == "no model" else ""
        return Action("data", say(f"fleet.{fault.replace(' ', '_')}"), as_message(reason))


def render_fleet(
    ships: Sequence[FleetShip], refusals: Sequence[Refusal], remarks: Sequence[Message] = ()
) -> dict[str, bytes]:
    """index.html and its CSV files. `refusals` are the files that belong to no one ship."""
    ships = _in_order(ships)
    summaries = {ship.name: ship.summary for ship in ships if ship.summary}
    sisters = {name: Sister(own.design, own.sisters, own.curves) for name, own in summaries.items()}
    families = list(compare_sisters(sisters))
    tables = {FLEET.name: _table(ships)}
    if ranked := [family for family in families if len(family.ranking)]:
        tables[SISTERS.name] = pd.concat(own.ranking for own in ranked)[SISTERS.required]
        tables[SISTER_CURVES.name] = pd.concat(own.curves for own in ranked)[SISTER_CURVES.required]
    months = _rows(summaries, MONTHS.name)
    if len(months):
        months["currency"] = [summaries[name].currency for name in months["vessel"]]
        tables[MONTHS.name] = months = sum_fleet(months)
        months = months.sort_values("vessel", key=lambda n: n.replace(WHOLE_RECORD, ""))  # it leads
    pools = pool_fleet(_rows(summaries, "fueleu"))
    if len(pools):
        tables[FUELEU_POOL.name] = pools
    days = {name: own.last_day for name, own in summaries.items() if own.last_day}
    page = render_page(
        "fleet.html",
        ships=ships,
        refusals=refusals,
        last_day=max((days[name] for name in days if not summaries[name].simulated), default=None),
        exceptions=[(ship.name, row) for ship in ships for row in ship.exceptions],
        months=monthly_reviews(months, max(days.values(), default=None)) if len(months) else None,
        families=[(own, sisters_finding(own), _sisters_picture(own)) for own in families],
        eu_years=_eu_years(_rows(summaries, "eu_ets"), pools),
        pooling=pooling_finding(pools),
        links={ship.name: ship.link for ship in ships},
        tables=list(tables),
    )
    return {"index.html": with_notices(page, remarks), **csv_files(tables)}


def _in_order(ships: Sequence[FleetShip]) -> list[FleetShip]:
    """By money at stake. Currencies are not converted: the commonest comes first."""
    currencies = Counter(ship.summary.currency for ship in ships if ship.summary)

    def place(ship: FleetShip) -> tuple:
        money = ship.action.money or 0
        currency = ship.summary.currency if ship.summary and money else ""
        return (
            set(ship.concerns).isdisjoint(BLOCKING),
            ship.has_ended,
            (not money, -currencies[currency], currency, -money),
            ship.action.task.code == "fleet.fine",
            min(map(CONCERNS.index, ship.concerns), default=len(CONCERNS)),
            ship.name,
        )

    return sorted(ships, key=place)


def _rows(summaries: Mapping[str, VesselSummary], name: str) -> pd.DataFrame:
    """What the ships' sections gave the fleet under `name`, with a column of their names."""
    given = ((vessel, summary.rows.get(name, [])) for vessel, summary in summaries.items())
    rows = pd.DataFrame([{"vessel": vessel, **row} for vessel, own in given for row in own])
    return rows.astype(dict.fromkeys(rows.columns[rows.isna().all()], float))


def _eu_years(ets: pd.DataFrame, pools: pd.DataFrame) -> TextTable:
    """The fleet's bills. A sum that lacks a ship's price is left blank."""
    amounts = ets.reindex(columns=["year", "allowances_t", "cost_eur"]).groupby("year")
    years = amounts.sum(skipna=False).join(pools.set_index("year"), how="outer").reset_index()
    columns: dict[str, TextColumn | str] = {
        "year": TextColumn("Year", "{:.0f}".format),
        "allowances_t": "ETS allowances, t",
        "cost_eur": "Their cost, EUR",
        "penalty_alone_eur": "FuelEU penalties, EUR",
        "saving_eur": "Pooling saves, EUR",
        "pooled": "Ships in the pool",
    }
    return TextTable.of(years, columns)


def _table(ships: Sequence[FleetShip]) -> pd.DataFrame:
    """`state` is for scripts, so a refused file fails it, as it does in `shaftpower status`."""
    rows = []
    for ship in ships:
        refused = [f"{refusal.file}: {refusal.reason}" for refusal in ship.refusals[:3]]
        row: dict[str, Any] = {"vessel": ship.name, "state": "failed" if refused else ship.state}
        row["reason"] = " ".join(filter(None, [*refused, ship.reason]))
        row |= {"attention": ", ".join(ship.concerns), "report": ship.link}
        row |= {"action": str(ship.action.task), "money_at_stake": ship.action.money}
        if ship.summary:
            row |= dict(ship.summary) | {"top_factors": ", ".join(ship.summary.top_factors)}
        rows.append(row)
    return pd.DataFrame(rows, columns=FLEET.required).convert_dtypes()


def sisters_finding(sisters: Comparison) -> Message:
    """A ship is called best or worst only if the gap to the next is wider than their margins."""
    if sisters.ranking.empty:
        return say("fleet.sisters_unranked")
    ships = sisters.ranking.to_dict("records")
    best, worst = sisters.ranking[["vessel", "power_kw"]].iloc[[0, -1]].to_dict("records")
    verdicts = [say("fleet.best_sister", **best)] if _differ(*ships[:2]) else []
    has_worst = _differ(*ships[-2:])
    verdicts += [say("fleet.worst_sister", **worst) if has_worst else say("fleet.no_worst_sister")]
    point = {name: ships[0][name] for name in ("speed_kn", "beaufort")}
    draft_m = ships[0]["draft_m"]
    draft = "" if pd.isna(draft_m) else say("fleet.at_draft", draft_m=draft_m)
    return say("fleet.sisters", draft=draft, verdicts=verdicts, **point)


def _differ(lower: dict, higher: dict) -> bool:
    gap_pct = 100 * (higher["power_kw"] / lower["power_kw"] - 1)
    return gap_pct > np.hypot(lower["margin_pct"], higher["margin_pct"])


def _sisters_picture(sisters: Comparison) -> bytes | None:
    if sisters.ranking.empty:
        return None
    common_kn = sisters.ranking["speed_kn"].iloc[0]
    curves = sisters.curves[abs(sisters.curves["speed_kn"] - common_kn) <= KNOTS_EITHER_SIDE]
    return sisters_chart(curves, list(sisters.ranking["vessel"])).to_svg()
