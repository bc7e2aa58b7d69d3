"""The physics model's terms, and what naval architecture expects of each before any row is seen.

To add an effect, add a term here. A term must never make power fall as speed rises.

Each prior's mean comes from the formula named beside it. The spreads are this project's
judgement of how far cargo ships differ, unless a source is given.

Sources
-------
[1] The Admiralty coefficient, power ∝ displacement^⅔ · speed³:
    https://shipcalculators.com/wiki/admiralty-coefficient
[2] The ITTC's procedure for speed/power trials, 7.5-04-01-01. Its wind resistance, STAwave-1 and
    Lackenby's loss were checked against open implementations, not against the procedure's text.
[3] The Beaufort scale's probable wave heights: http://sailingissues.com/beaufort.html
"""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shaftpower_assets.features import physics
from shaftpower_assets.features.catalogue import REFERENCE_CONDITIONS

# Each predictor's values, with gaps filled; angles stay NaN where they are unknown.
Conditions = dict[str, np.ndarray]


class Prior(NamedTuple):
    """What is expected of a coefficient: a normal distribution, cut off at two bounds."""

    mean: float
    sd: float
    lowest: float = 0.0
    highest: float = np.inf


@dataclass(frozen=True)
class Term:
    predictor: str  # the term is left out for a ship without it, and its kW are credited to it
    shape: Callable[[Conditions], np.ndarray]
    prior: Prior
    angle: str | None = None  # shares the credit with `predictor`
    # Nothing says how the shape goes on, so it is held at the ends of the ship's record.
    is_held: bool = False
    # A ship's size is an area. Windage grows with it, and resistance in waves with a length.
    size_exponent: float = 1.0


# Of speed in calm-water power, over the slow, usual and fast speeds: the cube [1], and more as
# wave-making grows.
EXPONENTS = (Prior(3.0, 0.4, 2.2, 4.5), Prior(3.2, 0.4, 2.7, 4.5), Prior(3.3, 0.4, 2.7, 5.5))
USUAL_EXPONENT = EXPONENTS[1]
EXPONENTS_COVARIANCE = 0.5 * USUAL_EXPONENT.sd**2  # between any two of them
CUBIC = 3.0  # outside the speeds that the ship has sailed

# How much of each kind of gap between ground speed and speed through water is no real current.
# A speed log is mostly right, but beyond `USUAL_CURRENT_KN` it is more often at fault than not.
USUAL_CURRENT_KN = 1.5
FALSE_CURRENT_SHARES = {
    "log": Prior(0.1, 0.25, highest=0.9),
    "log_beyond_usual": Prior(0.8, 0.3, highest=0.9),
    "reported": Prior(0.3, 0.35, highest=1.0),
}

# The priors for weather are those of this ship, scaled by the ratio of power to speed cubed.
_YARDSTICK_KW_PER_KN3 = 5500 / 16**3
_YARDSTICK_AREA_M2 = 700.0
_YARDSTICK_BEAM_M = 27.4
_YARDSTICK_BOW_M = 40.0
_WIND_COEFFICIENT = 0.8
_KW_PER_KN_PER_N = physics.KNOT_MS / 0.7 / 1000  # at a propulsive efficiency of 0.7

# A ship rides over higher seas than this, and such a height is often a typing error.
HIGHEST_SEA_M = 7.0
_ANY_ANGLE_DEG = np.arange(15.0, 180.0, 30.0)
# Forces 0 to 8 of [3]: the mean wind in m/s, and the probable height of the sea in m.
_OPEN_SEA = ((0, 0.8, 2.4, 4.3, 6.7, 9.3, 12.3, 15.5, 18.9), (0, 0.1, 0.2, 0.6, 1, 2, 3, 4, 5.5))


def open_sea_height_m(wind_speed_ms: np.ndarray) -> np.ndarray:
    """The probable height of the waves that a true wind raises far from land [3]."""
    return np.interp(wind_speed_ms, *_OPEN_SEA)


def _excess(conditions: Conditions, name: str) -> np.ndarray:
    return conditions[name] - REFERENCE_CONDITIONS[name]


def _squat(conditions: Conditions) -> np.ndarray:
    return np.minimum(conditions["draft_m"] / conditions["water_depth_m"], 0.8) ** 2


def _shallow_waves(conditions: Conditions) -> np.ndarray:
    speed_ms = conditions["water_speed_kn"] * physics.KNOT_MS
    depth_froude_squared = speed_ms**2 / (physics.GRAVITY_MS2 * conditions["water_depth_m"])
    return np.minimum(depth_froude_squared, 0.6) ** 2


# Each adds its coefficient times its shape to the logarithm of calm-water power. Each shape is
# zero in the conditions of a trial: deep sea water of 15 °C, and the usual trim.
CALM_TERMS = {
    # Displacement^⅔ [1]. The floor keeps a deeper draft from ever being free.
    "draft": Term("draft_m", lambda c: np.log(c["draft_ratio"]), Prior(0.6, 0.2, 0.25)),
    # A bulbous bow can make trim help either way.
    "trim": Term("trim_m", lambda c: c["extra_trim_m"], Prior(0, 0.015, -np.inf), is_held=True),
    "trim_squared": Term(
        "trim_m", lambda c: c["extra_trim_m"] ** 2, Prior(0, 0.005, -np.inf), is_held=True
    ),
    # The two parts of Lackenby's loss in shallow water [2]: blockage, for a beam of 3.3 drafts,
    # and the depth Froude number.
    "squat": Term("water_depth_m", _squat, Prior(0.9, 0.3)),
    "shallow_waves": Term("water_depth_m", _shallow_waves, Prior(0.3, 0.4)),
    # Friction falls 0.3% for each °C on the ITTC 1957 line, and is two thirds of the resistance.
    # The prior is tight, or the term would stand in for the season.
    "viscosity": Term(
        "sea_temperature_c", lambda c: -_excess(c, "sea_temperature_c"), Prior(0.002, 0.0007)
    ),
    # Resistance goes with density, which rises 0.08% for each PSU.
    "density": Term("salinity_psu", lambda c: _excess(c, "salinity_psu"), Prior(0.0008, 0.0004)),
    # A rudder's drag goes with the square of its angle: 5% at 10°.
    "rudder": Term(
        "rudder_abs_deg", lambda c: c["rudder_abs_deg"] ** 2, Prior(5e-4, 1e-3), is_held=True
    ),
}


def _wind_n(conditions: Conditions) -> np.ndarray:
    """The drag of the apparent wind, less that of the still air that trials include [2]."""
    ground_ms = conditions["speed_kn"] * physics.KNOT_MS
    wind_ms = conditions["wind_speed_ms"]
    angle_deg = conditions["wind_off_bow_deg"]

    def pressure(rows: np.ndarray, angle: np.ndarray) -> np.ndarray:
        """The apparent wind's square, times the cosine of its angle if it is from ahead."""
        ahead_ms = np.maximum(ground_ms[rows] + wind_ms[rows] * np.cos(angle), 0)
        return ahead_ms * np.sqrt(ahead_ms**2 + (wind_ms[rows] * np.sin(angle)) ** 2)

    unknown = np.isnan(angle_deg)
    squares = np.empty(len(angle_deg))
    squares[~unknown] = pressure(~unknown, np.radians(angle_deg[~unknown]))
    squares[unknown] = pressure(unknown, np.radians(_ANY_ANGLE_DEG)[:, None]).mean(axis=0)
    still_ms = conditions["water_speed_kn"] * physics.KNOT_MS
    return physics.wind_resistance_n(
        np.sqrt(squares), still_ms, _YARDSTICK_AREA_M2, _WIND_COEFFICIENT, _WIND_COEFFICIENT
    )


def _from_ahead(cosine: np.ndarray) -> np.ndarray:
    return np.maximum(cosine, 0) ** 2


def _from_abeam(cosine: np.ndarray) -> np.ndarray:
    return 1 - cosine**2


def _from_astern(cosine: np.ndarray) -> np.ndarray:
    return np.minimum(cosine, 0) ** 2


def _in_sector(sector: Callable[[np.ndarray], np.ndarray], angle_deg: np.ndarray) -> np.ndarray:
    """How much of a wind or sea lies in a sector; for an unknown angle, the mean of all."""
    at_any_angle = sector(np.cos(np.radians(_ANY_ANGLE_DEG))).mean()
    return np.where(np.isnan(angle_deg), at_any_angle, sector(np.cos(np.radians(angle_deg))))


def _leeway_n(conditions: Conditions) -> np.ndarray:
    """The drag of drifting sideways in a cross wind, which is the same at any ship's speed."""
    drag_n = physics.wind_resistance_n(
        conditions["wind_speed_ms"], 0, _YARDSTICK_AREA_M2, _WIND_COEFFICIENT, 0
    )
    return drag_n * _in_sector(_from_abeam, conditions["wind_off_bow_deg"])


def _sea(kind: str, sector: Callable[[np.ndarray], np.ndarray], share: float) -> Term:
    """A `share` of STAwave-1's resistance in head seas [2]."""
    height = f"{kind}_height_m"
    angle = f"{kind}_off_bow_deg"

    def resistance_n(conditions: Conditions) -> np.ndarray:
        height_m = np.minimum(conditions[height], HIGHEST_SEA_M)
        head_on_n = physics.wave_resistance_n(height_m, _YARDSTICK_BEAM_M, _YARDSTICK_BOW_M)
        return head_on_n * _in_sector(sector, conditions[angle])

    return Term(height, resistance_n, Prior(share, 0.2 + share / 2), angle, size_exponent=0.5)


# Each shape is an added resistance of the yardstick ship in newtons.
WEATHER_TERMS = {
    "air_drag": Term("wind_speed_ms", _wind_n, Prior(1.0, 0.6, 0.2, 4.0), "wind_off_bow_deg"),
    "leeway": Term("wind_speed_ms", _leeway_n, Prior(0.1, 0.4), "wind_off_bow_deg"),
    "head_waves": _sea("wave", _from_ahead, 0.9),
    "beam_waves": _sea("wave", _from_abeam, 0.35),
    "stern_waves": _sea("wave", _from_astern, 0.1),
    # A ship rides over a long swell more easily than through a wind sea of its height.
    "head_swell": _sea("swell", _from_ahead, 0.45),
    "beam_swell": _sea("swell", _from_abeam, 0.2),
    "stern_swell": _sea("swell", _from_astern, 0.05),
}

TERMS = CALM_TERMS | WEATHER_TERMS


def weather_kw_per_kn(
    names: Container[str], conditions: Conditions, kw_per_kn3: float
) -> dict[str, np.ndarray]:
    """These weather terms' resistances at a coefficient of one, as shaft power for each knot.

    `kw_per_kn3` is the ship's usual power over its speed cubed, which stands for its size.
    """
    size = kw_per_kn3 / _YARDSTICK_KW_PER_KN3
    return {
        name: size**term.size_exponent * term.shape(conditions) * _KW_PER_KN_PER_N
        for name, term in WEATHER_TERMS.items()
        if name in names
    }
