"""Cells to numbers, as crews type them: decimal marks, compass names, durations and estimates."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil.parser import parse

from shaftpower_assets.intake.columns.reading import Reading
from shaftpower_assets.intake.columns.units import unit_named
from shaftpower_assets.intake.columns.words import word_set
from shaftpower_assets.intake.formats.raw_table import factorize
from shaftpower_assets.intake.inbox import Refused
from shaftpower_assets.messages import say
from shaftpower_assets.units import UNITS

BLANKS = {"", *word_set("- -- --- – — na n/a #n/a nan null none nil -9999")}
_COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_POINT_DEGREES = {name: 22.5 * step for step, name in enumerate(_COMPASS.split())}
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_OTHER_MARK = {".": ",", ",": "."}
# Numbers in which a mark cannot be separating thousands.
_DECIMAL = {
    mark: rf"\d[{mark}](\d\d?|\d{{4,}})(\D*$|[eE])|^\D*(0|\d{{4,}})[{mark}]\d"
    rf"|[{other}]\d{{3}}[{mark}]\d|[{other}]\d{{3}}[{other}]\d{{3}}"
    for mark, other in _OTHER_MARK.items()
}
_NUMBER = r"\d+(?:[.,]\d+)?"
# `23:30`, `1 day, 2:00:00` and .NET's `1.02:00:00`.
_CLOCK = re.compile(
    r"(?:(?P<days>\d+)(?: ?d(?:ays?)?,? *|\.))?(?P<hours>\d+):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d)(?:\.\d+)?)? ?(?:h|hrs?)?"
)
# `23h 30m`, `23 hrs 30`, `1 d 2 h` and ISO 8601's `PT23H30M`.
_SPELT = re.compile(
    rf"p?(?:(?P<days>{_NUMBER}) ?d(?:ays?)?,? *)?t?(?:(?P<hours>{_NUMBER}) ?h(?:ours?|rs?)?,? *)?"
    r"(?:(?P<minutes>\d+) ?(?:m|mins?|minutes?|'|(?<=[h s]\d\d)$) *)?(?:(?P<seconds>\d+)s)?"
)
_HOURS_IN = {"days": 24, "hours": 1, "minutes": 1 / 60, "seconds": 1 / 3600}
_RANGE = re.compile(rf"({_NUMBER}) ?(?:-|–|/|~|to) ?({_NUMBER})(\D*)")
# Excel turns `4-5` into the 4th of May or the 5th of April.
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_AS_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|\d\d?[-. ]+({_MONTH})")


def decimal_marks(columns: Iterable[pa.ChunkedArray]) -> set[str]:
    """The decimal marks that these cells prove to be in use."""
    texts = [cells for cells in columns if cells.type == pa.string()]
    return {mark for mark in ".," if any(_shows_decimal(cells, mark) for cells in texts)}


def _shows_decimal(cells: pa.ChunkedArray, mark: str) -> bool:
    has_mark = pc.any(pc.match_substring(cells, mark)).as_py()  # far quicker than the pattern
    return has_mark and pc.any(pc.match_substring_regex(cells.unique(), _DECIMAL[mark])).as_py()


def parse_numbers(
    cells: pa.ChunkedArray, reading: Reading, file_marks: set[str], blanks: set[str]
) -> np.ndarray:
    """A column's values: NaN where blank, and infinite where a cell holds no number."""
    if cells.type != pa.string():
        return cells.to_numpy()
    encoded = pc.utf8_trim_whitespace(cells).combine_chunks().dictionary_encode()
    texts = encoded.dictionary
    marks = file_marks if len(file_marks) == 1 else decimal_marks([texts])
    simple = pc.replace_substring(texts, ",", ".") if marks == {","} else texts
    is_plain = pc.match_substring_regex(simple, _PLAIN)
    if marks == {","}:
        is_plain = pc.and_not(is_plain, pc.match_substring(texts, "."))
    values = pc.if_else(is_plain, simple, "nan").cast(pa.float64()).to_numpy().copy()
    odd = np.flatnonzero(np.isnan(values))
    for place, text in zip(odd, texts.take(odd).to_pylist(), strict=True):
        if text.casefold() not in blanks:
            values[place] = np.nan_to_num(_parse_cell(text, reading, marks), nan=np.inf)
    return values[encoded.indices.to_numpy()]


def _parse_cell(text: str, reading: Reading, marks: set[str]) -> float:
    """A cell that is no plain number, or NaN."""
    quantity = reading.quantity
    cleaned = unicodedata.normalize("NFKC", text).replace("−", "-")
    if quantity == "direction" and cleaned.casefold() in _POINT_DEGREES:
        degrees = _POINT_DEGREES[cleaned.casefold()]
        return {"points": degrees / 22.5, "deg": degrees}.get(reading.unit, np.nan)
    hours = duration_h(cleaned) if quantity == "duration" else None
    if hours is not None:
        return hours / (UNITS[quantity].get(reading.unit) or np.nan)
    if quantity in ("wind speed", "wave height", "flow speed"):
        ends = range_ends(cleaned, is_scale=reading.unit in ("beaufort", "douglas"))
        if ends != [cleaned]:
            return float(np.mean([_parse_cell(end, reading, marks) for end in ends]))
    cleaned = re.sub(r"^\((.*)\)$|^(.*\d)-$", lambda found: f"-{found[1] or found[2]}", cleaned)
    number = re.fullmatch(r"([-+]?\d[\d.,'’ ]*?)\s*([^\d.,]*)", cleaned)
    if not number or (number[2] and not unit_named(number[2], quantity)):
        return np.nan
    if number[2] and unit_named(number[2], quantity) != reading.unit:
        raise Refused(say("values.two_units", header=reading.header, cell=text, unit=reading.unit))
    digits = re.sub(r"['’ ](?=\d{3}(\D|$))", "", number[1])
    by_mark = {
        mark: float(digits.replace(other, "").replace(mark, "."))
        for mark, other in _OTHER_MARK.items()
        if re.fullmatch(rf"[-+]?(\d+|[1-9]\d{{0,2}}([{other}]\d{{3}})+)([{mark}]\d*)?", digits)
    }
    # One cell may be typed with the other mark, such as 12,5 among 12.4 and 12.6.
    values = {by_mark[mark] for mark in marks & by_mark.keys() or by_mark}
    if len(values) > 1:
        raise Refused(say("values.decimal_mark", header=reading.header, cell=text))
    return min(values, default=np.nan)


def parse_money(texts: pd.Series) -> pd.Series:
    """NaN where a cell holds no amount. Money has no third decimal, so `25.000` is thousands."""
    digits = texts.str.normalize("NFKC").str.replace(r"['’ ]", "", regex=True)
    is_grouped = digits.str.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+([.,]\d\d?)?")
    digits = digits.mask(is_grouped, digits.str.replace(r"[.,](\d{3})", r"\1", regex=True))
    digits = digits.str.replace(",", ".")
    return digits.where(digits.str.fullmatch(_PLAIN)).astype(float)


def compass_deg(cells: pa.ChunkedArray) -> np.ndarray:
    """The direction in each cell that is written like `NE 4`."""
    texts, places = factorize(cells)
    found = (re.match(r"([nsew]{1,3})(ly)?[ /x-]*(bft?|f)? ?\d", text.lower()) for text in texts)
    return np.array([_POINT_DEGREES.get(one[1] if one else "", np.nan) for one in found])[places]


def duration_h(text: str) -> float | None:
    # Saved as text, Excel's 24:00 is the first day of 1900.
    text = re.sub(r"^(0?1[-/.]0?1[-/.]1900|1900-01-01) *", "1d ", text.casefold()).strip()
    found = _CLOCK.fullmatch(text) or _SPELT.fullmatch(text)
    if not found or not found.lastgroup:
        return None
    parts = found.groupdict("0")
    return sum(float(parts[name].replace(",", ".")) * hours for name, hours in _HOURS_IN.items())


def range_ends(text: str, is_scale: bool) -> list[str]:
    """The two ends of a range such as `4-5`, or the one figure that the text gives."""
    lower = text.casefold()
    if lower == "calm":
        return ["0"]
    if is_scale:
        with suppress(ValueError):
            date = parse(lower) if _AS_DATE.fullmatch(lower) else None
            if date and abs(date.day - date.month) == 1:
                return [str(date.day), str(date.month)]
        # `NE 4`, `BF 4`, `F4`, `force 4`.
        lower = re.sub(r"^([nsew]{1,3}(ly)?|var\w*)?[ /x-]*(bft?|b|f|force)? ?(?=\d)", "", lower)
    # Off a scale, 1/2 may be a half.
    if (found := _RANGE.fullmatch(lower)) and (is_scale or not lower.startswith(("1/", "3/4"))):
        return [found[1] + found[3], found[2] + found[3]]
    return [lower] if is_scale and lower != text.casefold() else [text]
