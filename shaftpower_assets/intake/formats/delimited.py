"""CSV in its dialects."""

import csv
import io
import re
from collections import Counter
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from shaftpower_assets.intake.formats.headings import SEARCH_ROWS, find_heading, without_numbering
from shaftpower_assets.intake.formats.raw_table import AsText, Cells, KnowsHeader, RawTable
from shaftpower_assets.intake.formats.sheets import Sheet, as_table, shape_of
from shaftpower_assets.intake.formats.signatures import check_format
from shaftpower_assets.intake.inbox import Refused, check_limit, refusing
from shaftpower_assets.messages import say
from shaftpower_assets.storage.buffers import arrow_reader

# With "ascii" among them, the library stops at the first text that is sound UTF-8.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_SAMPLE_BYTES = 1 << 18
_STRAY_NULS = 2
_MAX_RAGGED_ROWS = 10_000
_HOLDS_DATA = re.compile(r"(?s)(?!#).*\d")  # other lines are remarks
_split = partial(csv.reader, skipinitialspace=True)


@refusing("formats.not_a_table", csv.Error)
def open_delimited(content: bytes, knows: KnowsHeader) -> RawTable:
    check_format(content[:2000].decode("latin-1"))
    decoded = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if not decoded or decoded.output()[:1024].count(b"\0") > _STRAY_NULS:
        raise Refused(say("formats.not_a_table"))
    text = decoded.output()
    lines = text[:_SAMPLE_BYTES].splitlines(keepends=True)[:SEARCH_ROWS]
    sample = [line.decode(errors="ignore") for line in lines]
    check_format("".join(sample))

    marks = [mark for mark in ",;\t|" if mark in "".join(sample)] or [","]
    splits = {mark: without_numbering(list(_split(sample, delimiter=mark))) for mark in marks}
    headings = {mark: find_heading(splits[mark], knows) for mark in marks}
    delimiter = max(marks, key=lambda mark: (headings[mark].known, len(headings[mark].headers)))
    heading = headings[delimiter]
    if shape_of(splits[delimiter], heading, knows) != "rows":
        check_limit(text.count(delimiter.encode()), "cells")
        grid = list(_split(io.StringIO(text.decode(), newline=None), delimiter=delimiter))
        return as_table([Sheet(grid, knows)], delimiter)

    above = _split(sample, delimiter=delimiter)
    list(islice(above, heading.body_row))  # a quoted header may span lines
    start = sum(map(len, lines[: above.line_num]))
    check_limit(text.count(b"\n" if b"\n" in text else b"\r", start), "rows")
    width = _body_width(heading.headers, splits[delimiter][heading.body_row :])
    names = (heading.headers + [f"\0{place}" for place in range(width)])[:width]
    reader = partial(_read, text, start, above.line_num + 1, names, delimiter)
    return RawTable(heading.headers[:width], reader, delimiter)


def _body_width(headers: list[str], rows: list[list[str]]) -> int:
    """The header's width, unless only it or only the rows end in separators."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = max(widths, key=lambda w: (widths[w], w == len(headers)), default=len(headers))
    unnamed = [cell for row in rows if len(row) == width for cell in row[len(headers) :]]
    unfilled = [header.partition(" #")[0] for header in headers[width:]]
    return len(headers) if "".join(unnamed + unfilled).strip() else width


def _read(
    text: bytes, start: int, first_line: int, names: list[str], delimiter: str, as_text: AsText
) -> Cells:
    """The rows from the byte `start` on. They are read again as text if they are not clean."""
    has_quotes = text.find(b'"', start) >= 0
    ragged: dict[int, str] = {}  # by line

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[first_line + row.number - 1] = row.text
        return "skip" if len(ragged) < _MAX_RAGGED_ROWS else "error"

    def parse(number_type: pa.DataType, *, strict: bool) -> pa.Table:
        types = {header: pa.string() if as_text[header] else number_type for header in as_text}
        return arrow_csv.read_csv(
            arrow_reader(memoryview(text)[start:] or b"\n"),
            # Arrow numbers the rows that it skips only on a single thread.
            arrow_csv.ReadOptions(column_names=names, use_threads=strict, block_size=1 << 20),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=None if strict else set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=types, include_columns=list(types)),
        )

    try:
        table = parse(pa.float64(), strict=True)
    except pa.ArrowInvalid:
        with refusing("formats.ragged", pa.ArrowInvalid):
            table = parse(pa.string(), strict=False)
    lines = first_line + np.arange(table.num_rows + len(ragged))
    broken = {line: row for line, row in ragged.items() if _HOLDS_DATA.match(row)}
    cells = Cells({}, lines[~np.isin(lines, list(ragged))], broken)
    for header in as_text:
        cells[header] = table[header]
        # Arrow leaves the quotes on a cell that has a space before them.
        if has_quotes and table[header].type == pa.string():
            cells[header] = pc.replace_substring_regex(table[header], r'^\s+"(.*)"\s*$', r"\1")
    return cells
