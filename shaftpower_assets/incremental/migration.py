"""Upgrading a store of format 1 or 2, once, before anything is written to it.

What only the store knows is in its manifests and parsed files: the order in which rows arrived,
and the last good version of each file. The ship's record is rebuilt from those. Results are not
carried over, since their shapes have changed.
"""

import json
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from shaftpower_assets.incremental import records
from shaftpower_assets.incremental.pruning import remove_vessel
from shaftpower_assets.incremental.records import ManifestT, VesselManifest
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.blobs import Blobs, Unreadable
from shaftpower_assets.storage.folder import FLEET, STORE_FORMAT, DataFolder, StorePaths
from shaftpower_assets.storage.keys import safe_key


def upgraded(content: bytes, kind: type[ManifestT]) -> ManifestT | None:
    """An earlier format's manifest in today's shape, but for its views; None if it is damaged."""
    try:
        manifest = json.loads(content, object_hook=_reshaped)
        if "format" not in manifest:
            ships = {name: [name] for name in manifest["intake"].get("vessels", ())}
            manifest |= {"format": 1, "ships": ships}
        manifest["intake"].pop("left_out", None)
        if "settings" in manifest:
            manifest["settings"] = _valid_settings(manifest["settings"])
        return kind.model_validate(manifest | {"release": ""})  # so that its files are read again
    except (ValueError, KeyError, TypeError):
        return None


def _reshaped(record: dict[str, Any]) -> dict[str, Any]:
    reason = record.get("refusal")
    if "attempt" in record and isinstance(reason, str):
        record["refusal"] = {"file": record["name"], "reason": reason} if reason else None
    record |= {key: None for key in ("reason", "shortfall") if record.get(key) == ""}
    if "shortfall" in record and "parts" in record:
        record["extracts"] = record["parts"]
    if "departures" in record:
        months = record.get("segments") or record.get("stretches", ())
        record["spans"] = sorted((month["start"], month["end"]) for month in months)
    return record


def _valid_settings(settings: dict[str, Any]) -> VesselSettings:
    """Without any key that is no longer valid. They only serve until vessel.toml is read."""
    try:
        return VesselSettings.model_validate(settings)
    except ValidationError as error:
        for fault in error.errors():
            *sections, key = map(str, fault["loc"][:2])
            (settings[sections[0]] if sections else settings).pop(key, None)
        return VesselSettings.model_validate(settings)


def open_for_writing(folder: DataFolder) -> None:
    """Start a new store, or upgrade an old one. If that is cut short, the next call finishes it."""
    if folder.check_store():
        return
    with folder.locks.hold(FLEET):
        if folder.check_store():
            return
        if keys := folder.stored_vessels():
            folder.mark_store(upgrading=True)  # keeps older releases out
        for old in map(folder.paths, keys):
            manifest = records.read_manifest(old, VesselManifest)
            if manifest and manifest.format < STORE_FORMAT:
                # A name such as Aux had another key in format 1.
                new = folder.paths(safe_key(manifest.vessel))
                _store(old, new, with_record(folder, manifest, old.intake))
        if (shared := records.read_shared_manifest(folder)).format < STORE_FORMAT:
            _store(folder.paths(FLEET), folder.paths(FLEET), shared)
        folder.mark_store()


def with_record(folder: DataFolder, manifest: VesselManifest, blobs: Blobs) -> VesselManifest:
    """Build the ship's record from an old store's parsed files. Its views go into `blobs`."""
    from shaftpower_assets.intake.files import FolderReader
    from shaftpower_assets.intake.record.extracts import ExtractStore
    from shaftpower_assets.intake.vessel import build_intake, held_in

    shared = records.read_shared_manifest(folder)
    old = manifest.intake
    names = shared.ships.get(manifest.vessel) or [manifest.vessel]
    if manifest.format == 1:  # every row arrived with its file
        received = tuple(held_in([*old.files, *shared.intake.files], names))
        old = old.model_copy(update={"received": received})
    reader = FolderReader(folder.inbox, manifest.vessel, manifest.settings, ExtractStore(blobs))
    shared_blobs = folder.paths(FLEET).intake
    try:
        intake = build_intake(reader, old.files, old, shared.intake, shared_blobs, names)
    except Unreadable:  # a damaged file, which is parsed again when the inbox is next read
        intake = old.model_copy(update={"voyages": ()})
    return manifest.model_copy(update={"intake": intake})


def move_vessel(old: StorePaths, new: StorePaths, manifest: records.Manifest) -> None:
    """Carry over what only the store knows. Results and reports are then built again."""
    for name in old.intake.names():
        new.intake.put(name, old.intake.get(name))
    records.write_manifest(new, manifest, format=STORE_FORMAT)
    remove_vessel(old)


def _store(old: StorePaths, new: StorePaths, manifest: records.Manifest) -> None:
    """Forget all results, but not which reports are ours, so that stale ones can be removed."""
    with records.editing_ledger(old) as ledger:
        ledger.done = {}
        ledger.failures = {}
        for step in ("vessel_rank_table", "vessel_report", "fleet_report"):
            with suppress(Unreadable, ValueError, KeyError):  # format 1 had a record for each step
                done = json.loads(old.records.get(f"{step}.done.json"))
                ledger.published[step] = tuple(done["published"])
    if old.store == new.store:
        records.write_manifest(old, manifest, format=STORE_FORMAT)
    else:
        move_vessel(old, new, manifest)
