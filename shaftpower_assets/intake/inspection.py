"""How a file's cells would be read, and what is in doubt, before anything is refused."""

from itertools import chain

import numpy as np

from shaftpower_assets.columns import COLUMNS, FUEL, FUEL_LEFT_OUT, POSITION
from shaftpower_assets.intake.columns.layouts import grade_header
from shaftpower_assets.intake.columns.mapping import map_headers
from shaftpower_assets.intake.columns.reading import Reading, as_toml, headers_of
from shaftpower_assets.intake.opening import OpenFile
from shaftpower_assets.intake.pace import RowOrder
from shaftpower_assets.intake.values.clocks import Labels, check_zone_signs, find_times, read_clock
from shaftpower_assets.intake.values.derivation import without_redundant
from shaftpower_assets.intake.values.labels import labels_of
from shaftpower_assets.intake.values.measurements import read_values
from shaftpower_assets.intake.values.plausibility import ask_about_misreadings
from shaftpower_assets.intake.values.unread import ask_about, ship_column, suspects_among
from shaftpower_assets.messages import say
from shaftpower_assets.settings.sources import DateOrder


class Inspection:
    """A file's readings, their values, and the questions that they raise.

    Attributes:
        labels: the vocabulary's columns of text.
        ships: those that rows with a time name. A remark below the table names none.
        unread: headers that are not read but look as if they matter, each with a question.
        questions: what the user has to decide before the file can be read.
        doubts: what is left out until the user decides, while the rest of the file is read.
    """

    def __init__(self, file: OpenFile, borrowed: DateOrder | None = None) -> None:
        """`borrowed` is the order of dates that the source's other files show."""
        self.file = file
        mapped, free = map_headers(file.table.headers, file.source, file.layout)
        is_timed = any(reading.column in ("time", "date") for reading in mapped)
        times = [] if is_timed else find_times(file.table, free)
        suspects = suspects_among(free, mapped + times)
        readings = without_redundant(mapped + times, fill_gaps=bool(file.layout.momentary))
        labels = {r.column: r for r in reversed(readings) if COLUMNS[r.column].is_label}
        readings = [reading for reading in readings if reading.column not in labels]

        numbers = headers_of(readings)
        texts = [*headers_of(labels.values()), *chain(*suspects.values())]
        texts += headers_of(r for r in readings if r.column in POSITION and len(r.headers) > 1)
        texts += filter(None, (grade_header(header, free) for header in numbers))
        texts += numbers if file.source.decimal == "," and file.table.delimiter else []
        cells = file.table.read(texts, numbers)

        self.labels = labels_of(labels, cells, file.source)
        names = self.labels.get("vessel")
        ships = np.zeros(len(cells.lines), "i1") if names is None else names.codes
        self.clock = read_clock(labels, cells, file.source, ships, borrowed)
        utc = self.clock.times.utc
        self.ships = [] if names is None else list(names[~np.isnat(utc)].dropna().unique())
        self.values = read_values(cells, readings, file.source, RowOrder(utc, ships))
        self.values.notes += file.table.notes
        self.values.notes += [say("values.only_times", header=found.header) for found in times[:1]]
        self._ask(labels, suspects, free)
        self.unused_headers = file.table.other_headers(headers_of(self.readings))

    def _ask(self, labels: Labels, suspects: dict[str, list[str]], free: list[str]) -> None:
        """Add the questions that take several columns to see, and sort them all."""
        values = self.values
        self.unread = list(ask_about(suspects, values, self.clock))
        if not any(reading.column == "vessel" for reading in self.unread):
            self.unread += ship_column(self.file.table, free, values)
        ask_about_misreadings(values, self.file, free)
        for column in {r.column for r in self.unread + values.readings if r.question} & {*FUEL}:
            values.leave_out(column)
            values.columns[FUEL_LEFT_OUT] = np.ones(len(values.cells.lines))
        used = [labels[name] for name in COLUMNS if name in labels and name != "time_zone"]
        if self.clock.zone:
            longitude_deg = values.columns.get("longitude_deg", 0)
            used.append(check_zone_signs(self.clock.zone, values.cells, longitude_deg))
        self.readings: list[Reading] = used + values.readings
        asked = [reading for reading in self.readings + self.unread if reading.question]
        self.questions = [reading for reading in asked if not reading.is_optional]
        self.doubts = [reading for reading in asked if reading.is_optional]

    def answer(self, asked: Reading) -> str:
        """The line for vessel.toml that settles a question, with the choices in it."""
        if "header" in asked.choices:
            return as_toml([asked])
        return as_toml([asked, *(r for r in self.values.of(asked.column) if r is not asked)])
