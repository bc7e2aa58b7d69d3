"""Reads the inbox's listing and the store's records into a snapshot. It changes nothing."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from shaftpower_assets import __version__
from shaftpower_assets.incremental import records
from shaftpower_assets.incremental.arrivals import Inbox
from shaftpower_assets.incremental.records import SharedManifest, VesselManifest
from shaftpower_assets.incremental.state import FleetState, State, VesselState, wanted_voyages
from shaftpower_assets.intake import inventory
from shaftpower_assets.intake.names import folded
from shaftpower_assets.intake.weather.records import has_extra
from shaftpower_assets.messages import say
from shaftpower_assets.storage.folder import FLEET, STORE_FORMAT, DataFolder, StorePaths
from shaftpower_assets.storage.keys import name_of, safe_key
from shaftpower_assets.storage.listing import list_files

StateT = TypeVar("StateT", bound=State)


def vessel_snapshot(folder: DataFolder, key: str, name: str | None = None) -> VesselState:
    """What the store holds for a vessel, whatever the inbox holds now."""
    vessel = _without_sisters(folder, key, name)
    if vessel.manifest is None or vessel.manifest.settings.method == "paper":
        return vessel
    names = sorted(set(vessel.manifest.settings.model.sisters) - {vessel.name})
    sisters = (_without_sisters(folder, safe_key(sister), sister) for sister in names)
    present = (VesselState(name=s.name) if s.ledger.removed_on else s for s in sisters)
    return replace(vessel, sisters=tuple(present))


def _without_sisters(folder: DataFolder, key: str, name: str | None) -> VesselState:
    manifest = records.read_manifest(folder.paths(key), VesselManifest)
    name = name or (manifest.vessel if manifest else name_of(key))
    vessel = VesselState(name=name, manifest=manifest, voyages=wanted_voyages(manifest))
    return _with_ledger(vessel, folder.paths(key))


def snapshot(folder: DataFolder, inbox: Inbox, only: Collection[str] | None = None) -> FleetState:
    """Compare the store with the inbox: for all vessels, or for `only` these keys and sisters."""
    fleet = FleetState(manifest=records.read_manifest(folder.paths(FLEET), SharedManifest))
    stored = set(folder.stored_vessels())
    names = vessel_names(folder, inbox, fleet.shared)
    # Of two folders whose names differ only in case, the one that was read before stays.
    last_choice_first = sorted(names, key=lambda key: (key not in stored, key), reverse=True)
    first_of = {folded(names[key]): names[key] for key in last_choice_first}

    def load(keys: Collection[str]) -> list[VesselState]:
        # In a bucket, nearly all the time goes in waiting for replies.
        with ThreadPoolExecutor(1 if isinstance(folder.store, Path) else 16) as pool:
            return list(pool.map(partial(vessel_snapshot, folder), keys, map(names.get, keys)))

    def compared(vessel: VesselState) -> VesselState:
        first = first_of[folded(vessel.name)]
        vessel = replace(vessel, namesake="" if first == vessel.name else first)
        return _against_inbox(vessel, inbox, fleet.shared.share_of(vessel.name))

    vessels = load([key for key in names if only is None or key in only])
    sisters = {sister.key for vessel in vessels for sister in vessel.sisters}
    vessels += load(sorted((sisters & names.keys()) - {vessel.key for vessel in vessels}))
    is_empty = not inbox.holds_any_data
    absent = sorted(stored - names.keys()) if only is None or is_empty else []
    ours = (vessel for key, vessel in zip(absent, load(absent), strict=True) if vessel.key == key)
    removed = tuple(v for v in ours if v.manifest or v.ledger.failures or v.ledger.published)
    fleet = _with_ledger(replace(fleet, removed=removed), folder.paths(FLEET))
    if names or fleet.manifest or inbox.holds_data(FLEET) or inbox.unreachable():
        fleet = _against_inbox(fleet, inbox)
    if is_empty and not all(v.ledger.removed_on for v in (*removed, *load(stored & names.keys()))):
        fleet = replace(fleet, emptied=say("status.emptied", inbox=inbox.path))
    return replace(fleet, vessels=tuple(map(compared, vessels)), keys=frozenset(names))


def vessel_names(folder: DataFolder, inbox: Inbox, shared: SharedManifest) -> dict[str, str]:
    """The inbox's vessels by key: those with files or shared rows, and those out of reach."""
    names = {name for name in inbox.folders if name != FLEET and inbox.holds_data(name)}
    names |= {name for name in inbox.unreachable() if safe_key(name) in folder.stored_vessels()}
    names |= {ship for ship, own in shared.ships.items() if shared.intake.vessels.keys() & own}
    return {safe_key(name): name for name in sorted(names)}


def _against_inbox(state: StateT, inbox: Inbox, share: str | None = None) -> StateT:
    manifest = state.manifest
    changes = tuple(inbox.changes(state.name, manifest))
    changed = bool(changes) or manifest is None or _reads_differently_now(manifest)
    if isinstance(manifest, SharedManifest):
        changed |= list(manifest.aliases) != inbox.named_folders
    has_new_share = isinstance(manifest, VesselManifest) and manifest.share != share
    return replace(
        state,
        inbox_fingerprint=inbox.fingerprint(state.name, share),
        changed=changed,
        changes=changes,
        touched=not changed and inbox.was_hashed(state.name),
        outdated=state.outdated or manifest is None or has_new_share,
    )


def _reads_differently_now(manifest: SharedManifest | VesselManifest) -> bool:
    """After an upgrade, once a row no longer lies in the future, or with the weather extra."""
    moments = (file.attempt.expires for file in manifest.intake.files if not file.removed_on)
    has_expired = any(moment <= inventory.now() for moment in moments if moment)
    lacked_extra = any(one.has_code("grids.needs_extra") for one in manifest.intake.refusals)
    return manifest.release != __version__ or has_expired or (lacked_extra and has_extra())


def _with_ledger(state: StateT, paths: StorePaths) -> StateT:
    """Two listings and one record, however many voyages there are."""
    ledger = records.read_ledger(paths)
    sizes = {file.name: file.size_bytes for file in list_files(paths.store)}.items()
    reports = {file.name for file in list_files(paths.reports, deep=state.key != FLEET)}
    if state.manifest and state.manifest.format < STORE_FORMAT:
        ledger.done = {}  # its results have another shape
    ledger.done = {
        key: done
        for key, done in ledger.done.items()
        if done.sizes.items() <= sizes and reports.issuperset(ledger.published.get(key, ()))
    }
    damaged = state.manifest is not None and not state.manifest.sizes.items() <= sizes
    return replace(state, ledger=ledger, outdated=damaged)
