"""The wind, waves, current and water that a simulated ship meets.

Horizontal vectors are complex numbers, north + i·east, so that an argument is a compass bearing.
"""

import numpy as np
import pandas as pd

from shaftpower_assets.simulation.noise import wander

HOURS_IN_YEAR = 8766
TIDE_PERIOD_H = 12.42


def bearing(degrees: np.ndarray | float) -> np.ndarray:
    """The unit vector along a compass bearing."""
    return np.exp(1j * np.radians(degrees))


def compass_deg(vector: np.ndarray) -> np.ndarray:
    return np.angle(vector, deg=True) % 360


def wander_vector(rng: np.random.Generator, hours: np.ndarray, memory_h: float) -> np.ndarray:
    return wander(rng, hours, memory_h) + 1j * wander(rng, hours, memory_h)


def weather(rng: np.random.Generator, plan: pd.DataFrame, stormy: np.ndarray) -> pd.DataFrame:
    """The true weather at each row of `plan`, which starts on 1 January."""
    hours, latitude, depth_m = plan[["hours", "latitude_deg", "depth_m"]].to_numpy().T
    winter = np.cos(2 * np.pi * (hours / HOURS_IN_YEAR - 0.06))
    open_sea = np.clip((depth_m - 8) / 40, 0.2, 1)

    # The monsoon blows from the north-east in winter and from the south-west in summer.
    monsoon = (1.0 + 4.0 * winter) * bearing(35)
    systems = 4.6 * wander_vector(rng, hours, 30) * np.exp(0.25 * wander(rng, hours, 60))
    steady_wind = (monsoon + systems) * (0.75 + 0.3 * open_sea) * np.where(stormy, 1.6, 1)
    steady_wind /= (1 + (np.abs(steady_wind) / 30) ** 4) ** 0.25

    # The sea takes hours to answer the wind, and swell arrives from weather elsewhere.
    earlier_wind = np.interp(hours - 5, hours, steady_wind)
    wind_sea = 0.085 * np.abs(earlier_wind) ** 0.35 * earlier_wind
    swell = (0.5 * wander_vector(rng, hours, 40) + 0.08 * monsoon) * np.where(stormy, 1.6, 1)
    height_m = np.hypot(np.abs(wind_sea), np.abs(swell)) * open_sea

    tide = np.sin(2 * np.pi * hours / TIDE_PERIOD_H) * bearing(90 * wander(rng, hours, 50))
    drift = 0.11 * wander_vector(rng, hours, 14) * np.exp(0.45 * wander(rng, hours, 30))
    north = np.clip((latitude - 10) / 27, 0, 1) ** 1.5
    river_water = np.clip((32 - depth_m) / 18, 0, 1) * np.exp(0.55 * wander(rng, hours, 40))
    temperature_c = 29 - 15 * north - (1.5 + 9.5 * north) * winter + 0.8 * wander(rng, hours, 20)
    columns = {
        "wind_from_ms": steady_wind + 0.9 * wander_vector(rng, hours, 2.5),
        "wave_from_m": height_m * np.exp(1j * np.angle(wind_sea + swell)),
        "current_towards_ms": drift + 0.16 * tide - 0.008 * steady_wind,
        "temperature_c": temperature_c,
        "salinity_psu": 33.7 + 0.3 * wander(rng, hours, 15) - np.minimum(3.6 * river_water, 15),
    }
    return pd.DataFrame(columns)
