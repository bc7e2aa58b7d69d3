"""The paper's figures. Tables of inputs and effects have people's labels as columns."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shaftpower_assets.messages.formats import number, signed
from shaftpower_assets.reporting.figures.canvas import BLUE, GREY, INK, MUTED, ORANGE, RULE, SIZE_IN

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap
    from matplotlib.figure import Figure

EFFECT_LABEL = "Effect on power, SHAP (kW)"
_SWARM_BINS = 120
_COLOUR_STEPS = 9


def _low_to_high() -> "Colormap":
    """Blue to orange through grey, which stays visible on white. A missing value is pale."""
    from matplotlib.colors import LinearSegmentedColormap

    colours = LinearSegmentedColormap.from_list("low_to_high", [BLUE, GREY, ORANGE])
    return colours.with_extremes(bad=RULE)


def _dot_size(dots: int) -> float:
    return 4 if dots > 500 else 7


def _dots(axes: "Axes", x: pd.Series, y: pd.Series) -> None:
    axes.plot(x, y, ".", color=BLUE, ms=_dot_size(len(x)), mew=0, alpha=0.5)


def _axes_with_rows(figure: "Figure", labels: list[str], x_label: str) -> "Axes":
    """Axes with a labelled row for each label, from the top down."""
    figure.set_size_inches(SIZE_IN[0], max(2.8, 0.9 + 0.235 * len(labels)))
    axes = figure.add_subplot(xlabel=x_label, ylim=(len(labels) - 0.4, -0.6))
    axes.set_yticks(range(len(labels)), labels, color=INK)
    axes.grid(False, axis="y")
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=4)
    return axes


def _shade(values: pd.Series) -> np.ndarray:
    """0 to 1 between the 5th and 95th percentiles, so that an outlier cannot take the scale."""
    low, high = values.quantile([0.05, 0.95])
    shades = (values - low) / (high - low) if high > low else values * 0 + 0.5
    return shades.clip(0, 1).to_numpy()


def _shaded_dots(axes: "Axes", x: np.ndarray, y: np.ndarray, shade: np.ndarray) -> None:
    """Dots from blue to orange. Lines of one colour draw many times faster than a scatter."""
    colours = _low_to_high()
    size = _dot_size(len(x))
    steps = np.nan_to_num(np.round(shade * (_COLOUR_STEPS - 1)), nan=-1)
    # Interleaved passes, so that no one colour lies on top of all the others.
    for layer in (slice(start, None, 3) for start in range(3)):
        for step in np.unique(steps[layer]):
            chosen = steps[layer] == step
            colour = colours(step / (_COLOUR_STEPS - 1) if step >= 0 else np.nan)
            axes.plot(x[layer][chosen], y[layer][chosen], ".", color=colour, ms=size, mew=0)


def _shade_legend(axes: "Axes", low: str, high: str, title: str | None = None) -> None:
    for colour, label in ((BLUE, low), (ORANGE, high)):
        axes.plot([], [], "o", color=colour, markersize=5, label=label)
    axes.figure.legend(
        loc="outside lower right", ncols=2, handletextpad=0, title=title, title_fontsize=8.5
    )


def beeswarm(figure: "Figure", inputs: pd.DataFrame, effects_kw: pd.DataFrame) -> None:
    axes = _axes_with_rows(figure, list(effects_kw), EFFECT_LABEL)
    edges = np.linspace(effects_kw.min(axis=None), effects_kw.max(axis=None), _SWARM_BINS)
    jitter = np.random.default_rng(0).uniform(-0.42, 0.42, len(effects_kw))
    heights = []
    for row, (_, effect) in enumerate(effects_kw.items()):
        bins = np.searchsorted(edges, effect)
        crowding = np.bincount(bins)[bins]
        heights.append(row + jitter * np.sqrt(crowding / crowding.max()))
    shades = [_shade(values) for _, values in inputs.items()]
    axes.axvline(0, color=GREY, linewidth=0.8)
    kw = effects_kw.to_numpy().T.ravel()
    _shaded_dots(axes, kw, np.concatenate(heights), np.concatenate(shades))
    _shade_legend(axes, "Low value", "High value")


def importance(figure: "Figure", labels: list[str], mean_abs_kw: list[float]) -> None:
    axes = _axes_with_rows(figure, labels, "Average size of effect, |SHAP| (kW)")
    bars = axes.barh(range(len(labels)), mean_abs_kw, height=0.68, color=BLUE)
    axes.bar_label(bars, [number(kw) for kw in mean_abs_kw], padding=3, fontsize=8.5)
    axes.margins(x=0.16)


def waterfall(figure: "Figure", base_kw: float, labels: list[str], effects_kw: list[float]) -> None:
    axes = _axes_with_rows(figure, ["Base value", *labels, "Prediction"], "Shaft power (kW)")
    levels = base_kw + np.cumsum([0, *effects_kw])
    colours = [ORANGE if effect > 0 else BLUE for effect in effects_kw]
    axes.barh(range(1, len(levels)), effects_kw, left=levels[:-1], height=0.68, color=colours)
    axes.vlines(levels, range(len(levels)), range(1, len(levels) + 1), color=GREY, linewidth=0.7)
    axes.plot(levels[[0, -1]], [0, len(levels)], "o", color=INK, markersize=5)
    ends = [levels[0], *np.maximum(levels[:-1], levels[1:]), levels[-1]]
    texts = [number(levels[0]), *map(signed, effects_kw), number(levels[-1])]
    for row, (end, text) in enumerate(zip(ends, texts, strict=True)):
        axes.annotate(text, (end, row), (5, 0), textcoords="offset points", va="center", size=8.5)
    span = max(np.ptp(levels), 1.0)
    axes.set_xlim(levels.min() - 0.06 * span, levels.max() + 0.3 * span)
    axes.locator_params(axis="x", nbins=3)


def _dependence_axes(figure: "Figure", x_label: str, y_label: str, level_kw: float) -> "Axes":
    figure.set_size_inches(3.8, 3.2)  # they stand three abreast
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.axhline(level_kw, color=MUTED, linewidth=0.7)
    axes.locator_params(nbins=4)
    return axes


def dependence(
    figure: "Figure", values: pd.Series, effect_kw: pd.Series, partner: pd.Series | None = None
) -> None:
    """With a `partner`, the dots take its colours, which shows an interaction."""
    axes = _dependence_axes(figure, str(values.name), EFFECT_LABEL, 0)
    if partner is None:
        _dots(axes, values, effect_kw)
        return
    _shaded_dots(axes, values.to_numpy(), effect_kw.to_numpy(), _shade(partner))
    low, high = (number(end, 1) for end in partner.quantile([0.05, 0.95]))
    _shade_legend(axes, f"{low} or less", f"{high} or more", str(partner.name))


def partial_dependence(
    figure: "Figure", values: pd.Series, curve: pd.DataFrame, mean_kw: float
) -> None:
    axes = _dependence_axes(figure, str(values.name), "Average prediction (kW)", mean_kw)
    axes.axvline(values.median(), color=MUTED, linewidth=0.7)
    axes.plot(curve["value"], curve["predicted_kw"], color=BLUE, linewidth=2)
    counts, edges = np.histogram(values.dropna(), 30, (curve["value"].min(), curve["value"].max()))
    along_the_foot = axes.get_xaxis_transform()
    heights = 0.16 * counts / max(counts.max(), 1)
    axes.fill_between(
        edges, [*heights, 0], step="post", color=GREY, alpha=0.5, lw=0, transform=along_the_foot
    )


def predicted_against_measured(figure: "Figure", rows: pd.DataFrame) -> None:
    """`rows` has these two powers, and no other column."""
    axes = figure.add_subplot(xlabel="Measured (kW)", ylabel="Predicted (kW)")
    _dots(axes, rows["shaft_power_kw"], rows["predicted_kw"])
    ends = [rows.min(axis=None), rows.max(axis=None)]
    axes.plot(ends, ends, color=INK, linewidth=0.8)
    axes.locator_params(nbins=5)


def route(figure: "Figure", rows: pd.DataFrame) -> None:
    axes = figure.add_subplot()
    east, north = rows["longitude_deg"], rows["latitude_deg"]
    # Whichever of the two ways of counting keeps the track in one piece.
    east = min((east + 180) % 360 - 180, east % 360, key=np.ptp)
    area = _dot_size(len(rows)) ** 2 / 2
    dots = axes.scatter(east, north, area, rows["shaft_power_kw"], lw=0, cmap=_low_to_high())
    axes.set_aspect(1 / max(np.cos(np.radians(north.mean())), 0.2), adjustable="datalim")
    axes.locator_params(nbins=5)
    axes.xaxis.set_major_formatter(lambda value, _: _degrees((value + 180) % 360 - 180, "WE"))
    axes.yaxis.set_major_formatter(lambda deg, _: _degrees(deg, "SN") if abs(deg) <= 90 else "")
    scale = figure.colorbar(dots, label="Shaft power (kW)", aspect=30)
    scale.ax.set_frame_on(False)


def _degrees(value: float, sides: str) -> str:
    return f"{abs(value):g}°{sides[int(value > 0)] if value % 180 else ''}"
