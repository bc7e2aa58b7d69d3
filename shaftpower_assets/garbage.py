"""Python's cycle collector, set for a process that imports a million long-lived objects."""

import atexit
import gc
from functools import cache


@cache
def collect_less_often() -> None:
    """With the defaults, a third of a short run goes in scanning libraries for garbage."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # or it scans them all again on the way out
