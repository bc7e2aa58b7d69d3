"""What intake remembers between runs. Light to import, because the planner reads it."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

EventKind = Literal[
    "dry_dock", "hull_cleaning", "propeller_polish", "inspection", "sensor_calibration"
]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class InboxFile(Record):
    """One version of one of the user's files."""

    name: str  # relative to the inbox, with forward slashes
    size_bytes: int
    sha256: str
    arrival: int  # where two files report the same time, the higher number wins


class Refusal(Record):
    """A file that was left out, with the cause and the fix."""

    file: str
    reason: str


class Event(Record):
    day: date
    kind: EventKind


class Voyage(Record):
    """One voyage's rows on the shelf."""

    name: str  # the user's own spelling
    rows_hash: str  # of the values alone: file names and line numbers play no part
    rows: int
    start: datetime
    end: datetime


class VesselIntake(Record):
    """Everything read for one vessel."""

    voyages: tuple[Voyage, ...] = ()  # in order of time
    events: tuple[Event, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    notes: tuple[str, ...] = ()  # assumptions that the report must state

    def shelf_names(self) -> set[str]:
        """The shelf's files that this record needs. All others may be pruned."""
        raise NotImplementedError


class SharedIntake(Record):
    """Everything read from the files at the top of the inbox, which may hold several ships."""

    vessels: dict[str, str] = {}  # each ship's name, and a hash of its share of those files
    refusals: tuple[Refusal, ...] = ()

    def shelf_names(self) -> set[str]:
        """The shelf's files that this record needs. All others may be pruned."""
        raise NotImplementedError
