"""The noon reports that the crew writes up."""

import numpy as np
import pandas as pd

from shaftpower_assets.simulation.resistance import KNOT_MS
from shaftpower_assets.simulation.weather import bearing, compass_deg

_AVERAGED = ["shaft_power_kw", "shaft_speed_rpm", "speed_over_ground_kn", "speed_through_water_kn"]
_AT_NOON = [
    *("voyage", "draft_fore_m", "draft_aft_m", "heading_deg", "water_depth_m"),
    *("wind_speed_ms", "wind_from_deg", "wave_height_m", "wave_from_deg"),
]
# Wind speed in m/s is this times the Beaufort force to the power of 1.5.
_BEAUFORT_MS = 0.836
_COMPASS_POINT_DEG = 22.5


def next_noon(times: pd.Series) -> pd.Series:
    return (times + pd.Timedelta(hours=12)).dt.ceil("D") - pd.Timedelta(hours=12)


def noon_reports(
    rng: np.random.Generator, log: pd.DataFrame, false_current_kn: np.ndarray | None
) -> pd.DataFrame:
    """A report each noon: means over the hours steamed, and the weather as judged at noon.

    The crew gives a whole Beaufort force, half metres of sea and points of the compass, and is
    often one out. With `false_current_kn`, it logs a current in place of the speed log.
    """
    noon = next_noon(log["time"]).where(log["shaft_power_kw"] > 0)  # a row in port is in no report
    how = {"period_h": "sum"} | dict.fromkeys(_AVERAGED, "mean") | dict.fromkeys(_AT_NOON, "last")
    reports = log.groupby(noon).agg(how)

    def misjudged(name: str, sd: float) -> pd.Series:
        return reports[name] + rng.normal(0, sd, len(reports))

    reports["force"] = (reports["wind_speed_ms"] / _BEAUFORT_MS) ** (2 / 3)
    reports["wind_speed_ms"] = _BEAUFORT_MS * misjudged("force", 0.6).round().clip(0, 12) ** 1.5
    heights_m = reports["wave_height_m"] * rng.lognormal(0, 0.2, len(reports))
    reports["wave_height_m"] = (2 * heights_m).round() / 2
    for name in ("wind_from_deg", "wave_from_deg"):
        reports[name] = (misjudged(name, 15) / _COMPASS_POINT_DEG).round() % 16 * _COMPASS_POINT_DEG
    if false_current_kn is not None:
        following_kn = log["speed_over_ground_kn"] - log["speed_through_water_kn"]
        reports["following_kn"] = (following_kn + false_current_kn).groupby(noon).mean()
        current_ms = KNOT_MS * misjudged("following_kn", 0.15) * bearing(reports["heading_deg"])
        reports["current_speed_ms"] = np.abs(current_ms)
        reports["current_towards_deg"] = compass_deg(current_ms)
        reports = reports.drop(columns=["speed_through_water_kn", "following_kn"])
    decimals = dict.fromkeys(reports, 1) | {"current_speed_ms": 2, "shaft_power_kw": 2}
    return reports.drop(columns="force").round(decimals).reset_index()
