"""Tables as the sheets of one Excel workbook. It holds no formula, and no clock."""

import io
from collections.abc import Mapping
from datetime import datetime

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from shaftpower_assets.reporting.exports import decimal_texts, texts_of, utc_seconds
from shaftpower_assets.schemas import TABLES
from shaftpower_assets.schemas.table import KINDS

MOST_ROWS = 1_048_575  # Excel's limit, under the header
_LONGEST_TEXT = 32_767  # Excel's limit, in UTF-16 units
_DAY_ZERO = np.datetime64("1899-12-30")
_WIDEST_COLUMN = 70
_CELL_TYPES = {"text": ' t="s"', "flag": ' t="b"'}
_WIDTHS = {"number": 13, "flag": 5, "date": 10, "time": 19}
# Text is formatted as text, so that editing it does not run it.
_STYLES = {
    "header": {"num_format": "@", "bold": True},
    "text": {"num_format": "@"},
    "date": {"num_format": "yyyy-mm-dd"},
    "time": {"num_format": "yyyy-mm-dd hh:mm:ss"},
}


def workbook_bytes(tables: Mapping[str, pd.DataFrame], title: str) -> bytes:
    """A sheet of contents under `title`, then one for each table, named after its CSV file."""
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})
        styles = {kind: book.add_format(style) for kind, style in _STYLES.items()}
        contents = book.add_worksheet("contents")
        contents.set_column(0, 1, _WIDEST_COLUMN / 2)
        for place, header in enumerate([title, "A row is (times are UTC)", "Rows"]):
            contents.write_string(0, place, header, styles["header"])
        for line, (file, table) in enumerate(tables.items(), 1):
            name = file.removesuffix(".csv")
            cut_off = f". {file} has the rest" if len(table) > MOST_ROWS else ""
            contents.write_url(line, 0, f"internal:'{name}'!A1", string=name)
            contents.write_row(line, 1, [TABLES[file].row + cut_off, min(len(table), MOST_ROWS)])
            book.add_worksheet(name, _TableSheet).write_table(table[:MOST_ROWS], styles)
    return buffer.getvalue()


class _TableSheet(Worksheet):
    """A sheet that takes its rows in bulk, which is many times quicker than cell by cell.

    Every cell is stored as a number: a time in days, and a text as its place among the shared
    strings. So one template serves all rows. It leans on XlsxWriter's internals for that.
    """

    def write_table(self, table: pd.DataFrame, styles: Mapping[str, Format]) -> None:
        cells = []
        numbers = np.empty(table.shape, object)
        for place, header in enumerate(table.columns.tolist()):
            self.write_string(0, place, header, styles["header"])
            width = len(header) + 3
            if len(table):
                column = table[header]
                kind = KINDS.get(infer_dtype(column), "text")
                style = f' s="{styles[kind]._get_xf_index()}"' if kind in styles else ""
                cells.append(f"<c{_CELL_TYPES.get(kind, '')}{style}><v>%s</v></c>")
                numbers[:, place] = self._as_numbers(column, kind)
                width = max(width, _WIDTHS.get(kind) or max(len(str(t)) for t in column.array[:20]))
            self.set_column(place, place, min(width, _WIDEST_COLUMN) + 2)
        self.freeze_panes(1, 0)
        self.autofilter(0, 0, len(table), len(table.columns) - 1)
        self.dim_rowmax = len(table)
        self._body = (f"<row>{''.join(cells)}</row>" * len(table)) % tuple(numbers.flat)
        for cell in set(cells):
            self._body = self._body.replace(cell % "", "<c/>")

    def _as_numbers(self, column: pd.Series, kind: str) -> list[str]:
        if kind == "number":
            return decimal_texts(column.to_numpy(float, na_value=np.nan))
        if kind in ("date", "time"):
            return decimal_texts((utc_seconds(column) - _DAY_ZERO) / np.timedelta64(1, "D"), 11)
        return texts_of(column, self._shared_string if kind == "text" else "{:d}".format)

    def _shared_string(self, value: object) -> str:
        text = str(value).encode("utf-16-le")[: 2 * _LONGEST_TEXT].decode("utf-16-le", "ignore")
        return text and str(self.str_table._get_shared_string_index(text))

    def _write_rows(self) -> None:
        self.dim_rowmax = 0  # XlsxWriter itself holds the header alone
        super()._write_rows()
        self.fh.write(self._body)
