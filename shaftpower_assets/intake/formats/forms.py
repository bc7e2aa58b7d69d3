"""Reports filled in as forms, with each value beside its label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise
from typing import NamedTuple

from shaftpower_assets.intake.columns.headers import split_unit
from shaftpower_assets.intake.columns.units import is_unit
from shaftpower_assets.intake.columns.words import PATH_SEPARATOR, plain
from shaftpower_assets.intake.formats.headings import Row, Rows, distinct, names_time, sense_of
from shaftpower_assets.intake.inbox import Refused, check_limit
from shaftpower_assets.messages import say

Cell = tuple[int, str]  # its column, and its text


class _Field(NamedTuple):
    section: str
    label: str
    value: str
    unit: str


def forms_as_rows(sheets: Sequence[Rows]) -> tuple[list[str], list[list[str]]]:
    """Headers, and a row for each form. A sheet may hold several, one below the other."""
    reports = [_report(form) for rows in sheets for form in _forms(_fields(rows))]
    units: dict[str, set[str]] = defaultdict(set)
    for report in reports:
        for name, field in report.items():
            units[name] |= {field.unit} - {""}
    check_limit(len(units), "columns")
    for name, written in units.items():
        if len(set(map(plain, written))) > 1 and sense_of(name):
            raise Refused(say("formats.forms_differ", label=name, units=sorted(written)))
    headers = [f"{name} [{min(written)}]" if written else name for name, written in units.items()]
    return headers, [[row[name].value if name in row else "" for name in units] for row in reports]


def _forms(fields: Iterator[_Field]) -> list[list[_Field]]:
    """A form ends where the label that began it comes again, once it has its date."""
    forms: list[list[_Field]] = []
    is_dated = False
    for field in dropwhile(lambda field: not sense_of(field.label), fields):
        if not forms or (is_dated and field.label == forms[0][0].label):
            forms.append([])
            is_dated = False
        forms[-1].append(field)
        is_dated |= names_time(field.label)
    return forms


def _report(form: list[_Field]) -> dict[str, _Field]:
    """A section is part of a name where it changes its meaning, or tells two labels apart."""
    repeats = Counter(field.label for field in form)
    names = []
    for field in form:
        path = f"{field.section}{PATH_SEPARATOR}{field.label}"
        matters = repeats[field.label] > 1 or sense_of(path) not in (None, sense_of(field.label))
        names.append(path if field.section and matters else field.label)
    return dict(zip(distinct(names), form, strict=True))


def _fields(rows: Rows) -> Iterator[_Field]:
    section = ""
    heads: dict[int, str] = {}  # of the small table that the row is in, by column
    for cells, below in pairwise([*map(_cells, rows), []]):
        if _is_headed(cells, heads) or (heads and len(cells) == 1):
            corner = heads.get(cells[0][0], section)
            for place, text in cells[1:]:
                path = PATH_SEPARATOR.join(filter(None, (corner, cells[0][1], heads[place])))
                yield _field("", path, [text])
            continue
        # A small table, such as fuel by consumer and grade, starts with a row of heads.
        heads = {} if any(_is_number(text) for _, text in cells) else dict(cells)
        if _is_headed(below, heads) and sum(place > below[0][0] for place in heads) > 1:
            continue
        heads = {}
        section = section if cells else ""
        for label, *values in _entries([text for _, text in cells]):
            if values:
                yield _field(section, label, values)
            else:
                section = label


def _cells(row: Row) -> list[Cell]:
    """`Speed: 12` in one cell is a label and its value."""
    parts = [(place, re.split(r"(?<=\D:)\s", cell, maxsplit=1)) for place, cell in enumerate(row)]
    return [(place, text.strip()) for place, texts in parts for text in texts if text.strip()]


def _is_headed(cells: list[Cell], heads: dict[int, str]) -> bool:
    is_labelled = bool(heads) and len(cells) > 1 and not _is_number(cells[0][1])
    return is_labelled and all(place in heads and _is_number(text) for place, text in cells[1:])


def _entries(texts: list[str]) -> list[list[str]]:
    """Each label in a row, and then the cells that follow it."""
    entries: list[list[str]] = []
    for text, following in pairwise([*texts, ""]):
        may_be_label = text.endswith(":") or sense_of(text) or _is_number(following)
        is_suffix = is_unit(text.strip("[]()")) or text.upper() in ("N", "E", "LT", "UTC", "%")
        if entries and (_is_number(text) or is_suffix or not (may_be_label or entries[-1][1:])):
            entries[-1].append(text)
        elif not _is_number(text):
            entries.append([text.rstrip(": ")])
    return entries


def _field(section: str, label: str, texts: list[str]) -> _Field:
    """The unit may be in a cell of its own, after the value, or in the label."""
    name, unit = split_unit(label)
    if not is_unit(unit) or sense_of(name) != sense_of(label):
        name, unit = label, ""
    if sense_of(name) not in ("latitude_deg", "longitude_deg", "period_h", "report_h"):
        typed = re.fullmatch(r"([-+\d.,]+)\s*(\D.*)", texts[0])
        texts = [*typed.groups(), *texts[1:]] if typed and is_unit(typed[2]) else texts
        unit = next((text for text in texts if is_unit(text.strip("[]()"))), unit)
        texts = [text for text in texts if text != unit]
    elif len(texts) == 2 and is_unit(texts[1]) and len(texts[1]) > 1:
        unit = texts.pop()
    return _Field(section, name, " ".join(texts), unit.strip("[]()"))


def _is_number(text: str) -> bool:
    return text.lstrip("-+.")[:1].isdigit()
