"""One look for every figure, and the step from a drawing function to PNG bytes."""

import io
import warnings
from collections.abc import Callable

INK = "#1c2b36"
MUTED = "#5d6d79"
RULE = "#dfe5e9"
BLUE = "#23689b"
ORANGE = "#c4622d"
# Low to high. Grey in the middle stays visible on white.
LOW_TO_HIGH = (BLUE, "#b9bfc4", ORANGE)

# Small enough that lettering stays legible when a figure is as wide as a phone.
SIZE_IN = (5.0, 3.4)

_STYLE = {
    "text.parse_math": False,  # a voyage may be called $x$
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#edf1f3",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "date.converter": "concise",
    "timezone": "UTC",
}


def to_png(draw: Callable[..., None], dpi: int = 170, **plotted: object) -> bytes:
    """Call `draw(figure, **plotted)` on a new figure."""
    from matplotlib import style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # A name in a script that the font lacks is drawn as boxes; the page and CSVs spell it.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=SIZE_IN, dpi=dpi, layout="constrained")
        canvas = FigureCanvasAgg(figure)
        draw(figure, **plotted)
        buffer = io.BytesIO()
        canvas.print_png(buffer, metadata={"Software": None}, pil_kwargs={"compress_level": 4})
    return buffer.getvalue()
