"""The two steps that read the inbox, each to a new manifest. Call them with its lock held."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from shaftpower_assets.errors import InputError
from shaftpower_assets.incremental import records
from shaftpower_assets.incremental.arrivals import Inbox, data_files, read_settings
from shaftpower_assets.incremental.records import SharedManifest, VesselManifest
from shaftpower_assets.incremental.respelling import take_over_store
from shaftpower_assets.intake.inventory import SharedIntake
from shaftpower_assets.intake.names import folded, ships_by_name
from shaftpower_assets.intake.vessel import read_shared, read_vessel
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.analysis import Method
from shaftpower_assets.storage.folder import FLEET, DataFolder, StorePaths
from shaftpower_assets.storage.keys import safe_key
from shaftpower_assets.storage.listing import list_files


def read_shared_files(folder: DataFolder, inbox: Inbox) -> None:
    paths = folder.paths(FLEET)
    previous = _previous(paths, SharedManifest) or SharedManifest()
    files = inbox.identify(FLEET, previous)
    settings = read_settings(inbox, FLEET)
    intake = read_shared(inbox.path, data_files(files), settings, paths.intake, previous.intake)
    aliases = {name: previous.aliases.get(name, ()) for name in inbox.named_folders}
    for name in aliases:
        with suppress(InputError):  # the ship's own step reports it
            aliases[name] = read_settings(inbox, name).ship.aliases
    ships, warnings = _assign(intake, aliases, [*previous.ships, *sorted(intake.vessels)])
    manifest = SharedManifest(
        files=files, intake=intake, aliases=aliases, ships=ships, warnings=warnings
    )
    _write(paths, manifest)


def read_vessel_files(
    folder: DataFolder, inbox: Inbox, name: str, method: Method | None = None
) -> None:
    take_over_store(folder, name)
    paths = folder.paths(safe_key(name))
    previous = _previous(paths, VesselManifest)
    shared = records.read_shared_manifest(folder)
    configured = read_settings(inbox, name)
    settings = configured.model_copy(update={"method": method or configured.method})
    files = inbox.identify(name, previous)
    own = data_files(files)
    earlier = previous.intake if previous else None
    common = (shared.intake, folder.paths(FLEET).intake)
    names = shared.ships.get(name, ())
    intake = read_vessel(inbox.path, name, own, settings, paths.intake, earlier, common, names)
    manifest = VesselManifest(
        vessel=name,
        files=files,
        share=shared.share_of(name),
        shared_rows=shared.rows_of(name),
        configured_method=configured.method,
        settings=settings,
        intake=intake,
    )
    _write(paths, manifest)


def _assign(
    intake: SharedIntake, aliases: Mapping[str, tuple[str, ...]], known: list[str]
) -> tuple[dict[str, list[str]], list[Message]]:
    """Each ship's spellings in the shared files, and warnings about the rest.

    Rows that match no folder make a ship, named as it is first `known`. An event alone does not.
    """
    with_rows = set(map(folded, intake.vessels))
    claims = {folded(name): [name] for name in reversed(known) if folded(name) in with_rows}
    claims |= ships_by_name(aliases)
    named_in = {name: file.name for file in intake.present for name in file.contents.ships}
    ships = defaultdict(list)
    warnings = []
    for name, file in sorted(named_in.items()):
        claimants = claims.get(folded(name), [])
        if len(claimants) == 1:
            ships[claimants[0]].append(name)
        else:
            unknown = say("record.unknown_ship", name=name)
            note = say("record.shared_alias", name=name, ships=claimants) if claimants else unknown
            warnings.append(say("record.of_file", file=file, note=note))
    return ships, warnings


def _write(paths: StorePaths, manifest: SharedManifest | VesselManifest) -> None:
    """With the size of each of its blobs, by which damage is noticed."""
    names = manifest.intake.blob_names()
    files = (file for file in list_files(paths.intake.folder) if file.name in names)
    records.write_manifest(paths, manifest, sizes={f"intake/{f.name}": f.size_bytes for f in files})


def _previous(paths: StorePaths, kind: type[records.ManifestT]) -> records.ManifestT | None:
    """The last manifest. Its damaged blobs are deleted, so that intake parses them again."""
    manifest = records.read_manifest(paths, kind)
    sizes = manifest.sizes if manifest else {}
    for file in list_files(paths.intake.folder):
        if sizes.get(f"intake/{file.name}", file.size_bytes) != file.size_bytes:
            paths.intake.remove(file.name)
    return manifest
