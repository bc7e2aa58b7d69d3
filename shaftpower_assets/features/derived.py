"""Both methods' predictors, each worked out from its own row alone."""

from functools import partial

import numpy as np
import pandas as pd

from shaftpower_assets.columns import DRAFTS, OFF_THE_BOW, SPEEDS
from shaftpower_assets.features import physics
from shaftpower_assets.intake.arrays import filled
from shaftpower_assets.units import KNOT_MS

# A reported true wind is a hindcast or a daily estimate, while the anemometer was there.
ANEMOMETER_SHARE = 0.7


Columns = dict[str, np.ndarray]


def add_features(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` with every feature that its columns allow. No row is dropped."""
    read = partial(values, rows)
    angles = {}
    for compass, relative in OFF_THE_BOW.items():
        off_heading_deg = physics.relative_angle_deg(read(compass), read("heading_deg"))
        angles[relative] = filled(read(relative), off_heading_deg)
    ground_kn, log_kn = map(read, SPEEDS)
    current = read("current_speed_ms"), angles["current_angle_deg"]
    along_kn, across_kn = physics.current_components_kn(*current)
    speed_kn = filled(ground_kn, log_kn + np.nan_to_num(along_kn))
    fore_m, aft_m, mean_m = map(read, DRAFTS)
    draft_m = filled((fore_m + aft_m) / 2, mean_m)
    features = {
        **angles,
        "speed_kn": speed_kn,
        "current_along_kn": filled(ground_kn - log_kn, along_kn),
        "current_across_kn": across_kn,
        "draft_m": draft_m,
        "trim_m": aft_m - fore_m,
        **_wind(rows, angles["wind_angle_deg"], speed_kn),
        "wave_off_bow_deg": physics.off_bow_deg(angles["wave_angle_deg"]),
        "swell_off_bow_deg": physics.off_bow_deg(angles["swell_angle_deg"]),
        "rudder_abs_deg": np.abs(read("rudder_angle_deg")),
        # The paper's predictors.
        "SPEED_VG": speed_kn if np.isnan(ground_kn).all() else ground_kn,
        "TOTAL_WAVE_HEIGHT": read("wave_height_m"),
        "CURRENT_SPEED": read("current_speed_ms"),
        "WIND_SPEED": read("wind_speed_ms"),
        "REL_WIND_SPEED": read("apparent_wind_speed_ms"),
        "WATER_DEPTH": read("water_depth_m"),
        "SEA_SURFACE_SALINITY": read("salinity_psu"),
        "SEA_SURFACE_TEMP": read("sea_temperature_c"),
        "AvgDraft": draft_m,
        "CurrD": physics.off_bow_deg(angles["current_angle_deg"]),
        "WaveD": physics.off_bow_deg(angles["wave_angle_deg"]),
        "WindD": physics.off_bow_deg(angles["wind_angle_deg"]),
        # These two are relative already. The paper subtracts the heading all the same.
        "RelWD": physics.off_bow_deg(read("apparent_wind_angle_deg") - read("heading_deg")),
        "RudD": physics.off_bow_deg(read("rudder_angle_deg") - read("heading_deg")),
    }
    known = {name: column for name, column in features.items() if not np.isnan(column).all()}
    known.setdefault("speed_kn", speed_kn)
    added = pd.DataFrame(known, index=rows.index, copy=False)
    return pd.concat([rows.drop(columns=list(known), errors="ignore"), added], axis=1)


def values(table: pd.DataFrame, name: str) -> np.ndarray:
    """A column as floats; all NaN if the ship does not report it."""
    return table[name].to_numpy(float) if name in table else np.full(len(table), np.nan)


def water_speed_kn(table: pd.DataFrame) -> np.ndarray:
    """Speed through water as reported, else over ground; at least 1 kn. It needs the features."""
    current_kn = np.nan_to_num(values(table, "current_along_kn"))
    return np.maximum(values(table, "speed_kn") - current_kn, 1)


def _wind(rows: pd.DataFrame, angle_deg: np.ndarray, ground_speed_kn: np.ndarray) -> Columns:
    """True wind as reported, from the anemometer, or from both where there are both."""
    speed_ms, angle_deg = values(rows, "wind_speed_ms").copy(), angle_deg.copy()
    felt = [values(rows, "apparent_wind_speed_ms"), values(rows, "apparent_wind_angle_deg")]
    is_measured = ~np.isnan(sum(felt) + ground_speed_kn)
    measured = physics.true_wind(*(v[is_measured] for v in (*felt, ground_speed_kn * KNOT_MS)))
    reported = speed_ms[is_measured], angle_deg[is_measured]
    blended = physics.blended_wind(measured, reported, ANEMOMETER_SHARE)
    speed_ms[is_measured], angle_deg[is_measured] = blended
    return {
        "wind_speed_ms": speed_ms,
        "wind_angle_deg": angle_deg,
        "wind_off_bow_deg": physics.off_bow_deg(angle_deg),
        "wind_is_derived": np.where(np.isnan(speed_ms), np.nan, is_measured),
    }
