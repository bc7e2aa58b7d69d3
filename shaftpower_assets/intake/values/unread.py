"""Questions about headers that are not read, and look as if they should be."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, FUEL, KIN, OFF_THE_BOW, POWER, SPEEDS
from shaftpower_assets.intake.columns import lookalikes
from shaftpower_assets.intake.columns.fuel_headers import fuel_header
from shaftpower_assets.intake.columns.headers import meaning, written_unit
from shaftpower_assets.intake.columns.reading import Reading, headers_of
from shaftpower_assets.intake.columns.units import unit_named
from shaftpower_assets.intake.columns.words import words
from shaftpower_assets.intake.formats.raw_table import RawTable
from shaftpower_assets.intake.inbox import Refused
from shaftpower_assets.intake.values import fuel
from shaftpower_assets.intake.values.cells import Values
from shaftpower_assets.intake.values.clocks import Clock, holds_zones
from shaftpower_assets.intake.values.labels import read_labels
from shaftpower_assets.messages import say

_MOST_CHOICES = 3
_MOST_PARTS = 12
_REVISIONS = {"revision", "rev", "version", "status", "corrected", "correction", "amended"}
_LEAST_SHARED_TIMES = 3


def _equivalents(column: str) -> tuple[str, ...]:
    """A header that resembles a column matters only where none that tells the same is read."""
    return next((kin for kin in KIN if column in kin), (column,))


def suspects_among(free: list[str], readings: list[Reading]) -> dict[str, list[str]]:
    """For each column, the headers that resemble it and have to be looked at, likeliest first."""
    have = {reading.column: reading for reading in reversed(readings)}
    suspects = defaultdict(list)
    for header in free:
        if (column := lookalikes.resembles(header)) and _may_matter(header, column, have):
            suspects[column].append(header)
    for column in suspects.keys() - {*FUEL}:
        suspects[column] = lookalikes.likeliest_first(column, suspects[column])[:_MOST_CHOICES]
    return suspects


def _may_matter(header: str, column: str, have: dict[str, Reading]) -> bool:
    read = have.get(column)
    if column == POWER and read:
        shafts = {""} if read.is_declared else set(map(lookalikes.shaft_of, read.headers))
        return "" not in shafts and lookalikes.shaft_of(header) not in {"", *shafts}
    if column == "period_h":
        is_vague = not read or (not read.is_declared and words(read.header) == ("hours",))
        return is_vague and not (POWER in have and have.keys() & set(SPEEDS))
    if column in FUEL:
        return bool(fuel_header(header) or have.keys().isdisjoint(FUEL)) and not meaning(header)
    return not have.keys() & set(_equivalents(column))


def ask_about(suspects: dict[str, list[str]], values: Values, clock: Clock) -> Iterator[Reading]:
    """A question for each column whose suspects' values bear their names out.

    It refuses the file only where reading on would give wrong values, and not just fewer.
    """

    def is_confirmed(header: str, column: str) -> bool:
        cells = values.cells[header]
        if column == "time_zone":
            return not clock.is_zone_known and holds_zones(read_labels(cells))
        if column == "vessel":
            return 1 < len(read_labels(cells).categories) <= max(2, len(cells) // 2)
        unread = np.ones(len(cells))
        with suppress(Refused):
            unread = values.read(Reading(column, (header,), _unit(header, column)))
        return bool(np.any(unread > 0)) and _adds_something(unread, column, values)

    for column, headers in suspects.items():
        if likely := [header for header in headers if is_confirmed(header, column)]:
            yield _question(column, likely, values.of(column))


def _unit(header: str, column: str) -> str:
    return unit_named(written_unit(header, column), COLUMNS[column].quantity) or ""


def _adds_something(unread: np.ndarray, column: str, values: Values) -> bool:
    if column == "period_h":
        stated = values.columns.get(column, values.columns.get("report_h"))
        # The hours steamed, or stopped, are a part of those stated.
        whole_h = np.fmax(values.rows.elapsed_h, 25) if stated is None else stated
        is_part = np.any((unread > 0) & (unread < whole_h - 0.1))
        return bool(is_part and not np.any(unread > whole_h + 1) and not values.rows.is_log)
    if grades := fuel.by_grade(values.columns, column):
        return fuel.is_another_part(unread, grades, values.rows.change(unread))
    return column == POWER or not any(map(values.of, _equivalents(column)))


def _question(column: str, likely: list[str], read: list[Reading]) -> Reading:
    """It offers the headers as parts to add up, or as alternatives."""
    used = headers_of(read)
    asked = Reading(column, (likely[0],), read[0].unit if read else _unit(likely[0], column))
    if COLUMNS[column].is_label:
        return asked.asking(say(f"questions.{column}"), header="|".join(likely))
    if column == POWER and used:
        return asked.asking(say("questions.another_shaft"), header=(*used, *likely))
    asked = replace(asked, is_optional=True)
    if column == "period_h":
        choices = "|".join(likely + used[:1])
        return replace(asked, unit="h").asking(say("questions.hours"), header=choices)
    question = say("questions.more_fuel" if used else "questions.looks_like", column=column)
    if used or len(set(map(fuel_header, likely)) - {None}) == len(likely) > 1:
        parts = tuple(likely[:_MOST_PARTS])
        return replace(asked, headers=parts).asking(question, header=(*used, *parts))
    convention = {"convention": "from|towards"} if column in OFF_THE_BOW else {}
    return asked.asking(question, header="|".join(likely[:_MOST_CHOICES]), **convention)


def ship_column(table: RawTable, free: list[str], values: Values) -> list[Reading]:
    """A question about the unread header that sorts rows of equal times into parallel records."""
    rows = values.rows
    times = rows.utc[rows.order]
    is_named = rows.ships.max(initial=0) > 0
    if is_named or not free or np.count_nonzero(times[1:] == times[:-1]) < _LEAST_SHARED_TIMES:
        return []
    versions = pd.DataFrame({"time": rows.utc, **values.columns}).iloc[rows.order].drop_duplicates()
    is_shared = versions.duplicated("time", keep=False).to_numpy()
    headers = [header for header in free if not _REVISIONS.intersection(words(header))]
    if versions["time"][is_shared].nunique() < _LEAST_SHARED_TIMES:
        return []
    most_at_once = versions["time"].value_counts().max()
    for header, cells in table.read_beside(values.cells, headers).items():
        ships = versions[["time"]].assign(ship=read_labels(cells).codes[versions.index])
        # A sister goes on reporting beside the others, where a port's name comes and goes.
        beside_another = pd.Series(is_shared).groupby(ships["ship"].to_numpy()).mean()
        is_apart = ships["ship"].min() >= 0 and ships[is_shared].duplicated().mean() < 0.1
        if is_apart and len(beside_another) <= 2 * most_at_once and beside_another.max() > 0.5:
            return [Reading("vessel", (header,)).asking(say("questions.parallel"), header=header)]
    return []
