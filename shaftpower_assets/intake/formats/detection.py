"""A file's bytes to a grid. The content decides the format, whatever the extension says."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial, reduce
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from shaftpower_assets.intake.columns.reading import quoted
from shaftpower_assets.intake.formats.delimited import open_delimited
from shaftpower_assets.intake.formats.raw_table import AsText, Cells, KnowsHeader, RawTable
from shaftpower_assets.intake.formats.sheets import Sheet, as_table, cell_text
from shaftpower_assets.intake.formats.signatures import GZIP, PARQUET, WORKBOOKS, ZIP
from shaftpower_assets.intake.inbox import LIMITS, Refused, check_limit, refusing
from shaftpower_assets.messages import say
from shaftpower_assets.storage.buffers import arrow_reader

_damaged = partial(refusing, "formats.damaged", pa.ArrowException, OSError, EOFError, zlib.error)

_ERRORS = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


def open_table(content: bytes, knows: KnowsHeader, sheets: Sequence[str] = ()) -> RawTable:
    if content.startswith(GZIP):
        with _damaged(), gzip.open(io.BytesIO(content)) as stream:
            # Seeking measures the content without holding it.
            check_limit(stream.seek(LIMITS["bytes"] + 1), "bytes")
            content = gzip.decompress(content)
    if content.startswith(PARQUET):
        return _open_parquet(content)
    if content.startswith(WORKBOOKS):
        return _open_workbook(content, knows, sheets)
    return open_delimited(content, knows)


def _open_parquet(content: bytes) -> RawTable:
    with _damaged():
        file = pq.ParquetFile(arrow_reader(content))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_limit(sum(group.total_byte_size for group in groups), "bytes")
    check_limit(file.metadata.num_rows, "rows")
    check_limit(file.metadata.num_columns, "columns")
    return RawTable(file.schema_arrow.names, partial(_read_parquet, file))


def _read_parquet(file: pq.ParquetFile, as_text: AsText) -> Cells:
    with _damaged():
        table = file.read(list(as_text))
    columns = {header: _as_cells(table[header], header, as_text[header]) for header in as_text}
    return Cells(columns, np.arange(table.num_rows) + 1)


def _as_cells(column: pa.ChunkedArray, header: str, as_text: bool) -> pa.ChunkedArray:
    if (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)) and not as_text:
        return column.cast(pa.float64(), safe=False)
    if pa.types.is_duration(column.type):
        return pa.chunked_array([list(map(cell_text, column.to_pylist()))], pa.string())
    with refusing("formats.not_plain", pa.ArrowException, header=header, kind=str(column.type)):
        return column.cast(pa.string()).fill_null("")


@refusing("formats.bad_workbook", *_ERRORS)
def _open_workbook(content: bytes, knows: KnowsHeader, wanted: Sequence[str]) -> RawTable:
    """The sheets named, one below the other; else the one table of ship's data, or every form."""
    if content.startswith(ZIP):
        _check_archive(zipfile.ZipFile(io.BytesIO(content)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if absent := set(wanted) - set(book.sheet_names):
        raise Refused(say("formats.no_sheet", sheet=min(absent)))
    loaded = {name: _load(book, name, knows) for name in wanted or book.sheet_names}
    sheets = {name: sheet for name, sheet in loaded.items() if sheet}
    if not sheets:
        raise Refused(say("formats.empty"))
    chosen = list(sheets.values()) if wanted else _with_data(sheets)
    if len({sheet.shape == "form" or tuple(sheet.heading.headers) for sheet in chosen}) > 1:
        raise Refused(say("formats.sheets_differ"))
    return as_table(chosen)


def _load(book: CalamineWorkbook, name: str, knows: KnowsHeader) -> Sheet | None:
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    if not rows:
        return None
    sheet = Sheet(rows, knows)
    first, end = sheet.heading.first_row, sheet.heading.body_row
    if sheet.shape != "rows" or end - first == 1:
        return sheet
    # Merged cells show exactly how far each group reaches.
    merged = book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges or ()
    groups = [(top, left, right) for (top, left), (_, right) in merged if first <= top < end]
    for top, left, right in groups:
        rows[top][left : right + 1] = [rows[top][left]] * len(rows[top][left : right + 1])
    return Sheet(rows, knows, groups_are_filled=True) if groups else sheet


def _with_data(sheets: dict[str, Sheet]) -> list[Sheet]:
    """Beside a table of reports, a form is its cover or the ship's particulars."""
    forms = {name: sheet for name, sheet in sheets.items() if sheet.shape == "form"}
    known = {name: sheet.heading.known for name, sheet in sheets.items() if name not in forms}
    most = max(known.values(), default=0)
    if forms and most < 3:
        return list(forms.values())
    chosen = [name for name in known if 2 * known[name] >= most]
    if len(chosen) > 1 and most:
        raise Refused(say("formats.several_sheets", sheets=quoted(chosen)))
    return [sheets[chosen[0]]]


def _check_archive(archive: zipfile.ZipFile) -> None:
    """A sheet is held in memory as a full rectangle, out to its furthest cell."""
    if not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
        raise Refused(say("formats.unpack", format="a zip archive"))
    check_limit(sum(member.file_size for member in archive.infolist()), "bytes")
    parts = [name for name in archive.namelist() if name.endswith(".xml")]
    check_limit(sum(_extent(archive.open(name)) for name in parts), "cells")


def _extent(sheet: IO[bytes]) -> int:
    """Rows times columns. A sheet's own <dimension> may be absent, or count empty cells."""
    rows = width = 0
    text = b""
    for chunk in iter(partial(sheet.read, 1 << 22), b""):
        text = text[-200:] + chunk
        # Rows are in order, so each column's last cell is its lowest.
        for letters, row in dict(_FILLED_CELL.findall(text)).items():
            rows = max(rows, int(row))
            width = max(width, reduce(lambda number, letter: 26 * number + letter - 64, letters, 0))
    return rows * width
