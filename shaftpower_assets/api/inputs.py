"""What a caller may pass as data or as settings."""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from shaftpower_assets.errors import InputError, ShaftpowerError
from shaftpower_assets.incremental.arrivals import is_settings
from shaftpower_assets.intake.columns.words import PATH_SEPARATOR
from shaftpower_assets.intake.formats.headings import distinct
from shaftpower_assets.intake.inbox import LARGE_GRID_BYTES, SETTINGS_FILE, is_grid, is_ignored
from shaftpower_assets.intake.inventory import InboxFile
from shaftpower_assets.messages import say
from shaftpower_assets.settings.loading import load_settings
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.buffers import to_parquet
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.listing import Listed, list_files

FilePath = str | os.PathLike[str]
Table: TypeAlias = FilePath | pd.DataFrame
Data: TypeAlias = Table | Iterable[Table] | Mapping[str, Table]
Settings = FilePath | Mapping[str, Any] | VesselSettings | None


def as_files(data: Data, vessel: str) -> tuple[list[InboxFile], dict[str, Path | bytes]]:
    """The data as a vessel's files, in order of arrival, and where each is."""
    if isinstance(data, str | os.PathLike | pd.DataFrame):
        data = [data]
    named = data.items() if isinstance(data, Mapping) else (("", table) for table in data)
    found: list[tuple[str, Path | bytes, str]] = []
    for name, table in named:
        if isinstance(table, pd.DataFrame):
            found.append((name or f"table-{len(found) + 1}", as_content(table), ""))
        elif (path := Path(table).expanduser()).is_dir():
            found += [(file.name, path / file.name, file.fault) for file in _files_of(path)]
        elif path.exists():
            found.append((name or path.name, path, ""))
        else:
            raise InputError(str(path), say("reading.no_such_path"))
    if not found:
        raise ShaftpowerError(say("reading.no_files"))
    files = []
    places = {}
    for arrival, (name, place, fault) in enumerate(found):
        name = posixpath.normpath(f"{vessel}/{name}")
        while name in places:
            name = name.replace("/", f"/{arrival}/", 1) if "/" in name else f"{vessel}/{name}"
        places[name] = place
        size, digest = (0, "") if fault else _identity(place)
        file = InboxFile(name=name, size_bytes=size, sha256=digest, arrival=arrival, fault=fault)
        files.append(file)
    return files, places


def _files_of(folder: Path) -> list[Listed]:
    """A ship's files and the grids of the inbox that its folder lies in, oldest first."""
    files = [f for f in list_files(folder, is_ignored) if not is_settings(f"/{f.name}")]
    if (inbox := folder.absolute().parent).name == "inbox":
        above = list_files(inbox, is_ignored, deep=False)
        files += [file._replace(name=f"../{file.name}") for file in above if is_grid(file.name)]
    return sorted(files, key=lambda file: (file.modified_s, file.name))


def as_content(table: pd.DataFrame) -> bytes:
    """A DataFrame as a file, so that it is read by the same rules as one."""
    is_timed = isinstance(table.index, pd.DatetimeIndex)
    levels = [name or "time" * is_timed for name in table.index.names]
    # Columns of several levels are named by their path, as under a header of several rows.
    paths = (name if isinstance(name, tuple) else (name,) for name in table.columns)
    headers = [PATH_SEPARATOR.join(filter(None, map(str, path))) for path in paths]
    table = table.set_axis(distinct(headers), axis=1)
    for level, name in enumerate(map(str, levels)):
        if name and name not in table:
            table[name] = table.index.get_level_values(level)
    for header in table.select_dtypes("complex"):
        raise InputError("The table", say("formats.not_plain", header=header, kind="complex"))
    mixed = table.columns[table.dtypes == "object"]
    return bytes(to_parquet(table.astype(dict.fromkeys(mixed, "str")).reset_index(drop=True)))


def as_settings(settings: Settings, data: Data) -> VesselSettings:
    """Without any, a folder's own vessel.toml counts, after that of the inbox that it lies in."""
    if isinstance(settings, VesselSettings):
        return settings
    if isinstance(settings, Mapping):
        return load_settings(("settings", dict(settings)))
    if settings is not None:
        return load_settings((str(settings), Path(settings).expanduser().read_bytes()))
    if not (isinstance(data, str | os.PathLike) and Path(data).expanduser().is_dir()):
        return VesselSettings()
    folder = Path(data).expanduser().absolute()
    homes = [folder.parent, folder] if folder.parent.name == "inbox" else [folder]
    paths = (home / SETTINGS_FILE for home in homes)
    return load_settings(*((str(p), p.read_bytes() if p.exists() else b"") for p in paths))


def _identity(place: Path | bytes) -> tuple[int, str]:
    if isinstance(place, bytes):
        return len(place), hashlib.sha256(place).hexdigest()
    size_bytes = place.stat().st_size
    if is_grid(place.name) and size_bytes > LARGE_GRID_BYTES:
        # Nothing is kept for another call, so it needs only to be told from the other files.
        return size_bytes, f"unhashed-{fingerprint(str(place))}"
    with place.open("rb") as stream:
        return size_bytes, hashlib.file_digest(stream, "sha256").hexdigest()
