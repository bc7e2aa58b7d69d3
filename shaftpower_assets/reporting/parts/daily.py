"""The morning's check: the latest report's verdict, and the recent exceptions."""

from datetime import datetime
from typing import Any

import pandas as pd

from shaftpower_assets.errors import as_message
from shaftpower_assets.messages import say
from shaftpower_assets.messages.formats import day, heading, number
from shaftpower_assets.performance.daily.verdicts import GRACE, DailyChecks
from shaftpower_assets.reporting.parts.part import Card, Part, Section, TextColumn, TextTable
from shaftpower_assets.reporting.summary import Action, VesselSummary

_RECENT = pd.Timedelta(days=14)
_MOODS = {"ok": "fine", "query": "watch", "off": "clean"}
_COLUMNS: dict[str, TextColumn | str] = {
    "time": TextColumn("Day", word=day),
    "verdict": TextColumn("Verdict", word=heading),
    "fuel_t": TextColumn("Main engine, t", number, 1),
    "expected_fuel_t": TextColumn("Expected", number, 1),
    "stated_speed_kn": TextColumn("Speed, kn", number, 1),
    "expected_speed_kn": TextColumn("Expected", number, 1),
}


@Section("daily", "The morning's check", "Decisions", 5)
def daily_part(checks: DailyChecks) -> Part:
    days = checks.days
    exceptions = checks.exceptions
    recent = days[days["time"] > days["time"].iloc[-1] - _RECENT]
    last = (exceptions if len(exceptions) else days).iloc[-1]
    verdict = last["verdict"]
    reason = as_message(last["reason"])
    remarks = recent["reason"].where(recent["verdict"] != "ok")
    shown = {"days": TextTable.of(recent.assign(remark=remarks)[::-1], _COLUMNS)}
    title = say("daily.title", time=last["time"])
    card = Card(title, say(f"daily.{verdict}"), reason, _MOODS[verdict])
    actions = [Action("daily", say(f"daily.task_{verdict}"), reason)] if len(exceptions) else []
    rows = {"daily_checks": exceptions, "recent_days": recent, "awaited": checks.awaited}
    finding = say(f"daily.finding_{verdict}", time=last["time"])
    return Part(finding, shown=shown, cards=[card], actions=actions, fleet_rows=rows)


def overdue_now(summary: VesselSummary, now: datetime) -> list[dict[str, Any]]:
    """The line for a ship at sea whose next report is late. After two weeks it is no news."""
    awaited = summary.rows.get("awaited", ())
    return [line for line in awaited if GRACE < now - pd.Timestamp(line["time"]) < _RECENT]
