"""Each row's weather from the samples of grids, and whether it outranks the ship's own.

An instrument's value comes first, then a grid's, then the crew's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, OFF_THE_BOW, SPEEDS
from shaftpower_assets.intake.arrays import filled
from shaftpower_assets.intake.rows import Rows, column, speed_of
from shaftpower_assets.intake.weather import sources
from shaftpower_assets.intake.weather.sources import CREW, GRID, INSTRUMENT, NONE, VALUES, Account
from shaftpower_assets.intake.weather.track import Track
from shaftpower_assets.schemas.weather import GRID_SAMPLES
from shaftpower_assets.units import KNOT_MS, UNDER_WAY_KN

Samples = dict[str, pd.DataFrame]  # what each file holds along a track


class Gridded(NamedTuple):
    """One value for each row, NaN where the grids have none."""

    values: np.ndarray  # a direction is a compass bearing in degrees
    files: np.ndarray  # the number of the sample that each came from
    off_course_deg: np.ndarray | None = None  # a direction as seen from the ship's course


def merge_samples(samples: Sequence[pd.DataFrame], points: int) -> dict[str, Gridded]:
    """Each field at each point. The finest grid counts, and of equal ones the last.

    A point that falls between the end of one file and the start of the next, as at the turn of a
    month, is interpolated between them.
    """
    numbered = [one.assign(file=number) for number, one in enumerate(samples)]
    table = GRID_SAMPLES.arranged(pd.concat(numbered, ignore_index=True) if numbered else None)
    # A last row of blanks, at place -1, stands for no sample.
    rows = {name: np.append(values.to_numpy(float), np.nan) for name, values in table.items()}
    offset_h, step_h = rows["offset_h"], rows["step_h"]
    files = np.nan_to_num(column(rows, "file"), nan=-1).astype(int)
    worst_first = np.lexsort((-files, step_h, rows["spacing_deg"], np.abs(offset_h)))[::-1]

    def best(among: np.ndarray) -> np.ndarray:
        """For each point, the place in the table of its best row, or -1."""
        places = worst_first[among[worst_first]]
        chosen = np.full(points, -1)
        chosen[rows["point"][places].astype(int)] = places  # the last to be written stays
        return chosen

    merged = {}
    for name in GRID_SAMPLES.optional.split():
        values = column(rows, name)
        sides = np.where(np.isnan(values), np.nan, np.sign(offset_h))
        within, ended, begun = (best(sides == side) for side in (0, 1, -1))
        gap_h = offset_h[ended] - offset_h[begun]
        is_seam = (within < 0) & (gap_h <= 1.01 * np.maximum(step_h[ended], step_h[begun]))
        across = values[ended] + (values[begun] - values[ended]) * offset_h[ended] / gap_h
        sources = files[np.where(is_seam, ended, within)]
        merged[name] = Gridded(np.where(is_seam, across, values[within]), sources)
    return merged


def conditions(samples: Sequence[pd.DataFrame], track: Track) -> dict[str, Gridded]:
    """What the grids give each row, by the names in `sources.VALUES`.

    Directions are averaged as vectors, weighted by the wind's speed or the sea's height. So is the
    current, of which only the net set counts. Wind speed and heights are plain means: a gale that
    veers is no calm.
    """
    fields = merge_samples(samples, len(track.points.times))
    found = {}

    def vector(name: str) -> np.ndarray:
        return fields[f"{name}_north"].values + 1j * fields[f"{name}_east"].values

    def add(name: str, means: np.ndarray, field: str, off_course: np.ndarray | None = None) -> None:
        last_files = np.maximum.reduceat(fields[field].files, track.starts)
        found[name] = Gridded(means, last_files[track.groups], off_course)

    def add_direction(name: str, vectors: np.ndarray, field: str) -> None:
        compass, relative = (track.mean(v) for v in (vectors, vectors * track.course.conj()))
        add(name, bearing_deg(compass), field, bearing_deg(relative))

    for name in ("wave_height", "swell_height", "sea_temperature", "salinity"):
        add(name, track.mean(fields[name].values), name)
    add("wind_speed", track.mean(np.abs(vector("wind"))), "wind_east")
    add_direction("wind_direction", -vector("wind"), "wind_east")
    for sea in ("wave", "swell"):
        weighted = np.sign(vector(f"{sea}_from")) * np.fmax(fields[f"{sea}_height"].values, 0.01)
        add_direction(f"{sea}_direction", weighted, f"{sea}_from_east")
    add("current_speed", np.abs(track.mean(vector("current"))), "current_east")
    add_direction("current_direction", vector("current"), "current_east")
    return {name: found[name] for name in VALUES if name in found}


def bearing_deg(vectors: np.ndarray) -> np.ndarray:
    return np.angle(vectors, deg=True).round(2) % 360


def join_weather(
    rows: Rows, logged: list[str], samples: Samples, track: Track, least_share: float
) -> tuple[Rows, pd.DataFrame]:
    """A voyage's rows with the grids' weather, and where each value came from.

    Args:
        rows: As checked.
        logged: Those of their columns that come from a log, and so from an instrument.
        least_share: A value that fewer of the rows under way would have is not added.

    Returns:
        The rows, and `schemas.weather.WEATHER_SPANS`.
    """
    gridded = conditions(list(samples.values()), track)
    ship = _Ship(rows, logged, bearing_deg(track.mean(track.course)))
    joined = dict(rows)
    accounts = {}
    for name, grid in gridded.items():
        value = VALUES[name]
        from_bow = OFF_THE_BOW.get(value.column, "")
        has_own = ~np.isnan(ship[value.column]) | ~np.isnan(ship[from_bow])
        felt = column(ship.anemometer, name)
        has_anemometer = ~np.isnan(felt)
        # Where the ship has both, the features blend the anemometer with the true wind given here.
        by_anemometer = has_anemometer & ~has_own
        is_measured = by_anemometer | ship.is_measured(value)
        kind = np.select([is_measured, has_own], [INSTRUMENT, CREW], NONE)
        takes = ~np.isnan(grid.values) & (kind != INSTRUMENT)
        has_any = (takes | has_own | has_anemometer)[ship.is_under_way]
        takes &= has_any.sum() >= least_share * len(has_any)
        if takes.any():
            _write(joined, value.column, takes, grid, ship)
            if by_anemometer.any():
                # Its own true wind changes no feature, and leaves the column without gaps.
                target = from_bow or value.column
                joined[target] = np.where(by_anemometer, felt, column(joined, target))
        instead = np.where(by_anemometer, felt, ship[from_bow])
        own = filled(ship[value.column], instead + ship.heading_deg if from_bow else instead)
        source = np.select([has_anemometer, takes], [INSTRUMENT, GRID], kind)
        accounts[name] = Account(source, grid.files, kind, own, grid.values)
    accounts["following_current"] = _following_current(ship, gridded["current_direction"], accounts)
    if any(joined[name] is not rows.get(name) for name in joined) and ship.lacks_heading.any():
        joined["heading_deg"] = ship.heading_deg
    hours = np.where(ship.is_under_way, np.nan_to_num(ship["period_h"]), 0)
    return joined, sources.spans(rows["time"], hours, accounts, list(samples))


class _Ship:
    """What the ship's own rows say."""

    def __init__(self, rows: Rows, logged: list[str], course_deg: np.ndarray) -> None:
        self.rows = rows
        self.logged = {name: rows[name] for name in ("time", *logged) if name in rows}
        speed_kn = speed_of(rows)
        self.is_under_way = speed_kn >= UNDER_WAY_KN
        self.lacks_heading = np.isnan(self["heading_deg"]) & ~np.isnan(course_deg)
        self.heading_deg = filled(self["heading_deg"], course_deg)
        # A report's heading is one moment's, and the track shows the whole day's.
        self.steers_by_track = np.isnan(column(self.logged, "heading_deg")) & ~np.isnan(course_deg)
        angle = np.radians(self["apparent_wind_angle_deg"])
        felt = self["apparent_wind_speed_ms"] * np.exp(1j * angle)
        wind_ms = np.where(self._works("apparent_wind_speed_ms"), felt - speed_kn * KNOT_MS, np.nan)
        # The true wind that it gives, with the direction off the bow.
        self.anemometer = {
            "wind_speed": np.abs(wind_ms).clip(max=COLUMNS["wind_speed_ms"].limits[1]),
            "wind_direction": np.angle(wind_ms, deg=True) % 360,
        }

    def __getitem__(self, name: str) -> np.ndarray:
        return column(self.rows, name)

    def is_measured(self, value: sources.Value) -> np.ndarray:
        rows = self.rows if value.is_measured else self.logged
        names = (value.column, OFF_THE_BOW.get(value.column, ""))
        return np.any([~np.isnan(column(rows, name)) & self._works(name) for name in names], axis=0)

    def _works(self, name: str) -> bool:
        """A logger writes zeros for a sensor that is not fitted."""
        return bool(np.nan_to_num(self[name]).any())


def _write(rows: Rows, name: str, where: np.ndarray, grid: Gridded, ship: _Ship) -> None:
    rows[name] = np.where(where, grid.values.round(3), column(rows, name))
    if grid.off_course_deg is not None:
        # An angle from the bow outranks a compass direction, so the crew's must not stay.
        angles = np.where(ship.steers_by_track, grid.off_course_deg, np.nan)
        angles = np.where(where, angles, column(rows, OFF_THE_BOW[name]))
        if OFF_THE_BOW[name] in rows or not np.isnan(angles).all():
            rows[OFF_THE_BOW[name]] = angles


def _following_current(ship: _Ship, grid: Gridded, accounts: dict[str, Account]) -> Account:
    """In knots. Where there are both speeds, the model takes it from their difference."""
    speed, direction = accounts["current_speed"], accounts["current_direction"]
    own_kn = speed.own * np.cos(np.radians(direction.own - ship.heading_deg)) / KNOT_MS
    off_heading_deg = direction.grid - ship.heading_deg
    off_bow_deg = np.where(ship.steers_by_track, np.asarray(grid.off_course_deg), off_heading_deg)
    grid_kn = speed.grid * np.cos(np.radians(off_bow_deg)) / KNOT_MS
    by_log_kn = ship[SPEEDS[0]] - ship[SPEEDS[1]]
    has_log = ~np.isnan(by_log_kn)
    source = np.select([has_log, direction.source == NONE], [INSTRUMENT, NONE], speed.source)
    own_source = np.where(has_log, INSTRUMENT, speed.own_source)
    return Account(source, speed.files, own_source, filled(by_log_kn, own_kn), grid_kn)
