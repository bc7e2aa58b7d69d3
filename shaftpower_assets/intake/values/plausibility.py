"""Values that cast doubt on how a column is read: by their size, or beside the other columns."""

from dataclasses import replace

import numpy as np

from shaftpower_assets.columns import COLUMNS, DRAFTS, DURATIONS, POWER, SPEEDS
from shaftpower_assets.intake.arrays import typical
from shaftpower_assets.intake.columns.reading import CONVENTION, HEADER, SETTINGS, Reading, as_toml
from shaftpower_assets.intake.crosscheck.units import Misreading, find_misreadings
from shaftpower_assets.intake.formats.raw_table import rough_numbers
from shaftpower_assets.intake.opening import OpenFile
from shaftpower_assets.intake.pace import under_way
from shaftpower_assets.intake.values.cells import Values
from shaftpower_assets.intake.values.fuel import fuel_sums
from shaftpower_assets.messages import Message, say
from shaftpower_assets.units import UNDER_WAY_KN

# Fewer values than this can be all small or all whole by chance.
ENOUGH = 8


def negative_columns(values: dict[str, np.ndarray]) -> list[str]:
    """Columns that are mostly well below zero. A sensor's offset in port is not."""
    floors = dict.fromkeys((*SPEEDS, *DRAFTS), -UNDER_WAY_KN) | {POWER: -200}
    return [name for name in values if name in floors and typical(values[name]) < floors[name]]


def question_from_size(reading: Reading, values: np.ndarray, file: Values) -> Reading:
    """The reading, with a question if its values cast doubt on a unit that nobody declared."""
    if reading.question or reading.basis == SETTINGS:
        return reading
    if reading.is_optional:
        unreadable = max(np.count_nonzero(file.unreadable[h]) for h in reading.headers)
        if unreadable > np.count_nonzero(~np.isnan(values)):
            return reading.asking(say("questions.no_numbers"))
        if reading.column in DURATIONS and typical(values / np.fmax(file.rows.elapsed_h, 25)) > 2:
            return reading.asking(say("questions.too_long"), counts="running_total|period")
    if reading.unit == "h" and len(reading.headers) == 1:
        reading = reading.asking(_about_hours(values, reading.header, file))
    if reading.column == POWER and file.speed_kn is not None:
        at_speed = typical(values[file.speed_kn > 3 * UNDER_WAY_KN])
        # Under a header that says kW, only a thousands mark read as a decimal is in doubt.
        if 0 < at_speed < (20 if reading.basis == HEADER else 100):
            return reading.asking(say("questions.too_small", value=at_speed))
    if reading.basis == HEADER or (reading.basis != CONVENTION and reading.column != POWER):
        return reading
    if reading.unit == "beaufort" and file.off_scale[reading.header] > 0.1 * len(values):
        return reading.asking(say("questions.not_beaufort"))
    return reading.asking(_about_size(reading, values))


def _about_hours(values: np.ndarray, header: str, file: Values) -> Message | None:
    is_about_one = 0.8 < typical(values) < 1.1 and not np.any(values > 1.1)
    if is_about_one and typical(file.rows.elapsed_h) > 22:
        return say("questions.days")
    minutes = np.round(values[values > 0][:5000] % 1 * 100)
    minutes = minutes[~np.isin(minutes, (0, 25, 50))]
    is_odd = len(minutes) >= 1.5 * ENOUGH and minutes.max() < 60
    is_unclear = is_odd and ":" not in str(file.cells[header][:5000].to_pylist())
    return say("questions.minutes") if is_unclear else None


def _about_size(reading: Reading, values: np.ndarray) -> Message | None:
    middle = typical(values)
    if middle > COLUMNS[reading.column].limits[1] and np.count_nonzero(values[:100_000] > 0) >= 3:
        return say("questions.too_large", value=middle, unit=reading.unit)
    known = values[~np.isnan(values)]
    if len(known) < ENOUGH or len(np.unique(known[:5000])) <= 2:
        return None
    if reading.quantity == "direction" and known.min() >= 0 and known.max() <= 16:
        return say("questions.points")
    is_douglas = reading.quantity == "wave height" and middle >= 3 and not np.any(known % 1)
    return say("questions.douglas") if is_douglas else None


def ask_about_misreadings(values: Values, file: OpenFile, free: list[str]) -> None:
    """Give each such reading its question, unless vessel.toml has answered it."""
    stated = {n: array for n, array in values.columns.items() if n not in file.layout.momentary}
    stated |= fuel_sums(values.columns) | {"time": values.rows.utc, "vessel": values.rows.ships}
    for found in find_misreadings(stated):
        for reading in values.of(found.column):
            other = _agreeing_header(reading.column, values, file, free)
            asked = _asking(reading, found, other)
            values.readings[values.readings.index(reading)] = asked
            if asked.question and asked.is_optional:
                values.leave_out(found.column)


def _agreeing_header(column: str, values: Values, file: OpenFile, free: list[str]) -> str | None:
    """For a speed, the header that is not read and agrees with the other speed."""
    others = [values.columns[name] for name in SPEEDS if name != column and name in values.columns]
    if column not in SPEEDS or not others:
        return None
    cells = file.table.read_beside(values.cells, free)
    ratios = {h: typical(rough_numbers(cells[h]) / under_way(others[0])) for h in cells}
    return next((header for header, ratio in ratios.items() if abs(ratio - 1) < 0.1), None)


def _asking(reading: Reading, found: Misreading, other: str | None) -> Reading:
    is_answered = reading.counts if found.counts else reading.basis == SETTINGS
    if is_answered:
        return reading
    if found.counts:
        return reading.asking(say("questions.running_total"), counts=f"{found.counts}|period")
    line = as_toml([reading])
    if other:
        return reading.asking(say("questions.other_speed", header=other, line=line), header=other)
    rate = say("crosscheck.rate", times=1 / found.factor, unit=found.unit)
    evidence = say("crosscheck.unit", unit=found.unit) if found.read_as == found.column else rate
    question = say("questions.misread", evidence=evidence, line=line)
    # The unit that was found supposes that the column was read in the vocabulary's.
    choices = {"unit": found.unit} if reading.unit == COLUMNS[reading.column].unit else {}
    return replace(reading, column=found.read_as).asking(question, **choices)
