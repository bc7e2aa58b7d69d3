"""Deleting what nothing refers to any more. Only files that can be shown to be ours go."""

from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from shaftpower_assets.incremental import records
from shaftpower_assets.incremental.graph import VOYAGE_STEPS
from shaftpower_assets.incremental.publishing import own_reports, pages_last, pending_name
from shaftpower_assets.incremental.records import SharedManifest, VesselManifest
from shaftpower_assets.incremental.state import FleetState, wanted_voyages
from shaftpower_assets.storage.blobs import PARTIAL
from shaftpower_assets.storage.folder import FLEET, OWN_FILE, STORE_FORMAT, DataFolder, StorePaths
from shaftpower_assets.storage.listing import list_files, remove_empty_folders

_RECORDS = (f"records/{records.MANIFEST}", f"records/{records.LEDGER}")


def prune_all(folder: DataFolder, fleet: FleetState, keys: Iterable[str]) -> None:
    """Remove the vessels that left long ago, and prune these stores. Busy ones wait their turn."""
    if fleet.emptied:
        return
    expired = {vessel.key for vessel in fleet.removed if vessel.ledger.has_expired}
    for key in (*expired, *keys):
        with folder.locks.hold(key, wait=False) as held:
            if held and key in expired:
                remove_vessel(folder.paths(key))
            elif held:
                _prune(folder.paths(key), is_vessel=key != FLEET)


def _prune(paths: StorePaths, is_vessel: bool) -> None:
    manifest = records.read_manifest(paths, VesselManifest if is_vessel else SharedManifest)
    if manifest is None or manifest.format != STORE_FORMAT:
        return  # without it, nothing is known to be superseded
    voyages = wanted_voyages(manifest) if isinstance(manifest, VesselManifest) else []
    live = {voyage.target(step)[0] for voyage in voyages for step in VOYAGE_STEPS}
    with records.editing_ledger(paths) as ledger:
        for entries in (ledger.done, ledger.failures):
            for key in [key for key in entries if "/" in key and key not in live]:
                del entries[key]
    needed = set(manifest.sizes).union(*(done.sizes for done in ledger.done.values()))
    needed |= {*_RECORDS, *(f"pending/{pending_name(name)}" for name in ledger.pending)}
    needed |= {f"figures/{name}" for name in ledger.figures}
    for file in list_files(paths.reports, deep=is_vessel):
        if PARTIAL.fullmatch(PurePosixPath(file.name).name):
            (paths.reports / file.name).unlink(missing_ok=True)
    _delete_stored(paths, keep=needed)


def remove_vessel(paths: StorePaths) -> None:
    """Delete a vessel's reports and store. Its records go last, so that this can be run again."""
    remove_reports(paths)
    _delete_stored(paths, keep=_RECORDS)
    _delete_stored(paths, keep=())


def remove_reports(paths: StorePaths) -> None:
    names = own_reports(paths, records.read_ledger(paths))
    for name in pages_last(names):
        (paths.reports / name).unlink(missing_ok=True)
    folders = {parent for name in names for parent in PurePosixPath(name).parents}
    for folder in sorted(folders, reverse=True) if isinstance(paths.reports, Path) else ():
        with suppress(OSError):  # it holds something else
            (paths.reports / folder).rmdir()


def _delete_stored(paths: StorePaths, keep: Container[str]) -> None:
    for file in list_files(paths.store):
        if file.name not in keep and OWN_FILE.fullmatch(file.name):
            (paths.store / file.name).unlink(missing_ok=True)
    remove_empty_folders(paths.store)
