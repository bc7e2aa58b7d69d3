"""Where a ship was during each row, and which way it was going.

A place is a unit vector from the earth's centre, so that 180° and the poles are nothing special.
A direction is a complex number, north + i·east.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shaftpower_assets.columns import COLUMNS, POSITION, SPEEDS
from shaftpower_assets.intake.arrays import filled
from shaftpower_assets.intake.rows import Rows, column, speed_of
from shaftpower_assets.storage.fingerprint import table_fingerprint
from shaftpower_assets.units import HOUR, UNDER_WAY_KN

LONGEST_LEG = 50 * HOUR  # between two fixes: one noon report may be missing
_SLOT = HOUR // 12  # a faster log's rows share a point; no grid changes within a mile or two
_COURSE_OVER = HOUR // 2
_FASTEST_KN = COLUMNS[SPEEDS[0]].limits[1]
_FIX_ERROR_NM = 30
_NM_IN_RADIAN = 60 * 180 / np.pi


class Points(NamedTuple):
    times: np.ndarray  # microseconds since 1970, UTC
    latitude_deg: np.ndarray  # NaN where the place is not known
    longitude_deg: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Points":
        return Points(*(values[which] for values in self))


@dataclass(frozen=True)
class Track:
    """Points in groups: a report's hours, or the one point of a log's row."""

    points: Points
    course: np.ndarray  # at each point, as a unit vector; NaN where the ship lies still
    starts: np.ndarray  # each group's first point
    groups: np.ndarray  # each row's group

    @cached_property
    def fingerprint(self) -> str:
        return table_fingerprint(self.points._asdict())

    def mean(self, values: np.ndarray) -> np.ndarray:
        """For each row, the mean of its points' values, if more than half of them have one."""
        is_known = ~np.isnan(values)
        known = np.add.reduceat(is_known, self.starts, dtype=int)
        sums = np.add.reduceat(np.where(is_known, values, 0), self.starts)
        is_covered = 2 * known > np.diff(self.starts, append=len(values))
        return np.where(is_covered, sums / np.maximum(known, 1), np.nan)[self.groups]


def fixes_of(rows: Rows) -> Points:
    """The rows that have a position. 0°, 0° is what a receiver gives without one."""
    fixes = Points(rows["time"], *(column(rows, name) for name in POSITION))
    return fixes.take(np.hypot(fixes.latitude_deg, fixes.longitude_deg) > 0)


def track_of(rows: Rows, is_log: bool, reported: Points, delay: int) -> Track:
    """`reported` are the reports' fixes, and `delay` is from their date to their time of day."""
    if is_log:
        logged = fixes_of(rows)
        return log_track(rows, logged if len(logged.times) else reported)
    fixes = reported._replace(times=reported.times + delay)
    return report_track(rows | {"time": rows["time"] + delay}, fixes)


def log_track(rows: Rows, fixes: Points) -> Track:
    """A point for each row. Between fixes, the ship moves as its logged speed says."""
    is_first = np.diff(rows["time"] // _SLOT, prepend=-1) != 0
    times = rows["time"][is_first]
    speed_kn = np.nan_to_num(speed_of(rows)[is_first])
    fixes = fixes.take(np.diff(fixes.times // _SLOT, prepend=-1) != 0)
    fixes, mistyped = _without_outliers(fixes, speed_kn)
    moments = np.union1d(times, fixes.times)
    # The small addition moves it evenly between two fixes where the log shows no way at all.
    way_kn = np.interp(moments, times, speed_kn) + 1e-3
    run = np.cumsum(way_kn * np.diff(moments, prepend=moments[0]))

    def at(when: np.ndarray) -> np.ndarray:
        return _between(fixes, when, *(np.interp(t, moments, run) for t in (fixes.times, when)))

    here = np.where(np.isin(times, mistyped), np.nan, at(times))
    behind, ahead = (at(times + way * _COURSE_OVER // 2) for way in (-1, 1))
    way = filled(ahead, here) - filled(behind, here)
    course = np.where(speed_kn >= UNDER_WAY_KN, _direction(here, way), np.nan)
    return Track(_points(times, here), course, np.arange(len(times)), np.cumsum(is_first) - 1)


def report_track(rows: Rows, fixes: Points) -> Track:
    """A point for each hour of each report, on the great circle from the fix before it."""
    times = rows["time"]
    speed_kn = speed_of(rows)
    hours = np.nan_to_num(rows["period_h"])
    fixes, mistyped = _without_outliers(fixes, speed_kn)
    end = np.where(np.isin(times, mistyped), np.nan, _between(fixes, times, fixes.times, times))
    last = np.searchsorted(fixes.times, times) - 1
    start = np.c_[_unit_vectors(fixes), np.full(3, np.nan)][:, last]
    elapsed_h = (times - np.append(fixes.times, 0)[last]) / HOUR
    leg_nm = _distance_nm(start, end)
    sailed_nm = speed_kn * hours
    is_leg = (elapsed_h * HOUR <= LONGEST_LEG) | (leg_nm <= sailed_nm + _FIX_ERROR_NM)
    is_leg &= leg_nm <= _FASTEST_KN * elapsed_h + _FIX_ERROR_NM
    leg_nm[~is_leg] = 0
    # Hours that no report covers were spent in port, unless the leg is longer than was sailed.
    share = np.fmax(sailed_nm / np.maximum(leg_nm, 1), hours / np.maximum(elapsed_h, 1)).clip(max=1)
    share[elapsed_h <= hours + 1.5] = 1

    counts = np.maximum(np.round(hours), 1).astype(int)
    starts = np.cumsum(counts) - counts
    row = np.repeat(np.arange(len(times)), counts)
    to_go = 1 - (np.arange(len(row)) - starts[row] + 0.5) / counts[row]
    way = (end - np.where(is_leg, start, end))[:, row]
    here = end[:, row] - to_go * share[row] * way
    # Two fixes say little of the course of a ship that has turned about between them.
    is_straight = leg_nm > np.fmax(sailed_nm / 2, UNDER_WAY_KN)
    course = np.where(is_straight[row], _direction(here, way), np.nan)
    when = times[row] - np.round(to_go * hours[row] * HOUR).astype("int64")
    return Track(_points(when, here), course, starts, np.arange(len(times)))


def _without_outliers(fixes: Points, speed_kn: np.ndarray) -> tuple[Points, np.ndarray]:
    """Without those that are out of reach of both neighbours, which agree; and their times."""
    places = _unit_vectors(fixes)
    utmost_kn = 1.5 * np.quantile(np.nan_to_num(speed_kn), 0.95) + UNDER_WAY_KN

    def is_too_far(apart: int) -> np.ndarray:
        hours = (fixes.times[apart:] - fixes.times[:-apart]) / HOUR
        leg_nm = _distance_nm(places[:, :-apart], places[:, apart:])
        return leg_nm > utmost_kn * hours + _FIX_ERROR_NM

    jumps = is_too_far(1)
    is_mistyped = np.zeros(len(fixes.times), bool)
    is_mistyped[1:-1] = jumps[:-1] & jumps[1:] & ~is_too_far(2)
    return fixes.take(~is_mistyped), fixes.times[is_mistyped]


def _between(fixes: Points, times: np.ndarray, fix_run: np.ndarray, run: np.ndarray) -> np.ndarray:
    """Places at these times, from the fixes on either side. A `run` is a measure of progress."""
    if not len(fixes.times):
        return np.full((3, len(times)), np.nan)
    before = np.searchsorted(fixes.times, times, side="right") - 1
    after = np.searchsorted(fixes.times, times).clip(max=len(fixes.times) - 1)
    is_known = (before >= 0) & (times <= fixes.times[after])
    is_known &= fixes.times[after] - fixes.times[before] <= LONGEST_LEG
    places = [np.interp(run, fix_run, axis) for axis in _unit_vectors(fixes)]
    return np.where(is_known, places / np.linalg.norm(places, axis=0), np.nan)


def _unit_vectors(fixes: Points) -> np.ndarray:
    north, east = np.radians(fixes.latitude_deg), np.radians(fixes.longitude_deg)
    return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _points(times: np.ndarray, places: np.ndarray) -> Points:
    x, y, z = places
    degrees = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    return Points(times, *degrees.round(6))


def _distance_nm(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return 2 * np.arcsin(np.minimum(np.linalg.norm(end - start, axis=0) / 2, 1)) * _NM_IN_RADIAN


def _direction(places: np.ndarray, way: np.ndarray) -> np.ndarray:
    """Where a short `way` from each place leads, as a unit vector."""
    x, y, z = places / np.linalg.norm(places, axis=0)
    north = (x * x + y * y) * way[2] - z * (x * way[0] + y * way[1])
    east = x * way[1] - y * way[0]
    return np.where(np.hypot(north, east) > 1e-9, np.exp(1j * np.arctan2(east, north)), np.nan)
