"""A snapshot for the planner: what is done, what has failed, and the fingerprints wanted."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import product

from shaftpower_assets import __version__
from shaftpower_assets.incremental import graph, records
from shaftpower_assets.incremental.graph import CODE_VERSIONS, VESSEL_MODEL, VOYAGE_STEPS
from shaftpower_assets.incremental.records import Done, Failure, Ledger
from shaftpower_assets.intake.inventory import Refusal, VesselIntake, Voyage
from shaftpower_assets.messages import Message, say
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.folder import FLEET
from shaftpower_assets.storage.keys import safe_key, voyage_partition

SMALL_SHIP_ROWS = 20_000
# Their fingerprint is that of the inbox's files.
INBOX_STEPS = (graph.SHARED_INBOX, graph.VESSEL_INBOX, records.INTERRUPTED)


@dataclass(frozen=True)
class Problem:
    """A file that was refused, or a step that has failed for good."""

    partition: str
    file: str | None
    message: Message

    def __str__(self) -> str:
        return f"{self.file or self.partition or say('status.the_fleet')}: {self.message}"


@dataclass(frozen=True, eq=False)
class WantedVoyage:
    """A voyage as the inbox and the settings now define it."""

    stored: Voyage
    partition: str
    fingerprint: str  # of its own rows and the settings that matter, and of nothing else

    @property
    def name(self) -> str:
        return self.stored.name

    def target(self, step: str) -> tuple[str, str]:
        """That step's key in the ledger, and the fingerprint that it should have there."""
        return f"{step}/{self.name}", f"{self.fingerprint}-{CODE_VERSIONS[step]}"


def wanted_voyages(manifest: records.VesselManifest | None) -> list[WantedVoyage]:
    if manifest is None:
        return []
    key = safe_key(manifest.vessel)
    model = manifest.settings.model.model_dump(exclude={"sisters"})
    how = fingerprint(manifest.settings.method, manifest.settings.filters, model)
    return [
        WantedVoyage(v, voyage_partition(key, v.name), fingerprint(v.name, v.rows_hash, how))
        for v in manifest.intake.voyages
    ]


@dataclass(frozen=True, kw_only=True)
class State:
    name: str = FLEET
    manifest: records.SharedManifest | records.VesselManifest | None = None
    ledger: Ledger = field(default_factory=Ledger)  # less what is no longer whole
    inbox_fingerprint: str = ""  # of the files now in the inbox, where they were looked at
    changed: bool = False  # those files differ from the manifest's
    changes: tuple[Message, ...] = ()  # which of them were added, changed or removed
    touched: bool = False  # some were written again, but with the same content
    outdated: bool = False  # the manifest cannot be built on, whether or not they differ

    @cached_property
    def key(self) -> str:
        return safe_key(self.name) if self.name else FLEET

    @property
    def refusals(self) -> tuple[Refusal, ...]:
        return self.manifest.intake.refusals if self.manifest else ()

    @property
    def wanted(self) -> dict[str, str]:
        """The fingerprint that each of its own steps would have if it were built now."""
        raise NotImplementedError

    def target(self, step: str, voyage: WantedVoyage | None = None) -> tuple[str, str]:
        """The step's key in the ledger, and the fingerprint that it should have there."""
        if voyage:
            return voyage.target(step)
        return step, self.inbox_fingerprint if step in INBOX_STEPS else self.wanted[step]

    def is_done(self, step: str, voyage: WantedVoyage | None = None) -> bool:
        key, wanted = self.target(step, voyage)
        done = self.ledger.done.get(key)
        is_open = key in self.ledger.failures or key in (self.ledger.started or ())
        return bool(done and done.fingerprint == wanted and not is_open)

    def final_failure(self, step: str, voyage: WantedVoyage | None = None) -> Failure | None:
        """The failure that stands for this very input and will not be retried."""
        key, wanted = self.target(step, voyage)
        failure = self.ledger.failures.get(key)
        return failure if failure and failure.fingerprint == wanted and failure.is_final else None

    def is_due(self, step: str) -> bool:
        return not self.is_done(step) and not self.final_failure(step)

    @property
    def interruption(self) -> Failure | None:
        """Why the sensors leave it alone until its files change, or until the next full run."""
        return self.final_failure(records.INTERRUPTED)

    @property
    def refused(self) -> list[Problem]:
        return [Problem(self.key, r.file, r.message) for r in self.refusals if not r.is_waiting]

    def _failed_steps(self, *steps: str) -> list[Problem]:
        failures = filter(None, map(self.final_failure, steps))
        return [Problem(self.key, failure.file, failure.message) for failure in failures]


@dataclass(frozen=True, kw_only=True)
class VesselState(State):
    manifest: records.VesselManifest | None = None
    voyages: list[WantedVoyage] = field(default_factory=list)
    sisters: tuple["VesselState", ...] = ()  # whose rows its model learns from too
    namesake: str = ""  # another folder that differs from its own only in letter case

    @property
    def intake(self) -> VesselIntake:
        return self.manifest.intake if self.manifest else VesselIntake()

    @cached_property
    def last_day(self) -> date | None:
        return max((voyage.end.date() for voyage in self.intake.voyages), default=None)

    @property
    def is_small(self) -> bool:
        """Too small to keep several threads busy, as a ship of noon reports is."""
        return sum(voyage.rows for voyage in self.intake.voyages) <= SMALL_SHIP_ROWS

    @cached_property
    def partitions(self) -> dict[str, WantedVoyage]:
        return {voyage.partition: voyage for voyage in self.voyages}

    @cached_property
    def next_steps(self) -> dict[WantedVoyage, str]:
        """The first step that is not done, for each voyage that has one."""
        # Backwards, so that a voyage's first such step is the one that stays.
        pairs = product(self.voyages, reversed(VOYAGE_STEPS))
        return {voyage: step for voyage, step in pairs if not self.is_done(step, voyage)}

    @cached_property
    def failed(self) -> dict[WantedVoyage, Failure]:
        last = {v: self.final_failure(step, v) for v, step in self.next_steps.items()}
        return {voyage: failure for voyage, failure in last.items() if failure}

    @cached_property
    def ready(self) -> dict[str, WantedVoyage]:
        """The voyages whose chains are done, by name. The vessel's steps are built from these."""
        return {voyage.name: voyage for voyage in self.voyages if voyage not in self.next_steps}

    @cached_property
    def waiting(self) -> list[WantedVoyage]:
        return [voyage for voyage in self.next_steps if voyage not in self.failed]

    @cached_property
    def model_basis(self) -> str:
        """What a model must share with today's settings to be applied to today's voyages."""
        settings = self.manifest and self.manifest.settings
        how = settings and (settings.method, settings.filters, settings.model)
        return fingerprint(CODE_VERSIONS[VESSEL_MODEL], how, self.intake.events, self.intake.trials)

    @property
    def model(self) -> Done | None:
        """The stored model that can be used, though it may not have seen the newest voyages."""
        done = self.ledger.done.get(VESSEL_MODEL)
        return done if done and done.basis == self.model_basis and not done.unavailable else None

    @property
    def why_no_model(self) -> Message:
        if failure := self.final_failure(VESSEL_MODEL):
            return say("status.fit_failed", cause=failure.message)
        done = self.ledger.done.get(VESSEL_MODEL)
        return (done and done.unavailable) or say("status.not_fitted")

    @property
    def model_is_behind(self) -> bool:
        return bool(self.model and self.model.fingerprint != self.wanted[VESSEL_MODEL])

    @cached_property
    def content(self) -> str:
        """A hash of all that was read for the vessel: files, their faults, and settings."""
        read = self.manifest
        files = read and [(file.name, file.sha256, file.fault) for file in read.files]
        how = read and (read.release, read.shared_rows, read.settings)
        refusals = (self.intake.refusals, self.intake.shared_refusals)
        return fingerprint(files, how, refusals, self.intake.weather.outcome)

    @cached_property
    def wanted(self) -> dict[str, str]:
        """The fingerprint that each of the vessel's steps would have, with its voyages built."""
        voyages = [voyage.fingerprint for voyage in self.voyages if voyage not in self.failed]
        pooled = [
            (sister.name, sister.model_basis, [v.fingerprint for v in sister.ready.values()])
            for sister in self.sisters
        ]
        model = fingerprint(self.model_basis, voyages, pooled)
        explained = fingerprint(model, self.model and self.model.fingerprint)
        reasons = [failure.message for failure in self.failed.values()]
        everything = fingerprint(explained, self.content, reasons)
        inputs = {VESSEL_MODEL: model, graph.VESSEL_SHAP: explained, graph.VESSEL_RANKS: explained}
        return {s: f"{inputs.get(s, everything)}-{CODE_VERSIONS[s]}" for s in graph.VESSEL_STEPS}

    @cached_property
    def failures(self) -> list[Problem]:
        """Its problems, but for files that were refused."""
        found = self._failed_steps(graph.VESSEL_INBOX, *graph.VESSEL_STEPS)
        found += [Problem(voyage.partition, None, f.message) for voyage, f in self.failed.items()]
        if self.namesake:
            found.append(Problem(self.key, self.name, say("status.namesake", other=self.namesake)))
        return found

    @property
    def problems(self) -> list[Problem]:
        return self.refused + self.failures


@dataclass(frozen=True, kw_only=True)
class FleetState(State):
    manifest: records.SharedManifest | None = None
    vessels: tuple[VesselState, ...] = ()
    keys: frozenset[str] = frozenset()  # of all the inbox's vessels, though fewer may be loaded
    removed: tuple[VesselState, ...] = ()  # in the store, but no longer in the inbox
    emptied: Message | None = None  # why nothing is done, if the inbox has suddenly lost every file

    @property
    def states(self) -> dict[str, "FleetState | VesselState"]:
        """Its own and its vessels', by key."""
        return {FLEET: self, **{vessel.key: vessel for vessel in self.vessels}}

    @cached_property
    def shared(self) -> records.SharedManifest:
        """The manifest, which is empty until the shared files have been read."""
        return self.manifest or records.SharedManifest()

    @cached_property
    def wanted(self) -> dict[str, str]:
        reports = [vessel.ledger.done.get(graph.VESSEL_REPORT) for vessel in self.vessels]
        page = fingerprint(
            __version__,
            [(v.name, v.changed, v.problems, v.ledger.pending) for v in self.vessels],
            [(v.wanted[graph.VESSEL_REPORT], v.outdated) for v in self.vessels],
            [graph.VESSEL_INBOX in v.ledger.failures for v in self.vessels],
            # Not the whole failure: its set of runs is in another order in each process.
            [v.interruption and v.interruption.message for v in self.vessels],
            [report and report.fingerprint for report in reports],
            [vessel.name for vessel in self.removed if not vessel.ledger.has_expired],
            self.shared_problems,
            self.shared.warnings,
        )
        return {graph.FLEET_REPORT: page}

    @property
    def shared_problems(self) -> list[Problem]:
        return self.refused + self._failed_steps(graph.SHARED_INBOX)

    @property
    def problems(self) -> list[Problem]:
        """Everything that was refused or has failed for good."""
        if self.emptied:
            return [Problem(FLEET, None, self.emptied)]
        of_vessels = [problem for vessel in self.vessels for problem in vessel.problems]
        return self.shared_problems + of_vessels + self._failed_steps(graph.FLEET_REPORT)
