"""`shaftpower plan`: a CSV row on stdout for each leg, and the voyage's totals on stderr."""

import sys
from pathlib import Path

import pandas as pd
from rich.table import Column, Table

from shaftpower_assets.api.loading import stored_for_plans
from shaftpower_assets.api.planning import plan_table
from shaftpower_assets.cli.lookup import settings_for_file
from shaftpower_assets.cli.terminal import console, echo, printable
from shaftpower_assets.messages import say
from shaftpower_assets.messages.formats import number
from shaftpower_assets.performance.fuel.plan import total_fuel_interval_t
from shaftpower_assets.reporting.exports import csv_bytes
from shaftpower_assets.settings.deployment import Deployment

_CHOICES = {
    "A knot less": "knot_less_",
    "As planned": "",
    "A knot more": "knot_more_",
    "At one steady speed": "steady_",
}


def plan_file(deployment: Deployment, vessel: str, path: Path, hours: float | None) -> None:
    """Prices, hire and the engine's limit are those in vessel.toml now, with no need of a run."""
    model, consumption = stored_for_plans(deployment, vessel)
    settings = settings_for_file(deployment, path, vessel)
    plan = plan_table(model, consumption, settings, path, hours)
    legs = plan.legs
    currency = settings.fuel.currency
    sys.stdout.buffer.write(csv_bytes(legs.round(3)))
    sys.stdout.flush()

    totals = legs.select_dtypes("number").sum(skipna=False)
    console(stderr=True).print(_comparison(totals, currency))
    remarks = list(plan.notes)
    if pd.notna(totals.get("saved_fuel_t")) and "plan.late" not in [n.code for n in remarks]:
        code = "plan.saves_fuel" if pd.isna(totals["saved_cost"]) else "plan.saves_money"
        steady = legs["steady_speed_kn"].max()
        remarks.append(say(code, speed_kn=steady, currency=currency, **totals.filter(like="saved")))
    if "ets_cost" in totals:
        remarks.append(say("plan.carbon", currency=currency, **totals[["ets_cost", "fueleu_cost"]]))
    if consumption.curve:
        low_t, high_t = total_fuel_interval_t(legs, consumption)
        remarks.append(say("plan.interval", low_t=low_t, high_t=high_t))
    remarks += consumption.assumptions(settings)
    if outside := (~legs["in_range"]).sum():
        remarks.append(say("plan.out_of_range", outside=outside, legs=len(legs)))
    echo("\n".join(map(str, remarks)), stderr=True)


def _comparison(totals: pd.Series, currency: str) -> Table:
    columns = {
        "hours": ("Hours", 1),
        "fuel_t": ("Main engine, t", 1),
        "total_fuel_t": ("All fuel, t", 1),
        "total_co2_t": ("CO2, t", 0),
        "total_cost": (f"Cost, {printable(currency)}", 0),
    }
    if pd.isna(totals["auxiliary_fuel_t"]):
        del columns["total_fuel_t"]
    known = {name: column for name, column in columns.items() if pd.notna(totals[name])}
    headers = (Column(header, justify="right") for header, _ in known.values())
    table = Table("All legs", *headers, box=None, pad_edge=False)
    for choice, prefix in _CHOICES.items():
        if f"{prefix}hours" in totals:
            cells = (number(totals[prefix + name], digits) for name, (_, digits) in known.items())
            table.add_row(choice, *cells)
    return table
