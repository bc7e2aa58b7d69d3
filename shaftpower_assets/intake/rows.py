"""A table as a dict of arrays, because a DataFrame costs more than a short voyage's whole work."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from shaftpower_assets.columns import DRAFTS, SPEEDS
from shaftpower_assets.intake.arrays import filled

# `time` is in microseconds since 1970, UTC. A missing number is NaN, and a missing text is None.
Rows = dict[str, np.ndarray]
_UTC = pd.DatetimeTZDtype("us", "UTC")
_BLANKS = {"f": np.nan, "O": None}


def as_arrays(table: pd.DataFrame) -> Rows:
    rows = {}
    for name, values in table.items():
        if isinstance(values.array, pd.Categorical):
            rows[name] = np.array([*values.array.categories, None], object)[values.array.codes]
        elif name == "time":
            rows[name] = microseconds(table)
        else:
            is_text = values.dtype.kind == "O"
            rows[name] = values.to_numpy(na_value=None) if is_text else values.to_numpy()
    return rows


def as_table(rows: Rows) -> pd.DataFrame:
    times = pd.array(rows["time"].view("datetime64[us]")).view(_UTC)
    return pd.DataFrame(rows | {"time": times}, copy=False)


def microseconds(rows: pd.DataFrame) -> np.ndarray:
    return rows["time"].to_numpy("datetime64[us]").view("int64")


def moment_of(time: int) -> datetime:
    return datetime.fromtimestamp(time / 1e6, UTC)


def blank(dtype: DTypeLike, length: int) -> np.ndarray:
    return np.full(length, _BLANKS.get(np.dtype(dtype).kind, 0), dtype)


def column(rows: Rows, name: str, dtype: DTypeLike = float) -> np.ndarray:
    """A column that is absent counts as blank."""
    return rows[name] if name in rows else blank(dtype, len(next(iter(rows.values()))))


def base_name(name: str) -> str:
    """`fuel_t` for `fuel_t:HFO`: one column of the vocabulary, stored by grade."""
    return name.partition(":")[0]


def take(rows: Rows, which: np.ndarray | slice) -> Rows:
    return {name: values[which] for name, values in rows.items()}


def between(rows: Rows, start: int, end: int) -> Rows:
    """Of rows in order of time, with both ends included."""
    return take(rows, slice(*np.searchsorted(rows["time"], [start, end + 1])))


def concat(parts: Sequence[Rows]) -> Rows:
    """One after the other, with every column that any has."""
    if len(parts) == 1:
        return dict(parts[0])
    dtypes = {name: values.dtype for part in parts for name, values in part.items()}
    return {
        name: np.concatenate([column(part, name, dtype) for part in parts])
        for name, dtype in dtypes.items()
    }


def speed_of(rows: Rows) -> np.ndarray:
    """Speed over ground where it is known, else through water."""
    return filled(*(column(rows, name) for name in SPEEDS))


def mean_draft_m(rows: Rows) -> np.ndarray:
    fore_m, aft_m, mean_m = (column(rows, name) for name in DRAFTS)
    return filled((fore_m + aft_m) / 2, mean_m)
