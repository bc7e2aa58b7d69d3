"""Where each value came from, how much the grids cover, and how they compare with the ship."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.intake.rows import as_table, concat
from shaftpower_assets.intake.weather.records import Weather
from shaftpower_assets.schemas.weather import WEATHER_COMPARISON, WEATHER_SOURCES
from shaftpower_assets.storage.blobs import Blobs

SOURCES = ("instrument", "grid", "crew", "none")
INSTRUMENT, GRID, CREW, NONE = range(len(SOURCES))
# Many ships give only the current along their track, so only that is compared.
_NOT_COMPARED = ("current_speed", "current_direction")
_SUMS = ["compared_h", "own", "grid", "own_squared", "grid_squared", "product"]


class Value(NamedTuple):
    column: str
    unit: str  # as the tables show it
    is_measured: bool = False  # also in a report: nobody judges a temperature by eye


VALUES = {
    "wind_speed": Value("wind_speed_ms", "m/s"),
    "wind_direction": Value("wind_from_deg", "°"),
    "wave_height": Value("wave_height_m", "m"),
    "wave_direction": Value("wave_from_deg", "°"),
    "swell_height": Value("swell_height_m", "m"),
    "swell_direction": Value("swell_from_deg", "°"),
    "current_speed": Value("current_speed_ms", "m/s"),
    "current_direction": Value("current_towards_deg", "°"),
    "following_current": Value("", "kn"),  # it follows from the two above
    "sea_temperature": Value("sea_temperature_c", "°C", is_measured=True),
    "salinity": Value("salinity_psu", "PSU", is_measured=True),
}


class Account(NamedTuple):
    """Of one value, for each row."""

    source: np.ndarray  # of what stands in the row
    files: np.ndarray
    own_source: np.ndarray  # of what the ship gave, whether or not it stands
    own: np.ndarray
    grid: np.ndarray


@dataclass(frozen=True)
class WeatherTables:
    """A ship without grids, or without positions, has neither."""

    sources: pd.DataFrame = field(default_factory=pd.DataFrame)
    comparison: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def by_name(self) -> dict[str, pd.DataFrame]:
        tables = {WEATHER_SOURCES.name: self.sources, WEATHER_COMPARISON.name: self.comparison}
        return tables if len(self.sources) else {}


def spans(
    times: np.ndarray, hours: np.ndarray, accounts: Mapping[str, Account], files: Sequence[str]
) -> pd.DataFrame:
    """`WEATHER_SPANS`: the runs of rows with one source, and the sums that a comparison needs."""
    parts = []
    for name, (source, numbers, own_source, own, grid) in accounts.items():
        numbers = np.where(source == GRID, numbers, -1)
        firsts = np.flatnonzero(np.diff([source, numbers, own_source], prepend=-2).any(axis=0))
        rows = np.diff(firsts, append=len(times))
        if VALUES[name].unit == "°":
            own = grid + (own - grid + 180) % 360 - 180
        compared_h = hours * ~np.isnan(own + grid) * (name not in _NOT_COMPARED)
        x, y = np.nan_to_num(own), np.nan_to_num(grid)
        summed = {"hours": hours, "covered_h": hours * ~np.isnan(grid)}
        summed |= zip(_SUMS, (compared_h * z for z in (1, x, y, x * x, y * y, x * y)), strict=True)
        labels = {
            "value": np.full(len(firsts), name, object),
            "source": np.array(SOURCES, object)[source[firsts]],
            "file": np.array([*files, ""], object)[numbers[firsts]],
            "time": times[firsts],
            "last_time": times[firsts + rows - 1].view("datetime64[us]"),
            "rows": rows,
            "own_source": np.array(SOURCES, object)[own_source[firsts]],
        }
        parts.append(labels | {key: np.add.reduceat(summed[key], firsts) for key in summed})
    table = as_table(concat(parts))
    return table.assign(last_time=table["last_time"].dt.tz_localize("UTC"))


def load_weather(weather: Weather, blobs: Blobs) -> WeatherTables:
    """A vessel's sources and comparison, from what `read_vessel` stored."""
    if not weather.voyages:
        return WeatherTables()
    parts = [blobs.get_table(one.spans_name).assign(voyage=one.voyage) for one in weather.voyages]
    table = pd.concat(parts, ignore_index=True).rename(columns={"time": "first_time"})
    table = table.astype({"value": pd.CategoricalDtype(list(VALUES))})
    label = table[["voyage", "value", "source", "file"]]
    how = dict.fromkeys([*label, "first_time"], "first") | {"last_time": "last"}
    how |= dict.fromkeys(["rows", "hours", "covered_h"], "sum")
    sources = table.groupby((label != label.shift()).any(axis=1).cumsum()).agg(how)
    return WeatherTables(sources.reset_index(drop=True).astype({"value": "str"}), _compare(table))


def _compare(table: pd.DataFrame) -> pd.DataFrame:
    sums = table[table["compared_h"] > 0].groupby(["value", "own_source"])[_SUMS].sum()
    means = sums.div(sums["compared_h"], axis=0).reset_index().astype({"value": "str"})
    own, grid, own_squared, grid_squared, product = (means[name] for name in _SUMS[1:])
    variances = (own_squared - own**2).clip(0).round(9) * (grid_squared - grid**2).clip(0).round(9)
    covariance = product - own * grid
    units = means["value"].map(lambda name: VALUES[name].unit).astype("str")
    return means[["value"]].assign(
        unit=units,
        source=means["own_source"],
        hours=sums["compared_h"].to_numpy(),
        ship_mean=own.where(units != "°"),
        grid_mean=grid.where(units != "°"),
        mean_difference=own - grid,
        rms_difference=np.sqrt((own_squared - 2 * product + grid_squared).clip(0)),
        correlation=covariance / np.sqrt(variances.where((units != "°") & (variances > 0))),
    )
