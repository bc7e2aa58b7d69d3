"""The EU ETS and FuelEU Maritime: each year's bills, and the latest voyages' shares."""

from typing import Any

import pandas as pd

from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import day, number, signed
from shaftpower_assets.performance.emissions.bills import EuEmissions
from shaftpower_assets.performance.emissions.pricing import exchange_rate
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.parts.part import Card, Part, Section, TextColumn, TextTable
from shaftpower_assets.reporting.summary import Action

_FEWEST_DAYS = 30  # of a new year, before it takes the last one's place on the card
_LATEST_VOYAGES = 12
# Each table shows those of these that it has.
_COLUMNS: dict[str, TextColumn | str] = {
    "voyage": "Voyage",
    "year": TextColumn("Year", word=str),
    "allowances_t": "Allowances",
    "cost_eur": "Cost, EUR",
    "unbilled_fuel_t": "Fuel without ports, t",
    "outlook_allowances_t": "Allowances by the year's end",
    "outlook_cost_eur": "Cost by then, EUR",
    "due": TextColumn("Due", day),
    "intensity_g_per_mj": TextColumn("Attained, g/MJ", number, 2),
    "limit_g_per_mj": TextColumn("Limit, g/MJ", number, 2),
    "balance_t": TextColumn("Balance, t", signed),
    "banked_t": "Carried in, t",
    "penalty_eur": "Penalty, EUR",
    "outlook_penalty_eur": "Penalty by the year's end, EUR",
    "blend": "Blend",
    "blend_t": "Tonnes",
    "replaces": "In place of",
    "allowances_saved_t": "Allowances saved",
}


@Section("emissions", "EU ETS and FuelEU", "Decisions", 55)
def emissions_part(results: VesselResults, bills: EuEmissions) -> Part:
    fueleu = bills.fueleu.drop(columns="days_missing").astype(float).set_index("year")
    years = bills.ets.join(fueleu, on="year").to_dict("records")
    year = next((one for one in years[::-1] if one["days_billed"] >= _FEWEST_DAYS), years[-1])
    blends = bills.blends[bills.blends["year"] == year["year"]].sort_values("blend_t")
    in_time = blends[blends["replaced_t"] <= blends["left_to_burn_t"]]
    remedy = say("eu.blend", **in_time.iloc[0]) if len(in_time) else say("eu.pool")
    columns = _COLUMNS | {"extra_fuel_cost": f"Extra cost, {results.settings.fuel.currency}"}
    shown = {
        "ets": TextTable.of(bills.ets[::-1], columns),
        "fueleu": TextTable.of(bills.fueleu[::-1], columns),
        "blends": TextTable.of(blends, columns),
        "voyages": TextTable.of(bills.voyages[::-1].head(_LATEST_VOYAGES), columns),
        "notes": [*(note for one in years[::-1] for note in _missing(one)), *bills.notes],
    }
    rows = {"eu_ets": bills.ets, "fueleu": bills.fueleu}
    if not (year["allowances_t"] or year["energy_mj"] > 0):
        return Part(say("eu.nothing_owed", **year), shown=shown, fleet_rows=rows)

    bill = [say("eu.ets", **year)]
    if pd.notna(year["penalty_eur"]):
        bill.append(say("eu.penalty" if year["penalty_eur"] else "eu.surplus", **year))
    outlook = [say("eu.outlook", **year)] if pd.notna(year["outlook_allowances_t"]) else []
    actions = []
    if (penalty_eur := year["outlook_penalty_eur"]) > 0:
        outlook = [say("eu.outlook_penalty", **year)]
        rate = exchange_rate(results.settings)
        reason = say("eu.task_reason", remedy=remedy, **year)
        actions = [Action("emissions", say("eu.task"), reason, rate and rate * penalty_eur)]
    figure = say("eu.cost" if pd.notna(year["cost_eur"]) else "eu.allowances", **year)
    text = say("common.text", text=[*bill, *outlook, *_missing(year)[:1]])
    card = Card(say("eu.title", **year), figure, text)
    finding = say("common.text", text=bill)
    return Part(finding, shown=shown, cards=[card], actions=actions, fleet_rows=rows)


def _missing(year: dict[Any, Any]) -> list[Message]:
    if not round(year["days_missing"]):
        return []
    penalty = [say("eu.penalty_missing", **year)] if abs(year["missing_penalty_eur"]) >= 1 else []
    return [say("eu.days_missing", **year), *penalty]
