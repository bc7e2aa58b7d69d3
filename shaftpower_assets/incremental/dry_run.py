"""A ship's record as it would be with one more file. Nothing is stored."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.incremental import records
from shaftpower_assets.incremental.arrivals import data_files, look_at_inbox, read_settings
from shaftpower_assets.intake.inventory import InboxFile
from shaftpower_assets.intake.operations.periods import Operations, load_operations
from shaftpower_assets.intake.vessel import read_shared, read_vessel
from shaftpower_assets.messages import say
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.blobs import MemoryBlobs
from shaftpower_assets.storage.folder import FLEET, DataFolder
from shaftpower_assets.storage.keys import safe_key


def with_one_more_file(
    folder: DataFolder, vessel: str, settings: VesselSettings, path: Path
) -> tuple[Operations, str]:
    """The ship's periods, and the name that the file has in them.

    Settings may tell files apart by their folders, so the file is tried in each that the ship
    has, and then at the top of the inbox, until it gives the ship a row.
    """
    paths = folder.paths(safe_key(vessel))
    own = records.read_manifest(paths, records.VesselManifest)
    if own is None:
        raise NotEnoughData(say("check.no_record", vessel=vessel))
    fleet = records.read_shared_manifest(folder)
    filed = [*own.files, *fleet.files]
    content = path.read_bytes()
    sha256 = hashlib.sha256(content).hexdigest()
    arrival = 1 + max((file.arrival for file in filed), default=0)
    names = fleet.ships.get(vessel, ())
    for name in _places(path, vessel, own):
        new = InboxFile(name=name, size_bytes=len(content), sha256=sha256, arrival=arrival)
        places: dict[str, Any] = {file.name: folder.inbox / file.name for file in filed}
        places[name] = content
        blobs = MemoryBlobs(paths.intake)
        shared_blobs = MemoryBlobs(folder.paths(FLEET).intake)
        files: Sequence[InboxFile] = data_files(own.files)
        shared = fleet.intake
        if "/" in name:
            files = _with(files, new)
        else:
            common = read_settings(look_at_inbox(folder, FLEET, wait=False), FLEET)
            top = _with(data_files(fleet.files), new)
            shared = read_shared(places, top, common, shared_blobs, shared)
        intake = read_vessel(
            places, vessel, files, settings, blobs, own.intake, (shared, shared_blobs), names
        )
        operations = load_operations(intake, blobs)
        if (operations.periods["file"] == name).any():
            return operations, name
    raise NotEnoughData(say("check.nothing_new", vessel=vessel))


def _with(files: Sequence[InboxFile], new: InboxFile) -> list[InboxFile]:
    return [*(file for file in files if file.name != new.name), new]


def _places(path: Path, vessel: str, own: records.VesselManifest) -> Iterator[str]:
    """First under a name of its own, so that it takes no earlier file's rows away."""
    folders = {PurePosixPath(file.name).parent for file in data_files(own.files)}
    for name in (f"{path.stem} (checked){path.suffix}", path.name):
        for parent in (*sorted(folders or [PurePosixPath(vessel)]), PurePosixPath()):
            yield str(parent / name)
