"""Where voyages begin: by their column, else by departures, else by port stays.

A ship sails one voyage at a time, so each lasts until the next begins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from shaftpower_assets.columns import SPEEDS
from shaftpower_assets.intake.arrays import intervals, runs
from shaftpower_assets.intake.inventory import Interval
from shaftpower_assets.intake.pace import LONGEST_REPORT
from shaftpower_assets.intake.rows import Rows, column, concat, moment_of, speed_of, take
from shaftpower_assets.units import DAY, HOUR, UNDER_WAY_KN

_FOREVER = 2**62
_WORTH_A_VOYAGE = 7 * DAY
_PORT_STAY = 6 * HOUR
_SHORTEST_PASSAGE = 2 * HOUR  # shifting berth is no voyage
_SILENCE = 4 * DAY  # with no rows at all for this long, a port call is likelier than not
_LONGEST_TYPO = 2 * DAY  # of a wrong name in the voyage column
_TYPO_WITHIN = 60 * DAY  # of the voyage that rightly has that name
_REUSED_AFTER = 180 * DAY  # a name that comes back so late is another voyage's in any case


@dataclass(frozen=True, order=True)
class Stretch:
    """A voyage, or some consecutive rows under one name in the files."""

    start: int
    end: int
    label: str | None = None  # as the files have it, which may use it again
    name: str = ""  # unique


def find_voyages(reports: Rows, logs: Sequence[Rows]) -> list[Stretch]:
    """The voyages in order, after a nameless one for any earlier rows. `reports` may be empty."""
    tables = [*logs[:1], *filter(None, [reports]), *logs[1:]]
    tables.sort(key=lambda rows: not rows["has_power"].any())
    departures = np.unique([t for r in tables for t in r["time"][column(r, "is_departure", bool)]])
    voyages = _named(tables, reports, set(departures))
    powered = reports["time"][reports["has_power"]] if reports else np.zeros(0, int)
    metered = logs[0]["time"] if logs and logs[0]["has_power"][0] else np.zeros(0, int)
    unnamed = (r["time"][r["has_power"] & pd.isna(r.get("voyage"))] for r in tables)
    if firsts := [int(times[0]) for times in unnamed if len(times)]:
        starts = np.union1d(departures, _sailings(reports, logs, powered, metered))
        claimed = [(voyage.start, voyage.end) for voyage in voyages]
        starts = starts[~_overlaps(claimed, starts, starts + LONGEST_REPORT)].astype(int).tolist()
        voyages += [Stretch(start, start) for start in starts]
        if all(min(firsts) < voyage.start for voyage in voyages):
            voyages.append(Stretch(min(firsts), min(firsts)))
    voyages = list(_with_names(sorted(voyages, key=lambda voyage: voyage.start)))
    if voyages:  # no row with power is left without a voyage
        earliest = min([voyages[0].start, *powered[:1], *metered[:1]])
        voyages[0] = replace(voyages[0], start=int(earliest))
    return [Stretch(-_FOREVER, 0), *_split_around_log(voyages, powered, metered)]


def _split_around_log(
    voyages: list[Stretch], powered: np.ndarray, metered: np.ndarray
) -> Iterator[Stretch]:
    """A log that covers part of a long voyage leaves the rest of it to the reports' power."""
    for voyage, following in pairwise([*voyages, Stretch(_FOREVER, _FOREVER)]):
        reported = powered[slice(*powered.searchsorted([voyage.start, following.start]))]
        logged = metered[slice(*metered.searchsorted([voyage.start, following.start]))]
        if not (len(reported) and len(logged)):
            yield voyage
            continue
        first, after = int(logged[0]), int(logged[-1]) + LONGEST_REPORT + 1
        if first - reported[0] > _WORTH_A_VOYAGE:
            yield replace(voyage, name=f"{voyage.name} (reports to {moment_of(first - 1).date()})")
            voyage = replace(voyage, start=first)
        yield voyage
        if reported[-1] - after >= _WORTH_A_VOYAGE:
            name = f"{voyage.name} (reports from {moment_of(after).date()})"
            yield replace(voyage, start=after, name=name)


def voyage_at(voyages: Sequence[Stretch], times: np.ndarray) -> np.ndarray:
    """The place of the voyage that had last begun."""
    return np.searchsorted([voyage.start for voyage in voyages[1:]], times, "right")


def place_rows(rows: Rows, voyages: Sequence[Stretch], is_log: bool) -> Rows:
    """Each row's `voyage` as a place in `voyages`, with the `label` that its file gave it.

    A report within a day of a change of voyage belongs to the one that it names.
    """
    times = rows["time"]
    places = voyage_at(voyages, times)
    if is_log:
        return rows | {"voyage": places}
    labels = np.array([voyage.label for voyage in voyages], object)
    given = column(rows, "voyage", object)
    for shift in (-LONGEST_REPORT, LONGEST_REPORT):
        near = voyage_at(voyages, times + shift)
        is_closer = (labels[near] == given) & (labels[places] != given) & pd.notna(given)
        places = np.where(is_closer, near, places)
    # Only reports of one date may stand in any order.
    is_first = np.diff(times, prepend=times[0] - 1) > 0
    earlier = np.maximum.accumulate(np.r_[0, places[:-1]])[is_first][np.cumsum(is_first) - 1]
    return rows | {"voyage": np.maximum(places, earlier), "label": given}


def _named(tables: Sequence[Rows], reports: Rows, departures: set[int]) -> list[Stretch]:
    """The first table's names stand. The others, which may count differently, fill its gaps."""
    found: list[Stretch] = []
    for rows in tables:
        spans = [(one.start, one.end) for one in found]
        labels = {one.label for one in found}
        for one in _without_typos(_stretches(rows)):
            alone_until = min(one.end, one.start + _WORTH_A_VOYAGE * (one.label not in labels))
            if not _overlaps(spans, one.start, alone_until):
                # A report describes the hours before it, unless it is the departure itself.
                reach = LONGEST_REPORT * (rows is reports and one.start not in departures)
                free = max((other.end + 1 for other in found if other.start < one.start), default=0)
                found.append(replace(one, start=min(one.start, max(free, one.start - reach))))
    return _merged(sorted(found, key=lambda one: one.start))


def _stretches(rows: Rows) -> list[Stretch]:
    if "voyage" not in rows:
        return []
    codes, labels = pd.factorize(rows["voyage"])
    times, codes = rows["time"][codes >= 0], codes[codes >= 0]
    keys = codes + len(labels) * np.cumsum(np.diff(times, prepend=times[:1]) > _REUSED_AFTER)
    ends = ((run.start, run.stop - 1) for run in runs(keys))
    return [Stretch(int(times[a]), int(times[b]), labels[codes[a]]) for a, b in ends]


def _without_typos(stretches: list[Stretch]) -> list[Stretch]:
    """Drop the brief ones that have a longer namesake nearby, or that interrupt a voyage."""
    namesakes: dict[str | None, list[Stretch]] = {}
    for one in sorted(stretches, key=lambda one: one.start - one.end):
        longer = namesakes.setdefault(one.label, [])
        is_near = (max(o.start - one.end, one.start - o.end) < _TYPO_WITHIN for o in longer)
        if one.end - one.start > _LONGEST_TYPO or not any(is_near):
            longer.append(one)
    kept = _merged(sorted(one for own in namesakes.values() for one in own))
    typos = set()
    for before, one, after in zip(kept, kept[1:], kept[2:], strict=False):
        if before.label == after.label and after.start - before.end <= 2 * _LONGEST_TYPO:
            typos.add(one)
    return _merged([one for one in kept if one not in typos])


def _merged(stretches: Sequence[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for one in stretches:
        if merged and merged[-1].label == one.label and one.start - merged[-1].end <= _REUSED_AFTER:
            merged[-1] = replace(merged[-1], end=max(merged[-1].end, one.end))
        else:
            merged.append(one)
    return merged


def _with_names(voyages: Sequence[Stretch]) -> Iterator[Stretch]:
    """A label's later uses get their year, as `7 (2024)`. One without a label gets its date."""
    labels = {voyage.label for voyage in voyages}
    taken = set()
    for voyage in voyages:
        # Its first report may be a day later than its start, and in another year.
        moment = moment_of(min(voyage.end, voyage.start + LONGEST_REPORT))
        names = [f"{moment:%Y-%m-%d}", f"{moment:%Y-%m-%d %H:%M}", moment.isoformat()]
        if voyage.label is not None:
            names = [voyage.label, *(f"{voyage.label} ({when})" for when in (moment.year, *names))]
        free = (n for n in names if n not in taken and (n == voyage.label or n not in labels))
        name = next(free, names[-1])
        taken.add(name)
        yield replace(voyage, name=name)


def _sailings(
    reports: Rows, logs: Sequence[Rows], powered: np.ndarray, metered: np.ndarray
) -> np.ndarray:
    """When the ship got under way: by the logs, else by the reports, where no departure says."""
    sailings = _after_stays(take(reports, reports["has_power"]), 0) if reports else powered
    watched = intervals(metered, _SILENCE)
    sailings = sailings[~_overlaps(watched, sailings - _SILENCE, sailings + _SILENCE)]
    for first in metered[:1]:
        if first - max(powered[powered < first], default=_FOREVER) > _SILENCE:
            sailings = np.append(sailings, first)
    if logs and (len(metered) or not len(powered)):
        speeds = concat([{"time": log["time"], SPEEDS[0]: speed_of(log)} for log in logs])
        sailings = np.append(sailings, _after_stays(speeds, _SHORTEST_PASSAGE))
    if reports and column(reports, "is_departure", bool).any():
        told = intervals(reports["time"], 31 * DAY)
        sailings = sailings[~_overlaps(told, sailings - _SILENCE, sailings + LONGEST_REPORT)]
    return sailings


def _after_stays(rows: Rows, shortest_passage: int) -> np.ndarray:
    moving = np.sort(rows["time"][speed_of(rows) >= UNDER_WAY_KN])
    stopped = np.sort(rows["time"][speed_of(rows) < UNDER_WAY_KN])
    passages = [(a, b) for a, b in intervals(moving, _PORT_STAY) if b - a >= shortest_passage]
    ends, starts = np.array([(a[1], b[0]) for a, b in pairwise(passages)], int).reshape(-1, 2).T
    has_stopped = np.searchsorted(stopped, starts) > np.searchsorted(stopped, ends, "right")
    return starts[has_stopped | (starts - ends > _SILENCE)]


def _overlaps(spans: list[Interval], start: np.ndarray | int, end: np.ndarray | int) -> np.ndarray:
    """Whether each interval from `start` to `end` meets any of the spans."""
    firsts, lasts = np.array([(-_FOREVER, -_FOREVER), *sorted(spans)]).T
    return np.maximum.accumulate(lasts)[np.searchsorted(firsts, end, "right") - 1] >= start
