"""Where a table's header is, and one name for each column of a header of several rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice, pairwise, zip_longest

import numpy as np

from shaftpower_assets.intake.columns.fuel_headers import fuel_header
from shaftpower_assets.intake.columns.headers import meaning, split_unit
from shaftpower_assets.intake.columns.units import is_unit
from shaftpower_assets.intake.columns.words import OTHER_ROLE, PATH_SEPARATOR, words
from shaftpower_assets.intake.formats.raw_table import KnowsHeader
from shaftpower_assets.intake.inbox import Refused, check_limit
from shaftpower_assets.messages import say

SEARCH_ROWS = 100  # within which the header lies
_MOST_HEADER_ROWS = 4
_BODY_SAMPLE_ROWS = 12
DATE = re.compile(r"\d+[-/. ]\w+[-/. ]\d+|\d{9}")
Row = Sequence[str]
Rows = Sequence[Row]


@dataclass(frozen=True)
class Heading:
    headers: list[str]
    first_row: int
    body_row: int  # index of the first row below the header and its units
    known: int  # how many of the headers are recognised


def find_heading(rows: Rows, knows: KnowsHeader, groups_are_filled: bool = False) -> Heading:
    """The row with the most known headers, else the first of the widest; and the rows it needs.

    A group's name is taken to span the blank cells to its right, unless `groups_are_filled`.
    """
    check_limit(max(map(len, rows), default=0), "columns")
    # No header lies below so many rows of values.
    full = (at for at, row in enumerate(rows) if 2 * sum(map(is_value, row)) > len(row))
    rows = rows[: next(islice(full, _BODY_SAMPLE_ROWS, None), None)]
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    if not any(filled):
        raise Refused(say("formats.empty"))
    usual_width = np.median([len(row) for row in filled if row])

    def score(at: int) -> tuple[int, int]:
        names = {cell for cell in filled[at] if not is_value(cell)}
        # A title such as `Vessel;Aurora` has a known word, but is narrower than the table.
        is_wide = 2 * len(filled[at]) > usual_width or len(names) > 2
        return sum(map(knows, names)) if is_wide else 0, len(names)

    def named(levels: list[int]) -> list[str]:
        return _names([rows[level] for level in levels], knows, groups_are_filled)

    levels = [max(range(len(rows)), key=score)]  # the rows of the header, from the top
    # A line such as `Voyage, 12` has a number too, but far fewer than a row of the body has.
    counts = {at: sum(map(is_value, rows[at])) for at in range(levels[0] + 1, len(rows))}
    usual = np.median(list(filter(None, counts.values())) or [0])
    body = (at for at in counts if 2 * counts[at] > usual or any(map(DATE.match, rows[at])))
    body_row = next(body, None)
    for below in range(levels[0] + 1, body_row or min(levels[0] + 2, len(rows))):
        is_open = len(levels) < _MOST_HEADER_ROWS and not counts[below]
        if is_open and _continues(rows[levels[-1]], rows[below], knows, bool(body_row)):
            levels.append(below)
    while len(levels) < _MOST_HEADER_ROWS and levels[0] and _could_be_groups(rows[levels[0] - 1]):
        if not _says_more(named([levels[0] - 1, *levels]), named(levels)):
            break
        levels.insert(0, levels[0] - 1)
    headers = named(levels)
    return Heading(distinct(headers), levels[0], levels[-1] + 1, sum(map(knows, set(headers))))


def without_numbering(rows: list[list[str]]) -> list[list[str]]:
    """With a first row or column blanked, if it only counts 0, 1, 2 or 1, 2, 3 along the edge."""

    def counts(cells: list[str]) -> bool:
        return any(cells[1:4] == list(run) for run in ("012", "123", "234"))

    if counts([row[0] if row else "" for row in rows[:4]]):
        rows = [["" if row[0].isdigit() else row[0], *row[1:]] if row else row for row in rows]
    return [[""] * len(rows[0]), *rows[1:]] if rows and counts(rows[0]) else rows


def is_value(cell: str) -> bool:
    """A number or a date. `24h cons` starts with a digit and is neither."""
    starts_with_digit = cell.lstrip("-+. ")[:1].isdigit()
    return starts_with_digit and (not cell[-2:].isalpha() or bool(DATE.match(cell)))


def _continues(upper: Row, lower: Row, knows: KnowsHeader, has_body: bool) -> bool:
    """Whether a row below a header holds its units, or the names within its groups."""
    above, row = ([cell.strip() for cell in cells] for cells in (upper, lower))
    if any(is_unit(cell.strip("[]()")) for cell in row) or set("".join(row)) == {"-"}:
        return True
    if row == above or not has_body:
        return False
    within = (cell and (not top or above.count(top) > 1) for top, cell in zip_longest(above, row))
    is_qualified = any(OTHER_ROLE.intersection(words(cell)) for cell in row[1:])
    return is_qualified or (sum(map(bool, row)) > 1 and (any(within) or any(map(knows, row))))


def _could_be_groups(row: Row) -> bool:
    """A title stands alone in the first column, and a remark ends in a colon."""
    texts = [cell.strip() for cell in row]
    is_remark = any(text.endswith(":") for text in texts) or "".join(texts).startswith("#")
    return any(texts[1:]) and not is_remark and not any(map(is_value, texts))


def _says_more(paths: list[str], names: list[str]) -> bool:
    return len(set(paths) - {""}) > len(set(names) - {""}) or any(
        sense_of(path) != sense_of(name) for path, name in zip(paths, names, strict=False)
    )


def sense_of(header: str) -> object:
    """Equal for two headers that would be read alike, and None for one that would not be read."""
    if sense := meaning(header):
        return sense.column
    fuel = fuel_header(header)
    return fuel if fuel and fuel.is_understood else None


def names_time(header: str) -> bool:
    return sense_of(header) in ("time", "date")


def _names(rows: Rows, knows: KnowsHeader, groups_are_filled: bool) -> list[str]:
    columns = [list(map(_tidy, cells)) for cells in zip_longest(*rows, fillvalue="")]
    for left, right in pairwise([] if groups_are_filled else columns):
        for level in range(len(rows) - 1):
            if right[level] or not (any(right[level + 1 :]) and any(left[level + 1 :])):
                break
            right[level] = left[level]
    spans = Counter(tuple(cells[:level]) for cells in columns for level in range(len(rows)))
    names = []
    for cells in columns:
        name = cells[0]
        for level, cell in enumerate(cells[1:], 1):
            if cell != cells[level - 1]:
                name = _joined(name, cell, spans[tuple(cells[:level])] > 1, knows)
        names.append(name)
    return names


def _tidy(cell: str) -> str:
    return " ".join(cell.split()) if cell.strip(" -") else ""


def _joined(above: str, cell: str, is_in_group: bool, knows: KnowsHeader) -> str:
    """`Speed / Actual` within a group, but `Speed [kn]` for what only qualifies the name above."""
    bare = cell.strip(" []()-")
    if not above or not bare:
        return above or cell
    is_name = knows(cell) and not knows(above)
    if not is_name and (is_unit(bare) or cell[0] in "[(" or not is_in_group):
        return above if is_unit(split_unit(above)[1]) else f"{above} [{bare}]"
    name, unit = split_unit(above)
    if is_unit(unit) and not is_unit(split_unit(cell)[1]):
        return f"{name}{PATH_SEPARATOR}{cell} [{unit}]"  # the group's unit is each member's
    return f"{above}{PATH_SEPARATOR}{cell}"


def distinct(headers: Sequence[str]) -> list[str]:
    """Number repeated headers: `Latitude`, `Latitude #2`."""
    numbers = {header: count(1) for header in headers}
    return [f"{header} #{next(numbers[header])}".removesuffix(" #1") for header in headers]
