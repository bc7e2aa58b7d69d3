"""A grid file's contents, and its values at given times and places."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shaftpower_assets.intake.arrays import filled, positive
from shaftpower_assets.intake.inbox import Refused, together
from shaftpower_assets.intake.weather.axes import TOLERANCE_DEG, Axis, Bracket
from shaftpower_assets.intake.weather.netcdf import NetCDF, open_netcdf, read_cells
from shaftpower_assets.intake.weather.records import Grid
from shaftpower_assets.intake.weather.track import Points
from shaftpower_assets.intake.weather.variables import FIELDS, Layer, find_layers
from shaftpower_assets.messages import Message, say
from shaftpower_assets.schemas.weather import GRID_SAMPLES
from shaftpower_assets.storage.places import Place
from shaftpower_assets.units import DAY, HOUR

if TYPE_CHECKING:
    import xarray as xr

# Of an array that is not chunked: the times, latitudes and longitudes to read at once, at most.
_TILE = (16, 64, 64)
# What netCDF leaves in a packed cell that was never written. A float's is beyond any range.
_DEFAULT_FILL = {"int16": -(2**15) + 1, "uint16": 2**16 - 1, "int32": -(2**31) + 1}
_COPERNICUS = r"cmems|copernicus\W?marine|marine\.copernicus"
_POINTS_AT_ONCE = 200_000
# On the very node of a dry cell, its wet neighbours still count.
_LEAST_WEIGHT = 1e-9


@dataclass(frozen=True)
class _OpenGrid:
    file: NetCDF
    layers: dict[str, Layer]  # by field
    axes: tuple[Axis, Axis, Axis]
    about: Grid


def survey(path: Place) -> tuple[list[Grid], list[Message]]:
    """What a file covers, from its coordinates alone; and why any variable of it is left out."""
    with open_netcdf(path) as files:
        grids, faults = _grids(files)
        if not grids:
            names = [str(name) for file in files for name in file.dataset.data_vars]
            unknown = say("grids.no_weather", names=names[:12] or ["nothing"])
            raise Refused(together(faults[:2] or [unknown]))
        return [grid.about for grid in grids], faults


def may_cover(grid: Grid, points: Points) -> np.ndarray:
    """Which points lie in the grid's area, and within a step of its times."""
    margin_deg = grid.spacing_deg / 100
    east_deg = (points.longitude_deg - grid.west_deg + margin_deg) % 360
    outside_deg = points.latitude_deg - points.latitude_deg.clip(grid.south_deg, grid.north_deg)
    is_inside = (np.abs(outside_deg) <= margin_deg) & (east_deg <= grid.width_deg + 2 * margin_deg)
    return is_inside & grid.meets(points.times, points.times)


def sample(path: Place, points: Points) -> pd.DataFrame:
    """A file's fields at the points, reading only the cells around them.

    Values are bilinear between the wet ones of four cells, and linear between two times.

    Returns:
        `schemas.weather.GRID_SAMPLES`: a row for each point and each grid of the file that covers
        it. A point just outside a grid's times has its nearest one's values and an `offset_h`, for
        `merge_samples` to join to another file's.
    """
    parts = []
    with open_netcdf(path) as files:
        for grid in _grids(files)[0]:
            near = np.flatnonzero(may_cover(grid.about, points))
            near = near[np.argsort(points.times[near], kind="stable")]
            for first in range(0, len(near), _POINTS_AT_ONCE):
                which = near[first : first + _POINTS_AT_ONCE]
                parts.append(_sample(grid, points.take(which), which))
    return pd.concat(parts, ignore_index=True) if parts else GRID_SAMPLES.arranged(None)


def _grids(files: list[NetCDF]) -> tuple[list[_OpenGrid], list[Message]]:
    grids, faults = [], []
    for file in files:
        layers, unused = find_layers(file.dataset)
        faults += unused
        alike: dict[tuple, dict[str, Layer]] = defaultdict(dict)
        for field, layer in layers.items():
            alike[layer.coordinates, FIELDS[field].longest_step][field] = layer
        for (coordinates, longest_step), group in alike.items():
            grid = _grid(file, group, coordinates)
            if grid.about.step <= longest_step:
                grids.append(grid)
            else:
                names = [layer.name for layer in group.values()]
                faults.append(say("grids.too_seldom", names=names, days=grid.about.step / DAY))
    return grids, faults


def _grid(file: NetCDF, layers: dict[str, Layer], coordinates: tuple[Hashable, ...]) -> _OpenGrid:
    north_deg, east_deg = (np.atleast_1d(file.dataset[name].values) for name in coordinates[1:])
    is_ocean = FIELDS[next(iter(layers))].longest_step > DAY
    # Times that are stored as fractions of a day miss the hour by a little.
    time = Axis.of(_midpoints(file.dataset, coordinates[0], is_ocean).round("s").as_unit("us").asi8)
    latitude, longitude = Axis.of(north_deg.astype(float)), Axis.of_longitudes(east_deg)
    south_deg, height_deg = latitude.extent
    west_deg, width_deg = longitude.extent
    if not (south_deg >= -90.001 and south_deg + height_deg <= 90.001 and longitude.step > 0):
        raise Refused(say("grids.not_degrees"))
    about = Grid(
        member=file.member,
        variables={field: layer.name for field, layer in layers.items()},
        start=time.values[0],
        end=time.values[-1],
        step=np.nan_to_num(time.step, nan=DAY),  # a file for each day is common
        south_deg=south_deg,
        north_deg=south_deg + height_deg,
        west_deg=west_deg,
        width_deg=width_deg,
        spacing_deg=round(max(latitude.step, longitude.step), 3),
    )
    return _OpenGrid(file, layers, (time, latitude, longitude), about)


def _midpoints(dataset: "xr.Dataset", name: Hashable, is_ocean: bool) -> pd.DatetimeIndex:
    """The moment that each value stands for, which for a mean is the middle of its interval."""
    if (bounds := dataset[name].attrs.get("bounds")) in dataset.variables:
        starts, ends = dataset[bounds].values.reshape(-1, 2).T
        return pd.DatetimeIndex(starts + (ends - starts) / 2)
    times = pd.DatetimeIndex(np.atleast_1d(dataset[name].values))
    # Copernicus Marine stamps a subset's daily and monthly means at their start, with no bounds.
    is_copernicus = re.search(_COPERNICUS, str(dataset.attrs).lower())
    if not (is_ocean and is_copernicus and times.round("s").is_normalized):
        return times
    is_monthly = len(times) > 1 and (times.day == 1).all()
    return times + pd.to_timedelta(times.days_in_month / 2 if is_monthly else 0.5, "D")


def _sample(grid: _OpenGrid, points: Points, numbers: np.ndarray) -> pd.DataFrame:
    longest_step = FIELDS[next(iter(grid.layers))].longest_step
    time = grid.axes[0].bracket(points.times, longest_step)
    place = [axis.bracket(values) for axis, values in zip(grid.axes[1:], points[1:], strict=True)]
    is_inside = np.abs([bracket.beyond for bracket in place]).max(axis=0) <= TOLERANCE_DEG
    is_near = is_inside & (np.abs(time.beyond) < grid.about.step)
    time, north, east = (Bracket(*(of[..., is_near] for of in one)) for one in (time, *place))
    # A time that has no weight need not be read, nor have a value.
    time.nodes[1] = np.where(time.weights[1] > 0, time.nodes[1], time.nodes[0])
    corners = np.broadcast_arrays(time.nodes[:, None, None], north.nodes[:, None], east.nodes)
    weights = np.maximum(north.weights[:, None] * east.weights, _LEAST_WEIGHT)
    table = {"point": numbers[is_near], "offset_h": time.beyond / HOUR}
    table |= {"step_h": grid.about.step / HOUR, "spacing_deg": grid.about.spacing_deg}

    def interpolated(values: np.ndarray) -> np.ndarray:
        wet = np.where(np.isnan(values), 0, weights).sum(axis=(1, 2))
        at_times = np.nansum(values * weights, axis=(1, 2)) / positive(wet)
        return (at_times * time.weights).sum(axis=0)

    layers = grid.layers if is_near.any() else {}
    fields = {field: _read(grid.file, layer, corners) for field, layer in layers.items()}
    polar = {name: fields.pop(name) for name in ("wind_speed", "wind_from") if name in fields}
    if len(polar) == 2:
        wind = -polar["wind_speed"] * np.exp(1j * np.radians(polar["wind_from"]))
        fields = {"wind_north": wind.real, "wind_east": wind.imag} | fields
    for field, values in fields.items():
        if field.endswith("_from"):
            table[f"{field}_north"] = interpolated(np.cos(np.radians(values)))
            table[f"{field}_east"] = interpolated(np.sin(np.radians(values)))
        else:
            table[field] = interpolated(values)
    return pd.DataFrame(table)


def _read(file: NetCDF, layer: Layer, corners: Sequence[np.ndarray]) -> np.ndarray:
    import xarray as xr

    variable = file.dataset[layer.name]
    dims = [next(iter(variable[name].dims), None) for name in layer.coordinates]
    spanned = dict(zip(dims, map(np.ravel, corners), strict=True))
    tile = tuple(_TILE[dims.index(dim)] if dim in dims else 1 for dim in variable.dims)
    attributes = {"_FillValue": _DEFAULT_FILL.get(variable.dtype.name, np.nan)} | variable.attrs
    values = np.full(corners[0].size, np.nan)
    for level in layer.levels:
        cells = np.array(np.broadcast_arrays(*((level | spanned)[dim] for dim in variable.dims)))
        packed = xr.Variable("cell", read_cells(file.arrays[layer.name], cells, tile), attributes)
        decoded = xr.decode_cf(xr.Dataset({"cells": packed}), decode_timedelta=False)["cells"]
        values = filled(values, layer.in_own_unit(decoded.values.astype(float)))
    return values.reshape(corners[0].shape)
