"""Which of a file's columns give each row's time, on which clock, and that clock's zones."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from shaftpower_assets.intake.columns.headers import split_unit
from shaftpower_assets.intake.columns.reading import Reading
from shaftpower_assets.intake.columns.words import OTHER_ROLE, plain, words
from shaftpower_assets.intake.formats.raw_table import Cells, RawTable, factorize, share_matching
from shaftpower_assets.intake.pace import RowOrder
from shaftpower_assets.intake.values.labels import read_labels
from shaftpower_assets.intake.values.times import NO_TIME, Times, parse_times
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.sources import DateOrder, Source, zone_named

Labels = dict[str, Reading]  # by column
_OFFSET = r":\d\d\s*[-+Z]"
_CLOCK = r"^\d\d?:\d\d"
_MIDNIGHT = "00:00(:00)?$"
_LOCAL = r"local|lt$|^lt|smt|(utc|gmt)\d|ships?time|boardtime"
_TIME_OF_DAY = r"(?i)^(\d\d?:\d\d.*|\d{1,4}|0?\.\d+|\d\d?[.h]?\d\d\s*([a-z(].*)?|noon)$"
_ZONE = re.compile(
    r"\(?(?P<name>utc|gmt|zd|z|lt)?\s*(?P<sign>[-+]?)\s*(?P<hours>\d\d?)"
    r"(?::?(?P<minutes>[0-5]\d)(?::00)?|[.,](?P<fraction>\d\d?))?"
    r"\s*(?:h|hrs?|hours)?\s*(?P<side>[ew]?)\)?"
)


@dataclass(frozen=True)
class Clock:
    times: Times
    headers: Sequence[str] = ()  # of the dates, and of their times of day if those stand apart
    zone: Reading | None = None  # the column of zones, if it applies
    is_zone_known: bool = True  # from the header, the cells' own offsets or vessel.toml
    question: Message | None = None


def read_clock(
    labels: Labels, cells: Cells, source: Source, ships: np.ndarray, order: DateOrder | None
) -> Clock:
    """`order` is the order of dates that the source's other files show."""
    if not (headers := _time_headers(labels, cells)):
        return Clock(Times(np.full(len(ships), NO_TIME), fault=say("reading.no_time")))
    columns = [cells[header] for header in headers]
    has_offsets = share_matching(columns[-1][:9], _OFFSET) > 0
    is_utc = has_offsets or ("utc" in words(headers[-1]) and not _is_local(headers[-1]))
    default = zone_named(source.time_zone) if source.time_zone else None
    to_utc = partial(in_zone, zone=default) if default else None
    zone = None if is_utc else _zone_column(labels, cells)
    if zone:
        to_utc = partial(_by_row, zone=zone, cells=cells, default=default, ships=ships)
    times = parse_times(*columns, to_utc=to_utc, declared=source.date_order, borrowed=order)
    unzoned = [] if to_utc or has_offsets else headers
    local = [header for header in unzoned if is_local_time(header, cells[header])]
    question = say("values.local_time", header=local[0]) if local else None
    return Clock(times, headers, zone, is_utc or bool(default), question)


def _time_headers(labels: Labels, cells: Cells) -> list[str]:
    headers = [labels[name].header for name in ("date", "time") if name in labels]
    if len(headers) < 2:
        return headers
    dates, times = (cells[header] for header in headers)
    # A name that is only likely does not outrank dates that have their own times.
    if labels["time"].is_optional and share_matching(dates, r"[1-9]\d?:\d\d"):
        return headers[:1]
    is_split = share_matching(times, _TIME_OF_DAY) >= 0.5 or not share_matching(times, ".")
    return headers if is_split else headers[1:]


def is_local_time(header: str, cells: pa.ChunkedArray) -> bool:
    """Times are UTC, unless their header or their cells say otherwise and give no offset."""
    is_marked = _is_local(header) or share_matching(cells[:99], r"(?i)(lt|smt)\W*$") > 0
    return is_marked and not share_matching(cells, _OFFSET)


def _is_local(header: str) -> bool:
    in_a_zone = re.fullmatch(r"(?!utc|gmt|iso)[a-z]{2,3}t", plain(split_unit(header)[1]))
    return bool(in_a_zone or re.search(_LOCAL, plain(header)))


def _zone_column(labels: Labels, cells: Cells) -> Reading | None:
    zone = labels.get("time_zone")
    if not zone or zone.is_declared:
        return zone
    names = read_labels(cells[zone.header])
    is_vague = zone.is_optional or words(zone.header) == ("zone",)  # perhaps an ECA
    return zone if (holds_zones(names) if is_vague else names.notna().any()) else None


def _is_zd(zone: Reading) -> bool:
    return not {"zd", "description"}.isdisjoint(words(zone.unit or zone.header))


def check_zone_signs(zone: Reading, cells: Cells, longitude_deg: np.ndarray | float) -> Reading:
    """The zone's reading, with a question if its signs are those of the other hemisphere."""
    texts, places = factorize(cells[zone.header])
    named = (zone_in(text, _is_zd(zone)) for text in texts)
    hours = pd.to_timedelta([one and one.utcoffset(None) for one in named]).total_seconds() / 3600
    agreement = (hours[places] * longitude_deg)[abs(hours[places]) > 1]
    is_opposite = np.count_nonzero(agreement < 0) > 4 * np.count_nonzero(agreement > 0)
    return zone.asking(say("questions.zone_signs")) if is_opposite and not zone.unit else zone


def find_times(table: RawTable, free: list[str]) -> list[Reading]:
    """Where no header names the time: the only column of dates, with its times of day; or ask."""
    headers = [header for header in free if not OTHER_ROLE.intersection(words(header))]  # no ETA
    cells = {header: column[:200] for header, column in table.read(headers).items()}
    if not (dated := [header for header in headers if _holds_dates(cells[header])]):
        return []
    written = [header for header in dated if _are_written(cells[header])]
    first = (written or dated)[0]
    question = None if len(written) == 1 else say("questions.time")
    has_times = share_matching(cells[first], r"\d:\d\d") > share_matching(cells[first], _MIDNIGHT)
    after = [] if has_times else headers[headers.index(first) + 1 :][:2]
    clocks = [Reading("time", (h,)) for h in after if share_matching(cells[h], _CLOCK) > 0.8]
    dates = Reading("date" if clocks else "time", (first,))
    return [dates.asking(question, header="|".join(written or dated)), *clocks[:1]]


def _holds_dates(cells: pa.ChunkedArray) -> bool:
    if share_matching(cells, r"(\d\D*){4}") < 0.8:
        return False
    utc = parse_times(cells, borrowed="day_first").utc
    known = utc[~np.isnat(utc)].view("int64")
    # A counter of five or ten digits could pass for a date, but seldom at an even pace.
    steps = np.diff(np.unique(known))
    is_paced = len(steps) > 1 and np.mean(np.abs(steps / np.median(steps) - 1) < 0.05) > 0.7
    return 2 * len(known) > len(cells) and bool(is_paced or _are_written(cells))


def _are_written(cells: pa.ChunkedArray) -> bool:
    """As dates, and not as mere numbers."""
    return share_matching(cells, r"^\d*([.,]\d*)?$") < 0.5


def zone_in(text: str, is_zd: bool) -> tzinfo | None:
    """The zone that a cell names. A zone description (ZD) of −8 is UTC+8."""
    cleaned = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    if cleaned.casefold() in ("utc", "gmt", "z"):
        return zone_named(None)
    if not (found := _ZONE.fullmatch(cleaned.casefold())):
        with suppress(KeyError, ValueError, OSError):
            return zone_named(cleaned) if re.fullmatch(r"[A-Za-z]+(/[\w+-]+)+", cleaned) else None
        return None
    # No zone is 0.3 or 0.45 of an hour from a whole one, so those are minutes.
    fraction = (found["fraction"] or "").ljust(2, "0")
    minutes = int(found["minutes"] or 0) + int(fraction) * (1 if fraction in ("30", "45") else 0.6)
    hours = int(found["hours"]) + minutes / 60
    if hours > 14 or round(minutes, 6) % 15:
        return None
    is_west = found["sign"] == "-" or found["side"] == "w"
    if not found["side"] and (found["name"] == "zd" or (is_zd and not found["name"])):
        is_west = not is_west
    return timezone(timedelta(hours=-hours if is_west else hours))


def holds_zones(names: pd.Categorical) -> bool:
    counts = names.value_counts()
    return sum(n for name, n in counts.items() if zone_in(name, False)) > 0.8 * counts.sum()


def _by_row(
    local: np.ndarray, zone: Reading, cells: Cells, default: tzinfo | None, ships: np.ndarray
) -> np.ndarray:
    """UTC by each row's zone. A blank has the `default`, or else keeps its ship's last zone."""
    order = RowOrder(local, ships).order
    names = pd.Series(read_labels(cells[zone.header])[order], order)
    names = names if default else names.groupby(ships[order]).ffill()
    utc = in_zone(local, default).copy() if default else np.full(len(local), NO_TIME)
    for name, at in names.groupby(names, observed=True).groups.items():
        named = zone_in(name, _is_zd(zone))
        utc[at] = in_zone(local[at], named) if named else NO_TIME
    return utc


def in_zone(local: np.ndarray, zone: tzinfo) -> np.ndarray:
    localise = partial(pd.DatetimeIndex(local).tz_localize, zone, nonexistent="NaT")
    with suppress(ValueError):
        # When clocks go back, only the order of the rows tells the repeated hour's halves apart.
        return localise(ambiguous="infer").tz_convert(None).to_numpy()
    return localise(ambiguous="NaT").tz_convert(None).to_numpy()
