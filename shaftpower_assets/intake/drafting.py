"""A first vessel.toml for some files, with a DECIDE line for each thing that they leave open."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from shaftpower_assets.columns import CONSUMERS, GIVE_POWER, POSITION, POWER, SPEEDS
from shaftpower_assets.intake.arrays import typical
from shaftpower_assets.intake.columns.mapping import find_header
from shaftpower_assets.intake.columns.reading import Reading, as_toml, headers_of, quoted
from shaftpower_assets.intake.columns.words import plain
from shaftpower_assets.intake.formats.raw_table import rough_numbers
from shaftpower_assets.intake.inbox import CannotOpen, Refused, read_bytes, together
from shaftpower_assets.intake.inspection import Inspection
from shaftpower_assets.intake.opening import OpenFile
from shaftpower_assets.intake.parsing import obstacles
from shaftpower_assets.intake.side_tables import KINDS, event_codes, read_side_table
from shaftpower_assets.intake.tables import side_table_kind
from shaftpower_assets.intake.values.times import Times
from shaftpower_assets.intake.weather.grids import survey
from shaftpower_assets.intake.weather.netcdf import holds_grid
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.sources import EventSource

_GIVE_SPEED = {*SPEEDS, "distance_nm"}
_ENGINE_FUEL = set(CONSUMERS["main_engine"])
_LISTED_HEADERS = 12
_MOST_CHOICES = 3
# Where no name gives a sign: what a sailing ship's values typically are.
_USUAL = {POWER: (500, 80_000), SPEEDS[0]: (6, 26)}


@dataclass
class Draft:
    lines: list[str] = field(default_factory=list)
    decisions: list[Message] = field(default_factory=list)
    refusals: dict[Path, Message] = field(default_factory=dict)
    grids: list[Path] = field(default_factory=list)
    event_logs: dict[str, set[str]] = field(default_factory=dict)  # each file's codes
    files_opened: int = 0
    has_positions: bool = False
    has_several_ships: bool = False

    def comment(self, *texts: Message | str) -> None:
        # A header or a file's name could otherwise end the comment and become a setting.
        self.lines += ["# " + re.sub(r"[\x00-\x1f\x7f]", " ", str(text)) for text in texts]

    def decide(self, question: Message, *settings: str) -> None:
        self.decisions.append(question)
        self.comment(f"DECIDE: {question}", *settings)

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"


@dataclass(eq=False)
class _Group:
    """What the files with one set of headers show, taken together."""

    first: Inspection
    paths: list[Path] = field(default_factory=list)
    questions: dict[str, tuple[Reading, str]] = field(default_factory=dict)  # with their answers
    times: list[Times] = field(default_factory=list)

    @property
    def anchors(self) -> list[Reading]:
        """The columns that are written out, so that the source applies only to its own files."""
        wanted = {"time", "date", "report_type", POWER} - self.questions.keys()
        # A layout's several ways to power keep their order only while none is declared.
        sole = (r for r in self.first.readings if not self.first.values.of(r.column)[1:])
        return [reading for reading in sole if reading.column in wanted]


def draft_settings(paths: Sequence[Path]) -> Draft:
    draft = Draft(files_opened=len(paths))
    draft.comment(say("init.how"), say("init.others"))
    by_headers: dict[str, _Group] = {}
    for path in paths:
        try:
            _add_file(path, by_headers, draft)
        except Refused as error:
            draft.refusals[path] = error.message
            draft.comment(say("init.not_read", file=path.name, cause=error.message))
            draft.files_opened -= isinstance(error, CannotOpen)
    groups = list(by_headers.values())
    have = {reading.column for group in groups for reading in group.first.readings}
    draft.has_positions = have >= set(POSITION)
    for group in groups[:1]:
        for guess in _guesses(group.first, have.union(*(g.questions for g in groups))):
            group.questions[guess.column] = guess, as_toml([guess])
    essential = _essential(have, {column for g in groups for column in g.questions})
    if essential & _ENGINE_FUEL:
        draft.lines += ["", "[fuel]"]
        draft.decide(say("init.sfoc"), "sfoc_g_per_kwh = <number>")
    for group in groups:
        _write_source(draft, group, groups)
        _write_columns(draft, group, essential)
    if draft.event_logs:
        _write_events(draft)
    return draft


def _add_file(path: Path, groups: dict[str, _Group], draft: Draft) -> None:
    if holds_grid(path):
        survey(path)
        draft.grids.append(path)
        return
    content = read_bytes(path)
    kind = side_table_kind(path.name)
    if kind and kind != "events":
        read_side_table(content, kind, EventSource())  # it needs no settings, but may have faults
        return
    found = Inspection(OpenFile(content, path.name, {}))
    have = {reading.column for reading in found.readings}
    is_report = have & {*GIVE_POWER, *_GIVE_SPEED, *_ENGINE_FUEL}
    if not is_report and (codes := event_codes(found.file.table)):
        draft.event_logs[path.name] = codes
        return
    if faults := obstacles(found):
        raise Refused(together(faults))
    group = groups.setdefault(found.file.signature, _Group(found))
    group.paths.append(path)
    for asked in (*found.doubts, *found.questions):
        group.questions[asked.column] = asked, found.answer(asked)
    group.times.append(found.clock.times)
    draft.has_several_ships |= len(found.ships) > 1 or "vessel" in group.questions


def _essential(have: set[str], asked: set[str]) -> set[str]:
    """The columns that a model depends on, given those that are read and those in question."""
    for_speed = {*SPEEDS} if have & {*SPEEDS} else {"period_h", *_GIVE_SPEED}
    if have & {*GIVE_POWER}:
        return for_speed
    is_by_fuel = have & _ENGINE_FUEL or (asked & _ENGINE_FUEL and POWER not in asked)
    return for_speed | ({"period_h", *_ENGINE_FUEL} if is_by_fuel else {POWER})


def _guesses(found: Inspection, named: set[str]) -> Iterator[Reading]:
    """A question for speed and for power, if no header's name suggests them."""
    if not named & _GIVE_SPEED:
        yield _by_size(found, SPEEDS[0])
    if not named & {*GIVE_POWER, *_ENGINE_FUEL}:
        question = say("questions.looks_like", column="fuel_t")
        totals = (replace(total, column="fuel_t") for total in found.values.of("total_fuel_t"))
        yield next((t.asking(question, unit=t.unit) for t in totals), _by_size(found, POWER))


def _by_size(found: Inspection, column: str) -> Reading:
    low, high = _USUAL[column]
    cells = found.file.table.read(found.unused_headers)
    fitting = [header for header in cells if low < typical(rough_numbers(cells[header])) < high]
    headers = fitting if 0 < len(fitting) <= _MOST_CHOICES else ["<header>"]
    question = say("questions.needed", column=column)
    return Reading(column, (headers[0],)).asking(question, header="|".join(headers))


def _write_source(draft: Draft, group: _Group, groups: list[_Group]) -> None:
    word = re.search(r"[a-z]+", group.paths[0].stem.lower())
    is_free = word and f"[sources.{word[0]}]" not in draft.lines
    name = word[0] if word and is_free else f"source_{groups.index(group) + 1}"
    draft.lines.append("")
    draft.comment(say("init.source", file=group.paths[0].name, count=len(group.paths)))
    draft.lines.append(f"[sources.{name}]")
    others = [h for other in groups if other is not group for h in other.first.file.table.headers]
    if any(find_header(header, others) for header in headers_of(group.anchors)):
        # A pattern that later files of the same series will fit too.
        stem = re.split(r"\d", os.path.commonprefix([path.stem for path in group.paths]))[0]  # noqa: RUF071
        names = [f"{stem}*"] if stem else [path.name for path in group.paths]
        draft.lines.append(f"files = {quoted(names)}")
    orders = {times.order_shown for times in group.times if times.order_shown}
    if len(orders) == 1:
        draft.lines.append(f"date_order = {quoted(min(orders))}")
    elif orders or any(times.needs_order for times in group.times):
        question = say("init.date_order", file=group.paths[0].name)
        draft.decide(question, 'date_order = "day_first|month_first"')
    if group.first.clock.question:
        draft.decide(group.first.clock.question, 'time_zone = "<zone>"')
    draft.comment(say("init.missing"))
    draft.lines += ["", f"[sources.{name}.columns]"]


def _write_columns(draft: Draft, group: _Group, essential: set[str]) -> None:
    """Only what is `essential`, or would refuse the file, is put as a decision."""
    found = group.first
    optional: list[Message | str] = []
    for column, (asked, answer) in group.questions.items():
        if not asked.is_optional or column in essential:
            draft.decide(asked.doubt, answer)
        elif column not in POSITION:
            optional += [say("init.left_out", doubt=asked.doubt), answer]
    draft.lines += [as_toml([reading], with_unit=False) for reading in group.anchors]
    written = {*group.questions, *(reading.column for reading in group.anchors)}
    for column in dict.fromkeys(r.column for r in found.readings if r.column not in written):
        draft.comment(as_toml([reading for reading in found.readings if reading.column == column]))
    draft.comment(*optional)
    if unused := found.unused_headers:
        listed = ", ".join(map(quoted, unused[:_LISTED_HEADERS]))
        draft.comment(say("init.unused", count=len(unused), headers=listed))


def _write_events(draft: Draft) -> None:
    draft.lines += ["", "[events]", f"files = {quoted(list(draft.event_logs))}"]
    codes = sorted(set().union(*draft.event_logs.values()))
    if unknown := [quoted(code) for code in codes if plain(code) not in KINDS]:
        draft.lines += ["", "[events.codes]"]
        choices = quoted("|".join([*KINDS.values(), "ignore"]))
        draft.decide(say("init.events", codes=unknown), *(f"{c} = {choices}" for c in unknown))
