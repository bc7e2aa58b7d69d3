"""Fuel by consumer and grade, with each tonne counted once."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from shaftpower_assets.columns import FUEL
from shaftpower_assets.fuels import UNKNOWN_GRADE
from shaftpower_assets.intake.columns.fuel_headers import FuelHeader, fuel_header
from shaftpower_assets.intake.columns.layouts import OVD
from shaftpower_assets.intake.columns.reading import Reading, headers_of
from shaftpower_assets.intake.inbox import Refused
from shaftpower_assets.intake.rows import Rows, column
from shaftpower_assets.messages import say
from shaftpower_assets.units import AT_SEA_KN

FUEL_RATE = "fuel_rate_kg_h"  # in a parsed file, the main engine's flow that is to give its power
_HEAVY = ("HFO", "VLSFO", "ULSFO")
# Names of one grade that crews also use for a family of them.
_FAMILIES = {"hfo": _HEAVY, **dict.fromkeys(("do", "go", "mgo", "mdo"), ("MGO",))}


def as_stored(name: str, grades: Rows) -> Rows:
    """One column of fuel as a parsed file holds it: by grade, as `fuel_t:VLSFO`."""
    return {f"{name}:{grade}": amounts for grade, amounts in grades.items()}


def by_grade(rows: Rows, name: str) -> Rows:
    """One column of fuel, among a parsed file's columns."""
    return {n.partition(":")[2]: rows[n] for n in rows if n.startswith(f"{name}:")}


def summed(rows: Rows, name: str) -> np.ndarray:
    """A column of fuel over all its grades; NaN where none is given."""
    return add_up(list(by_grade(rows, name).values()) or [np.nan * column(rows, name)])


def fuel_sums(rows: Rows) -> Rows:
    """Each column of fuel that the rows have, over all its grades."""
    return {name: summed(rows, name) for name in FUEL if by_grade(rows, name)}


def chosen(is_first: np.ndarray, first: Rows, second: Rows) -> Rows:
    """In each row, all the grades of one source, so that no fuel counts twice."""
    grades = second | first
    return {g: np.where(is_first, first.get(g, np.nan), second.get(g, np.nan)) for g in grades}


def add_up(parts: Sequence[np.ndarray]) -> np.ndarray:
    """A fuel that was not burnt is left blank, so the sum is unknown only where all are."""
    if len(parts) == 1:
        return parts[0]
    return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))


def counted_once(readings: Sequence[Reading], values: Rows) -> Rows:
    """Each header's share of one column's fuel. Raises `Refused` if they add up in no one way.

    Entries in vessel.toml fill each other's gaps, unless each is of another grade. So does OVD's
    fuel by engine, since it repeats the fuel by grade or bunker note.
    """
    is_declared = readings[0].is_declared
    grades = [reading.grade_of(header) for reading in readings for header in reading.headers]
    if is_declared and readings[1:] and len({*grades} - {UNKNOWN_GRADE}) == len(grades):
        return {header: values[header] for header in headers_of(readings)}
    apart = [reading for reading in readings if is_declared or reading.basis == OVD.name]
    together = headers_of(reading for reading in readings if reading not in apart)
    amounts: Rows = {}
    is_given = np.array(False)
    for headers in filter(None, [together, *(reading.headers for reading in apart)]):
        net = _without_totals(headers, values, add_if_unclear=is_declared)
        amounts |= {header: np.where(is_given, np.nan, tonnes) for header, tonnes in net.items()}
        # A template may be filled with zeros.
        is_given = add_up(list(amounts.values())) > (-np.inf if is_declared else 0)
    return amounts


def _without_totals(headers: Sequence[str], values: Rows, add_if_unclear: bool) -> Rows:
    """Each header's values, less what other headers already hold."""
    senses = list(filter(None, map(fuel_header, headers)))
    if len(headers) == 1 or len(senses) < len(headers):
        return {header: values[header] for header in headers}
    said = dict(zip(headers, senses, strict=True))
    amounts: Rows = {}
    for header in sorted(said, key=lambda header: _breadth(said[header])):
        total = values[header]
        fuel = said[header]
        covered = [other for other in amounts if _could_include(fuel, said[other])]
        heavy = [other for other in covered if said[other].grade in _HEAVY]
        choices = [covered, heavy] if fuel.grade_word == "fo" else [covered]
        sums = [np.nansum([amounts[h] for h in parts], axis=0) for parts in choices if parts]
        is_named = any(fuel.grade_word in _FAMILIES and fuel.part == said[h].part for h in covered)
        parts = next((s for s in sums if _agree(total, s, least_rows=3 if is_named else 1)), None)
        if parts is None and sums and not is_named and (heavy or fuel.grade_word != "fo"):
            both = np.count_nonzero((total > 0) & (sums[-1] > 0))
            if fuel.says_total and np.count_nonzero(exceeds(sums[0], total)) <= 0.1 * both:
                parts = sums[0]
            elif both > np.count_nonzero((total == 0) & (sums[-1] > 0)) and not add_if_unclear:
                raise Refused(say("questions.not_their_total", header=header))
        rest = total if parts is None else np.where(exceeds(total, parts), total - parts, total * 0)
        amounts[header] = rest
    return amounts


def _breadth(said: FuelHeader) -> tuple[int, bool, bool]:
    of_grades = {"": 3, "fo": 2}.get(said.grade_word, said.grade_word in _FAMILIES)
    return of_grades, not said.part, said.says_total


def _could_include(one: FuelHeader, other: FuelHeader) -> bool:
    # OVD gives the first bunker note's tonnes no suffix.
    if one.part not in ("", other.part) or other.part.startswith("bdn"):
        return False
    is_of_family = other.grade in _FAMILIES.get(one.grade_word, ())
    return one.grade_word in ("", "fo", other.grade_word) or is_of_family


def exceeds(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """By more than rounding explains."""
    return one - other > 0.02 * np.abs(one) + np.minimum(0.1, 0.1 * np.abs(one))


def _agree(total: np.ndarray, parts: np.ndarray, least_rows: int = 1) -> bool:
    both = (total > 0) & (parts > 0)
    differs = (exceeds(total, parts) | exceeds(parts, total))[both]
    return len(differs) >= least_rows and bool(differs.mean() <= 0.2)


def is_another_part(unread: np.ndarray, grades: Rows, rises: np.ndarray) -> bool:
    """Whether a header that is not read may hold fuel that `grades` lack.

    `rises` are its changes from row to row, by which a running total shows.
    """
    counted = add_up(list(grades.values()))
    is_counter = np.count_nonzero(rises > 0) > 2 + 9 * np.count_nonzero(rises < 0)
    is_burnt = unread > 0
    if is_counter or not is_burnt.any():
        return False
    if UNKNOWN_GRADE in grades and np.any(grades[UNKNOWN_GRADE] > 0):
        # A figure for all grades together holds this one too, unless it is often the smaller.
        return bool(exceeds(unread, counted).sum() > 0.1 * is_burnt.sum())
    return not _agree(unread, counted) or bool(np.any(is_burnt & ~(counted > 0)))


def is_daily_rate(values: np.ndarray, hours: np.ndarray, speed_kn: np.ndarray) -> bool | None:
    """Whether short reports hold a whole day's figure. None if the rows cannot tell."""
    at_sea = (values > 0) & ~(speed_kn < AT_SEA_KN)
    short = at_sea & (hours > 0) & (hours < 18)
    whole = at_sea & (hours > 22)
    if not (short.any() and whole.any()):
        return None if short.any() else False
    as_rate = np.median(values[short]) / np.median(values[whole])
    as_amount = np.median((values / np.fmax(hours, 0.1))[short] * 24) / np.median(values[whole])
    return bool(abs(np.log(as_rate)) < abs(np.log(as_amount)))


def with_grades_in_one_row(rows: pd.DataFrame) -> pd.DataFrame:
    """Some systems export a report once for each grade that it burnt. Those rows become one."""
    names = [name for name in rows if name.endswith(f":{UNKNOWN_GRADE}")]
    if "fuel_type" not in rows or not names or rows["time"].is_unique:
        return rows
    same = [name for name in rows if name not in (*names, "row", "fuel_type", FUEL_RATE)]
    is_part = rows.duplicated(same, keep=False) & ~rows.duplicated([*same, "fuel_type"], keep=False)
    is_part &= rows["time"].notna() & rows["fuel_type"].notna()
    if not is_part.any():
        return rows
    parts = rows[is_part]
    reports = parts.groupby(same, dropna=False, observed=True).ngroup()
    amounts = parts.filter([FUEL_RATE])
    for name, grade in product(names, parts["fuel_type"].unique()):
        amounts[name.replace(UNKNOWN_GRADE, grade)] = parts[name].where(parts["fuel_type"] == grade)
    sums = amounts.groupby(reports).transform("sum", min_count=1)
    rows = rows.assign(**{n: rows[n].mask(is_part) for n in rows.filter([*names, FUEL_RATE])})
    rows[list(sums)] = rows.filter(list(sums)).add(sums, fill_value=0)[list(sums)]
    return rows.drop(index=reports.index[reports.duplicated()]).reset_index(drop=True)
