"""Tiny pictures for Dagster's metadata. Each voyage gets two, so they skip automatic layout."""

from typing import TYPE_CHECKING

import pandas as pd

from shaftpower_assets.reporting.figures.canvas import BLUE, to_png

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_POINTS = 600
_MOST_BARS = 6


def speed_power_png(table: pd.DataFrame) -> bytes:
    """Measured power against speed, from engineered rows."""
    return to_png(_draw_speed_power, rows=table.iloc[:: len(table) // _MOST_POINTS + 1])


def ranks_png(ranks: pd.DataFrame) -> bytes:
    """The leading rows of one rank table, by feature or by factor."""
    return to_png(_draw_ranks, leaders=ranks.nsmallest(_MOST_BARS, "rank")[::-1])


def _small_axes(figure: "Figure", left: float) -> "Axes":
    figure.set_layout_engine("none")
    figure.set_size_inches(4.4, 2.4)
    figure.set_dpi(90)
    return figure.add_axes((left, 0.2, 0.97 - left, 0.76))


def _draw_speed_power(figure: "Figure", rows: pd.DataFrame) -> None:
    axes = _small_axes(figure, left=0.17)
    axes.plot(rows["speed_kn"], rows["shaft_power_kw"], ".", color=BLUE, markersize=3, alpha=0.5)
    axes.locator_params(nbins=4)
    axes.set(xlabel="Speed (kn)", ylabel="Shaft power (kW)")


def _draw_ranks(figure: "Figure", leaders: pd.DataFrame) -> None:
    axes = _small_axes(figure, left=0.45)
    names = leaders["feature" if "feature" in leaders else "factor"]
    axes.barh(range(len(names)), leaders["mean_abs_shap_kw"], color=BLUE, tick_label=list(names))
    axes.locator_params(axis="x", nbins=3)
    axes.set_xlabel("Mean |SHAP| (kW)")
