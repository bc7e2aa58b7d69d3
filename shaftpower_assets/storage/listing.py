"""Listing folders, local or in a bucket, without opening any file."""

import errno
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from shaftpower_assets.messages import say
from shaftpower_assets.storage.places import Place


class Listed(NamedTuple):
    name: str  # relative to the folder listed, with forward slashes
    size_bytes: int
    modified_s: float
    revision: int | str  # changes with every write
    fault: str = ""  # why this file, link or folder cannot be looked into, with the fix


def list_files(
    folder: Place,
    skip: Callable[[str], bool] = lambda name: False,
    *,
    deep: bool = True,
    barred: Sequence[Path] = (),
) -> list[Listed]:
    """The files in `folder`, by name. `skip` sees the base name of each file and subfolder.

    Links are followed, unless they loop or lead into one of the `barred` folders.
    """
    if not isinstance(folder, Path):
        objects = _objects(folder, deep)
        return sorted(entry for entry in objects if not any(map(skip, entry.name.split("/"))))

    def scan(path: str, prefix: str, trail: tuple[Path, ...]) -> Iterator[Listed]:
        """`trail` holds the folders from which a link was followed to get here."""
        with os.scandir(path) as entries:
            for entry in (entry for entry in entries if not skip(entry.name)):
                try:
                    yield from visit(entry, prefix + entry.name, trail)
                except OSError as error:
                    # Anything may go between listing and stat.
                    if entry.is_symlink() or not isinstance(error, FileNotFoundError):
                        yield Listed(prefix + entry.name, 0, 0, "", _explain(error))

    def visit(entry: os.DirEntry, name: str, trail: tuple[Path, ...]) -> Iterator[Listed]:
        stat = entry.stat()
        if entry.is_symlink():
            target = Path(entry.path).resolve()
            trail += (Path(entry.path).parent.resolve(),)
            if any(place.is_relative_to(target) for place in trail):
                raise OSError(errno.ELOOP, "it leads back to a folder that holds it")
            if any(target.is_relative_to(f) or f.is_relative_to(target) for f in barred):
                raise OSError(errno.ELOOP, "it leads to the store or the reports")
        if entry.is_file():
            # On Windows ctime is the time of creation. Elsewhere it also shows a restored mtime.
            revision = f"{stat.st_mtime_ns}:{stat.st_ctime_ns}"
            yield Listed(name, stat.st_size, stat.st_mtime, revision)
        elif entry.is_dir() and deep:
            yield from scan(entry.path, f"{name}/", trail)
        elif entry.is_dir():
            os.scandir(entry.path).close()  # only to learn whether it could be listed

    try:
        return sorted(scan(os.fspath(folder), "", ()))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _objects(folder: Any, deep: bool) -> Iterator[Listed]:
    """The files of a folder in a bucket."""
    root = folder.path.rstrip("/") + "/"
    for path, info in folder.fs.find(root, maxdepth=None if deep else 1, detail=True).items():
        if info["type"] == "file" and path.startswith(root) and not path.endswith("/"):
            modified_s = info["LastModified"].timestamp()
            yield Listed(path.removeprefix(root), info["size"], modified_s, info["ETag"])


def _explain(error: OSError) -> str:
    """As text, since it is a part of the file's record."""
    code = {errno.ENOENT: "broken_link", errno.ELOOP: "looping_link"}.get(error.errno or 0)
    return str(say(f"store.{code or 'closed'}", cause=error.strerror))


def list_folders(folder: Place) -> list[str]:
    """The names of the folders directly in `folder`."""
    try:
        if isinstance(folder, Path):
            return sorted(path.name for path in folder.iterdir() if path.is_dir())
        entries = folder.fs.ls(folder.path, detail=True)
        return sorted(e["name"].rpartition("/")[2] for e in entries if e["type"] == "directory")
    except FileNotFoundError:
        return []


def remove_empty_folders(folder: Place) -> None:
    """Remove `folder` and those within it, as far as they hold no file. A bucket has none."""
    for path, _, _ in os.walk(folder, topdown=False) if isinstance(folder, Path) else ():
        if not (Path(path).is_symlink() or any(Path(path).iterdir())):
            Path(path).rmdir()
