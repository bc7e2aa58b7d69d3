"""Removing results that nothing refers to any more."""

import time
from collections.abc import Iterable

from shaftpower_assets.orchestration import records
from shaftpower_assets.orchestration.records import Done, Stored
from shaftpower_assets.orchestration.state import FleetState, VesselState
from shaftpower_assets.storage.folder import FLEET, Area, DataFolder
from shaftpower_assets.storage.listing import list_files, list_folders, remove_folder
from shaftpower_assets.storage.shelf import is_partial

ABANDONED_AFTER_S = 3600


def prune_vessel(area: Area, vessel: VesselState) -> None:
    """Call with the vessel's lock held. Its voyages may be running, so what they need stays."""
    assert vessel.manifest
    steps = {records.VESSEL_INBOX, *records.VESSEL_STEPS, *(v.step for v in vessel.voyages)}
    for name in area.records.names() - {records.MANIFEST}:
        if not is_partial(name) and name.partition(".")[0] not in steps:
            area.records.remove(name)
    owners = [vessel.manifest, *(done for step, done in vessel.done.items() if step in steps)]
    results = {voyage.fingerprint for voyage in vessel.voyages}
    results |= {name.split("/")[1] for owner in owners for name in owner.sizes}
    for outdated in set(list_folders(area.store / "results")) - results:
        remove_folder(area.results(outdated).folder)
    _prune_shelves(area, owners)
    _remove_partial_reports(area, deep=True)


def prune_fleet(folder: DataFolder, fleet: FleetState) -> None:
    """Remove the vessels that have left the inbox, and old versions of the shared files."""
    _prune_shelves(folder.area(FLEET), [fleet.manifest] if fleet.manifest else [])
    _remove_partial_reports(folder.area(FLEET), deep=False)
    for key in set(folder.stored_vessels()) - {vessel.key for vessel in fleet.vessels}:
        area = folder.area(key)
        for step in (records.VESSEL_RANKS, records.VESSEL_REPORT):
            done = area.records.find_record(step + records.DONE, Done)
            for name in done.published if done else ():
                (area.reports / name).unlink(missing_ok=True)
        if not list_files(area.reports):
            remove_folder(area.reports)
        # An inbox with no vessel at all may only be unmounted, and the store took hours to build.
        if fleet.vessels:
            remove_folder(area.store)


def _remove_partial_reports(area: Area, *, deep: bool) -> None:
    """Only the holder of the area's lock writes its reports, so these are from a killed run."""
    for file in list_files(area.reports, deep=deep):
        if is_partial(file.name):
            (area.reports / file.name).unlink(missing_ok=True)


def _prune_shelves(area: Area, owners: Iterable[Stored]) -> None:
    needed = {name for owner in owners for name in owner.sizes}
    for file in list_files(area.store):
        if is_partial(file.name):
            unwanted = time.time() - file.modified_s > ABANDONED_AFTER_S
        else:
            unwanted = file.name.startswith(("intake/", "figures/")) and file.name not in needed
        if unwanted:
            (area.store / file.name).unlink(missing_ok=True)
