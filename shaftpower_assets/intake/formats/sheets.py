"""Cells held in memory, as a plain table however they lie: a report to a row, column or form."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice, zip_longest
from typing import Literal

import numpy as np
import pyarrow as pa

from shaftpower_assets.intake.formats import headings
from shaftpower_assets.intake.formats.forms import forms_as_rows
from shaftpower_assets.intake.formats.headings import DATE, Heading, Rows, is_value, names_time
from shaftpower_assets.intake.formats.raw_table import LINES_IN_SHEET, Cells, KnowsHeader, RawTable
from shaftpower_assets.messages import say

Grid = Sequence[Sequence[object]]
Shape = Literal["rows", "columns", "form"]
_EXCEL_DAY_ZERO = datetime(1899, 12, 31)


class Sheet:
    """A grid with its shape and its header. It is transposed if its reports lie in columns."""

    def __init__(self, grid: Grid, knows: KnowsHeader, groups_are_filled: bool = False) -> None:
        top = _top(grid)
        self.heading = headings.find_heading(top, knows, groups_are_filled)
        self.shape = shape_of(top, self.heading, knows)
        self.rows = _transposed(grid, top) if self.shape == "columns" else grid
        if self.shape == "columns":
            self.heading = headings.find_heading(_top(self.rows), knows, groups_are_filled)


def shape_of(rows: Rows, heading: Heading, knows: KnowsHeader) -> Shape:
    """How the reports lie, given a sheet's first rows and the header that they would have."""
    below = next((row for row in rows[heading.body_row :] if any(row)), [])
    pairs = zip(heading.headers, below, strict=False)
    over_values = [header for header, cell in pairs if knows(header) and is_value(cell)]
    is_header = any(map(names_time, over_values)) or (over_values and heading.known > 1)
    if is_header and not any(map(is_value, heading.headers)):
        return "rows"
    known: set[str] = set()  # the labels that have a number in their row
    dated = 0
    votes = 0  # for columns, by rows with more numbers than labels; for a form, by the others
    for row in rows:
        cells = [part.strip() for cell in row for part in cell.split(": ", 1) if part.strip()]
        labels = [cell for cell in cells if not is_value(cell) and knows(cell.rstrip(":"))]
        numbers = sum(cell[0].isdigit() for cell in cells)
        dated += bool(cells and DATE.match(cells[0]))
        if labels and numbers and len(cells) > 1:
            known.update(labels)
            votes += 1 if numbers > len(labels) else -1
    if dated > 2 or len(known) < 2:
        return "rows"
    most_dates = max(sum(bool(DATE.match(cell)) for cell in row) for row in rows)
    return "columns" if votes > 0 and most_dates != 1 else "form"


def _transposed(grid: Grid, top: Rows) -> Grid:
    """Columns as rows. Dates along the top get the label that their corner may lack."""
    rows = [list(row) for row in grid]
    if not any(names_time(cell) for row in top for cell in row[:3]):
        for row, texts in zip(rows, top, strict=False):
            if dates := [place for place, text in enumerate(texts) if DATE.match(text)]:
                row[: dates[0]] = ["Date", *[""] * dates[0]][: dates[0]]
                break
    return list(zip_longest(*rows, fillvalue=""))


def _top(grid: Grid) -> Rows:
    return headings.without_numbering(_texts(grid[: headings.SEARCH_ROWS]))


def _texts(grid: Grid) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in grid]


def as_table(sheets: Sequence[Sheet], delimiter: str = "") -> RawTable:
    """Sheets of one shape, one after the other. Unless they are forms, they have one header."""
    shape = sheets[0].shape
    headers = sheets[0].heading.headers
    body: dict[int, Sequence[object]] = {}  # by line
    if shape == "form":
        headers, forms = forms_as_rows([_texts(sheet.rows) for sheet in sheets])
        body.update(enumerate(forms, 1))
    else:
        for number, sheet in enumerate(sheets):
            lines = enumerate(sheet.rows, number * LINES_IN_SHEET + 1)
            body.update(islice(lines, sheet.heading.body_row, None))
    notes = () if shape == "rows" else (say(f"formats.{shape}"),)
    return RawTable(headers, partial(_read, headers, body), delimiter, notes)


def _read(headers: list[str], body: dict[int, Sequence[object]], as_text: dict[str, bool]) -> Cells:
    columns = {}
    for header, is_text in as_text.items():
        place = headers.index(header)
        cells = [None if row[place] == "" else row[place] for row in body.values()]
        if not is_text and set(map(type, cells)) <= {int, float, type(None)}:
            columns[header] = pa.chunked_array([cells], "double")
        else:
            columns[header] = pa.chunked_array([list(map(cell_text, cells))], "string")
    return Cells(columns, np.fromiter(body, int))


def cell_text(cell: object) -> str:
    """A cell as it would be typed. Excel holds 24:00 as a duration, or as a day of 1900."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, date) and cell.year <= 1900:
        cell = datetime.fromisoformat(cell.isoformat()) - _EXCEL_DAY_ZERO
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if cell is None else str(cell)
