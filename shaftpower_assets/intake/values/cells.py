"""A file's cells to values in the vocabulary's units and conventions."""

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, DURATIONS, FUEL, SPEEDS
from shaftpower_assets.intake.arrays import typical
from shaftpower_assets.intake.columns.reading import Reading
from shaftpower_assets.intake.columns.units import convert
from shaftpower_assets.intake.columns.words import words
from shaftpower_assets.intake.formats.raw_table import Cells
from shaftpower_assets.intake.pace import RowOrder
from shaftpower_assets.intake.rows import base_name
from shaftpower_assets.intake.values.fuel import add_up
from shaftpower_assets.intake.values.numbers import BLANKS, decimal_marks, parse_numbers
from shaftpower_assets.messages import Message
from shaftpower_assets.settings.sources import Source

NOT_MEASURED = -9999
_HUGE = 1e15  # as loggers write for an overflow
_NEAR_NORTH_DEG = 45


class Values:
    """A file's columns of numbers as far as they are read, and the cells that could not be."""

    def __init__(self, cells: Cells, headers: list[str], source: Source, rows: RowOrder) -> None:
        self.cells = cells
        self.rows = rows
        self._missing = source.missing
        columns = [cells[header] for header in headers]
        self._marks = {str(source.decimal)} if source.decimal else decimal_marks(columns)
        self.columns: dict[str, np.ndarray] = {}  # fuel by grade, as `fuel_t:HFO`
        self.readings: list[Reading] = []  # with the questions that values raised
        self.by_header: dict[str, np.ndarray] = {}
        self.unreadable: dict[str, np.ndarray] = {}  # by header: which rows
        self.off_scale: dict[str, int] = {}  # how many numbers are no step of a header's scale
        self.notes: list[Message] = []

    @property
    def speed_kn(self) -> np.ndarray | None:
        return next((self.columns[name] for name in SPEEDS if name in self.columns), None)

    def of(self, column: str) -> list[Reading]:
        return [reading for reading in self.readings if reading.column == column]

    def leave_out(self, column: str) -> None:
        self.columns = {n: values for n, values in self.columns.items() if base_name(n) != column}

    def combined(self, reading: Reading) -> np.ndarray:
        """The values of one reading's headers together, before any total is told from its parts."""
        parts = [self.by_header[h] for h in reading.headers if h in self.by_header]
        # Minutes that pass an hour are the whole time over again.
        if len(parts) < 2 or (reading.column in DURATIONS and typical(parts[1]) > 1):
            return parts[0] if parts else np.array([])
        if reading.column in (*FUEL, *DURATIONS):
            return add_up(parts)
        # A shaft that was not measured is unknown, not zero.
        return (np.mean if reading.column == "shaft_speed_rpm" else np.sum)(parts, axis=0)

    def read(self, reading: Reading) -> np.ndarray:
        """The first header's cells in the vocabulary's unit and convention."""
        blanks = BLANKS | {c.casefold() for c in self._codes(reading) if isinstance(c, str)}
        written = parse_numbers(self.cells[reading.header], reading, self._marks, blanks)
        return self.normalise(written, reading)

    def normalise(self, values: np.ndarray, reading: Reading) -> np.ndarray:
        """Numbers as written, infinite where unreadable, to the vocabulary's values."""
        column = COLUMNS[reading.column]
        unreadable = (values > _HUGE) | (values < -_HUGE)
        codes = [NOT_MEASURED, *column.missing_codes, *self._codes(reading)]
        absent = unreadable | np.isin(values, pd.to_numeric(codes, errors="coerce"))
        if absent.any():
            values = np.where(absent, np.nan, values)
        if reading.column == "heading_deg" and "cog" in words(reading.header):
            values = np.where(_is_no_course(values), np.nan, values)
        converted = convert(values, reading.unit or column.unit, column)
        if converted is not values:
            # OVD and others write sector 0 for calm, which has no direction.
            off_scale = np.isnan(converted) & (np.abs(values) > 0)
            self.off_scale[reading.header] = int(np.count_nonzero(off_scale))
            unreadable |= off_scale
        if column.quantity == "density":
            converted = np.where(converted > 100, converted / 1000, converted)
        self.unreadable[reading.header] = unreadable
        return _one_convention(converted, reading)

    def _codes(self, reading: Reading) -> list[float | str]:
        # North is a real heading, even where 0 means "missing".
        keeps_zero = reading.quantity in ("direction", "angle")
        return [*reading.missing, *(code for code in self._missing if code != 0 or not keeps_zero)]


def _is_no_course(values: np.ndarray) -> np.ndarray:
    """AIS sends 360 for no course. It is north only next to courses that are near north."""
    courses = pd.Series(np.where(values == 360, np.nan, values))
    off_north = np.abs((np.array([courses.ffill(), courses.bfill()]) + 180) % 360 - 180)
    return (values == 360) & (np.fmin(*off_north) > _NEAR_NORTH_DEG)


def _one_convention(values: np.ndarray, reading: Reading) -> np.ndarray:
    """Directions in [0, 360) and other angles signed. Beyond a full turn is left for the rules."""
    is_reversed = reading.convention == ("from" if "current" in reading.column else "towards")
    lowest = -180 if reading.column in ("rudder_angle_deg", "longitude_deg") else 0
    if not (lowest or reading.quantity == "direction"):
        return -values if is_reversed else values
    turn = 180 * is_reversed
    astray = np.flatnonzero((values < lowest) | (values >= lowest + 360) | bool(turn))
    astray = astray[np.abs(values[astray]) <= 360]
    if len(astray):
        values = values.copy()
        values[astray] = np.round((values[astray] + turn - lowest) % 360 + lowest, 10)
    return values
