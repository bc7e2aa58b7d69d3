"""Opening a grid file, on disk or in a bucket, plain or in a zip, without reading it through."""

import io
import shutil
import struct
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any, TypeGuard

import numpy as np

from shaftpower_assets.intake.formats.signatures import ZIP
from shaftpower_assets.intake.inbox import CannotOpen, Refused, check_limit, is_grid, is_ignored
from shaftpower_assets.intake.weather.records import has_extra
from shaftpower_assets.messages import say
from shaftpower_assets.storage.places import Place

if TYPE_CHECKING:
    import xarray as xr

HDF5 = b"\x89HDF"
CLASSIC = (b"CDF\x01", b"CDF\x02")
_TABLES = (".csv", ".xls", ".xlsx", ".parquet")  # would be lost in a zip that is read as a grid


@dataclass(frozen=True)
class NetCDF:
    """One open NetCDF file. Its variables are still packed, and not in memory."""

    member: str  # its name within a zip
    dataset: "xr.Dataset"
    arrays: Any  # by name, each of which gives a part of itself when sliced


def holds_grid(place: Place | bytes) -> TypeGuard[Place]:
    """Whether a file is named as a grid, and is no table or workbook in disguise."""
    if isinstance(place, bytes) or not is_grid(place.name):
        return False
    with suppress(OSError, zipfile.BadZipFile), _stream(place) as stream:
        if not _start(stream).startswith(ZIP):
            return not place.name.lower().endswith(".zip")
        names = zipfile.ZipFile(stream).namelist()
        return any(map(_is_member, names)) and not any(n.lower().endswith(_TABLES) for n in names)
    return True  # opening it tells what is wrong


@contextmanager
def open_netcdf(path: Place) -> Iterator[list[NetCDF]]:
    """The file, or each one in a zip. Damage, also while they are read, raises `Refused`."""
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(_stream(path))
            is_zip = _start(stream).startswith(ZIP)
        except OSError as error:
            raise CannotOpen.of(error) from None
        stack.enter_context(warnings.catch_warnings(action="ignore"))  # of variables not read
        try:
            streams = _members(stream, stack) if is_zip else {"": stream}
            yield [_open(name, member, stack) for name, member in streams.items()]
        except (Refused, MemoryError):
            raise
        except Exception as error:  # HDF5, zlib and SciPy have no one error for a bad file
            if isinstance(error, OSError) and error.errno:
                raise CannotOpen.of(error) from None
            raise Refused(say("formats.damaged")) from error


def _stream(path: Place) -> IO[bytes]:
    if isinstance(path, Path):
        return path.open("rb")
    # Each read from a bucket is a request, and HDF5 makes many small ones.
    return path.fs.open(path.path, cache_type="blockcache", block_size=1 << 20)


def _is_member(name: str) -> bool:
    return is_grid(name) and not any(map(is_ignored, PurePosixPath(name).parts))


def _start(stream: IO[bytes]) -> bytes:
    start = stream.read(2000)
    stream.seek(0)
    return start


def _members(stream: IO[bytes], stack: ExitStack) -> dict[str, IO[bytes]]:
    archive = stack.enter_context(zipfile.ZipFile(stream))
    members: dict[str, IO[bytes]] = {}
    for entry in archive.infolist():
        if _is_member(name := entry.filename):
            members[name] = stack.enter_context(archive.open(entry))
            if entry.compress_type == zipfile.ZIP_STORED:
                stream.seek(entry.header_offset + 26)
                first = entry.header_offset + 30 + sum(struct.unpack("<HH", stream.read(4)))
                members[name] = _Window(stream, first, entry.file_size)  # type: ignore[assignment]
    return members


def _open(member: str, stream: IO[bytes], stack: ExitStack) -> NetCDF:
    start = _start(stream)
    if start.startswith(b"GRIB"):
        raise Refused(say("formats.download", format="GRIB"))
    if not start.startswith((HDF5, *CLASSIC)):
        raise Refused(say("grids.cdf5" if start.startswith(b"CDF\x05") else "grids.not_netcdf"))
    if not has_extra():
        raise CannotOpen(say("grids.needs_extra"))
    import h5py
    import xarray as xr

    is_classic = start.startswith(CLASSIC)
    is_on_disk = isinstance(stream, io.BufferedReader)
    if isinstance(stream, zipfile.ZipExtFile) or (is_classic and not is_on_disk):
        # Neither a deflated stream nor SciPy, which maps files from disk, can jump about.
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="shaftpower-"))
        with Path(folder, "grid.nc").open("wb") as copy:
            shutil.copyfileobj(stream, copy, 1 << 20)
        stream = stack.enter_context(_stream(Path(copy.name)))
    packed: dict[str, Any] = {"mask_and_scale": False, "decode_timedelta": False, "cache": False}
    if is_classic:
        store = stack.enter_context(xr.backends.ScipyDataStore(stream.name))
        dataset = xr.open_dataset(store, **packed)
        return NetCDF(member, dataset, {n: _Mapped(store, dataset[n].variable) for n in dataset})
    # Slicing through xarray costs a millisecond each time, and a track takes thousands.
    arrays = stack.enter_context(h5py.File(stream, rdcc_nbytes=0))
    list(arrays.attrs)  # where this fails, h5netcdf would print a traceback as it is collected
    # A small file may declare a vast axis, which xarray would load whole.
    lengths = (size for array in arrays.values() for size in getattr(array, "shape", None) or ())
    check_limit(max(lengths, default=0), "axis")
    dataset = xr.open_dataset(stream, engine="h5netcdf", phony_dims="sort", **packed)
    return NetCDF(member, stack.enter_context(dataset), arrays)


class _Mapped:
    """A variable of a classic file, which is unmapped after each read so that memory stays low."""

    def __init__(self, store: "xr.backends.ScipyDataStore", variable: "xr.Variable") -> None:
        self._store, self._variable = store, variable
        self.shape, self.dtype = variable.shape, variable.dtype

    def __getitem__(self, box: tuple[slice, ...]) -> Any:
        with self._store:  # xarray opens it again when it is next read
            return self._variable[box].values


class _Window(io.RawIOBase):
    """A file that a zip holds uncompressed, read where it lies."""

    def __init__(self, stream: IO[bytes], first: int, size: int) -> None:
        self._stream, self._first, self._size = stream, first, size
        self._place = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = offset + (0, self._place, self._size)[whence]
        return self._place

    def readinto(self, buffer: Any) -> int:
        self._stream.seek(self._first + self._place)
        wanted = memoryview(buffer).cast("B")[: max(self._size - self._place, 0)]
        count = self._stream.readinto(wanted)  # type: ignore[attr-defined]
        self._place += count
        return count


def read_cells(array: Any, cells: np.ndarray, tile: tuple[int, ...]) -> np.ndarray:
    """The values at `cells`, which has a row of indices for each of the array's dimensions.

    There is one read for each tile that holds any. A chunked array's tiles are its chunks, so
    that none is inflated twice.
    """
    sizes = np.array(getattr(array, "chunks", None) or tile)[:, None]
    tiles = np.ravel_multi_index(tuple(cells // sizes), array.shape)
    order = np.argsort(tiles, kind="stable")
    values = np.empty(len(order), array.dtype.newbyteorder("="))
    for which in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1):
        values[which] = _from_box(array, cells[:, which])
    return values


def _from_box(array: Any, cells: np.ndarray) -> np.ndarray:
    low, high = cells.min(axis=1), cells.max(axis=1) + 1
    box = np.asarray(array[tuple(map(slice, low.tolist(), high.tolist()))])
    return box[tuple(cells - low[:, None])]
