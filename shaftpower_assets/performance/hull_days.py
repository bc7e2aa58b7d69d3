"""Sailing rows to days that can be compared: ISO 19030-style limits, and terms for what is left."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.features import physics
from shaftpower_assets.features.derived import values

MAX_WIND_MS = 7.9
MAX_WAVE_M = 2.5
MAX_RUDDER_DEG = 5.0
MIN_TEMPERATURE_C = 2.0
# ISO's own limit would leave nothing of a coastal trade. Between the two, depth is corrected for.
SHARE_OF_DEEP_WATER = 0.5
BEAM_TO_DRAFT = 3.3  # typical of cargo ships; used when the settings give no beam
SPEED_RANGE = (0.65, 1.35)  # of the ship's usual speed: one curve does not hold beyond
FEWEST_HOURS = 3.0
FULL_DAY_H = 12.0


class Prior(NamedTuple):
    mean: float
    sd: float


# The effect of each term on ln(power) in cargo ships, before this ship's days are seen.
TERM_PRIORS = {
    "speed": Prior(3.0, 0.3),
    "speed_squared": Prior(0.0, 0.7),
    "draft": Prior(0.5, 0.3),
    "draft_squared": Prior(0.0, 0.5),
    "trim": Prior(0.0, 0.02),
    "head_wind": Prior(0.07, 0.04),
    "any_wind": Prior(0.02, 0.04),
    "wave": Prior(0.01, 0.015),
    "head_wave": Prior(0.01, 0.015),
    "swell": Prior(0.005, 0.01),
    "head_swell": Prior(0.005, 0.01),
    "unsettled": Prior(0.01, 0.03),
    "shallows": Prior(0.8, 0.6),
    # Where the speed log fails, ground speed stands in, and the two differ by the log's error.
    "without_log": Prior(0.0, 0.06),
    # Kept near the effect of viscosity, or it would stand in for the date.
    "temperature": Prior(-0.002, 0.001),
}


def outside_limits(table: pd.DataFrame, beam_m: float | None) -> dict[str, np.ndarray]:
    """The rows that each limit leaves out. An unknown value breaks no limit."""
    draft_m, speed_kn = values(table, "draft_m"), table["speed_kn"]
    deep_m = np.fmax(
        SHARE_OF_DEEP_WATER * physics.deep_water_m(beam_m or _beam_m(table), draft_m, 0),
        physics.deep_water_m(0, 0, speed_kn),
    )
    share_of_usual = speed_kn / speed_kn.median()
    return {
        "no power or speed": ~((values(table, "shaft_power_kw") > 0) & (speed_kn.to_numpy() > 0)),
        "wind over Beaufort 4": values(table, "wind_speed_ms") > MAX_WIND_MS,
        f"waves over {MAX_WAVE_M:g} m": values(table, "wave_height_m") > MAX_WAVE_M,
        "shallow water": values(table, "water_depth_m") < np.asarray(deep_m),
        "manoeuvring": values(table, "rudder_abs_deg") > MAX_RUDDER_DEG,
        "water near freezing": values(table, "sea_temperature_c") <= MIN_TEMPERATURE_C,
        "an unusual speed": ~share_of_usual.between(*SPEED_RANGE).to_numpy(),
    }


def daily_means(table: pd.DataFrame, is_outside: np.ndarray) -> pd.DataFrame:
    """By date: ln(power), the terms, the speed log's error as ln(ratio), and a weight up to 1.

    Averaging first makes a log and noon reports alike, and cancels most sensor noise.
    """
    rows = table[~is_outside]
    by_row = _terms(rows).assign(
        ln_power=np.log(rows["shaft_power_kw"]), log_error=_log_error(rows)
    )
    date = _dates(rows)
    hours = by_row.notna().mul(rows["period_h"], axis=0).groupby(date).sum()
    days = by_row.mul(rows["period_h"], axis=0).groupby(date).sum() / hours
    days["weight"] = np.minimum(hours["ln_power"] / FULL_DAY_H, 1)
    days = days[hours["ln_power"] >= FEWEST_HOURS]
    days["unsettled"] = _unsettled(table).reindex(days.index)
    terms = list(TERM_PRIORS)
    # An unknown condition counts as the ship's average one.
    days[terms] = (days[terms] - days[terms].mean()).fillna(0)
    return days


def _dates(rows: pd.DataFrame) -> pd.Series:
    return rows["time"].dt.tz_localize(None).dt.floor("D").rename("date")


def _unsettled(table: pd.DataFrame) -> pd.Series:
    """The wind of the last three days. Its sea lingers, and one reading at noon can miss it."""
    wind = pd.Series(values(table, "wind_speed_ms") / MAX_WIND_MS, table.index)
    return (wind**2).groupby(_dates(table)).mean().rolling("3D").mean()


def _beam_m(table: pd.DataFrame) -> float:
    return BEAM_TO_DRAFT * table["draft_m"].median() if "draft_m" in table else np.nan


def _terms(rows: pd.DataFrame) -> pd.DataFrame:
    def ahead(name: str) -> np.ndarray:
        return np.nan_to_num(np.cos(np.radians(values(rows, name))))

    speed = (rows["speed_kn"] / rows["speed_kn"].median()).to_numpy()
    draft_m = pd.Series(values(rows, "draft_m"), rows.index)
    ln_draft = np.log(draft_m) - np.log(draft_m).mean()
    wind = values(rows, "wind_speed_ms") / (values(rows, "speed_kn") * physics.KNOT_MS)
    head_wind = wind * ahead("wind_off_bow_deg")
    terms = {
        "speed": np.log(speed),
        "speed_squared": np.log(speed) ** 2,
        "draft": ln_draft,
        "draft_squared": ln_draft**2,
        "trim": values(rows, "trim_m"),
        # Air drag along the ship, as a ratio to that in still air.
        "head_wind": (1 + head_wind) * np.sqrt(np.maximum(1 + 2 * head_wind + wind**2, 0)),
        "any_wind": wind**2,
        # An echo sounder loses the bottom in deep water.
        "shallows": np.nan_to_num(draft_m / values(rows, "water_depth_m"), posinf=0) ** 2,
        "without_log": np.isnan(values(rows, "speed_through_water_kn")).astype(float),
        "temperature": values(rows, "sea_temperature_c"),
    }
    for sea in ("wave", "swell"):
        terms[sea] = (values(rows, f"{sea}_height_m") / speed) ** 2
        terms[f"head_{sea}"] = terms[sea] * ahead(f"{sea}_off_bow_deg")
    return pd.DataFrame(terms, rows.index)


def _log_error(rows: pd.DataFrame) -> np.ndarray:
    """The speed log against satellite speed, less the current where that is reported."""
    following_kn, _ = physics.current_components_kn(
        values(rows, "current_speed_ms"), values(rows, "current_angle_deg")
    )
    by_satellite_kn = values(rows, "speed_over_ground_kn") - np.nan_to_num(following_kn)
    by_satellite_kn[by_satellite_kn <= 0] = np.nan
    return np.log(values(rows, "speed_through_water_kn") / by_satellite_kn)
