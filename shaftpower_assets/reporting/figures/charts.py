"""The SVG charts: the hull, the engine, speed against power, and thumbnails for Dagster."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from shaftpower_assets.intake.inventory import TrialPoint
from shaftpower_assets.messages.formats import heading
from shaftpower_assets.reporting.figures.canvas import BLUE, GREY, INK, MUTED, ORANGE
from shaftpower_assets.reporting.figures.gallery import sampled
from shaftpower_assets.reporting.figures.svg import Chart, Scale, days_of, linear_scale, time_scale

_LONGEST_GAP_DAYS = 60  # that a line is drawn across
_SHOWN_QUANTILES = [0.02, 0.98]  # of the dots, so that a wild day cannot flatten the line
_EVENT_MARKS = {
    "dry_dock": ("■", ORANGE),
    "hull_cleaning": ("▼", ORANGE),
    "coating": ("▲", ORANGE),
    "retrofit": ("+", ORANGE),
    "propeller_polish": ("○", INK),
    "sensor_calibration": ("◇", INK),
    "inspection": ("×", MUTED),
}
_SISTER_COLOURS = (BLUE, ORANGE, "#2e8b57", "#8e5ea2", INK, "#b8962e", "#c2497d", "#3aa6b9")

_THUMBNAIL_POINTS = 600
_MOST_BARS = 6


def hull_chart(
    series: pd.DataFrame, reference: tuple[date, date] | None, events: pd.DataFrame
) -> Chart:
    """Speed loss and extra power over time, with a lane for each kind of event."""
    series = sampled(series)
    days = days_of(series["date"])
    low, high = series["measured_pct"].quantile(_SHOWN_QUANTILES)
    low = min(series["low_pct"].min(), low, -2) - 0.5
    high = max(series["high_pct"].max(), high, 1) + 0.5
    chart = Chart().panel(time_scale(days), linear_scale(low, high, 8), 230, "Speed (%)")
    if reference:
        chart.band(days_of(list(reference)), [low, low], [high, high], GREY, 0.25)
    chart.dots(days, series["measured_pct"])
    _trend(chart, series, ["speed_loss_pct", "low_pct", "high_pct"], BLUE)
    legend = _mark_events(chart, events) | ({"█ Reference period": GREY} if reference else {})
    power = ["extra_power_pct", "extra_power_low_pct", "extra_power_high_pct"]
    scale = linear_scale(min(series[power[1]].min(), 0), series[power[2]].max(), 3)
    chart.panel(chart.x, scale, 80, "Extra power (%)")
    _trend(chart, series, power, ORANGE)
    chart.legend(legend)
    return chart


def _trend(chart: Chart, series: pd.DataFrame, columns: list[str], colour: str) -> None:
    days = days_of(series["date"])
    value, low, high = series[columns].to_numpy(float).T
    for rows in _unbroken(days, series["stretch"].to_numpy()):
        chart.band(days[rows], low[rows], high[rows], colour)
        chart.line(days[rows], value[rows], colour)


def _unbroken(days: np.ndarray, stretches: np.ndarray) -> list[np.ndarray]:
    """The rows of each stretch, split at long gaps."""
    breaks = (np.diff(days) > _LONGEST_GAP_DAYS) | (np.diff(stretches) != 0)
    return np.split(np.arange(len(days)), np.flatnonzero(breaks) + 1)


def _mark_events(chart: Chart, events: pd.DataFrame) -> dict[str, str]:
    """Events often share a day, so each kind has its own height. Gives their legend."""
    days = days_of(events["date"])
    is_shown = (days >= chart.x.knots[0]) & (days <= chart.x.knots[-1])
    legend = {}
    for kind, (mark, colour) in _EVENT_MARKS.items():
        for day in days[is_shown & (events["event"] == kind)]:
            legend[f"{mark} {heading(kind)}"] = colour
            chart.text(chart.across(day), chart.top + 11 * len(legend), mark, colour)
            if colour == ORANGE:
                chart.line([day, day], chart.y.knots, colour, width=0.8)
    return legend


def sfoc_chart(series: pd.DataFrame, curve: pd.DataFrame) -> Chart:
    """SFOC over time, corrected to the usual load; and as read, by load."""
    series = sampled(series)
    days = days_of(series["time"])
    shown = [*series["corrected_g_per_kwh"].quantile(_SHOWN_QUANTILES), *curve["sfoc_g_per_kwh"]]
    scale = linear_scale(0.96 * np.nanmin(shown), 1.04 * np.nanmax(shown), 4)
    chart = Chart().panel(time_scale(days), scale, 160, "SFOC at the usual load (g/kWh)")
    chart.dots(days, series["corrected_g_per_kwh"])
    for rows in _unbroken(days, np.zeros(len(days))):
        chart.line(days[rows], series["trend_g_per_kwh"].iloc[rows], BLUE)
    loads = linear_scale(*series["shaft_power_kw"].agg(["min", "max"]))
    chart.panel(loads, scale, 130, "SFOC as read (g/kWh)", "Shaft power (kW)")
    chart.dots(series["shaft_power_kw"], series["sfoc_g_per_kwh"])
    chart.line(curve["shaft_power_kw"], curve["sfoc_g_per_kwh"], BLUE)
    return chart


def calm_water_chart(
    curves: pd.DataFrame, trials: Sequence[TrialPoint], sailed: tuple[np.ndarray, np.ndarray]
) -> Chart:
    """`sailed` has the speeds and the powers of the ship's own rows."""
    chart = _speed_power(curves["speed_kn"], curves[["service_kw", "trial_kw"]], 0)
    chart.dots(*sailed)
    legend = {}
    by_draft = curves.groupby("draft_m", dropna=False)
    for (draft_m, curve), colour in zip(by_draft, _SISTER_COLOURS, strict=False):
        at = "" if pd.isna(draft_m) else f", {draft_m:.1f} m"
        chart.line(curve["speed_kn"], curve["service_kw"], colour)
        chart.line(curve["speed_kn"], curve["trial_kw"], colour, 1, "4 4")
        legend[f"— Today{at}"] = colour
        if curve["trial_kw"].count():
            legend[f"- - Trials{at}"] = colour
    chart.dots([p.speed_kn for p in trials], [p.shaft_power_kw for p in trials], INK, 5)
    chart.legend(legend)
    return chart


def sisters_chart(curves: pd.DataFrame, ranked: list[str]) -> Chart:
    """Each ship's power against speed. The first and last few in `ranked` get a colour."""
    half = len(_SISTER_COLOURS) // 2
    named = dict.fromkeys([*ranked[:half], *ranked[-half:]])
    colours = dict(zip(named, _SISTER_COLOURS, strict=False))
    chart = _speed_power(curves["speed_kn"], curves[["power_kw"]], 0.95 * curves["power_kw"].min())
    for name, curve in curves.groupby("vessel"):
        chart.line(curve["speed_kn"], curve["power_kw"], colours.get(name, GREY), 1.6)
    chart.legend({f"— {name[:16]}": colour for name, colour in colours.items()})
    return chart


def _speed_power(speeds_kn: pd.Series, powers_kw: pd.DataFrame, least_kw: float) -> Chart:
    speeds = linear_scale(speeds_kn.min() - 0.3, speeds_kn.max() + 0.3, 8)
    powers = linear_scale(least_kw, 1.05 * powers_kw.max(axis=None))
    return Chart().panel(speeds, powers, 280, "Shaft power (kW)", "Speed through water (kn)")


def speed_power_svg(table: pd.DataFrame) -> bytes:
    """Measured power against speed, from engineered rows."""
    points = sampled(table, _THUMBNAIL_POINTS)[["speed_kn", "shaft_power_kw"]]
    speeds, powers = map(linear_scale, 0.98 * points.min(), 1.02 * points.max())
    chart = Chart().panel(speeds, powers, 200, "Shaft power (kW)", "Speed (kn)")
    chart.dots(points["speed_kn"], points["shaft_power_kw"], BLUE)
    return chart.to_svg()


def ranks_svg(ranks: pd.DataFrame) -> bytes:
    """The leading rows of one rank table, by feature or by factor."""
    leaders = ranks.nsmallest(_MOST_BARS, "rank")[::-1]
    sizes_kw = leaders["mean_abs_shap_kw"].set_axis(leaders.get("feature", leaders.get("factor")))
    rows = Scale(np.array([0, len(leaders)]), {})
    chart = Chart().panel(linear_scale(0, 1.5 * sizes_kw.max()), rows, 150, "", "Mean |SHAP| (kW)")
    for place, (name, size_kw) in enumerate(sizes_kw.items()):
        chart.band([0, size_kw], [place + 0.2] * 2, [place + 0.8] * 2, BLUE, opacity=1)
        chart.text(chart.across(size_kw) + 5, chart.down(place + 0.35), name, anchor="start")
    return chart.to_svg()
