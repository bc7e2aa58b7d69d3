"""A file's readings to the vocabulary's values, with the questions that those values raise."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shaftpower_assets.columns import COLUMNS, DURATIONS, FLOW_OF, FUEL, POSITION, SPEEDS
from shaftpower_assets.fuels import UNKNOWN_GRADE, grade_name
from shaftpower_assets.intake.arrays import filled, typical
from shaftpower_assets.intake.columns.fuel_headers import fuel_header, grade_within
from shaftpower_assets.intake.columns.layouts import OVD, grade_header
from shaftpower_assets.intake.columns.mapping import COUNTED
from shaftpower_assets.intake.columns.reading import SETTINGS, Reading, headers_of
from shaftpower_assets.intake.formats.raw_table import Cells, share_matching
from shaftpower_assets.intake.inbox import Refused
from shaftpower_assets.intake.pace import RowOrder
from shaftpower_assets.intake.values import fuel
from shaftpower_assets.intake.values.cells import Values
from shaftpower_assets.intake.values.labels import read_labels
from shaftpower_assets.intake.values.numbers import BLANKS, compass_deg
from shaftpower_assets.intake.values.plausibility import ENOUGH, question_from_size
from shaftpower_assets.messages import say
from shaftpower_assets.settings.sources import Source
from shaftpower_assets.units import BY_VOLUME, UNDER_WAY_KN

# What is plausible for the other columns depends on these.
_FIRST = (*SPEEDS, "report_h", "period_h", "fuel_density_kg_l")

# More than any ship does in an hour: for time and turns outright, for distance by each knot, and
# for work and fuel by each knot cubed (20 kW, at 200 g/kWh).
_MOST_AN_HOUR = {"duration": 1.3, "count": 90_000, "distance": 2, "energy": 20, "mass": 0.004}
_EXPONENT = {"distance": 1, "energy": 3, "mass": 3}  # of the speed
_SLOWEST_KN, _FAST_KN = 10, 20
# So many steps in one direction are not chance.
_CERTAIN_STEPS = 20

# Positions as navigators write them.
_NUMBER = r"\d+(?:\.\d*)?"
_POSITION = (
    rf"^(?P<before>[NSEW]?)\s*(?P<minus>-?)\+?(?P<degrees>{_NUMBER})"
    rf"(?:[^\w.]+(?P<minutes>{_NUMBER}))?(?:[^\w.]+(?P<seconds>{_NUMBER}))?"
    r"[^\w]*(?P<after>[NSEW]?)\W*$"
)
_TIDYING = (
    (r"(N|S)(?:ORTH|OUTH)|(E|W)(?:AST|EST)", r"\1\2"),
    (r"DEG|MIN|º", " "),
    (",", "."),
    ("−", "-"),
    (r"^(\D*\d+)\.(\d\d)\.(\d)", r"\1 \2.\3"),  # 12.34.5N
)


def read_values(cells: Cells, readings: list[Reading], source: Source, rows: RowOrder) -> Values:
    values = Values(cells, headers_of(readings), source, rows)
    _read_positions([reading for reading in readings if reading.column in POSITION], values)
    others = [reading for reading in readings if reading.column not in POSITION]
    for reading in sorted(others, key=lambda r: (*_FIRST, r.column).index(r.column)):
        # A log's "running hours" or "elapsed time" are no row's own period.
        if not (reading.column in DURATIONS and reading.is_optional and rows.is_log):
            values.readings.append(_read(reading, values))
    for column in filter(values.of, FUEL):
        _sum_fuel(column, values)
    _add_wind_direction(values)
    return values


def _read(reading: Reading, values: Values) -> Reading:
    """Add one reading's values. It comes back with any question."""
    for header in reading.headers:
        is_minutes = reading.column in DURATIONS and header != reading.header
        unit = "min" if is_minutes else reading.unit
        try:
            values.by_header[header] = values.read(replace(reading, headers=(header,), unit=unit))
        except Refused as error:
            if not reading.is_optional:
                raise
            return reading.asking(say("questions.unreadable", cause=error.message))
        if reading.quantity in COUNTED and not is_minutes:
            reading = _per_period(reading, header, values)
    if reading.column in FUEL:
        reading = _in_tonnes(reading, values)
    elif reading.basis == OVD.name:  # its template has columns for engines that are not fitted
        blank = [h for h in reading.headers[1:] if np.isnan(values.by_header[h]).all()]
        values.notes += [say("values.not_fitted", header=header) for header in blank]
        reading = replace(reading, headers=tuple(h for h in reading.headers if h not in blank))
    joined = values.combined(reading)
    reading = question_from_size(reading, joined, values)
    if reading.column not in FUEL and not (reading.question and reading.is_optional):
        earlier = values.columns.get(reading.column)
        values.columns[reading.column] = joined if earlier is None else filled(earlier, joined)
    return reading


def _in_tonnes(reading: Reading, values: Values) -> Reading:
    """Turn litres into tonnes, and a figure for 24 hours into the flow that it is."""
    if reading.unit in BY_VOLUME:
        logged = values.columns.get("fuel_density_kg_l") if len(reading.headers) == 1 else None
        density = reading.density_kg_l or logged
        if density is None:
            return reading.asking(say("questions.density"), density_kg_l="<number>")
        values.by_header |= {h: values.by_header[h] * density for h in reading.headers}
    said = [fuel_header(header) for header in reading.headers]
    hours = values.columns.get("period_h", values.columns.get("report_h"))
    may_be_rate = reading.column in FLOW_OF and all(one and one.says_a_day for one in said)
    if reading.basis == SETTINGS or hours is None or not may_be_rate:
        return reading
    speed_kn = np.nan * hours if values.speed_kn is None else values.speed_kn
    is_rate = fuel.is_daily_rate(values.combined(reading), hours, speed_kn)
    if is_rate is None:
        return reading.asking(say("questions.daily_rate"), unit="t|t/day")
    if not is_rate:
        return reading
    values.by_header |= {h: values.by_header[h] * 1000 / 24 for h in reading.headers}
    return replace(reading, column=FLOW_OF[reading.column], unit=f"{reading.unit}/day")


def _add_wind_direction(values: Values) -> None:
    """A wind is named for where it comes from, so `NE 4` needs no convention."""
    if values.of("wind_from_deg") or values.of("wind_angle_deg"):
        return
    for reading in values.of("wind_speed_ms")[:1]:
        cells = values.cells[reading.header]
        from_deg = compass_deg(cells) if cells.type == pa.string() else np.nan
        if not np.isnan(from_deg).all():
            is_read = ~np.isnan(values.combined(reading))
            values.columns["wind_from_deg"] = np.where(is_read, from_deg, np.nan)


def _sum_fuel(column: str, values: Values) -> None:
    """Add one consumer's fuel of each grade, unless there is a question about it."""
    readings = values.of(column)
    if any(reading.question for reading in readings):
        return
    grades = {h: reading.grade_of(h) for reading in readings for h in reading.headers}
    try:
        amounts = fuel.counted_once(readings, values.by_header)
    except Refused as error:
        unclear = readings[0].asking(error.message, header=tuple(grades))
        values.readings[values.readings.index(readings[0])] = unclear
        return
    parts = defaultdict(list)
    for header, tonnes in amounts.items():
        named = grade_header(header, list(values.cells))
        if not named or any(reading.grade for reading in readings):
            parts[grades[header]].append(tonnes)
            continue
        name_of = grade_within if grades[header] == UNKNOWN_GRADE else grade_name
        by_row = pd.Series(read_labels(values.cells[named]), dtype="str")
        by_row = by_row.map(name_of, na_action="ignore").fillna(grades[header]).to_numpy()
        for grade in dict.fromkeys(by_row[~np.isnan(tonnes)]):
            parts[grade].append(np.where(by_row == grade, tonnes, np.nan))
        if np.any(tonnes[by_row == UNKNOWN_GRADE] > 0):
            values.notes.append(say("values.no_grade", header=named))
    is_spoilt = np.any([values.unreadable[header] for header in grades], axis=0)
    sums = {grade: np.where(is_spoilt, np.nan, fuel.add_up(part)) for grade, part in parts.items()}
    values.columns |= fuel.as_stored(column, sums)


def _per_period(reading: Reading, header: str, values: Values) -> Reading:
    """Difference a header's values if they are a counter's. Its reading may get a question.

    A running total that is too short to show itself here is left to the cross-check.
    """
    rows = values.rows
    if reading.counts == "period" or reading.question or not len(rows.order):
        return reading
    meter = values.by_header[header]
    speed_kn = values.speed_kn
    hours = np.full(len(meter), rows.step_h)
    if reading.quantity == "duration":
        hours = np.fmax(hours, rows.elapsed_h)
    elif stated := [values.columns[name] for name in DURATIONS if name in values.columns]:
        hours = np.where(np.isnan(stated[-1]), hours, np.fmax.reduce(stated))
        hours = np.fmax(hours, rows.step_h / 24)
    # The most that each row's meter amount could be, to which it is also about proportional.
    knots = np.fmax(_FAST_KN if speed_kn is None else speed_kn, _SLOWEST_KN)
    scale = _MOST_AN_HOUR[reading.quantity] * hours * knots ** _EXPONENT.get(reading.quantity, 0)
    # The meter of one grade, or of a boiler, may stand still at sea. The main engine's cannot.
    is_engines = reading.column == "fuel_t" and reading.grade_of(header) == UNKNOWN_GRADE
    must_move = is_engines and speed_kn is not None and typical(speed_kn) > UNDER_WAY_KN
    declared = reading.counts
    kind, is_sure = (declared, True) if declared else _kind(meter, scale, rows, must_move)
    if kind == "period" or (kind == "remaining" and reading.quantity != "mass" and not declared):
        return reading
    if not is_sure:
        return reading.asking(say(f"questions.{kind}"), counts=f"{kind}|period")
    values.notes.append(say(f"values.{kind}", header=header))
    values.by_header[header] = _differenced(meter, kind, scale, rows, np.fmax(hours, rows.step_h))
    return reading


def _kind(
    values: np.ndarray, scale: np.ndarray, rows: RowOrder, must_move: bool
) -> tuple[str, bool]:
    """Whether values are of the `period`, a `running_total` or `remaining`; and if that is sure."""
    steps = rows.change(values)
    rises, falls = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    is_oversize = 2 * np.count_nonzero(values > scale) > np.count_nonzero(values > 0)
    if not (moves := max(rises, falls)):
        return "running_total" if is_oversize and rows.is_log and not must_move else "period", True
    share = moves / (rises + falls)
    kind, is_move = ("running_total", steps > 0) if rises > falls else ("remaining", steps < 0)
    step = float(np.median(np.abs(steps / scale)[is_move]))
    if is_oversize and step <= 1 and share >= 0.8 and (moves > 1 or rows.is_log):
        return kind, moves > 3 or rows.is_log
    # A ship that steadily speeds up or slows down is no counter.
    along = (rows.change(scale) * steps)[is_move]
    if moves >= _CERTAIN_STEPS and share >= 0.85 and np.sum(along > 0) <= 9 * np.sum(along < 0):
        return kind, step > 0.005
    return "period", True


def _differenced(
    values: np.ndarray, kind: str, scale: np.ndarray, rows: RowOrder, hours: np.ndarray
) -> np.ndarray:
    """Each period's own amount. It is unknown after a missing row, and across a bunkering."""
    steps = rows.change(values) * (1 if kind == "running_total" else -1)
    amounts = np.where((steps >= 0) & (rows.elapsed_h <= 1.5 * hours + 1e-9), steps, np.nan)
    amounts[steps == 0] = 0
    if kind == "running_total" and np.any(amounts > 0):
        # A total that starts, or starts again, from zero holds just its first period.
        usual = np.median((amounts / scale)[amounts > 0])
        is_first = ((rows.previous < 0) | (steps < 0)) & (values <= 1.5 * usual * scale)
        amounts = np.where(is_first, values, amounts)
    return amounts


def _read_positions(readings: list[Reading], values: Values) -> None:
    """Add the latitudes and longitudes, unless there is a question about either."""
    if any(reading.question for reading in readings):
        values.readings += [replace(reading, is_optional=True) for reading in readings]
        return
    read = [_degrees(values.cells, reading) for reading in readings]
    samples = [degrees[np.isfinite(degrees)][:5000] for degrees, _, _ in read]
    # NMEA's 3511.38 is 35°11.38'. Near the equator only the longitude shows it.
    limits = [100 if reading.column == "latitude_deg" else 361 for reading in readings]
    is_nmea = np.greater_equal([typical(np.abs(known)) for known in samples], limits).any()
    # Due north, one of the two may well stay whole.
    is_whole = not any(np.any(known % 1) for known in samples)
    for reading, known, (degrees, has_side, is_split) in zip(readings, samples, read, strict=True):
        if reading.basis == SETTINGS:
            pass
        elif (is_nmea or is_split) and len(known) and not (has_side or np.any(known < 0)):
            reading = reading.asking(say("questions.no_hemisphere"))
        elif is_nmea:
            reading = replace(reading, unit="ddmm")
        elif len(known) >= ENOUGH and is_whole and not has_side:
            reading = reading.asking(say("questions.whole_degrees"))
        values.readings.append(replace(reading, is_optional=True))
        values.by_header[reading.header] = values.normalise(degrees, reading)
    if not any(reading.question for reading in values.readings):
        values.columns |= {r.column: values.by_header[r.header] for r in readings}


def _degrees(cells: Cells, reading: Reading) -> tuple[np.ndarray, bool, bool]:
    """Degrees, infinite if unreadable; whether they name a hemisphere, and are in pieces."""
    first, *rest = (cells[header] for header in reading.headers)
    if first.type != pa.string():
        return first.to_numpy(), False, False
    # Decimal degrees have no minutes, so numbers beside them are something else.
    is_split = bool(rest) and not share_matching(first, r"[.,]\d*[1-9]")
    rest = [piece for piece in rest if is_split or not share_matching(piece, r"\d")]
    texts = pc.utf8_trim_whitespace(pc.utf8_upper(pc.binary_join_element_wise(first, *rest, " ")))
    for pattern, replacement in _TIDYING:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    found = pc.extract_regex(texts.combine_chunks(), _POSITION)
    numbers = (found.field(name) for name in ("degrees", "minutes", "seconds"))
    degrees, minutes, seconds = (np.array(pc.utf8_lpad(n, 1, "0").cast("double")) for n in numbers)
    side = np.array(pc.binary_join_element_wise(found.field("before"), found.field("after"), ""))
    positive, negative = "NS" if reading.column == "latitude_deg" else "EW"
    is_negative = (side == negative) | np.array(pc.equal(found.field("minus"), "-"))
    values = np.where(is_negative, -1, 1) * (degrees + minutes / 60 + seconds / 3600)
    is_sound = (np.maximum(minutes, seconds) <= 60) & ((degrees % 1 == 0) | (minutes == 0))
    is_sound &= np.array(found.is_valid()) & np.isin(side, ["", positive, negative])
    has_side = bool(np.any(side != ""))
    if has_side:
        codes = COLUMNS[reading.column].missing_codes
        is_sound &= (side != "") | is_negative | np.isin(values, codes)
    is_blank = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(first)), pa.array(BLANKS)).to_numpy()
    return np.select([is_blank, is_sound], [np.nan, values], np.inf), has_side, is_split
