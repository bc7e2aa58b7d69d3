"""Reads the inbox's listing and the store's records into a snapshot."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from shaftpower_assets import __version__
from shaftpower_assets.orchestration import records
from shaftpower_assets.orchestration.arrivals import Inbox
from shaftpower_assets.orchestration.failures import failures_in
from shaftpower_assets.orchestration.records import (
    Done,
    SharedManifest,
    Stored,
    VesselManifest,
)
from shaftpower_assets.orchestration.state import FleetState, State, VesselState
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.folder import FLEET, Area, DataFolder
from shaftpower_assets.storage.keys import safe_key
from shaftpower_assets.storage.listing import list_files

StateT = TypeVar("StateT", bound=State)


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
    sizes = {file.name: file.size_bytes for file in list_files(area.store)}
    done = {}
    for name in shelf.names():
        if name.endswith(records.DONE):
            record = shelf.find_record(name, Done)
            if record and _is_whole(record, sizes) and _is_published(record, area):
                done[name.removesuffix(records.DONE)] = record
    damaged = manifest is not None and not _is_whole(manifest, sizes)
    return replace(state, done=done, failures=failures_in(area), outdated=damaged)


def _is_whole(record: Stored, sizes: dict[str, int]) -> bool:
    return record.sizes.items() <= sizes.items()


def _is_published(record: Done, area: Area) -> bool:
    return all((area.reports / name).exists() for name in record.published)
