"""The tables beside a ship's reports: its maintenance log, speed trials and port calls."""

import re
from collections.abc import Sequence
from typing import get_args

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, POWER, SPEEDS, Column
from shaftpower_assets.intake.columns.words import plain
from shaftpower_assets.intake.formats.raw_table import RawTable, shown_row
from shaftpower_assets.intake.inbox import Refused, check_limit
from shaftpower_assets.intake.inspection import Inspection
from shaftpower_assets.intake.inventory import Event, PortCall, TrialPoint
from shaftpower_assets.intake.tables import first_header, read_table
from shaftpower_assets.intake.values.labels import PURPOSES, call_purpose
from shaftpower_assets.messages import say
from shaftpower_assets.ports import port_code
from shaftpower_assets.settings.sources import EventKind, EventSource

KINDS = {plain(kind): kind for kind in get_args(EventKind)}
_EVENT = Column("event", "text", "What was done", spellings="event, event type, type")
_EVENT_COLUMNS = (
    Column("date", "date", "When", spellings="event date, event day, day, date time, time, utc"),
    _EVENT,
    Column("ship", "text", "Whose", spellings=f"vessel, {COLUMNS['vessel'].spellings}"),
    Column("cost", "money", "In the currency of the fuel's price", (0, 1e12)),
)

_DRAFT = "draft_mean_m"
_MOST_STANDARD_ERRORS = 4

_CALL_COLUMNS = (
    Column("port", "text", "Its UN/LOCODE", spellings="unlocode, locode, port code"),
    Column("arrival", "time", "At the first berth", spellings="arrival utc, arrival time, ata"),
    Column("departure", "time", "From the last", spellings="departure utc, departure time, atd"),
    Column("purpose", "text", "Why the ship called", spellings="purpose of call, call purpose"),
)


def read_side_table(content: bytes, kind: str, events: EventSource) -> Sequence:
    if kind == "events":
        return read_events(content, events)
    return read_trials(content) if kind == "trials" else read_port_calls(content)


def event_codes(table: RawTable) -> set[str]:
    """What a table has under a header that a maintenance log has too."""
    if not (header := first_header(_EVENT.spellings.split(","), table.headers)):
        return set()
    return set(_codes(",".join(table.read([header])[header].unique().to_pylist())))


def holds_events(found: Inspection) -> bool:
    """Whether a file under any name has no numbers, and events that need no settings."""
    codes = set() if found.values.readings else event_codes(found.file.table)
    return 2 * sum(plain(code) in KINDS for code in codes) > len(codes)


def _codes(cell: str) -> list[str]:
    """`UWI+PP` is two events."""
    return [code.strip() for code in re.split(r"[+,;&]", cell) if code.strip()]


def read_events(content: bytes, source: EventSource) -> list[tuple[str | None, Event]]:
    """Each event, with its ship if the file names one. A row's cost goes to its first event."""
    declared = {"ship" if name == "vessel" else name: h for name, h in source.columns.items()}
    table = read_table(content, _EVENT_COLUMNS, ["date", "event"], declared, source.date_order)
    rows = table.rows.reindex(columns=[column.name for column in _EVENT_COLUMNS])
    table.refuse(rows["event"].notna() & rows["date"].isna(), "tables.no_value", column="date")
    table.refuse(rows["date"].notna() & rows["event"].isna(), "tables.no_value", column="event")
    kinds = KINDS | {plain(code): kind for code, kind in source.codes.items()}
    events = []
    for line, time, cell, ship, cost in rows.dropna(subset="event").itertuples():
        costs = [] if pd.isna(cost) else [cost]
        for code in _codes(cell):
            if not (kind := kinds.get(plain(code))):
                about = {"row": shown_row(line), "event": code, "kinds": list(KINDS.values())}
                raise Refused(say("tables.unknown_event", **about))
            if kind != "ignore":
                event = Event(day=time.date(), kind=kind, cost=costs.pop() if costs else None)
                events.append((None if pd.isna(ship) else ship, event))
    return events


def read_trials(content: bytes) -> list[TrialPoint]:
    """Calm-water points in order of draft and speed. One off the others' curve is refused."""
    table = read_table(content, [COLUMNS[name] for name in (_DRAFT, *SPEEDS, POWER)])
    speed = SPEEDS[SPEEDS[1] in table.rows]
    fields = {_DRAFT: "draft_m", speed: "speed_kn", POWER: POWER}
    if lacking := [field for name, field in fields.items() if name not in table.rows]:
        raise Refused(say("tables.no_column", lacking=lacking, required=list(fields.values())))
    rows = table.rows[list(fields)].rename(columns=fields)
    is_point = rows.notna().any(axis=1)
    for field in rows:
        table.refuse(is_point & ~(rows[field] > 0), "tables.no_value", column=field)
    points = rows[is_point].drop_duplicates()
    if points["speed_kn"].nunique() < 2:
        raise Refused(say("tables.one_speed"))
    check_limit(len(points), "points")
    residuals, errors = _leave_one_out(points)
    scores = np.abs(residuals / errors)
    if scores.max() > _MOST_STANDARD_ERRORS:
        about = {"speed_kn": points["speed_kn"], "power_kw": points[POWER]}
        about["expected_kw"] = points[POWER] / np.exp(residuals)
        table.refuse(rows.index == points.index[scores.argmax()], "tables.off_curve", **about)
    return [TrialPoint(**point) for point in points.sort_values(list(points)).to_dict("records")]


def _leave_one_out(points: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each point's residual in ln P from the curve through the others, and its standard error.

    The faired curve is a Gaussian process about the Admiralty formula, P ∝ T^(2/3) V³. Its
    covariance K allows any level, ±0.7 in the speed's exponent and ±0.4 in the draft's, smooth
    departures of 15%, and 3% of scatter. The leave-one-out residual is [K⁻¹y]ᵢ / [K⁻¹]ᵢᵢ, with
    variance 1 / [K⁻¹]ᵢᵢ (Rasmussen and Williams, Gaussian Processes for Machine Learning, 5.4.2).
    """
    log_draft, log_speed, log_power = np.log(points.to_numpy().T)
    y = log_power - 3 * log_speed - 2 / 3 * log_draft
    v = log_speed - log_speed.mean()
    t = log_draft - log_draft.mean()
    distance = np.hypot(np.subtract.outer(v, v) / 0.25, np.subtract.outer(t, t) / 0.8)
    covariance = 10 + 0.7**2 * np.outer(v, v) + 0.4**2 * np.outer(t, t)
    covariance += 0.15**2 * np.exp(-(distance**2) / 2) + 0.03**2 * np.eye(len(y))
    precision = np.linalg.inv(covariance)
    return precision @ (y - y.mean()) / precision.diagonal(), precision.diagonal() ** -0.5


def read_port_calls(content: bytes) -> list[PortCall]:
    """The calls in order of arrival. They set the EU's share of each voyage."""
    table = read_table(content, _CALL_COLUMNS, ["port", "arrival", "departure"])
    rows = table.rows.reindex(columns=[column.name for column in _CALL_COLUMNS])
    rows["purpose"] = rows["purpose"].astype("str").fillna("cargo")
    table.refuse(rows["port"].isna(), "tables.no_value", column="port")
    calls = rows.assign(port=rows["port"].map(port_code), purpose=rows["purpose"].map(call_purpose))
    table.refuse(calls["port"].isna(), "tables.unknown_port", port=rows["port"])
    about = {"purpose": rows["purpose"], "purposes": list(PURPOSES)}
    table.refuse(calls["purpose"].isna(), "tables.unknown_purpose", **about)
    # The list may begin in port, and end there.
    times = rows[["arrival", "departure"]].stack()
    calls["arrival"] = rows["arrival"].fillna(rows["departure"].where(lambda t: t == times.min()))
    calls["departure"] = rows["departure"].fillna(rows["arrival"].where(lambda t: t == times.max()))
    for name in ("arrival", "departure"):
        table.refuse(calls[name].isna(), "tables.no_value", column=name)
    table.refuse(calls["departure"] < calls["arrival"], "tables.leaves_first")
    calls = calls.drop_duplicates().sort_values(["arrival", "departure"])
    is_early = calls["arrival"] < calls["departure"].shift()
    before = shown_row(calls.index.to_series().shift(fill_value=0))
    table.refuse(rows.index.isin(calls.index[is_early]), "tables.overlap", other=before)
    return [PortCall(**call) for call in calls.to_dict("records")]
