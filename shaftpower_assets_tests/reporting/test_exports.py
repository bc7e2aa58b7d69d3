import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shaftpower_assets.reporting.exports import csv_bytes


def cells(table):
    return list(csv.reader(io.StringIO(csv_bytes(table).decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "\r=1", "-"])
@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_a_formula_stays_text_in_cells_and_headers(text, dtype):
    table = pd.DataFrame({text: pd.Series([text], dtype=dtype)})
    assert cells(table) == [[f"'{text}"], [f"'{text}"]]


def test_negative_numbers_stay_numbers():
    table = pd.DataFrame({"kw": [-1.5], "rows": [-2], "value": ["-9999"], "small": ["-1.5e-3"]})
    assert cells(table)[1] == ["-1.5", "-2", "-9999", "-1.5e-3"]


def test_floats_lose_their_noise_and_times_are_utc():
    noon_in_seoul = pd.Timestamp("2024-03-01 12:00", tz="Asia/Seoul")
    table = pd.DataFrame({"kw": [0.1 + 0.2, -1e-12, np.nan], "time": [noon_in_seoul, None, None]})
    assert cells(table)[1:] == [["0.3", "2024-03-01T03:00:00Z"], ["0.0", ""], ["", ""]]


def test_the_callers_table_is_left_as_it_was():
    table = pd.DataFrame({"voyage": ["=1"]})
    csv_bytes(table)
    assert table["voyage"].item() == "=1"


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.text('=+-@,"\r\n a', min_size=1))
def test_any_text_comes_back_as_one_cell_that_cannot_run(text):
    _, (cell, other) = cells(pd.DataFrame({"name": [text], "other": ["x"]}))
    assert (cell.removeprefix("'"), other) == (text, "x")
    assert not cell.lstrip().startswith(tuple("=+-@"))
