"""Which of a file's variables hold weather, at which level, and in which unit."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import chain, permutations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shaftpower_assets.columns import COLUMNS, Column
from shaftpower_assets.intake.columns.units import convert, unit_named
from shaftpower_assets.intake.inbox import Refused
from shaftpower_assets.messages import Message, say
from shaftpower_assets.units import DAY

if TYPE_CHECKING:
    import xarray as xr

WIND_HEIGHT_M = 10
DEEPEST_SURFACE_M = 20  # a ship's keel is no deeper
_KELVIN_FROM = 150


class Field(NamedTuple):
    """Something that a grid may give."""

    column: str  # of the vocabulary, whose unit and limits it has
    longest_step: int  # a mean over longer than this says nothing about one day at sea
    # CF standard names and the services' own variable names, best first.
    names: str


def _current(way: str, axis: str, letter: str) -> Field:
    # A total includes the tide and the waves' drift, which carry a ship too.
    names = f"{letter}total {way}_sea_water_velocity surface_{way}_sea_water_velocity "
    names += f"surface_sea_water_{axis}_velocity sea_water_{axis}_velocity {letter}o"
    return Field("current_speed_ms", 31 * DAY, names)


# fmt: off
FIELDS = {
    "wind_east": Field("wind_speed_ms", DAY,
        "u10 10u eastward_wind u-component_of_wind_height_above_ground"),
    "wind_north": Field("wind_speed_ms", DAY,
        "v10 10v northward_wind v-component_of_wind_height_above_ground"),
    "wind_speed": Field("wind_speed_ms", DAY, "wind_speed si10"),
    "wind_from": Field("wind_from_deg", DAY, "wind_from_direction wind_to_direction"),
    "wave_height": Field("wave_height_m", DAY, "sea_surface_wave_significant_height swh VHM0"),
    "wave_from": Field("wave_from_deg", DAY,
        "sea_surface_wave_from_direction sea_surface_wave_to_direction mwd VMDR"),
    "swell_height": Field("swell_height_m", DAY,
        "sea_surface_swell_wave_significant_height shts "
        "sea_surface_primary_swell_wave_significant_height VHM0_SW1"),
    "swell_from": Field("swell_from_deg", DAY,
        "sea_surface_swell_wave_from_direction sea_surface_swell_wave_to_direction mdts "
        "sea_surface_primary_swell_wave_from_direction "
        "sea_surface_primary_swell_wave_to_direction VMDR_SW1"),
    "current_east": _current("eastward", "x", "u"),
    "current_north": _current("northward", "y", "v"),
    "sea_temperature": Field("sea_temperature_c", 31 * DAY,
        "sea_surface_temperature sea_surface_foundation_temperature sst "
        "sea_water_potential_temperature sea_water_temperature thetao"),
    "salinity": Field("salinity_psu", 31 * DAY,
        "sea_surface_salinity sea_water_salinity sea_water_practical_salinity so"),
}
# fmt: on
# Each axis's own names, the last of them CF's, and the units by which CF also knows it.
_COORDINATES = (
    (("valid_time", "time"), ".* since .*"),
    (("lat", "latitude"), "degrees?_?(north|N)"),
    (("lon", "longitude"), "degrees?_?(east|E)"),
)
_PAIRS = ("wind_east", "wind_north"), ("current_east", "current_north"), ("wind_speed", "wind_from")


@dataclass(frozen=True)
class Layer:
    """A variable at the sea's surface, or at 10 m above it."""

    name: str
    column: Column
    coordinates: tuple[Hashable, ...]  # the names of its times, latitudes and longitudes
    # The place along each other dimension. Of several choices, the first with a value counts.
    levels: tuple[dict[Hashable, int], ...]
    unit: str
    is_towards: bool

    def in_own_unit(self, values: np.ndarray) -> np.ndarray:
        """Decoded values in the column's unit. What cannot be, such as a fill value, is NaN."""
        values = convert(values, self.unit, self.column)
        low, high = self.column.limits
        if self.column.quantity == "temperature":
            values = np.where(values > _KELVIN_FROM, values - 273.15, values)
        if self.column.quantity in ("wind speed", "flow speed", "direction"):
            low = -high
        # Packing leaves a calm sea, or due north, a little outside.
        is_possible = (values >= low - 0.01) & (values <= high + 0.01)
        return np.where(is_possible, values.clip(low, high) + 180 * self.is_towards, np.nan)


def find_layers(dataset: "xr.Dataset") -> tuple[dict[str, Layer], list[Message]]:
    """The best variable for each field, and why any other that looks like one is of no use."""
    layers, faults = {}, []
    for field, about in FIELDS.items():
        unused = []
        for name in _candidates(dataset, about.names.split()):
            try:
                layers[field] = _layer(dataset[name], field)
                break
            except Refused as error:
                unused.append(error.message)
        else:
            faults += unused
    for has, lacks in chain.from_iterable(map(permutations, _PAIRS)):
        if has in layers and lacks not in layers:
            faults.append(say("grids.alone", name=layers[has].name, lacks=lacks))
    return layers, faults


def _candidates(dataset: "xr.Dataset", names: list[str]) -> list[str]:
    """The variables that go by any of these names, best first."""
    ranked = []
    for name, variable in dataset.data_vars.items():
        # Several variables may share a standard name, and then their own names decide.
        known = (str(variable.attrs.get("standard_name")), name)
        if ranks := [names.index(one) for one in known if one in names]:
            ranked.append((min(ranks), -len(ranks), str(name)))
    return [name for *_, name in sorted(ranked)]


def _layer(variable: "xr.DataArray", field: str) -> Layer:
    coordinates = tuple(_coordinate(variable, *signs) for signs in _COORDINATES)
    spanned = [dim for name in coordinates for dim in variable[name].dims]
    if len(set(spanned)) < len(spanned) or min(variable[n].size for n in coordinates[1:]) < 2:
        raise Refused(say("grids.no_area", name=variable.name))
    if variable[coordinates[0]].dtype.kind != "M" or variable[coordinates[0]].isnull().all():
        raise Refused(say("grids.calendar", name=variable.name))
    level = _surface(variable, field.startswith("wind"))
    others = [dim for dim in variable.dims if dim not in (*spanned, *level)]
    # Older ERA5 files keep final and preliminary months apart, each empty where the other is not.
    versions = range(variable.sizes["expver"]) if "expver" in others else [0]
    if several := [dim for dim in others if variable.sizes[dim] > 1 and dim != "expver"]:
        raise Refused(say("grids.ensemble", name=variable.name, dimension=several[0]))
    column = COLUMNS[FIELDS[field].column]
    levels = tuple(dict.fromkeys(others, 0) | level | {"expver": version} for version in versions)
    is_towards = str(variable.attrs.get("standard_name")).endswith("_to_direction")
    return Layer(
        str(variable.name), column, coordinates, levels, _unit(variable, column), is_towards
    )


def _coordinate(variable: "xr.DataArray", names: tuple[str, str], units: str) -> Hashable:
    coordinates = variable.coords
    found = [one for name in names for one in coordinates if str(one).lower() == name]
    found += [n for n in coordinates if str(coordinates[n].attrs.get("standard_name")) in names]
    stated = {n: (c.encoding | c.attrs).get("units", "") for n, c in coordinates.items()}
    found += [name for name in stated if re.fullmatch(units, str(stated[name]))]
    if not found:
        raise Refused(say("grids.no_axis", name=variable.name, axis=names[1]))
    if coordinates[found[0]].ndim > 1:
        raise Refused(say("grids.irregular", name=variable.name))
    return found[0]


def _surface(variable: "xr.DataArray", is_wind: bool) -> dict[Hashable, int]:
    """The level to read, if the variable has several."""
    pattern = "height|altitude|pressure|isobaric|level|plev" if is_wind else "depth|elevation|lev"
    verticals = [c for name, c in variable.coords.items() if re.match(pattern, str(name).lower())]
    verticals = [c for c in verticals if c.ndim < 2 and c.dtype.kind in "fiu"]
    # A file's single levels are listed with all its variables, so they count only by default.
    verticals = [c for c in verticals if c.ndim] or verticals
    label = f"{variable.name} {variable.attrs.get('long_name', '')}"
    stated = re.search(r"^[uv](\d+)\b|(\d+) ?m(etres?|eters?)?\b", label)
    fits = [_is_surface(vertical, is_wind) for vertical in verticals]
    if is_wind and stated and not any(c.ndim for c in verticals):
        fits = [np.array(int(stated[1] or stated[2]) == WIND_HEIGHT_M)]
    if fits and not any(fit.any() for fit in fits):
        raise Refused(say("grids.wind_height" if is_wind else "grids.too_deep", name=variable.name))
    return {c.dims[0]: int(fit.argmax()) for c, fit in zip(verticals, fits, strict=False) if c.ndim}


def _is_surface(levels: "xr.DataArray", is_wind: bool) -> np.ndarray:
    if is_wind:
        is_pressure = re.search("pa|bar", str(levels.attrs.get("units")).lower())
        return (levels.values == WIND_HEIGHT_M) & (not is_pressure)
    return np.abs(levels.values) <= min(np.abs(levels.values).min(), DEEPEST_SURFACE_M)


def _unit(variable: "xr.DataArray", column: Column) -> str:
    """With none stated, the one that CF gives such a variable, which is also the column's."""
    stated = str(variable.attrs.get("units", ""))
    if not stated or column.quantity in ("temperature", "salinity"):
        return column.unit  # kelvin shows in the values, and all scales of salinity are alike
    spelt = re.sub(r"(?i)[ _]true$", "", re.sub(r"(?i)met(er|re)s?", "m", stated))
    spelt = re.sub(r"(?i)[ .]?s(ec|econd)?(\*\*|\^)?-1$|( per |/)sec(ond)?", "/s", spelt)
    if not (unit := unit_named(spelt, column.quantity)):
        raise Refused(say("grids.unit", name=variable.name, unit=stated, quantity=column.quantity))
    return unit
