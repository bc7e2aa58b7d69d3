"""One file's rows in the vocabulary, in file order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pandas as pd

from shaftpower_assets.columns import CONSUMERS, FUEL, GIVE_POWER, POSITION, POWER, SPEEDS
from shaftpower_assets.intake.columns.layouts import OVD
from shaftpower_assets.intake.columns.reading import CONVENTION, Reading, headers_of, quoted
from shaftpower_assets.intake.columns.words import SUMMARY_WORDS, plain
from shaftpower_assets.intake.formats.raw_table import shown_row
from shaftpower_assets.intake.inbox import Refused, together
from shaftpower_assets.intake.inspection import Inspection
from shaftpower_assets.intake.quality.dates import FUTURE_MARGIN, far_from_the_rest
from shaftpower_assets.intake.quality.flags import gather, listed
from shaftpower_assets.intake.rows import Rows, as_arrays, microseconds, moment_of
from shaftpower_assets.intake.values.derivation import align_tags, derive
from shaftpower_assets.intake.values.fuel import FUEL_RATE, by_grade, with_grades_in_one_row
from shaftpower_assets.intake.values.plausibility import negative_columns
from shaftpower_assets.messages import Message, say

_PLACE = ("row", "time")


@dataclass(frozen=True)
class FileRows:
    found: Inspection
    rows: pd.DataFrame  # with `row`; time is NaT where the row cannot be used
    findings: pd.DataFrame
    notes: list[Message]
    expires: datetime | None = None  # when a row that was set aside is no longer in the future


def obstacles(found: Inspection) -> list[Message]:
    """Faults that stop a file from being read, other than its open questions."""
    times = found.clock.times
    faults = [times.fault] if times.fault and not times.needs_order else []
    if negative := negative_columns(found.values.columns):
        headers = [quoted(r.header) for r in found.values.readings if r.column in negative]
        faults.append(say("reading.negative", headers=headers))
    return faults


def parse(found: Inspection) -> FileRows:
    """Raises `Refused`, naming everything that has to be settled."""
    times = found.clock.times
    asked = _ask(found.questions, found) if found.questions else None
    unsettled = [found.clock.question, asked, times.fault if times.needs_order else None]
    if faults := [*obstacles(found), *filter(None, unsettled)]:
        raise Refused(together(faults))
    is_merged = found.file.table.has_tags and align_tags(found.values)
    doubts_hours = any(doubt.column == "period_h" for doubt in found.doubts)
    columns = found.labels | derive(found.values, found.file.layout.momentary, doubts_hours)
    place = {"row": found.values.cells.lines, "time": pd.DatetimeIndex(times.utc, tz="UTC")}
    rows, findings = _with_findings(pd.DataFrame(place | columns, copy=False), found, is_merged)
    if rows.empty:
        raise Refused(say("reading.no_rows"))
    if rows["time"].isna().mean() > 0.5:
        row, rule, value = findings.iloc[0][["row", "rule", "value"]]
        raise Refused(say("reading.most_rows", row=shown_row(row), rule=rule, value=value))
    return FileRows(found, with_grades_in_one_row(rows), findings, _notes(found))


def without_stray_dates(read: FileRows, now: datetime | None) -> FileRows:
    """Set aside the rows dated after `now`, if it is given, or far from their ship's others."""
    rows = read.rows
    times = microseconds(rows)
    is_future = times > (now.timestamp() * 1e6 + FUTURE_MARGIN if now else np.inf)
    past = np.flatnonzero(rows["time"].notna() & ~is_future)
    ships = rows["vessel"].iloc[past] if "vessel" in rows else None
    is_far = np.zeros(len(rows), bool)
    for ship in [slice(None)] if ships is None else ships.groupby(ships).indices.values():
        is_far[past[ship]] = far_from_the_rest(times[past[ship]])
    if not (is_future.any() or is_far.any()):
        return read
    findings = [as_arrays(read.findings)]
    for rule, stray in (("date in the future", is_future), ("date far from the rest", is_far)):
        written = rows["time"][stray].dt.strftime("%Y-%m-%d %H:%M").tolist()
        findings.append(listed(rule, "time", _untimed(rows["row"][stray]), written))
    expires = moment_of(times[is_future].min() - FUTURE_MARGIN) if is_future.any() else None
    rows = rows.assign(time=rows["time"].mask(is_future | is_far))
    return replace(read, rows=rows, findings=gather(findings, _PLACE), expires=expires)


def _untimed(lines: Collection[int]) -> Rows:
    return {"row": np.array(lines), "time": np.full(len(lines), pd.NaT.value)}


def _ask(questions: list[Reading], found: Inspection) -> Message:
    doubts = [reading.doubt for reading in questions]
    source = found.file.source_name or "<name>"
    lines = "; ".join(dict.fromkeys(map(found.answer, questions)))
    choose = say("questions.choose", doubts=doubts, source=source, lines=lines)
    unread = headers_of(reading for reading in questions if reading in found.unread)
    return say("questions.or_ignore", choose=choose, headers=quoted(unread)) if unread else choose


def _with_findings(
    rows: pd.DataFrame, found: Inspection, is_merged: np.ndarray | bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Drop what is no row, put ragged rows back in their place, and list what was unreadable."""
    cells = found.values.cells
    timeless = np.isnat(found.clock.times.utc)
    is_no_row = is_merged & ~timeless
    findings = []

    def note(rule: str, field: str, at: np.ndarray, written: Sequence[str]) -> None:
        place = {"row": cells.lines[at], "time": found.clock.times.utc[at].view("int64")}
        findings.append(listed(rule, field, place, written))

    if timeless.any():
        at = np.flatnonzero(timeless)
        headers = [*found.clock.headers, *(found.clock.zone.headers if found.clock.zone else ())]
        texts = [cells[header].take(at).to_pylist() for header in headers]
        written = np.array([" ".join(parts).strip() for parts in zip(*texts, strict=True)], object)
        is_blank = np.isnan([values[at] for values in found.values.by_header.values()]).all(axis=0)
        no_times = {*SUMMARY_WORDS, plain(headers[0])} - {""}  # a total, or the header again
        is_summary = np.array([plain(text) in no_times for text in texts[0]])
        is_no_row[at] = is_summary | ((written == "") & is_blank)
        note("unreadable time", "time", at[~is_no_row[at]], written[~is_no_row[at]].tolist())
    for reading in (reading for reading in found.values.readings if not reading.question):
        for header in reading.headers:
            at = np.flatnonzero(found.values.unreadable.get(header, False) & ~timeless)
            if len(at):
                note("unreadable value", reading.column, at, cells[header].take(at).to_pylist())
    for doubt in found.doubts:
        if doubt.column in FUEL and not timeless.all():
            first = np.argmin(timeless, keepdims=True)
            note("fuel not read", doubt.column, first, [" + ".join(doubt.headers)])
    if is_no_row.any():
        rows = rows[~is_no_row].reset_index(drop=True)
    if lines := list(cells.ragged):
        ragged = listed("wrong number of cells", "", _untimed(lines), [*cells.ragged.values()])
        findings.insert(0, ragged)
        flags = dict.fromkeys(rows.select_dtypes("bool").columns, False)
        rows = pd.concat([rows, pd.DataFrame({"row": lines, **flags})])
        rows = rows.sort_values("row", kind="stable", ignore_index=True)
    return rows, gather(findings, _PLACE)


def _notes(found: Inspection) -> list[Message]:
    """What was worked out, assumed or left out."""
    notes = list(found.values.notes)
    assumed = [
        say("values.read_as", headers=" + ".join(r.headers), column=r.column, unit=r.unit)
        for r in found.values.readings
        if r.basis == CONVENTION and not r.question
    ]
    notes += [say("values.convention", readings=assumed)] if assumed else []
    places = [doubt for doubt in found.doubts if doubt.column in POSITION]
    notes += [say("questions.positions_left_out", doubt=doubt.doubt) for doubt in places[:1]]
    others = [doubt for doubt in found.doubts if doubt.column not in POSITION]
    return notes + [say("questions.left_out", choose=_ask([doubt], found)) for doubt in others]


def shortfall(rows: pd.DataFrame, found: Inspection) -> Message | None:
    """Why these rows cannot train a model on their own, fuel aside."""
    has_power = POWER in rows and rows[POWER].notna().any()
    has_speed = any(name in rows for name in SPEEDS)
    if has_power and has_speed:
        return None
    wanted = set() if has_speed else {*SPEEDS, "distance_nm", "period_h"}
    if not has_power and FUEL_RATE not in rows:
        wanted |= {*GIVE_POWER, "period_h", *CONSUMERS["main_engine"]}
    if doubts := [doubt for doubt in found.doubts if doubt.column in wanted]:
        lacking = "speed" if doubts[0].column in (*SPEEDS, "distance_nm") or has_power else "power"
        return say("reading.unsettled", lacking=lacking, choose=_ask(doubts, found))
    if has_power or (FUEL_RATE in rows and not has_speed):
        return say("reading.no_speed")
    cause = "empty_power" if POWER in rows else "no_power"
    parts = [say("reading.emissions_only" if found.file.layout is OVD else f"reading.{cause}")]
    if FUEL_RATE in rows or by_grade(rows, "fuel_t"):
        parts.append(say("reading.needs_sfoc" if FUEL_RATE in rows else "reading.needs_hours"))
    return together(parts)
