"""Line charts as SVG.

They change with every report, and Matplotlib takes longer to import than a ship takes to update.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shaftpower_assets.reporting.exports import decimal_texts, utc_seconds
from shaftpower_assets.reporting.figures.canvas import GREY, MUTED, RULE, tick_label
from shaftpower_assets.reporting.pages import render_page

WIDTH = 560
LEFT, RIGHT = 56, 548
_LINE_HEIGHT = 16
_MOST_TICKS = 7
_SHORTEST_GAP_DAYS = 90
# As shares of the time outside such gaps: the least that is shortened, and the room that it gets.
_LONG_GAP = 0.2
_GAP_ROOM = 0.07


@dataclass(frozen=True)
class Scale:
    """A piecewise linear map from `knots` to `places` between 0 and 1."""

    knots: np.ndarray
    ticks: dict[float, str]
    places: ArrayLike = (0, 1)
    gaps: Sequence[tuple[float, float]] = ()  # that are drawn narrow


def linear_scale(low: float, high: float, most_ticks: int = 5) -> Scale:
    """With ticks at multiples of 1, 2 or 5 times a power of ten."""
    high = max(high, low + 1e-3)
    least_step = (high - low) / most_ticks
    steps = 10 ** np.floor(np.log10(least_step)) * np.array([1, 2, 5, 10])
    step = steps[steps >= least_step][0]
    ticks = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    return Scale(np.array([low, high]), {tick: tick_label(tick) for tick in ticks})


def days_of(dates: Iterable) -> np.ndarray:
    """Days since 1970, which is the unit of a `time_scale`."""
    return utc_seconds(dates).astype(float) / 86_400


def time_scale(days: np.ndarray) -> Scale:
    """An axis of dates on which a long gap takes little room."""
    days = np.unique(np.r_[days.min() - 1, days, days.max() + 1])
    steps = np.diff(days)
    on_record = steps[steps <= _SHORTEST_GAP_DAYS].sum()
    is_gap = steps > max(_SHORTEST_GAP_DAYS, _LONG_GAP * on_record)
    places = np.r_[0, np.where(is_gap, _GAP_ROOM * on_record, steps).cumsum()]
    places /= places[-1]
    # Each spell's first day, and the first of each month in it, as far as there is room.
    months = days_of(pd.date_range(*pd.to_datetime(days[[1, -2]], unit="D"), freq="MS"))
    on_record_months = months[~is_gap[np.searchsorted(days, months, "right") - 1]]
    ticks: list[float] = []
    for day in [days[1], *days[1:][is_gap], *on_record_months]:
        apart = abs(np.interp(ticks, days, places) - np.interp(day, days, places))
        if (apart > 1 / _MOST_TICKS).all():
            ticks.append(day)
    labels = pd.to_datetime(ticks, unit="D").strftime("%b %Y")
    gaps = list(zip(days[:-1][is_gap], days[1:][is_gap], strict=True))
    return Scale(days, dict(zip(ticks, labels, strict=True)), places, gaps)


class Chart:
    """Panels one under another. Marks go on the latest panel, in the units of its scales."""

    def __init__(self) -> None:
        self.paths: list[dict[str, object]] = []
        self.texts: list[tuple[float, float, str, str, str]] = []
        self.height = 4.0

    def panel(self, x: Scale, y: Scale, height: int, y_label: str, x_label: str = "") -> "Chart":
        self.x, self.y = x, y
        self.text(0, self.height + 10, y_label, anchor="start")
        self.top = self.height + _LINE_HEIGHT + 2
        self.bottom = self.top + height
        for tick, label in y.ticks.items():
            self.line(x.knots[[0, -1]], [tick, tick], GREY if tick == 0 else RULE, width=1)
            self.text(LEFT - 6, self.down(tick) + 4, label, anchor="end")
        for tick, label in x.ticks.items():
            self.line([tick, tick], y.knots, RULE, width=1)
            self.text(self.across(tick).clip(max=RIGHT - 12), self.bottom + _LINE_HEIGHT, label)
        for start, end in x.gaps:
            self.band([start, end], y.knots[[0, 0]], y.knots[[1, 1]], RULE, opacity=0.7)
            label = f"{(end - start) / 30.44:.0f} mo"
            self.text(self.across([start, end]).mean(), (self.top + self.bottom) / 2, label)
        self.height = self.bottom + _LINE_HEIGHT * (2.4 if x_label else 1.8)
        self.text((LEFT + RIGHT) / 2, self.height - 5, x_label)
        return self

    def across(self, x: ArrayLike) -> np.ndarray:
        return LEFT + (RIGHT - LEFT) * np.interp(x, self.x.knots, self.x.places)  # type: ignore[arg-type]

    def down(self, y: ArrayLike) -> np.ndarray:
        return np.interp(y, self.y.knots, [self.bottom, self.top])  # type: ignore[arg-type]

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 2, dashes: str = "none"
    ) -> None:
        self._stroke(f"M{'L'.join(self._points(x, y))}", colour, width, dashes)

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str = MUTED, size: float = 3.5) -> None:
        """Those that lie off the scales are left out."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        shown = (x.clip(*self.x.knots[[0, -1]]) == x) & (y.clip(*self.y.knots) == y)
        points = "".join(f"M{point}h0" for point in self._points(x[shown], y[shown]))
        self._stroke(points, colour, size, opacity=0.45 if colour == MUTED else 1)

    def band(
        self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, opacity: float = 0.2
    ) -> None:
        outline = [*self._points(x, low), *reversed(self._points(x, high))]
        self.paths.append({"d": f"M{'L'.join(outline)}Z", "fill": colour, "opacity": opacity})

    def legend(self, colours: dict[str, str], columns: int = 4) -> None:
        for place, (label, colour) in enumerate(colours.items()):
            self.height += _LINE_HEIGHT * (place % columns == 0)
            left = LEFT + place % columns * (RIGHT - LEFT) / columns
            self.text(left, self.height - 4, label, colour, "start")

    def text(
        self, x: ArrayLike, y: ArrayLike, text: str, colour: str = MUTED, anchor: str = "middle"
    ) -> None:
        """At a place in the picture, and not on a scale."""
        across, down = np.round(np.array([x, y], float), 1).tolist()
        self.texts.append((across, down, text, colour, anchor))

    def to_svg(self, stamp: str = "") -> bytes:
        return render_page("chart.svg", chart=self, width=WIDTH, stamp=stamp)

    def _points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        points = np.column_stack([self.across(x), self.down(y)])
        texts = decimal_texts(points[np.isfinite(points).all(axis=1)].ravel(), 1)
        return list(map("{} {}".format, texts[::2], texts[1::2]))

    def _stroke(
        self, path: str, colour: str, width: float, dashes: str = "none", opacity: float = 1
    ) -> None:
        stroke = {"stroke": colour, "stroke-width": width, "stroke-dasharray": dashes}
        self.paths.append({"d": path, "opacity": opacity, **stroke})
