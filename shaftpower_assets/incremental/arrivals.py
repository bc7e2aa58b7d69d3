"""Which of the inbox's files are new, changed, merely touched or still being copied."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shaftpower_assets import __version__
from shaftpower_assets.errors import InputError
from shaftpower_assets.incremental.records import Manifest, SeenFile
from shaftpower_assets.intake.inbox import (
    LARGE_GRID_BYTES,
    MAX_FILE_BYTES,
    SETTINGS_FILE,
    is_grid,
    is_ignored,
)
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.folder import FLEET, DataFolder
from shaftpower_assets.storage.listing import Listed, list_files
from shaftpower_assets.storage.places import Place

QUIET_S = 2.0


@dataclass(frozen=True)
class Inbox:
    """One look at the inbox."""

    path: Place
    folders: dict[str, list[Listed]]  # by vessel's name; the files at the top are under FLEET
    copying: frozenset[str]
    is_hurried: bool = False  # as a sensor is, whose tick must end within a minute
    _hashes: dict[Listed, str] = field(default_factory=dict)

    def files_of(self, vessel: str) -> list[Listed]:
        """A vessel's own files, after the defaults that apply to it."""
        top = self.folders.get(FLEET, [])
        if vessel != FLEET:
            above = [f for f in top if is_settings(f.name) or (f.fault and f.name == vessel)]
            return above + self.folders.get(vessel, [])
        # The ships' aliases decide whose the shared rows are.
        own = (file for name in self.named_folders for file in self.folders[name])
        return top + [file for file in own if is_settings(file.name)]

    @property
    def named_folders(self) -> list[str]:
        """The folders that names in the shared files may mean, if there are such files."""
        return sorted(self.folders.keys() - {FLEET}) if self.holds_data(FLEET, grids=False) else []

    def holds_data(self, vessel: str, *, grids: bool = True) -> bool:
        files = (file for file in self.folders.get(vessel, []) if grids or not is_grid(file.name))
        return any(not is_settings(file.name) and file.name != "lost+found" for file in files)

    @property
    def holds_any_data(self) -> bool:
        """Of any ship. Grids at the top outlast the ships' folders, and show nothing of them."""
        return any(self.holds_data(name, grids=name != FLEET) for name in self.folders)

    def unreachable(self) -> set[str]:
        """What at the top cannot be looked into, and so may be a ship's folder."""
        return {file.name for file in self.folders.get(FLEET, []) if file.fault}

    def fingerprint(self, vessel: str, share: str | None = None) -> str:
        """Changes whenever one of the files does or stops being copied, or the ship's `share`."""
        files = [file for file in self.files_of(vessel) if file.name not in self.copying]
        folders = self.named_folders if vessel == FLEET else []
        # As ASCII, since a file's name need not be valid Unicode.
        return fingerprint(__version__, ascii([files, folders]), share)

    def changes(self, vessel: str, manifest: Manifest | None) -> list[Message]:
        """The files whose content differs. Opens only those that were touched at the same size."""
        files, known, _ = self._compare(vessel, manifest)
        names = {file.name for file in files}
        changed = [f.name for f in files if f.name in known and self._differs(f, known[f.name])]
        return [
            *(say("run.file_added", file=name) for name in sorted(names - known.keys())),
            *(say("run.file_changed", file=name) for name in changed),
            *(say("run.file_removed", file=name) for name in sorted(known.keys() - names)),
        ]

    def _differs(self, file: Listed, known: SeenFile) -> bool:
        # A sensor leaves it to the run to find out whether a large file was merely touched.
        is_assumed = self.is_hurried and self._is_costly(file) and file.revision != known.revision
        is_resized = file.size_bytes != known.size_bytes
        return is_assumed or is_resized or self._hash(file, known) != known.sha256

    def was_hashed(self, vessel: str) -> bool:
        return bool(self._hashes) and any(file in self._hashes for file in self.files_of(vessel))

    def identify(self, vessel: str, previous: Manifest | None) -> tuple[SeenFile, ...]:
        """Hash the files and number them in order of arrival, which touching one leaves alone."""
        files, known, seen = self._compare(vessel, previous)
        arrivals = {file.sha256: file.arrival for file in (*known.values(), *seen)}
        latest = max(arrivals.values(), default=0)
        for file in sorted(files, key=lambda file: (file.modified_s, file.name)):
            sha256 = self._hash(file, known.get(file.name))
            if sha256 not in arrivals:
                # From the file's time, so that a vessel's files and the shared ones compare.
                arrivals[sha256] = latest = max(latest + 1, int(file.modified_s * 1e6))
            seen.append(SeenFile(**file._asdict(), sha256=sha256, arrival=arrivals[sha256]))
        return tuple(sorted(seen, key=lambda file: file.name))

    def _compare(
        self, vessel: str, manifest: Manifest | None
    ) -> tuple[list[Listed], dict[str, SeenFile], list[SeenFile]]:
        """The files to look at and what is known of them; and those that stay as they were."""
        files = [file for file in self.files_of(vessel) if file.name not in self.copying]
        closed = tuple(f"{file.name}/" for file in files if file.fault)
        known = {file.name: file for file in manifest.files} if manifest else {}
        standing = [name for name in known if name in self.copying or name.startswith(closed)]
        return files, known, list(map(known.pop, standing))

    def _is_costly(self, file: Listed) -> bool:
        return is_grid(file.name) and file.size_bytes > LARGE_GRID_BYTES

    def _hash(self, file: Listed, known: SeenFile | None) -> str:
        if file.fault or (file.size_bytes > MAX_FILE_BYTES and not is_grid(file.name)):
            return fingerprint(file)  # intake refuses it by name, and needs only a mark
        if self._is_costly(file) and not isinstance(self.path, Path):
            return f"etag-{str(file.revision).strip(chr(34))}"  # the bucket has hashed it
        if known and (known.revision, known.size_bytes) == (file.revision, file.size_bytes):
            return known.sha256
        if file not in self._hashes:
            try:
                with (self.path / file.name).open("rb") as stream:
                    self._hashes[file] = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
            except (PermissionError, FileNotFoundError):
                return fingerprint(file)
        return self._hashes[file]


def is_settings(name: str) -> bool:
    return name.count("/") <= 1 and name.rpartition("/")[2].lower() == SETTINGS_FILE


def look_at_inbox(
    folder: DataFolder, vessel: str | None = None, *, quiet_s: float = QUIET_S, wait: bool = True
) -> Inbox:
    """List the inbox, or only its top and one vessel's folder.

    A file written in the last `quiet_s` may still be being copied. With `wait`, it is watched
    until that time is up, and counts as complete if it has not changed.
    """
    files = _list(folder, vessel)
    now_s = time.time()
    watched = files if isinstance(folder.inbox, Path) else []  # a bucket shows only whole objects
    recent = (file for file in watched if abs(now_s - file.modified_s) < quiet_s)
    young = [file for file in recent if not is_settings(file.name)]  # those are saved at once
    if young and wait:
        time.sleep(min(quiet_s, max(file.modified_s for file in young) + quiet_s - now_s))
        before = set(files)
        files = _list(folder, vessel)
        young = [file for file in files if file not in before]
    folders = defaultdict(list)
    for file in files:
        name, slash, _ = file.name.partition("/")
        folders[name if slash else FLEET].append(file)
    return Inbox(folder.inbox, dict(folders), frozenset(file.name for file in young), not wait)


def _list(folder: DataFolder, vessel: str | None) -> list[Listed]:
    outputs = [part.resolve() for part in (folder.store, folder.reports) if isinstance(part, Path)]
    try:
        files = list_files(folder.inbox, is_ignored, deep=vessel is None, barred=outputs)
    except PermissionError:
        raise InputError(str(folder.inbox), say("store.may_not_read")) from None
    # A name from a file's vessel column may be any text, `../x` included.
    is_folder = vessel and not is_ignored(vessel) and Path(vessel).name == vessel != ".."
    if vessel and is_folder and vessel not in (file.name for file in files):
        own = list_files(folder.inbox / vessel, is_ignored, barred=outputs)
        files += [file._replace(name=f"{vessel}/{file.name}") for file in own]
    return files


def read_settings(inbox: Inbox, vessel: str) -> VesselSettings:
    """The inbox's defaults, overridden by the vessel's own vessel.toml."""
    from shaftpower_assets.settings.loading import load_settings

    layers = []
    for file in inbox.folders.get(FLEET, []) if vessel == FLEET else inbox.files_of(vessel):
        if file.fault and (is_settings(file.name) or file.name == vessel):
            raise InputError(file.name, file.fault)
        if is_settings(file.name):
            try:
                layers.append((file.name, (inbox.path / file.name).read_bytes()))
            except PermissionError:
                raise InputError(file.name, say("store.may_not_read")) from None
    if vessel != FLEET and not any("/" in name for name, _ in layers):
        layers.append((f"{vessel}/{SETTINGS_FILE}", b""))  # the last layer is the vessel's own
    return load_settings(*layers)


def data_files(files: Sequence[SeenFile]) -> list[SeenFile]:
    return [file for file in files if not is_settings(file.name)]
