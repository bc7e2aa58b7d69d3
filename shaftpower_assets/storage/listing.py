"""Listing and removing folders, local or in a bucket, without opening any file."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from upath import UPath


class Listed(NamedTuple):
    name: str  # relative to the folder listed, with forward slashes
    size_bytes: int
    modified_s: float
    revision: int | str  # changes with every write, even one that keeps the size and the time


def list_files(
    folder: Path | UPath, skip: Callable[[str], bool] = lambda name: False, *, deep: bool = True
) -> list[Listed]:
    """The files in `folder`, by name. `skip` sees the base name of each file and subfolder."""
    if isinstance(folder, Path):
        return sorted(_scan(os.fspath(folder), "", skip, deep, set()))
    root = folder.path.rstrip("/") + "/"
    found = folder.fs.find(root, maxdepth=None if deep else 1, detail=True)
    objects = (
        Listed(
            path.removeprefix(root), info["size"], info["LastModified"].timestamp(), info["ETag"]
        )
        for path, info in found.items()
        if info["type"] == "file" and path.startswith(root) and not path.endswith("/")
    )
    return sorted(entry for entry in objects if not any(map(skip, entry.name.split("/"))))


def _scan(
    path: str, prefix: str, skip: Callable[[str], bool], deep: bool, followed: set[str]
) -> Iterator[Listed]:
    # A folder or file may go between listing and stat.
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(path) as entries:
        for entry in entries:
            if skip(entry.name):
                continue
            if entry.is_file():
                try:
                    stat = entry.stat()
                except FileNotFoundError:
                    continue
                yield Listed(prefix + entry.name, stat.st_size, stat.st_mtime, stat.st_ctime_ns)
            elif deep and entry.is_dir():
                trail = followed
                if entry.is_symlink():
                    if (target := os.path.realpath(entry.path)) in followed:
                        continue
                    trail = followed | {target}
                yield from _scan(entry.path, f"{prefix}{entry.name}/", skip, deep, trail)


def list_folders(folder: Path | UPath) -> list[str]:
    """The names of the folders directly in `folder`."""
    try:
        if isinstance(folder, Path):
            return sorted(path.name for path in folder.iterdir() if path.is_dir())
        entries = folder.fs.ls(folder.path, detail=True)
        return sorted(e["name"].rpartition("/")[2] for e in entries if e["type"] == "directory")
    except FileNotFoundError:
        return []


def remove_folder(folder: Path | UPath) -> None:
    with suppress(FileNotFoundError):
        if isinstance(folder, Path):
            shutil.rmtree(folder)
        else:
            folder.fs.rm(folder.path, recursive=True)
