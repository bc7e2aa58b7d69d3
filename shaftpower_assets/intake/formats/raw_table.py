"""What every file format is reduced to: headers, and columns of cells below them."""

import re
import unicodedata
from collections import UserDict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shaftpower_assets.messages import Message

# Each further sheet's lines are counted from a multiple of this, so that no two are alike.
LINES_IN_SHEET = 10**8
LineT = TypeVar("LineT", int, np.ndarray)
Form = Literal["NFC", "NFKC"]  # of Unicode: the second also folds full-width digits and the like
KnowsHeader = Callable[[str], bool]
# The headers to read, and whether each has to stay text even if it holds only numbers.
AsText = dict[str, bool]


@dataclass
class Cells(UserDict[str, pa.ChunkedArray]):
    """Columns by header: of text, or of numbers where every cell is clean."""

    data: dict[str, pa.ChunkedArray]
    lines: np.ndarray  # each row's number, as an editor or a spreadsheet shows it
    ragged: dict[int, str] = field(default_factory=dict)  # lines with too few or too many cells


@dataclass(frozen=True)
class RawTable:
    headers: list[str]
    reader: Callable[[AsText], Cells]
    delimiter: str = ""  # of a text file, in which the decimal mark is only a convention
    notes: tuple[Message, ...] = ()  # how it was reshaped
    has_tags: bool = False  # each column was read at times of its own

    def read(self, texts: Sequence[str], numbers: Sequence[str] = ()) -> Cells:
        """The headers to keep as text, and those that may be parsed as numbers."""
        as_text = dict.fromkeys(numbers, False) | dict.fromkeys(texts, True)
        return self.reader(as_text) if as_text else Cells({}, np.arange(0))

    def read_beside(self, cells: Cells, texts: Sequence[str]) -> Mapping[str, pa.ChunkedArray]:
        """More columns for the rows of `cells`. There are none where a tag's repeats add rows."""
        more = self.read(texts)
        return more if np.array_equal(more.lines, cells.lines) else {}

    def other_headers(self, used: Collection[str]) -> list[str]:
        """Those that are neither used nor blank."""
        return [h for h in self.headers if h not in used and h.partition(" #")[0]]


def rough_numbers(cells: pa.ChunkedArray) -> np.ndarray:
    """Enough to guess what a column of text is. Whatever is no plain number is NaN."""
    return pd.to_numeric(cells.to_pandas().str.replace(",", "."), errors="coerce").to_numpy(float)


def share_matching(cells: pa.ChunkedArray, pattern: str) -> float:
    """The share of a column's first filled cells in which `pattern` is found."""
    texts = [text for text in map(str.strip, cells[:1000].to_pylist()) if text]
    return len(list(filter(re.compile(pattern).search, texts))) / max(len(texts), 1)


def factorize(cells: pa.ChunkedArray, form: Form = "NFKC") -> tuple[list[str], np.ndarray]:
    """A column's distinct texts, less surrounding spaces, and each row's place among them."""
    texts = cells.unique()
    cleaned = [unicodedata.normalize(form, text).strip() for text in texts.to_pylist()]
    return cleaned, pc.index_in(cells, texts).to_numpy()


def shown_row(line: LineT) -> LineT:
    """A line's number as its own sheet shows it."""
    return line % LINES_IN_SHEET
