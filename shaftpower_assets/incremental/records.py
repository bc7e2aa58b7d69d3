"""What the store remembers: the files that were read, and how each step last ended."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from shaftpower_assets import __version__
from shaftpower_assets.errors import InputError, ShaftpowerError, message_of
from shaftpower_assets.intake import inventory
from shaftpower_assets.intake.inventory import Frozen, Said, SharedIntake, VesselIntake, today
from shaftpower_assets.messages import say
from shaftpower_assets.settings.analysis import Method
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.blobs import Unreadable
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.folder import FLEET, STORE_FORMAT, DataFolder, StorePaths

MANIFEST = "manifest.json"
LEDGER = "ledger.json"
MAX_ATTEMPTS = 3
# In place of a step: a run that was cancelled, or that died before any step could fail.
INTERRUPTED = "update"


class SeenFile(inventory.InboxFile):
    """A file's content, and the revision that saves hashing it again."""

    revision: int | str


class Manifest(Frozen):
    """The files that were read."""

    format: int = STORE_FORMAT
    release: str = __version__  # the one that read them
    files: tuple[SeenFile, ...] = ()
    sizes: dict[str, int] = Field(default_factory=dict)  # of its blobs, by path in the store


ManifestT = TypeVar("ManifestT", bound=Manifest)


class SharedManifest(Manifest):
    intake: SharedIntake = SharedIntake()
    aliases: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # of each folder in the inbox
    ships: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # and their spellings there
    warnings: tuple[Said, ...] = ()  # about names that match no ship, or several

    def rows_of(self, ship: str) -> str | None:
        return self.intake.share_of(self.ships.get(ship, ()))

    def share_of(self, ship: str) -> str | None:
        rows = self.rows_of(ship)
        return fingerprint(rows, self.intake.grids) if self.intake.grids else rows


class VesselManifest(Manifest):
    vessel: str
    share: str | None  # hash of what the files at the top of the inbox hold for it
    shared_rows: str | None = None  # the same without the grids, which may not touch it
    configured_method: Method  # `settings.method` differs from it after `run --method`
    settings: VesselSettings
    intake: VesselIntake


class Done(Frozen):
    """It counts only while every file in `sizes` is there at its full size."""

    fingerprint: str
    sizes: dict[str, int] = Field(default_factory=dict)  # by path in the vessel's store
    unavailable: Said | None = None  # why the data supports no result, where it does not
    basis: str | None = None  # for a vessel's model: a hash of all it depends on but the rows
    voyages: dict[str, str] = Field(default_factory=dict)  # fingerprints of those it holds


class Failure(Frozen):
    fingerprint: str
    message: Said = Field(validation_alias=AliasChoices("message", "reason"))  # format 2's name
    file: str | None = None
    transient: bool = True  # the machine's fault, not the input's: a crash, a full disk, damage
    run_ids: frozenset[str]
    cancelled: bool = False
    since: date = Field(default_factory=today)
    release: str = __version__  # an upgrade may have mended the cause

    @classmethod
    def crash(cls, fingerprint: str, run_id: str, *, cancelled: bool = False) -> "Failure":
        cause = say("run.cancelled" if cancelled else "run.crashed")
        return cls(fingerprint=fingerprint, message=cause, run_ids={run_id}, cancelled=cancelled)

    def caused_by(self, error: Exception) -> "Failure":
        """The same attempt, ended by this error."""
        transient = isinstance(error, OSError | MemoryError | Unreadable | Unwritable | NotBuilt)
        file = error.file if isinstance(error, InputError) else None
        known = {"message": message_of(error), "file": file, "transient": transient}
        return self.model_copy(update=known)

    @property
    def is_final(self) -> bool:
        given_up = not self.transient or self.cancelled or len(self.run_ids) >= MAX_ATTEMPTS
        return given_up and self.release == __version__


class Unwritable(ShaftpowerError):
    """The store is full, or out of reach."""


class NotBuilt(ShaftpowerError):
    """A step needs the result of an earlier one, which is not up to date."""


class Ledger(BaseModel):
    """A vessel's or the fleet's. A voyage's steps are keyed `step/voyage`."""

    done: dict[str, Done] = {}
    failures: dict[str, Failure] = {}  # where the last attempt failed
    # Written ahead of a step: its key, and its failure if the process does not live to say more.
    started: tuple[str, Failure] | None = None
    published: dict[str, tuple[str, ...]] = {}  # each step's files among the reports
    published_in: str = ""  # the folder that those were written to
    pending: tuple[str, ...] = ()  # those that another program holds open
    notices: tuple[Said, ...] = ()  # at the top of the vessel's page
    figures: tuple[str, ...] = ()  # those in the cache that it shows
    removed_on: date | None = None  # when the vessel was first missed from the inbox
    silent_after: date | None = None  # its last day, if other ships have gone on long past it
    pruned_on: date | None = None  # Dagster's history

    @property
    def has_expired(self) -> bool:
        return today() - (self.removed_on or today()) > inventory.KEPT_AFTER_REMOVAL

    def count_crash(self) -> None:
        """Call on taking the vessel's lock: whoever left a step started has died."""
        if self.started:
            self.fail(*self.started)
        self.started = None

    def fail(self, key: str, failure: Failure) -> None:
        """Add a failed run to those that have failed on the same input."""
        if earlier := self.failures.get(key):
            same = earlier.run_ids if earlier.fingerprint == failure.fingerprint else frozenset()
            kept = {"run_ids": same | failure.run_ids, "since": earlier.since}
            failure = failure.model_copy(update=kept)
        self.failures[key] = failure

    def reset_attempts(self, *, all_kinds: bool) -> None:
        """Let the planner try again what the machine failed at, or with `all_kinds` everything."""
        self.count_crash()
        self.failures.pop(INTERRUPTED, None)
        for key, failure in self.failures.items():
            if all_kinds or failure.transient:
                fresh = {"run_ids": frozenset(), "transient": True}
                self.failures[key] = failure.model_copy(update=fresh)


def read_shared_manifest(folder: DataFolder) -> SharedManifest:
    """An empty one if it is missing or damaged."""
    return read_manifest(folder.paths(FLEET), SharedManifest) or SharedManifest()


def read_manifest(paths: StorePaths, kind: type[ManifestT]) -> ManifestT | None:
    """None if it is missing or damaged. An earlier format's is upgraded in memory."""
    try:
        content = paths.records.get(MANIFEST)
        if content.startswith(b'{"format":%d,' % STORE_FORMAT):
            return _parsed(content, kind)
    except (Unreadable, ValidationError):
        return None
    from shaftpower_assets.incremental.migration import upgraded

    return upgraded(content, kind)


@lru_cache(maxsize=256)
def _parsed(content: bytes, kind: Any) -> Any:
    """Each round of planning reads every manifest again, and few have changed."""
    return kind.model_validate_json(content)


def write_manifest(paths: StorePaths, manifest: Manifest, **changes: Any) -> None:
    paths.records.put(MANIFEST, manifest.model_copy(update=changes).model_dump_json().encode())


def read_ledger(paths: StorePaths) -> Ledger:
    """An empty one if it is missing or damaged."""
    try:
        return Ledger.model_validate_json(paths.records.get(LEDGER))
    except (Unreadable, ValidationError):
        return Ledger()


def write_ledger(paths: StorePaths, ledger: Ledger) -> None:
    """Nothing counts without it, so a store that cannot take it stops the whole run."""
    try:
        paths.records.put(LEDGER, ledger.model_dump_json(exclude_none=True).encode())
    except OSError as error:
        raise Unwritable(say("store.cannot_write", store=paths.store, cause=str(error))) from None


@contextmanager
def editing_ledger(paths: StorePaths) -> Iterator[Ledger]:
    """Call with the vessel's lock held."""
    ledger = read_ledger(paths)
    before = ledger.model_dump_json()
    yield ledger
    if ledger.model_dump_json() != before:
        write_ledger(paths, ledger)


@contextmanager
def locked_ledger(folder: DataFolder, key: str) -> Iterator[Ledger]:
    """`editing_ledger`, once the vessel's lock is free."""
    with folder.locks.hold(key), editing_ledger(folder.paths(key)) as ledger:
        yield ledger
