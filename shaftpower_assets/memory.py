"""Memory, in a process that imports a million long-lived objects and then models many ships."""

import atexit
import ctypes
import gc
import platform
from functools import cache

# New objects between two collections. Every command's imports end before the first.
_OBJECTS_WHILE_IMPORTING = 1_000_000
_OBJECTS_WHILE_WORKING = 50_000


@cache
def collect_less_often() -> None:
    """With the defaults, a third of a short run goes in scanning libraries for garbage."""
    gc.set_threshold(_OBJECTS_WHILE_IMPORTING)
    atexit.register(gc.freeze)  # or it scans them all again on the way out


@cache
def stop_scanning_libraries() -> None:
    """Call once they are imported, so that `release_memory` need not go through them each time."""
    gc.freeze()
    if gc.get_threshold()[0] == _OBJECTS_WHILE_IMPORTING:  # else the process is a caller's
        gc.set_threshold(_OBJECTS_WHILE_WORKING)


def release_memory() -> None:
    """Give back what one ship used, or the process grows with each ship that follows."""
    gc.collect()
    return_freed_memory()


def return_freed_memory() -> None:
    """Arrow and NumPy each keep what they free, and neither can use the other's."""
    import pyarrow

    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
