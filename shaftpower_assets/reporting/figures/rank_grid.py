"""The paper's rank-by-voyage table as a picture.

Most days change some ship's ranks, so Pillow draws it: Matplotlib is slow to import.
"""

import io
import unicodedata
from contextlib import suppress
from importlib.metadata import distribution

import numpy as np
import pandas as pd
from PIL import Image, ImageColor, ImageDraw, ImageFont

from shaftpower_assets.reporting.figures.canvas import BLUE, INK, MUTED

# In pixels.
_CELL = 52
_TEXT = 20
_MARGIN = 12

_LONGEST_NAME = 20
_PALE, _DEEP = (np.array(ImageColor.getrgb(colour)) for colour in ("white", BLUE))
_FONT = str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"))


def rank_grid(
    stamp: str, ranks: pd.DataFrame, labels: list[str], starts: list[str], heading: str
) -> bytes:
    """`ranks` has a row for each label and a column for each voyage."""
    font = ImageFont.truetype(_FONT, _TEXT)
    names = list(map(voyage_label, ranks, starts))
    left, top = int(max(map(font.getlength, labels))) + 2 * _MARGIN, _CELL
    right, bottom = left + _CELL * len(names), top + _CELL * len(ranks)
    longest = int(max(own.getlength(name) for name, own in names))
    # Names that are wider than a cell are written on a strip, which is then turned on end.
    is_turned = longest > _CELL - _MARGIN / 2
    depth = max(longest * is_turned, _TEXT) + _MARGIN
    width = max(right, int(font.getlength(heading))) + 2 * _MARGIN
    picture = Image.new("RGB", (width, bottom + depth + _CELL), "white")
    pen = ImageDraw.Draw(picture)
    for (row, column), rank in np.ndenumerate(ranks.to_numpy(float)):
        if rank > 0:
            x, y = left + _CELL * column, top + _CELL * row
            shade = _PALE + (_DEEP - _PALE) * rank**-0.8
            pen.rectangle((x + 1, y + 1, x + _CELL - 2, y + _CELL - 2), tuple(shade.astype(int)))
            middle = x + _CELL / 2, y + _CELL / 2
            pen.text(middle, f"{rank:.0f}", "white" if rank == 1 else INK, font, "mm")
    for row, label in enumerate(labels):
        pen.text((left - _MARGIN, top + _CELL * (row + 0.5)), label, INK, font, "rm")
    for column, (name, own) in enumerate(names):
        strip = Image.new("L", (depth, _CELL) if is_turned else (_CELL, depth))
        place = (depth - _MARGIN / 2, _CELL / 2) if is_turned else (_CELL / 2, depth / 2)
        ImageDraw.Draw(strip).text(place, name, 255, own, "rm" if is_turned else "mm")
        strip = strip.rotate(90 * is_turned, expand=True)
        pen.bitmap((left + _CELL * column, bottom), strip, MUTED)
    pen.text((width / 2, top / 2), heading, INK, font, "mm")
    pen.text(((left + right) / 2, bottom + depth + _TEXT), "Voyage", MUTED, font, "mm")
    pen.text((_MARGIN, picture.height - _MARGIN), stamp, MUTED, font, "ls")
    buffer = io.BytesIO()
    picture.save(buffer, "png", compress_level=4)
    return buffer.getvalue()


def voyage_label(name: str, start: str) -> tuple[str, ImageFont.FreeTypeFont]:
    """The name and a font for it. If no font can draw it, the day on which the voyage started."""
    name = name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"
    file = _FONT if name.isascii() and name.isprintable() else _font_for(name)
    return name if file else f"from {start}", ImageFont.truetype(file or _FONT, _TEXT)


def _font_for(text: str) -> str | None:
    from matplotlib import font_manager

    # Not every Pillow joins letters, or sets them from right to left.
    if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        return None
    plain = [f for f in font_manager.fontManager.ttflist if (f.weight, f.style) == (400, "normal")]
    plain.sort(key=lambda f: ("Sans" not in f.name, f.name))
    # Last Resort has a box for every character.
    for file in [_FONT, *(f.fname for f in plain if "Last Resort" not in f.name)]:
        with suppress(OSError, RuntimeError):  # it has been removed, or is of bitmaps
            if all(map(font_manager.get_font(file).get_char_index, map(ord, text))):
                return file
    return None
