"""Draws each figure once: one whose plotted data is unchanged comes from the cache."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from PIL import Image

from shaftpower_assets.messages import formats
from shaftpower_assets.models.evaluation.splits import thinned
from shaftpower_assets.reporting.figures.canvas import to_png
from shaftpower_assets.reporting.figures.svg import Chart
from shaftpower_assets.storage.blobs import Blobs, Unreadable
from shaftpower_assets.storage.fingerprint import fingerprint, table_fingerprint

# More points than this add ink and bytes, and no information.
MOST_POINTS = 2000


def sampled(table: pd.DataFrame, limit: int = MOST_POINTS) -> pd.DataFrame:
    """Evenly spaced rows, to plot."""
    return table.iloc[thinned(len(table), limit)]


@dataclass
class Gallery:
    """The figures of one report."""

    cache: Blobs
    stamp: str = ""  # on every figure, so that it stays with it when it is pasted elsewhere
    files: dict[str, bytes] = field(default_factory=dict)  # by name, within figures/
    blob_names: set[str] = field(default_factory=set)

    def add(
        self, name: str, draw: Callable, run: Callable | None = None, /, **plotted: object
    ) -> None:
        """The figure that `draw(figure, **plotted)` gives. It may read nothing but `plotted`.

        A drawing that needs no Matplotlib figure names a `run` to take the place of `to_png`.
        """
        digests = {key: _digest(value) for key, value in plotted.items()}
        blob_name = f"{fingerprint(_drawing_code(), draw.__name__, self.stamp, digests)}.png"
        try:
            png = self.cache.get(blob_name)
            Image.open(io.BytesIO(png)).verify()
        except (Unreadable, OSError, SyntaxError):  # Pillow's word for a bad checksum
            png = (run or to_png)(draw, self.stamp, **plotted)
            self.cache.put(blob_name, png)
        self.files[f"{name}.png"] = png
        self.blob_names.add(blob_name)

    def chart(self, name: str, chart: Chart) -> None:
        """A line chart, which is too cheap to cache."""
        self.files[f"{name}.svg"] = chart.to_svg(self.stamp)


def _digest(value: object) -> object:
    is_table = isinstance(value, pd.DataFrame | pd.Series)
    return table_fingerprint(pd.DataFrame(value)) if is_table else value


@cache
def _drawing_code() -> str:
    """Changes with the code that draws, so that an upgrade never shows an old figure."""
    modules = [Path(formats.__file__), *sorted(Path(__file__).parent.glob("*.py"))]
    return fingerprint(version("matplotlib"), [path.read_text("utf-8") for path in modules])
