"""A suspect cell as a message, for the findings and for the master."""

from typing import Any

from shaftpower_assets.columns import COLUMNS
from shaftpower_assets.messages import Message, say

_OWN_WORDING = ("position", "loading", "time")


def describe(suspect: Any) -> Message:
    """`suspect` is a line of `find_suspects`, as a Series or a named tuple."""
    field = suspect.field
    outcome = "set_aside" if suspect.set_aside else "kept"
    witnesses = [*map(cell_name, suspect.witnesses.split())] or [say("crosscheck.earlier_reports")]
    unit = COLUMNS[field].unit if field in COLUMNS else ""
    numbers = {"value": suspect.value, "likely": float(f"{suspect.likely:.3g}")}
    code = f"crosscheck.{field if field in _OWN_WORDING else outcome}"
    return say(code, name=cell_name(field), unit=unit, witnesses=witnesses, **numbers)


def cell_name(column: str) -> Message:
    return say(f"crosscheck.name_{column}")
