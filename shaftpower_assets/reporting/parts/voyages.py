"""What the ship sailed and burnt on each voyage, as reported."""

from shaftpower_assets.messages import say
from shaftpower_assets.messages.formats import day, number
from shaftpower_assets.performance.operating_totals import OperatingTotals
from shaftpower_assets.reporting.parts.part import Part, Section, TextColumn, TextTable

LISTED_VOYAGES = 50
_COLUMNS: dict[str, TextColumn | str] = {
    "voyage": "Voyage",
    "end": TextColumn("Ended", day),
    "loading": "Loading",
    "steaming_h": "Steaming, h",
    "distance_nm": "Miles",
    "speed_kn": TextColumn("Speed, kn", number, 1),
    "draft_m": TextColumn("Draft, m", number, 1),
    "beaufort": "Beaufort",
    "shaft_power_kw": "Power, kW",
    "fuel_t_per_day": TextColumn("Main engine, t a day", number, 1),
    "total_fuel": TextColumn("All fuel, t", str),
}


@Section("voyages", "Voyages", "The evidence", 120)
def voyages_part(totals: OperatingTotals) -> Part:
    voyages = totals.voyages[totals.voyages["voyage"] != ""]
    if voyages.empty:
        return Part(say("page.no_voyage"))
    latest = voyages[::-1].head(LISTED_VOYAGES)
    is_short = latest["total_fuel_t"].notna() & (latest["total_fuel_known_pct"] < 99.5)
    tonnes = latest["total_fuel_t"].map("{:,.1f}".format, na_action="ignore")
    latest = latest.assign(
        speed_kn=latest["speed_over_ground_kn"].fillna(latest["speed_through_water_kn"]),
        total_fuel=tonnes.mask(is_short, "≥ " + tonnes.astype(str)),
    )
    shown = {
        "voyages": TextTable.of(latest, _COLUMNS),
        "unlisted": len(voyages) - len(latest),
        "has_gaps": is_short.any(),
    }
    voyage, miles, hours = latest[["voyage", "distance_nm", "steaming_h"]].iloc[0]
    return Part(say("page.voyage", voyage=voyage, miles=miles, hours=hours), shown=shown)
