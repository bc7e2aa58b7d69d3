"""Columns that the log lacks, taken from noon reports or from a second log."""

from collections.abc import Sequence

import numpy as np

from shaftpower_assets.columns import ALTERNATIVES, DRAFTS, MEASUREMENTS, POSITION, POWER, SPEEDS
from shaftpower_assets.intake.arrays import filled, intervals, runs
from shaftpower_assets.intake.pace import LONGEST_REPORT, nearest
from shaftpower_assets.intake.record.voyages import Stretch
from shaftpower_assets.intake.rows import Rows, between, column, speed_of, take
from shaftpower_assets.units import HOUR, UNDER_WAY_KN

# A day's average says nothing about these in any one minute.
_MOMENTARY = {*SPEEDS, "shaft_speed_rpm", "rudder_angle_deg", *POSITION}
_SHORTEST_PORT_CALL = 2 * HOUR


def joined_columns(
    rows: Rows, others: Sequence[Rows], is_log: bool, voyages: Sequence[Stretch]
) -> Rows:
    """What the `others`, best first, add to each voyage. Gaps in its own columns stay gaps."""
    added: Rows = {}
    labels = {voyage.label for voyage in voyages} - {None}
    for part in runs(rows["voyage"]) if others else ():
        own = take(rows, part)
        first, last = own["time"][[0, -1]]
        voyage = own["voyage"][0]
        until = min([last + LONGEST_REPORT, *rows["time"][part.stop :][:1] - 1])
        for other in others:
            near = between(other, min(voyages[voyage].start, first - LONGEST_REPORT), until)
            if not is_log:  # a report that names another voyage says nothing of this one
                is_named = np.array([label in labels for label in near["label"]], bool)
                near = take(near, ~is_named | (near["voyage"] == voyage))
            for name, values in _join(own, near, is_log).items():
                if name not in added:
                    added[name] = column(rows, name).copy()
                added[name][part] = filled(added[name][part], values)
    return added


def _join(rows: Rows, other: Rows, from_log: bool) -> Rows:
    """What `rows` lack, from `other` at their times. Both are sorted, with distinct times."""
    have = {name for name in MEASUREMENTS if not np.isnan(rows.get(name, np.nan)).all()}
    # Where the log has one of a group, it has the best account of them all.
    covered = have.union({POWER, "period_h"}, *filter(have.intersection, ALTERNATIVES))
    wanted = other.keys() - covered - (set() if from_log else _MOMENTARY)
    names = [name for name in MEASUREMENTS if name in wanted]
    if not names or not len(other["time"]):
        return {}
    places = nearest(rows["time"], other["time"]) if from_log else _covering(rows["time"], other)
    joined = {name: np.append(other[name], np.nan)[places] for name in names}
    if not from_log and (drafts := [name for name in names if name in DRAFTS]):
        calls = _port_calls(rows, other)
        joined |= {name: _draft(rows["time"], other, name, calls) for name in drafts}
    return joined


def _covering(times: np.ndarray, reports: Rows) -> np.ndarray:
    """The report whose interval holds each time, or -1. A report describes what precedes it."""
    ends = reports["time"]
    period_h = column(reports, "period_h")
    # Ships give whole hours, and an hour more or less when they change their clocks.
    reach = np.where(period_h > 0, (period_h + 1) * HOUR, LONGEST_REPORT)
    places = np.minimum(np.searchsorted(ends, times), len(ends) - 1)
    ahead = ends[places] - times
    return np.where((ahead >= 0) & (ahead < reach[places]), places, -1)


def _port_calls(rows: Rows, reports: Rows) -> np.ndarray:
    """The times at which passages begin and end: as reported, or else as the log shows."""
    departures = reports["time"][column(reports, "is_departure", bool)]
    arrivals = reports["time"][column(reports, "is_arrival", bool)] + 1
    if len(departures) and len(arrivals):
        return np.sort(np.r_[departures, arrivals])
    logged = rows["time"]
    passages = intervals(logged[speed_of(rows) >= UNDER_WAY_KN], _SHORTEST_PORT_CALL)
    stopped = logged[speed_of(rows) < UNDER_WAY_KN]
    edges = [*departures, *arrivals]
    for start, end in passages:
        before, after = np.searchsorted(stopped, [start, end])
        is_reported = np.any((start - LONGEST_REPORT < departures) & (departures <= end))
        if before and start - stopped[before - 1] <= LONGEST_REPORT and not is_reported:
            edges.append(start)
        if after < len(stopped) and stopped[after] - end <= LONGEST_REPORT:
            edges.append(stopped[after] + 1)
    if not len(departures):
        # Reports from before the log began may be of another loading.
        edges.append(logged[0])
    return np.sort(edges)


def _draft(times: np.ndarray, reports: Rows, name: str, port_calls: np.ndarray) -> np.ndarray:
    """The next reported draft, else the last one, but never from across a port call."""
    known = ~np.isnan(reports[name])
    drafts = np.append(reports[name][known], np.nan)
    legs = np.searchsorted(port_calls, times, "right")
    report_legs = np.append(np.searchsorted(port_calls, reports["time"][known], "right"), -1)
    following = np.searchsorted(reports["time"][known], times)
    last = np.where(report_legs[following - 1] == legs, drafts[following - 1], np.nan)
    return np.where(report_legs[following] == legs, drafts[following], last)
