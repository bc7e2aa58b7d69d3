"""For a fixture: the description to warrant, and tonnes a day by speed for each loading."""

import numpy as np
import pandas as pd

from shaftpower_assets.errors import Unavailable
from shaftpower_assets.messages import say
from shaftpower_assets.messages.formats import heading, number, signed
from shaftpower_assets.performance.charter.description import CharteringTable, Description
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.parts.part import Card, Part, Section, TextColumn, TextTable

_DESCRIPTION: dict[str, TextColumn | str] = {
    "loading": "Loading",
    "basis": "Speed",
    "speed_kn": TextColumn("About, kn", number, 1),
    "fuel_t_per_day": TextColumn("On about, t a day", number, 1),
    "expected_speed_kn": TextColumn("Expected, kn", number, 1),
    "expected_fuel_t_per_day": TextColumn("Expected, t a day", number, 1),
    "passages": "Passages behind it",
}


@Section("chartering", "Description and chartering table", "Decisions", 30, rests_on_model=True)
def chartering_part(
    results: VesselResults, table: CharteringTable, description: Description | Unavailable
) -> Part:
    rows = table.rows
    by_loading = [own for _, own in rows.groupby("loading", sort=False)]
    shown = {
        "grids": {_title(own): _grid(own, results.settings.fuel.currency) for own in by_loading},
        "has_wind": rows["beaufort"].notna().any(),
        "has_outside": not rows["in_range"].all(),
        "has_no_ballast": (rows["loading"] == "deep").any(),
        "limit_kw": rows["predicted_kw"].iloc[-1],
        "notes": results.consumption.assumptions(results.settings),
    }
    if isinstance(description, Unavailable):
        return Part(description.message, shown=shown)
    usual = description.rows[description.rows["basis"] == "usual"].set_index("loading")
    words = usual[["speed_kn", "fuel_t_per_day"]].to_dict("index")
    said = [say(f"charter.about_{loading}", **own) for loading, own in words.items()]
    figure = say("charter.about", **said[0].values)
    card = Card("Description to warrant", figure, say(f"charter.card_{usual.index[0]}"))
    shown["description"] = TextTable.of(description.rows, _DESCRIPTION)
    return Part(say("charter.warrant", descriptions=said), shown=shown, cards=[card])


def _title(rows: pd.DataFrame) -> str:
    loading, draft_m = rows.iloc[0][["loading", "draft_m"]]
    return "At the usual loading" if pd.isna(draft_m) else f"{heading(loading)}, {draft_m:.1f} m"


def _grid(rows: pd.DataFrame, currency: str) -> TextTable:
    listed = rows.assign(
        speed=rows["speed_kn"].map("{:.1f}".format) + np.where(rows["in_range"], "", " *"),
        margin=(rows["high_t_per_day"] - rows["low_t_per_day"]) / 2,
        predicted_kw=rows["predicted_kw"].round(-1),
        money=rows["knot_less_saves_per_1000_nm"].round(-1),
    )
    columns: dict[str, TextColumn | str] = {
        "speed": "Knots",
        "fuel_t_per_day": TextColumn("Main engine, t a day", number, 1),
        "margin": TextColumn("±", number, 1),
        "predicted_kw": "kW",
        "load_pct": "Load, %",
        "knot_less_saves_t_per_day": TextColumn("A knot less saves, t a day", number, 1),
        "knot_less_saves_t_per_1000_nm": TextColumn("t in 1,000 miles", number, 1),
        "money": TextColumn(f"{currency} in 1,000 miles", signed),
    }
    return TextTable.of(listed, columns)
