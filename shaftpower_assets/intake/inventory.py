"""What intake remembers between runs. Light to import, because the planner reads it."""

from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Annotated, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from shaftpower_assets.columns import SPEEDS
from shaftpower_assets.errors import as_message
from shaftpower_assets.intake.weather.records import Grid, Weather
from shaftpower_assets.messages import Message
from shaftpower_assets.settings.sources import DateOrder, EventKind
from shaftpower_assets.storage.fingerprint import fingerprint

Interval = tuple[int, int]
# How long what only the store knows outlives the file, or the ship, that it is about.
KEPT_AFTER_REMOVAL = timedelta(days=30)
Said = Annotated[Message, BeforeValidator(lambda m: as_message(m) if isinstance(m, str) else m)]


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return now().date()


def overlap(first: Interval, second: Interval) -> bool:
    """With both ends of each included."""
    return first[0] <= second[1] and second[0] <= first[1]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)  # a command uses few of them


class Removable(Frozen):
    removed_on: date | None = None  # when it was first missed from the inbox


RemovableT = TypeVar("RemovableT", bound=Removable)


def outliving(gone: Iterable[RemovableT]) -> list[RemovableT]:
    """Those that have left the inbox and are still to be remembered, marked as removed."""
    kept = (one for one in gone if today() - (one.removed_on or today()) <= KEPT_AFTER_REMOVAL)
    return [one.model_copy(update={"removed_on": one.removed_on or today()}) for one in kept]


class InboxFile(Frozen):
    """One version of one of the user's files."""

    name: str  # relative to the inbox, with forward slashes
    size_bytes: int
    sha256: str
    arrival: int  # a later version has a higher number
    fault: Message | str = ""  # why it could not even be listed, with the fix


class Refusal(Frozen):
    """A file that was left out, with the cause and the fix."""

    file: str
    message: Said = Field(validation_alias=AliasChoices("message", "reason"))
    since: date | None = None
    is_event_log: bool = False

    @property
    def reason(self) -> str:
        return str(self.message)

    @property
    def is_waiting(self) -> bool:
        """For a copy to end, which is nobody's fault."""
        return self.has_code("reading.still_copying")

    def has_code(self, code: str) -> bool:
        """As its message, or as the cause within that."""
        return code in (self.message.code, self.message.values.get("cause", {}).get("code"))


class Event(Frozen):
    day: date
    kind: EventKind
    cost: float | None = None  # in the fuel's currency


class PortCall(Frozen):
    port: str  # its UN/LOCODE
    arrival: datetime
    departure: datetime
    purpose: str = "cargo"


class TrialPoint(Frozen):
    """A point on a calm-water curve, from sea trials or model tests."""

    draft_m: float
    speed_kn: float
    shaft_power_kw: float


class Voyage(Frozen):
    """One voyage's rows in the store."""

    name: str  # the user's own spelling
    rows_hash: str  # of the values alone: file names and line numbers play no part
    rows: int
    start: datetime
    end: datetime

    @property
    def blob_name(self) -> str:
        return f"voyage-{self.rows_hash}.parquet"


class Extract(Frozen):
    """One ship's rows in one file: enough to tell what they are for without loading them."""

    key: str
    vessel: str | None  # None in a ship's own folder
    named: str | None = None  # the ship that its rows name, if they do
    layout: str  # the same for files with the same headers
    columns: tuple[str, ...]
    kind: Literal["log", "reports"] | None  # None when the file is too short to tell
    dates_only: bool
    rows: int
    unreadable_rows: int
    has_findings: bool
    spans: tuple[Interval, ...]  # the times of its rows, broken where a month has none
    digest: str = ""  # changes when these rows do

    @property
    def span(self) -> Interval:
        return (self.spans[0][0], max(end for _, end in self.spans)) if self.spans else (0, 0)

    @property
    def has_speed(self) -> bool:
        return any(name in self.columns for name in SPEEDS)

    @property
    def blob_name(self) -> str:
        return f"file-{self.key}.parquet"

    @property
    def findings_name(self) -> str:
        return f"findings-{self.key}.parquet"

    def blob_names(self) -> set[str]:
        return {self.blob_name, self.findings_name} if self.has_findings else {self.blob_name}


class Received(Removable):
    """One ship's rows in one version of a file, and when each of them arrived."""

    file: str
    arrival: int  # of the version
    extract: Extract
    # From each of these lines on, the rows arrived then. Before the first, with the version.
    row_arrivals: tuple[tuple[int, int], ...] = ()
    was_edited: bool = False  # a later version of its file changed some of its rows

    @property
    def version(self) -> tuple[int, str | None]:
        """Stays when the file is renamed, or is parsed again under other settings."""
        return self.arrival, self.extract.vessel


class Ending(Frozen):
    """How a text file ends, by which a copy that has stalled is told from a whole file."""

    has_line_break: bool
    last_cell: str


class Contents(Frozen):
    """What a readable version of a file holds."""

    extracts: tuple[Extract, ...] = ()
    events: tuple[tuple[str | None, Event], ...] = ()  # with the ship's name, if given
    trials: tuple[TrialPoint, ...] = ()
    port_calls: tuple[PortCall, ...] = ()
    grids: tuple[Grid, ...] = ()
    ending: Ending | None = None
    notes: tuple[Said, ...] = ()
    # Why it cannot train a model, unless other files make up for it.
    shortfall: Said | None = None

    @property
    def ships(self) -> set[str]:
        """The names that its rows and events stand under."""
        return set(filter(None, [*(one.vessel for one in self.extracts), *dict(self.events)]))

    def blob_names(self) -> set[str]:
        return {name for extract in self.extracts for name in extract.blob_names()}


class Attempt(Frozen):
    """The outcome of parsing one version of a file under one version of the settings."""

    key: str
    # Stores of earlier formats have null for none.
    contents: Annotated[Contents, BeforeValidator(lambda held: held or {})] = Contents()
    reason: Said | None = None  # why there are no contents
    source: str = ""  # the files that share a date order
    order_shown: DateOrder | None = None
    needs_order: bool = False  # its own dates could be read either way
    order_given: DateOrder | None = None
    expires: datetime | None = None  # when a row that was set aside is no longer in the future


class ReadFile(Removable):
    """A file in the inbox, and the contents that stand for it."""

    name: str
    arrival: int  # of the version that `contents` comes from
    attempt: Attempt
    refusal: Refusal | None = None
    earlier: Contents | None = None  # the last good version, while this one is refused

    @property
    def contents(self) -> Contents:
        return (self.earlier if self.refusal else self.attempt.contents) or Contents()

    def blob_names(self) -> set[str]:
        return self.contents.blob_names() | self.attempt.contents.blob_names()


def refusals_of(files: Iterable[ReadFile]) -> list[Refusal]:
    return sorted((file.refusal for file in files if file.refusal), key=lambda one: one.file)


class VesselIntake(Frozen):
    """Everything read for one vessel."""

    voyages: tuple[Voyage, ...] = ()  # in order of time
    events: tuple[Event, ...] = ()
    trials: tuple[TrialPoint, ...] = ()
    port_calls: tuple[PortCall, ...] = ()  # in order of arrival
    refusals: tuple[Refusal, ...] = ()
    notes: tuple[Said, ...] = ()  # assumptions that the report must state
    files: tuple[ReadFile, ...] = ()  # with those lately removed
    received: tuple[Received, ...] = ()  # likewise, and with its share of the shared files
    shared_refusals: tuple[Refusal, ...] = ()  # of the shared files that concern it
    left_out: tuple[tuple[str, str, int], ...] = ()  # rows in no voyage's: voyage, outcome, count
    tables: dict[str, str] = {}  # the blob of each view of the whole record, such as its periods
    fuel_notes: tuple[Message, ...] = ()  # what was assumed about grades
    weather: Weather = Weather()

    def blob_names(self) -> set[str]:
        """The blobs that this record needs. All others may be pruned."""
        needed = [file.blob_names() for file in self.files]
        needed += [received.extract.blob_names() for received in self.received]
        needed += [{voyage.blob_name for voyage in self.voyages}, set(self.tables.values())]
        return self.weather.blob_names().union(*needed)


class SharedIntake(Frozen):
    """Everything read from the files at the top of the inbox, which may hold several ships."""

    vessels: dict[str, str] = {}  # each name that rows stand under, and a hash of those rows
    files: tuple[ReadFile, ...] = ()  # with those lately removed

    @property
    def refusals(self) -> tuple[Refusal, ...]:
        return tuple(refusals_of(self.present))

    @property
    def present(self) -> list[ReadFile]:
        return [file for file in self.files if not file.removed_on]

    @property
    def events(self) -> list[tuple[str | None, Event]]:
        return [event for file in self.present for event in file.contents.events]

    @cached_property
    def grids(self) -> str | None:
        """A hash of the weather grids, which are every ship's, if there are any."""
        files = (file for file in self.present if file.contents.grids)
        versions = [(file.name, file.attempt.key, file.refusal) for file in files]
        return fingerprint(versions) if versions else None

    def refusals_for(self, names: Collection[str], grids: Collection[str] = ()) -> list[Refusal]:
        """Of the files that held this ship's rows or weather; and of event logs, for any ship."""
        held = {f.name for f in self.present for e in f.contents.extracts if e.vessel in names}
        return [one for one in self.refusals if one.is_event_log or one.file in {*held, *grids}]

    def share_of(self, names: Collection[str]) -> str | None:
        """A hash of all that these files hold for the ship of these names, if they hold any."""
        rows = [self.vessels[name] for name in sorted(names) if name in self.vessels]
        events = [event for name, event in self.events if name in names]
        refusals = self.refusals_for(names)
        return fingerprint(rows, events, refusals) if rows or events or refusals else None

    def blob_names(self) -> set[str]:
        """The blobs that this record needs. All others may be pruned."""
        return {name for file in self.files for name in file.blob_names()}
