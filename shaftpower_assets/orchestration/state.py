"""A snapshot of the inbox and the store, for the planner to read."""

from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from shaftpower_assets import __version__
from shaftpower_assets.intake.records import Event, Refusal, Voyage
from shaftpower_assets.orchestration import records
from shaftpower_assets.orchestration.arrivals import Inbox
from shaftpower_assets.orchestration.failures import failures_in
from shaftpower_assets.orchestration.records import (
    Done,
    Failure,
    SharedManifest,
    Stored,
    VesselManifest,
)
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.folder import FLEET, Area, DataFolder
from shaftpower_assets.storage.keys import safe_key, voyage_partition
from shaftpower_assets.storage.listing import list_files

# Raise this when a change to the code changes results, so that stored ones are rebuilt.
METHOD_VERSION = 1

StateT = TypeVar("StateT", bound="State")


@dataclass(frozen=True)
class Problem:
    partition: str
    file: str | None
    reason: str

    def __str__(self) -> str:
        return f"{self.file or self.partition or 'The fleet'}: {self.reason}"


@dataclass(frozen=True)
class WantedVoyage:
    """A voyage as the inbox and the settings now define it."""

    voyage: Voyage
    partition: str
    fingerprint: str

    @property
    def step(self) -> str:
        return records.voyage_step(self.partition)


def wanted_voyage(manifest: VesselManifest, voyage: Voyage) -> WantedVoyage:
    """A voyage's results depend on its own rows and these settings, and on nothing else."""
    settings = manifest.settings
    modelling = settings.model.model_dump(exclude={"sisters"})
    rows = (voyage.name, voyage.rows_hash)
    return WantedVoyage(
        voyage,
        voyage_partition(safe_key(manifest.vessel), voyage.name),
        fingerprint(METHOD_VERSION, rows, settings.method, settings.filters, modelling),
    )


@dataclass(frozen=True, kw_only=True)
class State:
    done: Mapping[str, Done] = field(default_factory=dict)
    failures: Mapping[str, Failure] = field(default_factory=dict)
    inbox_fingerprint: str = ""  # of the files now in the inbox, where they were looked at
    changed: bool = False  # those files differ from the manifest's
    outdated: bool = False  # the manifest cannot be built on, whether or not they differ

    def is_done(self, step: str, wanted: str) -> bool:
        return step in self.done and self.done[step].fingerprint == wanted

    def final_failure(self, step: str, wanted: str) -> Failure | None:
        """The failure that stands for this very input and will not be retried."""
        failure = self.failures.get(step)
        if failure and failure.fingerprint == wanted and failure.is_final:
            return None if self.is_done(step, wanted) else failure
        return None

    def is_due(self, step: str, wanted: str) -> bool:
        return not self.is_done(step, wanted) and not self.final_failure(step, wanted)

    def _problems(
        self, partition: str, refusals: Iterable[Refusal], wanted: Mapping[str, str]
    ) -> list[Problem]:
        failures = filter(None, (self.final_failure(*step) for step in wanted.items()))
        return [
            *(Problem(partition, refusal.file, refusal.reason) for refusal in refusals),
            *(Problem(partition, failure.file, failure.reason) for failure in failures),
        ]


@dataclass(frozen=True, kw_only=True)
class VesselState(State):
    name: str
    manifest: VesselManifest | None = None
    sisters: tuple["VesselState", ...] = ()  # whose rows its model learns from too

    @property
    def events(self) -> tuple[Event, ...]:
        return self.manifest.intake.events if self.manifest else ()

    @property
    def key(self) -> str:
        return safe_key(self.name)

    @cached_property
    def voyages(self) -> list[WantedVoyage]:
        if self.manifest is None:
            return []
        return [wanted_voyage(self.manifest, voyage) for voyage in self.manifest.intake.voyages]

    @cached_property
    def ready(self) -> list[WantedVoyage]:
        """The voyages whose chains are done. The vessel's assets are built from these."""
        return [voyage for voyage in self.voyages if self.is_done(voyage.step, voyage.fingerprint)]

    @cached_property
    def failed(self) -> list[tuple[WantedVoyage, Failure]]:
        failures = ((v, self.final_failure(v.step, v.fingerprint)) for v in self.voyages)
        return [(voyage, failure) for voyage, failure in failures if failure]

    @cached_property
    def model_basis(self) -> str:
        """What a model must share with today's settings to be applied to today's voyages."""
        if self.manifest is None:
            return ""
        settings, events = self.manifest.settings, self.events
        return fingerprint(
            METHOD_VERSION, settings.method, settings.filters, settings.model, events
        )

    @property
    def model(self) -> Done | None:
        """The stored model that can be used, though it may not have seen the newest voyages."""
        done = self.done.get(records.VESSEL_MODEL)
        return done if done and done.basis == self.model_basis and not done.no_model else None

    @property
    def why_no_model(self) -> str:
        failure = self.final_failure(records.VESSEL_MODEL, self.wanted[records.VESSEL_MODEL])
        done = self.done.get(records.VESSEL_MODEL)
        if failure:
            return f"Fitting the model failed: {failure.reason}"
        return (done and done.no_model) or "The vessel's model has not been fitted yet."

    def shap_fingerprint(self, voyage: WantedVoyage) -> str:
        """Of one voyage's SHAP values in the vessel's model."""
        return fingerprint(self.model and self.model.fingerprint, voyage.fingerprint)

    @property
    def model_is_behind(self) -> bool:
        return bool(self.model and self.model.fingerprint != self.wanted[records.VESSEL_MODEL])

    @cached_property
    def wanted(self) -> dict[str, str]:
        """The fingerprint that each of the vessel's assets would have if it were built now."""
        voyages = [voyage.fingerprint for voyage in self.ready]
        pooled = [(s.name, s.model_basis, [v.fingerprint for v in s.ready]) for s in self.sisters]
        model = fingerprint(self.model_basis, voyages, pooled)
        shap = fingerprint(records.VESSEL_SHAP, self.model and self.model.fingerprint, voyages)
        read = self.manifest and (
            [(file.name, file.sha256) for file in self.manifest.files],
            self.manifest.share,
            self.manifest.settings,
        )
        reasons = [failure.reason for _, failure in self.failed]
        return {
            records.VESSEL_MODEL: model,
            records.VESSEL_SHAP: shap,
            records.VESSEL_RANKS: fingerprint(records.VESSEL_RANKS, shap),
            records.VESSEL_REPORT: fingerprint(__version__, model, shap, read, reasons),
        }

    @cached_property
    def problems(self) -> list[Problem]:
        refusals = self.manifest.intake.refusals if self.manifest else ()
        wanted = {records.VESSEL_INBOX: self.inbox_fingerprint, **self.wanted}
        return [
            *self._problems(self.key, refusals, wanted),
            *(Problem(voyage.partition, None, failure.reason) for voyage, failure in self.failed),
        ]


@dataclass(frozen=True, kw_only=True)
class FleetState(State):
    manifest: SharedManifest | None = None
    vessels: tuple[VesselState, ...] = ()
    complete: bool = True  # False where only some of the vessels were surveyed

    @cached_property
    def wanted(self) -> str:
        """The fingerprint that the fleet's report would have if it were built now."""
        reports = [vessel.done.get(records.VESSEL_REPORT) for vessel in self.vessels]
        return fingerprint(
            __version__,
            [(vessel.name, vessel.changed, vessel.problems) for vessel in self.vessels],
            [report and report.fingerprint for report in reports],
            self.shared_problems,
        )

    @property
    def shared_problems(self) -> list[Problem]:
        refusals = self.manifest.intake.refusals if self.manifest else ()
        return self._problems(FLEET, refusals, {records.SHARED_INBOX: self.inbox_fingerprint})

    @property
    def problems(self) -> list[Problem]:
        """Everything that was refused or has failed for good."""
        return [
            *self.shared_problems,
            *(problem for vessel in self.vessels for problem in vessel.problems),
            *self._problems(FLEET, (), {records.FLEET_REPORT: self.wanted}),
        ]


def survey_vessel(folder: DataFolder, name: str) -> VesselState:
    """What the store holds for a vessel, whatever the inbox holds now."""
    vessel = _survey_alone(folder, name)
    if vessel.manifest is None or vessel.manifest.settings.method == "paper":
        return vessel
    sisters = sorted(set(vessel.manifest.settings.model.sisters) - {name})
    return replace(vessel, sisters=tuple(_survey_alone(folder, sister) for sister in sisters))


def _survey_alone(folder: DataFolder, name: str) -> VesselState:
    area = folder.area(safe_key(name))
    manifest = area.records.find_record(records.MANIFEST, VesselManifest)
    return _with_records(VesselState(name=name, manifest=manifest), area, manifest)


def survey(folder: DataFolder, inbox: Inbox, only: Collection[str] | None = None) -> FleetState:
    """Compare the store with the inbox, for every vessel or for those whose keys are in `only`."""
    area = folder.area(FLEET)
    shared = area.records.find_record(records.MANIFEST, SharedManifest)
    fleet = _with_records(FleetState(manifest=shared), area, shared)
    shares = shared.intake.vessels if shared else {}
    names = {name for name in inbox.folders if name != FLEET and inbox.holds_data(name)}
    chosen = [
        name for name in sorted(names | shares.keys()) if only is None or safe_key(name) in only
    ]
    # In a bucket, nearly all the time goes in waiting for replies.
    with ThreadPoolExecutor(1 if isinstance(folder.store, Path) else 16) as pool:
        stored = list(pool.map(partial(survey_vessel, folder), chosen))
    vessels = (_against_inbox(vessel, inbox, shares.get(vessel.name)) for vessel in stored)
    in_use = inbox.holds_data(FLEET) or bool(shared and (shares or shared.intake.refusals))
    return replace(
        fleet,
        vessels=tuple(vessels),
        complete=only is None,
        inbox_fingerprint=inbox_fingerprint(inbox, FLEET),
        changed=in_use and inbox.differs_from(FLEET, shared),
        outdated=in_use and (fleet.outdated or shared is None),
    )


def inbox_fingerprint(inbox: Inbox, name: str, share: str | None = None) -> str:
    return fingerprint(__version__, inbox.digest(name), share)


def _against_inbox(vessel: VesselState, inbox: Inbox, share: str | None) -> VesselState:
    manifest = vessel.manifest
    return replace(
        vessel,
        inbox_fingerprint=inbox_fingerprint(inbox, vessel.name, share),
        changed=inbox.differs_from(vessel.name, manifest),
        outdated=vessel.outdated or manifest is None or manifest.share != share,
    )


def _with_records(state: StateT, area: Area, manifest: Stored | None) -> StateT:
    shelf = area.records
    sizes = stored_sizes(area)
    done = {}
    for name in shelf.names():
        if name.endswith(records.DONE):
            record = shelf.find_record(name, Done)
            if record and _is_whole(record, sizes) and _is_published(record, area):
                done[name.removesuffix(records.DONE)] = record
    damaged = manifest is not None and not _is_whole(manifest, sizes)
    return replace(state, done=done, failures=failures_in(area), outdated=damaged)


def stored_sizes(area: Area) -> dict[str, int]:
    return {file.name: file.size_bytes for file in list_files(area.store)}


def _is_whole(record: Stored, sizes: dict[str, int]) -> bool:
    return record.sizes.items() <= sizes.items()


def _is_published(record: Done, area: Area) -> bool:
    return all((area.reports / name).exists() for name in record.published)
