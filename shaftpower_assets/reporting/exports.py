"""Tables as CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from pydantic_core import to_json

from shaftpower_assets.schemas import TABLES

# Enough for a position, and for the lines of a bridge to sum to a thousandth of a watt.
DECIMALS = 7

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def decimal_texts(numbers: np.ndarray, decimals: int = DECIMALS) -> list[str]:
    """Rounded, never −0, and blank unless finite. As JSON they come far quicker than by `repr`."""
    listed = to_json((numbers.round(decimals) + 0.0).tolist(), inf_nan_mode="null")
    return listed[1:-1].decode().replace("null", "").split(",")


def texts_of(column: pd.Series, write: Callable[[Any], str]) -> list[str]:
    """Each distinct value is written once."""
    places, distinct = column.factorize()  # a blank's place is −1
    return np.array([*map(write, distinct.tolist()), ""], object)[places].tolist()


def utc_seconds(column: Iterable) -> np.ndarray:
    """Times or dates as `datetime64[s]`."""
    return pd.DatetimeIndex(column).to_numpy("datetime64[s]")


def _cells(column: pd.Series) -> list:
    match infer_dtype(column):
        case "floating" | "mixed-integer-float":
            return decimal_texts(column.to_numpy(float, na_value=np.nan))
        case "datetime64" | "datetime":
            times = utc_seconds(column)
            return np.where(np.isnat(times), "", np.datetime_as_string(times, "s", "UTC")).tolist()
    return texts_of(column, lambda value: as_text(str(value)))


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV without the index, with times in ISO 8601 and the same bytes on every system."""
    # With CRLF, as in RFC 4180, a cell that holds either character is quoted.
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(map(as_text, table.columns.tolist()))
    if len(table):
        writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))
    return text.getvalue().encode()


def csv_files(tables: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    """Tables to publish, by their files' names. Each is held against its schema first."""
    for name, table in tables.items():
        TABLES[name].enforce(table)
    return {name: csv_bytes(table) for name, table in tables.items()}
