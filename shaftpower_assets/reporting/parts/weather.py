"""Where the weather came from, how much of the track the grids cover, and how they compare."""

import pandas as pd

from shaftpower_assets.intake.weather.sources import SOURCES
from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import heading, listing, number, signed
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.parts.part import Part, Section, TextColumn, TextTable

# What stands for each kind of weather in the finding.
KINDS = {
    "wind_speed": "wind",
    "wave_height": "waves",
    "swell_height": "swell",
    "current_speed": "current",
    "sea_temperature": "sea temperature",
    "salinity": "salinity",
}
_SOURCES = {"instrument": "Instrument", "grid": "Grid", "crew": "Crew", "none": "Unknown"}
LEAST_COMPARED_H = 480  # twenty noon reports
UNRELATED_BELOW = 0.3  # correlation
OPPOSED_FROM_DEG = 125  # RMS; directions that have nothing to do with each other differ by 104°


@Section("weather", "Weather", "The evidence", 130)
def weather_part(results: VesselResults) -> Part:
    if not results.intake.weather.has_grids:
        return Part(say("page.no_grids"))
    if not results.intake.weather.voyages:
        return Part(say("page.no_positions"))
    sources = results.weather.sources
    shares = _shares(sources)
    used = sources[sources["source"] == "grid"].groupby("file", as_index=False)
    files = used.agg(values=("value", lambda names: heading(listing(names.unique()))))
    shown = {
        "shares": _shares_grid(shares),
        "comparison": _comparison_grid(results.weather.comparison),
        "doubts": _doubts(results.weather.comparison),
        "files": TextTable.of(files, {"file": "Grid", "values": "Gave"}),
    }
    return Part(_finding(shares), results.weather.by_name, shown)


def _shares(sources: pd.DataFrame) -> pd.DataFrame:
    """For each value, the share of the hours under way by source, and that the grids cover."""
    hours = sources.pivot_table("hours", "value", "source", "sum", sort=False)
    hours = hours.reindex(columns=SOURCES).fillna(0)
    shares = hours.assign(covered=sources.groupby("value")["covered_h"].sum())
    shares = shares.div(hours.sum(axis=1), axis=0)
    return shares[shares["none"] < 1]


def _percent(share: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    return f"{min(max(share, 0.01), 0.99) if 1e-9 < share < 1 - 1e-9 else share:.0%}"


def _finding(shares: pd.DataFrame) -> Message:
    if (covered := shares.index[shares["covered"] > 0]).empty:
        return say("page.grids_miss_track")
    kinds = [kind for value, kind in KINDS.items() if value in covered]
    return say("page.grids_cover", kinds=kinds or ["directions"])


def _shares_grid(shares: pd.DataFrame) -> TextTable:
    headers = _SOURCES | {"covered": "Grids cover"}
    columns = {name: TextColumn(header, _percent) for name, header in headers.items()}
    table = shares.where(shares > 0).assign(name=shares.index.map(heading))
    return TextTable.of(table, {"name": "Value", **columns})


def _comparison_grid(comparison: pd.DataFrame) -> TextTable:
    names = [f"{heading(row.value)} ({row.unit})" for row in comparison.itertuples()]
    columns: dict[str, TextColumn | str] = {
        "name": "Value",
        "source": TextColumn("On board", word=lambda source: _SOURCES[source]),
        "hours": "Hours",
        "ship_mean": TextColumn("Ship", number, 2),
        "grid_mean": TextColumn("Grids", number, 2),
        "mean_difference": TextColumn("Difference", signed, 2),
        "rms_difference": TextColumn("RMS", number, 2),
        "correlation": TextColumn("Correlation", number, 2),
    }
    return TextTable.of(comparison.assign(name=names), columns)


def _doubts(comparison: pd.DataFrame) -> list[Message]:
    long = comparison[comparison["hours"] >= LEAST_COMPARED_H]
    names = long["value"].astype(str).str.replace("_", " ")
    opposed = names[(long["unit"] == "°") & (long["rms_difference"] > OPPOSED_FROM_DEG)]
    doubts = [say("page.opposite_direction", value=name) for name in opposed.unique()]
    is_weather = long["value"].isin(["wind_speed", "wave_height"])
    if unrelated := list(names[is_weather & (long["correlation"] < UNRELATED_BELOW)].unique()):
        doubts.append(say("page.unrelated_weather", values=unrelated))
    return doubts
