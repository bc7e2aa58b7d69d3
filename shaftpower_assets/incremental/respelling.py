"""A ship whose name changes only in letter case is the same ship, and keeps what was stored."""

from pathlib import Path

from shaftpower_assets.incremental.migration import move_vessel
from shaftpower_assets.incremental.pruning import remove_reports
from shaftpower_assets.incremental.records import VesselManifest, read_manifest, write_manifest
from shaftpower_assets.intake.names import folded
from shaftpower_assets.storage.folder import DataFolder
from shaftpower_assets.storage.keys import name_of, safe_key


def take_over_store(folder: DataFolder, name: str) -> None:
    """Call once its step has started, before its files are read, if it has no namesake."""
    paths = folder.paths(safe_key(name))
    others = (key for key in folder.stored_vessels() if key != safe_key(name))
    for old in (folder.paths(key) for key in others if folded(name_of(key)) == folded(name)):
        if not (manifest := read_manifest(old, VesselManifest)):
            continue
        here, there = old.store, paths.store
        # On a disk that ignores case, the two are one folder.
        if isinstance(here, Path) and isinstance(there, Path) and here.samefile(there):
            remove_reports(old)
            here.rename(there)
            write_manifest(paths, _renamed(manifest, name))
        elif not read_manifest(paths, VesselManifest):
            move_vessel(old, paths, _renamed(manifest, name))


def _renamed(manifest: VesselManifest, name: str) -> VesselManifest:
    """With the ship's own files in the folder of this name, and marked to be read again."""
    fields = manifest.model_dump(mode="json")
    for entry in (*fields["files"], *fields["intake"]["files"], *fields["intake"]["received"]):
        key = "name" if "name" in entry else "file"
        if within := entry[key].partition("/")[2]:
            entry[key] = f"{name}/{within}"
    return VesselManifest.model_validate(fields | {"vessel": name, "release": ""})
