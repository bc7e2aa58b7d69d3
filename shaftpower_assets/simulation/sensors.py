"""What the ship's instruments and a weather service make of the truth."""

import numpy as np
import pandas as pd

from shaftpower_assets.simulation.noise import outages, wander
from shaftpower_assets.simulation.resistance import KNOT_MS, Conditions
from shaftpower_assets.simulation.weather import bearing, compass_deg, wander_vector

HINDCAST = [
    "wave_height_m",
    "wave_from_deg",
    "current_speed_ms",
    "current_towards_deg",
    "wind_speed_ms",
    "wind_from_deg",
    "salinity_psu",
    "sea_temperature_c",
]
# As a share of the true value, and a floor in its unit.
HINDCAST_ERRORS = {
    "wind_from_ms": (0.06, 0.5),
    "wave_from_m": (0.12, 0.02),
    "current_towards_ms": (0.2, 0.03),
}
# The paper's Table 4: columns that fail together, their share of rows, and rows in one outage.
OUTAGES = (
    (HINDCAST, 0.0143, 20),
    (["rudder_angle_deg"], 0.0026, 5),
    (["apparent_wind_speed_ms", "apparent_wind_angle_deg"], 0.00012, 1),
    (["heading_deg"], 0.00008, 1),
    (["speed_over_ground_kn"], 0.00002, 1),
)
ECHO_SOUNDER_RANGE_M = 200
WAVE_GLITCH_M = 8889.15  # the maximum in the paper's Table 3


def read_sensors(rng: np.random.Generator, world: pd.DataFrame, at: Conditions) -> pd.DataFrame:
    """The log's measurements: the truth with noise, errors that last for hours, and outages.

    Besides the route and the weather, `world` has `metered_kw`, `shaft_rpm` and `log_drift`.
    """
    hours = world["hours"].to_numpy()
    rows = len(world)
    under_way = world["ordered_kn"].to_numpy() > 0

    def error(white: float, lasting: float = 0, memory_h: float = 6) -> np.ndarray:
        return rng.normal(0, white, rows) + lasting * wander(rng, hours, memory_h)

    wind, wave, current = hindcast(rng, world[list(HINDCAST_ERRORS)], hours).to_numpy().T
    apparent = (at.wind_ms + under_way * at.ground_speed_ms) * (1 + error(0.04))
    log_gain = 1 + rng.uniform(-0.01, 0.01) + world["log_drift"] + error(0.005, 0.004, 24)
    readings = {
        "shaft_power_kw": world["metered_kw"] * (1 + error(0.012, 0.005, 100)),
        "shaft_speed_rpm": under_way * world["shaft_rpm"] * (1 + error(0.002)),
        "speed_over_ground_kn": under_way * (at.ground_speed_ms / KNOT_MS + error(0.05)),
        "speed_through_water_kn": under_way * at.water_speed_ms / KNOT_MS * log_gain,
        "draft_fore_m": at.draft_m - at.trim_m / 2 + error(0.02, 0.04),
        "draft_aft_m": at.draft_m + at.trim_m / 2 + error(0.02, 0.04),
        "heading_deg": (world["heading_deg"] + error(0.4)) % 360,
        "rudder_angle_deg": at.rudder_deg + error(0.2) + rng.uniform(0.6, 1.6),
        "water_depth_m": at.depth_m * (1 + error(0.01)),
        "wind_speed_ms": np.abs(wind),
        "wind_from_deg": compass_deg(wind),
        "apparent_wind_speed_ms": np.abs(apparent),
        "apparent_wind_angle_deg": compass_deg(apparent * bearing(error(3))),
        "wave_height_m": np.abs(wave),
        "wave_from_deg": compass_deg(wave),
        "current_speed_ms": np.abs(current),
        "current_towards_deg": compass_deg(current),
        "sea_temperature_c": at.temperature_c + error(0, 0.3),
        "salinity_psu": at.salinity_psu + error(0, 0.1),
    }
    log = pd.DataFrame(readings).round(2)
    sounder_range_m = np.minimum(ECHO_SOUNDER_RANGE_M * np.exp(error(0, 0.6, 3)), 835)
    log.loc[at.depth_m > sounder_range_m, "water_depth_m"] = np.nan
    log.loc[outages(rng, rows, 0.00005), "wave_height_m"] = WAVE_GLITCH_M
    for columns, share, run_rows in OUTAGES:
        log.loc[outages(rng, rows, share, run_rows), columns] = np.nan
    return log.join(world[["latitude_deg", "longitude_deg"]].round(4))


def hindcast(rng: np.random.Generator, true: pd.DataFrame, hours: np.ndarray) -> pd.DataFrame:
    """The weather with a service's errors in wind, waves and current, which last for hours."""
    seen = true.copy()
    for name, (share, floor) in HINDCAST_ERRORS.items():
        seen[name] += (floor + share * np.abs(true[name])) * wander_vector(rng, hours, 6)
    return seen
