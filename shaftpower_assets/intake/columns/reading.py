"""How one column is read, and how that is written in vessel.toml."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from shaftpower_assets.columns import COLUMNS, FUEL
from shaftpower_assets.fuels import UNKNOWN_GRADE, grade_name
from shaftpower_assets.intake.columns.fuel_headers import fuel_header
from shaftpower_assets.messages import Message, say
from shaftpower_assets.units import UNITS

SETTINGS = "vessel.toml"
HEADER = "the header"
CONVENTION = "convention"


@dataclass(frozen=True)
class Reading:
    """How one column is read from one header, or from one for each shaft or fuel."""

    column: str
    headers: tuple[str, ...]
    unit: str = ""
    basis: str = ""  # where the unit comes from
    convention: str | None = None
    missing: tuple[float | str, ...] = ()
    counts: str | None = None
    grade: str | None = None
    density_kg_l: float | None = None
    is_declared: bool = False
    is_optional: bool = False  # a question leaves the column out, and does not refuse the file
    question: Message | None = None  # why the user has to decide
    choices: dict[str, object] = field(default_factory=dict)  # the settings that would answer it

    @property
    def header(self) -> str:
        """The first, which is usually the only one."""
        return self.headers[0]

    @property
    def quantity(self) -> str:
        return COLUMNS[self.column].quantity

    @property
    def doubt(self) -> Message:
        headers = " + ".join(map(quoted, self.headers))
        return say("questions.about", headers=headers, question=self.question)

    def asking(self, question: Message | None, **choices: object) -> "Reading":
        """With a question, unless it has one. Without `choices`, it is about the unit."""
        if self.question or not question:
            return self
        choices = choices or {"unit": "|".join(UNITS[self.quantity])}
        return replace(self, question=question, choices=choices)

    def grade_of(self, header: str) -> str:
        if self.grade:
            return grade_name(self.grade)
        fuel = fuel_header(header)
        return fuel.grade if fuel else UNKNOWN_GRADE


def headers_of(readings: Iterable[Reading]) -> list[str]:
    return [header for reading in readings for header in reading.headers]


def as_toml(readings: Sequence[Reading], with_unit: bool = True) -> str:
    """One column's line for vessel.toml, with the choices in place of what is undecided."""
    listed = readings if readings[0].column in FUEL else readings[:1]
    entries = [_entry(reading, with_unit) for reading in listed]
    value = entries[0] if len(entries) == 1 else f"[{', '.join(entries)}]"
    return f"{readings[0].column} = {value}"


def _entry(reading: Reading, with_unit: bool) -> str:
    header = reading.headers if len(reading.headers) > 1 else reading.header
    fields: dict[str, object] = {"header": header}
    if with_unit and (reading.unit or not COLUMNS[reading.column].is_label):
        fields["unit"] = reading.unit or "|".join(UNITS[reading.quantity])
    if reading.convention:
        fields["convention"] = reading.convention
    fields |= reading.choices
    if len(fields) == 1 and isinstance(fields["header"], str):
        return quoted(fields["header"])
    body = ", ".join(f"{key} = {quoted(value)}" for key, value in fields.items())
    return f"{{ {body} }}".replace('"<number>"', "<number>")


def quoted(value: object) -> str:
    """Text, or a list of it, as TOML."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
