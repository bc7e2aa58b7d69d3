"""`compiled`: the decorator of every numba function in the package."""

import ast
import hashlib
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import is_jitted

Function = Callable[..., Any]

_PACKAGE = Path(__file__).resolve().parent


def compiled(variant: tuple[int, ...] = (), **options: Any) -> Callable[[Function], Function]:
    """`numba.njit(**options)`, releasing the GIL, and cached on disk where that is safe.

    numba tries `NUMBA_CACHE_DIR`, the module's `__pycache__` and the user's cache folder. If it
    can write to none, or anyone can write to its choice, each process compiles for itself.
    `variant` lists the constants that the function builds in and that differ between machines.
    """
    jit = partial(njit, nogil=True, **options)

    def decorate(function: Function) -> Function:
        # numba watches only the function's own file, though it builds in code and constants from
        # others. It names the cache's files after the function, so the name carries those too.
        marks = (_source_digest(function.__module__), *variant)
        function.__qualname__ += "".join(f"_{mark}" for mark in marks)
        with suppress(RuntimeError):  # nowhere to write
            cached = jit(cache=True)(function)
            if is_jitted(cached) and not _is_shared(Path(str(cached.stats.cache_path)).resolve()):
                return cached
        return jit()(function)

    return decorate


@cache
def _source_digest(module: str) -> str:
    """A hash of a module and of all that it imports from the package, directly or not."""
    digest = hashlib.sha256()
    names = [module]
    for name in names:
        path = _PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
        if path.is_relative_to(_PACKAGE) and path.is_file():
            source = path.read_bytes()
            digest.update(source)
            names += sorted(_imported_names(source).difference(names))
    return digest.hexdigest()[:12]


def _imported_names(source: bytes) -> set[str]:
    """Every name in the top-level imports that could be a module's."""
    names: set[str] = set()
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.update([node.module], (f"{node.module}.{alias.name}" for alias in node.names))
    return names


def _is_shared(folder: Path) -> bool:
    """Whether any user could put files there. numba would run them."""
    # Windows has no such modes, and the package's own folder is as trusted as its source.
    if os.name == "nt" or folder.is_relative_to(_PACKAGE):
        return False
    # Under a sticky parent, such as /tmp, only its owner can replace a folder.
    parents = [parent for parent in folder.parents if not parent.stat().st_mode & stat.S_ISVTX]
    return any(place.stat().st_mode & stat.S_IWOTH for place in [folder, *parents])
