"""Cells to UTC instants, without guessing whether the day or the month comes first."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from shaftpower_assets.intake.formats.raw_table import factorize, share_matching
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.sources import DateOrder
from shaftpower_assets.units import DAY, HOUR

SECOND = HOUR // 3600
NO_TIME = np.datetime64("NaT", "us")
_EPOCH = datetime(1970, 1, 1)
_EXCEL_DAYS_TO_EPOCH = 25_569
_EARLIEST, _LATEST = np.datetime64("1980-01-01"), np.datetime64("2100-01-01")
# So few dates against the others' order are typing errors, not a second convention.
_STRAY_SHARE = 0.02
_ORDERS: tuple[DateOrder, DateOrder] = ("day_first", "month_first")
_NUMERIC_DATE = re.compile(r"(\d{1,4})[-/. ]+(\d\d?)[-/. ]+(\d{1,4})\.?")
_EPOCH_TIME = re.compile(r"(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d*)?")
_CLOCK = re.compile(
    r"(\d\d?)[:.h]?(\d\d)(?:[:.]?(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?|h|hrs?\.?)?\s*"
    r"\(?(?:l\.?t\.?|smt|local)?[\s()]*(z|utc|gmt)?\s*(?:([-+])(\d\d?):?(\d\d)?)?\)?",
    re.IGNORECASE,
)
# Excel counts times in days, and writes a whole one as 1 or as the first day of 1900.
_SHARE_OF_DAY = re.compile(r"(?!00\.\d\d$)0*(\.\d+)?")
_EXCEL_24_00 = re.compile(r"1|(0?1[-/.]0?1[-/.]1900|1900-01-01)( 0?0:00(:00)?)?")
# A date and then `1200` or `1200 LT`.
_BARE_CLOCK = r"^(\s*\w+[-/. ]+\w+[-/., ]+\d+)[\s/,]+([0-2]\d)([0-5]\d)(\D.*)?$"
ToUtc = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Times:
    utc: np.ndarray  # datetime64[us], NaT where unreadable
    order_shown: DateOrder | None = None
    needs_order: bool = False
    dates_only: bool = False
    fault: Message | None = None  # if so, `utc` serves only to judge the other columns by


def parse_times(
    stamps: pa.ChunkedArray,
    clocks: pa.ChunkedArray | None = None,
    *,
    to_utc: ToUtc | None = None,
    declared: DateOrder | None = None,
    borrowed: DateOrder | None = None,
) -> Times:
    """Read dates with their times of day, which `clocks` holds if it is a column of its own.

    A `declared` order binds. A `borrowed` one serves only if no date here shows the order.
    `to_utc` takes the times that give no offset of their own; without it they are UTC.
    """

    def localised(local: np.ndarray) -> np.ndarray:
        return _plausible(to_utc(_plausible(local)) if to_utc else local)

    if clocks is None and (iso := _parse_iso(stamps, localised)):
        return iso
    if share_matching(stamps, _BARE_CLOCK):
        stamps = pc.replace_substring_regex(stamps, _BARE_CLOCK, r"\1 \2:\3\4")
    pieces = pc.extract_regex(
        pc.utf8_trim_whitespace(stamps).combine_chunks(),
        r"(?s)^(?P<day>.*?)(?:[\s\pZT_,]+(?P<clock>\d\d?:\d\d.*|\d{6}Z?))?$",
    )
    days, day_rows = factorize(pieces.field("day"))
    hours, hour_rows = factorize(pieces.field("clock") if clocks is None else clocks)
    shown, example, fault = _order_shown(days, np.bincount(day_rows), declared)
    order = declared or shown or borrowed
    if example and not (order or fault):
        # The order that keeps the dates closest together is the likelier.
        order = min(_ORDERS, key=lambda trial: np.nanstd([_parse_day(day, trial) for day in days]))
        fault = say("values.date_order", example=example)
    midnights = np.array([_parse_day(day, order) for day in days], float)[day_rows]
    clock = np.array([_parse_clock(text) for text in hours], float).reshape(-1, 2)
    dates_only = not any(hours) and not np.any(midnights % DAY > 0)
    if clocks is not None and any(hours):
        # Beside a column of times, a date alone lacks its time. In one column it is midnight.
        clock[[not text for text in hours], 0] = np.nan
    is_epoch = np.array([_EPOCH_TIME.fullmatch(day) for day in days], bool)[day_rows]
    offsets = np.where(is_epoch, 0, clock[hour_rows, 1])
    local = midnights + clock[hour_rows, 0]
    local, given = np.round([local, local - offsets]).astype("datetime64[us]")
    utc = np.where(np.isnan(offsets), localised(local), given)
    needs_order = bool(example) and not (shown or declared)
    return Times(_plausible(utc), shown, needs_order, dates_only, fault)


def _parse_iso(stamps: pa.ChunkedArray, localised: ToUtc) -> Times | None:
    """The common case, at Arrow's speed."""
    # A failing cast is slow, so the first cells choose the type.
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            stamps[:10].cast(kind)
            blanked = pc.if_else(pc.equal(stamps, ""), None, stamps)
            instants = blanked.cast(kind).to_numpy()
            dates_only = (pc.max(pc.binary_length(stamps)).as_py() or 0) <= len("2020-01-01")
            utc = _plausible(instants) if kind.tz else localised(instants)
            return Times(utc, dates_only=dates_only)
    return None


def _order_shown(
    days: list[str], rows: np.ndarray, declared: DateOrder | None
) -> tuple[DateOrder | None, str, Message | None]:
    """The order that the dates prove, one date that could be read either way, and any conflict."""
    if declared == "year_first":
        return None, "", None
    matches = zip(map(_NUMERIC_DATE.fullmatch, days), rows, strict=True)
    dates = {found: count for found, count in matches if found and len(found[1]) < 4}
    short_years = {found[3] for found in dates if len(found[3]) < 4}
    if not declared and len(short_years) > max(len({int(found[1]) for found in dates}), 2):
        return None, "", say("values.year_first")
    weights = Counter[DateOrder | None]()  # the rows that prove each order, or neither
    examples: dict[DateOrder | None, str] = {}
    for found, count in dates.items():
        low, high = sorted(map(int, found.group(1, 2)))
        if low <= 12 and low < high <= 31:
            proved = None if high <= 12 else _ORDERS[int(found[1]) == low]
            weights[proved] += count
            examples.setdefault(proved, found[0])
    order: DateOrder = declared or max(_ORDERS, key=weights.__getitem__)
    other = _ORDERS[order == "day_first"]
    if weights[other] > _STRAY_SHARE * weights[order]:
        code = "values.other_order" if declared else "values.mixed_order"
        return None, "", say(code, example=examples[other], shown=other, order=order)
    return (order if weights[order] else None), examples.get(None, ""), None


def _parse_day(text: str, order: DateOrder | None) -> float:
    """Microseconds since 1970 on the file's own clock, or NaN."""
    if found := _EPOCH_TIME.fullmatch(text):
        return round(float(text) * 10.0 ** (16 - max(len(found[1]), 10)))
    if re.fullmatch(r"6\d{17}", text):  # .NET's ticks: 100 ns each, from the year 1
        return int(text) // 10 - (_EPOCH - datetime.min).days * DAY
    if re.fullmatch(r"\d{5}([.,]\d*)?", text):
        return round((float(text.replace(",", ".")) - _EXCEL_DAYS_TO_EPOCH) * 86_400) * SECOND
    with suppress(ValueError, OverflowError):
        if found := _NUMERIC_DATE.fullmatch(text):
            day, month, year = map(int, found.groups())
            if len(found[1]) == 4 or order == "year_first":
                year, day = day, year
            elif order == "month_first":
                day, month = month, day
            return (datetime(year + 2000 * (year < 100), month, day) - _EPOCH).days * DAY
        if re.fullmatch(r"\d{8}(\d{4}|\d{6})?|.*[A-Za-z]{3}.*", text) and len(text) < 40:
            # Two defaults expose a text, such as "March", that leaves part of the date out.
            defaults = (datetime(2001, 1, 1), datetime(2002, 2, 2))
            one, other = (parser.parse(text, default=day, ignoretz=True) for day in defaults)
            if one == other:
                return (one - _EPOCH).total_seconds() * SECOND
    return np.nan


@lru_cache(maxsize=86_400)  # a log's files repeat their times of day
def _parse_clock(text: str) -> tuple[float, float]:
    """Microseconds since midnight, and the offset from UTC if the text gives one."""
    if _EXCEL_24_00.fullmatch(text):
        return DAY, np.nan
    text = "12:00" if text.lower() == "noon" else text
    if _SHARE_OF_DAY.fullmatch(text):
        return round(float(text or 0) * 86_400) * SECOND, np.nan
    if not (found := _CLOCK.fullmatch(text)):
        return np.nan, np.nan
    hour, minute, second, half, utc, sign, zone_hour, zone_minute = found.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    seconds = float(second.replace(",", ".") or 0)
    elapsed = (hours * 60 + int(minute)) * 60 + seconds
    if int(minute) > 59 or seconds > 60 or elapsed > 86_400 or (half and int(hour) > 12):
        return np.nan, np.nan
    offset = 0.0 if utc else np.nan
    if sign:
        offset = int(sign + "1") * (int(zone_hour) + int(zone_minute or 0) / 60) * HOUR
    return round(elapsed * SECOND), offset


def _plausible(instants: np.ndarray) -> np.ndarray:
    """Loggers whose clock was reset write 1970 or 1900."""
    return np.where((instants >= _EARLIEST) & (instants < _LATEST), instants, NO_TIME)
