"""Side tables: events, speed trials, port calls and a plan's legs.

They have the formats, headers, units and ranges of reports. But they are short and every row
matters, so one bad cell refuses the file.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from shaftpower_assets.columns import COLUMNS, Column
from shaftpower_assets.intake.columns.mapping import find_header, map_headers
from shaftpower_assets.intake.columns.reading import Reading, headers_of
from shaftpower_assets.intake.columns.words import SUMMARY_WORDS, plain
from shaftpower_assets.intake.formats.raw_table import Cells, shown_row
from shaftpower_assets.intake.inbox import Refused, check_limit
from shaftpower_assets.intake.opening import OpenFile
from shaftpower_assets.intake.pace import RowOrder
from shaftpower_assets.intake.values.clocks import is_local_time
from shaftpower_assets.intake.values.labels import labels_of, read_labels
from shaftpower_assets.intake.values.measurements import read_values
from shaftpower_assets.intake.values.numbers import decimal_marks, parse_money
from shaftpower_assets.intake.values.times import NO_TIME, parse_times
from shaftpower_assets.messages import catalogue, say
from shaftpower_assets.settings.sources import DateOrder, Source, matches

_KINDS = {"speedtrials": "trials", "portcalls": "port_calls", "events": "events"}


@dataclass(frozen=True)
class SideTable:
    rows: pd.DataFrame  # indexed by line, with the columns that the file has
    unused: list[str]

    def refuse(self, is_bad: np.ndarray | pd.Series, code: str, **values: object) -> None:
        """Refuse the file for the first bad row. A value that is a Series gives that row's."""
        for line in self.rows.index[is_bad][:1]:
            about = {k: v[line] if isinstance(v, pd.Series) else v for k, v in values.items()}
            raise Refused(say(code, row=shown_row(line), **about))


@contextmanager
def _in_own_words() -> Iterator[None]:
    """No source in vessel.toml describes a side table, so some refusals have another fix here."""
    try:
        yield
    except Refused as error:
        key = error.message.code.partition(".")[2]
        if key in catalogue("tables"):
            raise Refused(say(f"tables.{key}", **error.message.values)) from None
        raise


@_in_own_words()
def read_table(
    content: bytes,
    columns: Sequence[Column],
    required: Sequence[str] = (),
    declared: Mapping[str, str] = {},
    date_order: DateOrder | None = None,
) -> SideTable:
    """Those of `columns` that the file has, in their own units. Empty rows and remarks are dropped.

    Args:
        columns: the vocabulary's, or the table's own of text, money, dates or times.
        required: the columns that the file must have.
        declared: the header of a column, where the settings name one.
    """
    # The table's own columns claim their headers first. The rest are matched as a report's are.
    own = [c for c in columns if c.name not in COLUMNS or c.quantity != COLUMNS[c.name].quantity]
    spellings = {c: [declared.get(c.name, c.name), *c.spellings.split(",")] for c in own}
    file = OpenFile(content, "", {}, chain(*spellings.values()))
    claims = {column: first_header(spellings[column], file.table.headers) for column in own}
    headers = {column: header for column, header in claims.items() if header}
    rest = [header for header in file.table.headers if header not in headers.values()]
    mapped, _ = map_headers(rest, Source(), file.layout)
    wanted = {column.name for column in columns if column not in own}
    readings = [reading for reading in mapped if reading.column in wanted]
    present = [column.name for column in headers] + [reading.column for reading in readings]
    if lacking := [name for name in required if name not in present]:
        raise Refused(say("tables.no_column", lacking=lacking, required=required))

    cells = file.table.read(file.table.headers)
    check_limit(len(cells.lines), "side_rows")
    for line, text in cells.ragged.items():
        raise Refused(say("tables.ragged", row=line, text=text))
    texts = pd.DataFrame({h: read_labels(cells[h]) for h in cells}, cells.lines).astype("str")
    typed, unreadable = _vocabulary_values(cells, readings, file.table.delimiter)
    dated = {c: header for c, header in headers.items() if c.quantity in ("date", "time")}
    typed |= _times(cells, dated, date_order)
    for column, header in headers.items():
        written = texts[header]
        if column not in dated:
            typed[column.name] = parse_money(written) if column.quantity == "money" else written
        unreadable[header] = pd.isna(typed[column.name]) & written.notna()

    is_bad = pd.DataFrame(unreadable, cells.lines)
    filled = (texts.notna() & (texts != texts.columns)).sum(axis=1)  # a header may be repeated
    is_row = filled > is_bad.any(axis=1)  # a remark stands alone, where a value should be
    for header in dated.values():
        is_row &= ~texts[header].str.lower().isin(SUMMARY_WORDS)
    unused = file.table.other_headers([*headers.values(), *headers_of(readings)])
    table = SideTable(pd.DataFrame(typed, cells.lines)[is_row], unused)
    for header in is_bad:
        table.refuse(is_bad[header][is_row], "tables.unreadable", header=header, cell=texts[header])
    for column in (c for c in columns if c.name in typed and np.isfinite(c.limits[1])):
        values = table.rows[column.name]
        low, high = column.limits
        about = {"column": column.name, "value": values, "low": low, "high": high}
        table.refuse((values < low) | (values > high), "tables.out_of_range", **about)
    return table


def side_table_kind(path: str, event_logs: tuple[str, ...] = ()) -> str | None:
    """By its name: `trials` for `2021/Speed trials.csv.gz`. It is a field of `Contents`."""
    name = plain(path.rpartition("/")[2].partition(".")[0])
    return _KINDS.get(name, "events" if matches(event_logs, path) else None)


def first_header(spellings: Sequence[str], headers: list[str]) -> str | None:
    return next(filter(None, (find_header(spelling, headers) for spelling in spellings)), None)


def _vocabulary_values(
    cells: Cells, readings: list[Reading], delimiter: str
) -> tuple[dict, dict[str, np.ndarray]]:
    """Values by column, and by header the cells that hold none."""
    labels = {reading.column: reading for reading in readings if COLUMNS[reading.column].is_label}
    numbers = [reading for reading in readings if reading.column not in labels]
    written = {header: cells[header] for header in headers_of(numbers)}
    # Semicolons go with the decimal comma, and a short table has no other sign that 1.200 is 1200.
    grouped = re.compile(rf"\s*[1-9]\d?\d?{'[.,]' if delimiter == ';' else ','}\d\d\d\s*")
    if not decimal_marks(written.values()):
        for header, column in written.items():
            if cell := next(filter(grouped.fullmatch, column.to_pylist()), None):
                raise Refused(say("tables.decimal_mark", header=header, cell=cell))
    # Without times, nothing is taken for a running total.
    rows = RowOrder(np.full(len(cells.lines), NO_TIME), cells.lines * 0)
    values = read_values(cells, numbers, Source(), rows)
    for asked in (reading for reading in values.readings if reading.question):
        raise Refused(say("tables.in_doubt", doubt=asked.doubt, column=asked.column))
    texts = {n: pd.array(text, "str") for n, text in labels_of(labels, cells, Source()).items()}
    return values.columns | texts, values.unreadable


def _times(
    cells: Cells, headers: dict[Column, str], order: DateOrder | None
) -> dict[str, pd.DatetimeIndex]:
    """Read as one column, so that a date in any of them settles the order of day and month."""
    for column, header in headers.items():
        if column.quantity == "time" and is_local_time(header, cells[header]):
            raise Refused(say("tables.local_time", header=header))
    chunks = [chunk for header in headers.values() for chunk in cells[header].chunks]
    times = parse_times(pa.chunked_array(chunks, pa.string()), declared=order)
    if times.fault:
        raise Refused(times.fault)
    parts = times.utc.reshape(len(headers), len(cells.lines))
    return {c.name: pd.DatetimeIndex(utc, tz="UTC") for c, utc in zip(headers, parts, strict=True)}
