"""Doing the planner's work. Every trigger builds through here, and none of it needs Dagster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from traceback import format_exc
from typing import Any

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental import graph, records
from shaftpower_assets.incremental.arrivals import look_at_inbox
from shaftpower_assets.incremental.planner import Work
from shaftpower_assets.incremental.results import StoredVessel
from shaftpower_assets.incremental.snapshot import snapshot, vessel_names, vessel_snapshot
from shaftpower_assets.incremental.state import FleetState, VesselState
from shaftpower_assets.memory import release_memory, stop_scanning_libraries
from shaftpower_assets.messages import say
from shaftpower_assets.progress import tracked
from shaftpower_assets.settings.analysis import Method
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.folder import FLEET, DataFolder
from shaftpower_assets.storage.keys import safe_key, vessel_of
from shaftpower_assets.storage.listing import list_folders


@dataclass(frozen=True)
class Outcome:
    """How one step ended, for one partition."""

    step: str
    partition: str
    failure: records.Failure | None = None
    traceback: str = ""  # of an error that the user cannot be expected to fix

    def __str__(self) -> str:
        cause = self.failure.message if self.failure else ""
        place = (self.failure and self.failure.file) or self.partition or self.step
        return str(say("run.failed", step=self.step, partition=place, cause=cause))


@dataclass
class Builder:
    """One run's access to the store. It keeps one vessel's results in memory at a time."""

    deployment: Deployment
    run_id: str = ""
    method: Method | None = None  # instead of the one in vessel.toml
    threads: int = 1
    # Told of each outcome while its result is still in memory.
    observe: Callable[["Builder", Outcome], None] = lambda builder, outcome: None
    fleet: FleetState = field(default_factory=FleetState)  # as it was last seen whole
    _vessel: StoredVessel | None = None
    _outcomes: list[Outcome] = field(default_factory=list)

    @cached_property
    def folder(self) -> DataFolder:
        return DataFolder.of(self.deployment)

    def vessel(self, partition: str) -> StoredVessel:
        """The vessel of this partition, which may be a voyage's."""
        key = vessel_of(partition)
        if self._vessel is None or self._vessel.state.key != key:
            self._vessel = StoredVessel(self.folder, vessel_snapshot(self.folder, key))
        return self._vessel

    def state(self, partition: str) -> FleetState | VesselState:
        return self.fleet if partition == FLEET else self.vessel(partition).state

    def load(self, step: str, partition: str, only: str | None = None) -> Any:
        """`StoredVessel.load`, for a vessel's or a voyage's partition."""
        vessel = self.vessel(partition)
        return vessel.load(step, vessel.state.partitions.get(partition), only)

    def has_left(self, partition: str) -> bool:
        """Whether the partition is of a voyage or a vessel that the inbox no longer holds."""
        if "/" in partition and partition not in self.vessel(partition).state.partitions:
            return True
        return bool(self.fleet.keys) and vessel_of(partition) not in (FLEET, *self.fleet.keys)

    def reset(self, fleet: FleetState) -> None:
        """Take this as the fleet's state, and read vessels from the store again."""
        self.fleet = fleet
        self._vessel = None

    def run(self, work: Work, *, force: bool = False) -> list[Outcome]:
        """Do the steps that another run has not done meanwhile.

        With `force`, do them all. The caller then holds the vessel's lock from call to call.
        """
        self._outcomes = []
        with self.folder.locks.hold(work.vessel):
            self._vessel = self._vessel if force else None
            match work.stage:
                case "shared":
                    self._read_shared_files()
                case "inbox":
                    self._read_vessel_files(work.vessel)
                case "fleet":
                    self._write_fleet_page()
                case _:
                    vessel = self.vessel(work.vessel)
                    try:
                        self._compute(vessel, work, force)
                    finally:
                        records.write_ledger(vessel.paths, vessel.state.ledger)
        if work.steps[-1] == graph.VESSEL_REPORT and not self.vessel(work.vessel).state.is_small:
            self._vessel = None
            release_memory()
        return self._outcomes

    # The steps import their work when it is due, since a sensor or an idle command needs none.

    def _read_shared_files(self) -> None:
        from shaftpower_assets.incremental.reading import read_shared_files

        inbox = look_at_inbox(self.folder)
        with self._attempt(FLEET, graph.SHARED_INBOX, inbox.fingerprint(FLEET)):
            read_shared_files(self.folder, inbox)
            self.fleet = replace(self.fleet, manifest=records.read_shared_manifest(self.folder))

    def _read_vessel_files(self, key: str) -> None:
        from shaftpower_assets.incremental.reading import read_vessel_files

        shared = records.read_shared_manifest(self.folder)
        known = [*list_folders(self.folder.inbox), *shared.ships]
        name = {safe_key(name): name for name in known}.get(key) or self.vessel(key).state.name
        inbox = look_at_inbox(self.folder, name)  # without listing any other vessel's files
        self._vessel = None
        if key in vessel_names(self.folder, inbox, shared):
            wanted = inbox.fingerprint(name, shared.share_of(name))
            with self._attempt(key, graph.VESSEL_INBOX, wanted):
                read_vessel_files(self.folder, inbox, name, self.method)

    def _write_fleet_page(self) -> None:
        from shaftpower_assets.incremental.fleet_page import write_fleet_page

        self.fleet = snapshot(self.folder, look_at_inbox(self.folder))
        if not self.fleet.emptied:
            with self._attempt(FLEET, *self.fleet.target(graph.FLEET_REPORT)) as ledger:
                write_fleet_page(self.folder, self.fleet, ledger)

    def _compute(self, vessel: StoredVessel, work: Work, force: bool) -> None:
        from shaftpower_assets.incremental.computing import vessel_step, voyage_step

        stop_scanning_libraries()
        voyages = [vessel.state.partitions[p] for p in work.voyages if p in vessel.state.partitions]
        counted = tracked(voyages, len(voyages), say("progress.voyages"))
        for voyage in counted if work.voyages else [None]:
            for step in work.steps:
                if vessel.state.is_done(step, voyage) and not force:
                    continue
                partition = voyage.partition if voyage else work.vessel
                key, wanted = vessel.state.target(step, voyage)
                with self._attempt(partition, key, wanted, held=vessel.state.ledger):
                    if voyage:
                        result = voyage_step(step, vessel, voyage, self.threads)
                    else:
                        result = vessel_step(step, vessel, self.threads, reuse=not force)
                    vessel.store(step, voyage, result)
                if self._outcomes[-1].failure:
                    vessel.refresh()
                    break  # the other voyages go on

    @contextmanager
    def _attempt(
        self, partition: str, key: str, wanted: str, held: records.Ledger | None = None
    ) -> Iterator[records.Ledger]:
        """Record that the step of this key has started, and how it ends. An error stops only it.

        The step may edit the ledger. Where that is `held` in memory for a chain of steps, one
        write records a step's end and the next one's start, and the caller makes the last.
        """
        paths = self.folder.paths(vessel_of(partition))
        ledger = held or records.read_ledger(paths)
        crash = records.Failure.crash(wanted, self.run_id)
        ledger.count_crash()
        ledger.started = key, crash
        records.write_ledger(paths, ledger)
        outcome = Outcome(key.partition("/")[0], partition)
        try:
            yield ledger
            ledger.failures.pop(key, None)
        except Exception as error:
            failure = crash.caused_by(error)
            ledger.fail(key, failure)
            traceback = "" if isinstance(error, ShaftpowerError) else format_exc()
            outcome = replace(outcome, failure=failure, traceback=traceback)
        finally:  # also when interrupted: the process lives, so there is no crash to count
            ledger.started = None
            if not held:
                records.write_ledger(paths, ledger)
        self._outcomes.append(outcome)
        self.observe(self, outcome)
