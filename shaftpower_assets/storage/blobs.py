"""A folder of files that are written atomically and checked when read."""

import os
import re
import time
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.messages import say
from shaftpower_assets.storage.listing import list_files
from shaftpower_assets.storage.places import Place

if TYPE_CHECKING:
    import pandas as pd

# A write under way, or what a killed process left of one.
PARTIAL = re.compile(r"\.[0-9a-f]{32}\.partial")
_READERS_WAIT_S = (0.02, 0.1, 0.3)
MOST_PENDING = 64  # tables held in memory, waiting for the disk


class Unreadable(ShaftpowerError):
    """A stored file is missing or damaged, so whatever made it has to run again."""

    def __init__(self, path: Place) -> None:
        super().__init__(say("store.damaged", path=str(path)))
        self.path = path


class FileInUse(PermissionError):
    """On Windows, a file cannot be replaced while another program has it open."""


def write_atomically(path: Place, content: bytes | memoryview) -> None:
    """Replace `path` whole or not at all."""
    if not isinstance(path, Path):
        # An object store shows an object only once its upload is complete.
        path.write_bytes(bytes(content))
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(partial: Path, path: Path) -> None:
    for wait_s in (0, *_READERS_WAIT_S):  # a reader soon lets go; a spreadsheet does not
        time.sleep(wait_s)
        with suppress(PermissionError):
            partial.replace(path)
            return
    raise FileInUse(f"{path} is open in another program")


class Blobs:
    """Named files in one folder. Reading a missing or damaged one raises `Unreadable`.

    Names come from the program, never from users' text.
    """

    def __init__(self, folder: Place) -> None:
        self.folder = folder

    def names(self) -> set[str]:
        """Every blob, from one listing."""
        return {file.name for file in list_files(self.folder, deep=False)}

    def put(self, name: str, content: bytes | memoryview) -> None:
        write_atomically(self.folder / name, content)

    def get(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except FileNotFoundError:
            raise Unreadable(self.folder / name) from None

    def decode(self, name: str, decoder: Callable[[bytes], Any]) -> Any:
        """A file that the decoder finds damaged is removed, so that it is seen to be missing."""
        try:
            return decoder(self.get(name))
        except ValueError:
            self.remove(name)
            raise Unreadable(self.folder / name) from None

    def put_table(self, name: str, table: "pd.DataFrame") -> None:
        from shaftpower_assets.storage.buffers import to_parquet  # the planner needs no Arrow

        self.put(name, to_parquet(table))

    def get_table(self, name: str) -> "pd.DataFrame":
        from shaftpower_assets.storage.buffers import from_parquet

        return self.decode(name, from_parquet)

    def remove(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)


class MemoryBlobs(Blobs):
    """For work that is to write nothing. It can read what lies `beneath`, and never changes it."""

    def __init__(self, beneath: Blobs | None = None) -> None:
        super().__init__(Path("memory"))
        self._contents: dict[str, bytes] = {}
        self._beneath = beneath

    def names(self) -> set[str]:
        return set(self._contents) | (self._beneath.names() if self._beneath else set())

    def put(self, name: str, content: bytes | memoryview) -> None:
        self._contents[name] = bytes(content)

    def get(self, name: str) -> bytes:
        if name in self._contents:
            return self._contents[name]
        if self._beneath is None:
            raise Unreadable(self.folder / name)
        return self._beneath.get(name)

    def remove(self, name: str) -> None:
        self._contents.pop(name, None)


class BackgroundBlobs(Blobs, AbstractContextManager):
    """Writes tables on other threads while the caller goes on.

    Use it in a `with` block, at whose end every table is stored or its error raised.
    """

    def __init__(self, target: Blobs) -> None:
        super().__init__(target.folder)
        self._target = target
        self._writer = ThreadPoolExecutor(2)
        self._pending: deque[Future[None]] = deque()

    def __exit__(self, *error: object) -> None:
        with self._writer:
            self._wait_until_pending(0)

    def put(self, name: str, content: bytes | memoryview) -> None:
        self._target.put(name, content)

    def put_table(self, name: str, table: "pd.DataFrame") -> None:
        self._wait_until_pending(MOST_PENDING)
        # With copy-on-write, a shallow copy is safe from whatever the caller does next.
        self._pending.append(self._writer.submit(super().put_table, name, table.copy(deep=False)))

    def get(self, name: str) -> bytes:
        self._wait_until_pending(0)
        return self._target.get(name)

    def names(self) -> set[str]:
        self._wait_until_pending(0)
        return self._target.names()

    def _wait_until_pending(self, most: int) -> None:
        while len(self._pending) > most:
            self._pending.popleft().result()
