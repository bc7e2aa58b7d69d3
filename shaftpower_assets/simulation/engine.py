"""The speed that a ship makes when its engine is left to hold its order."""

from dataclasses import replace

import numpy as np

from shaftpower_assets.simulation.resistance import (
    Conditions,
    Design,
    shaft_power_kw,
    shaft_speed_rpm,
)
from shaftpower_assets.simulation.scenario import Held

ENGINE_LIMIT_KW = 9_400
_STEERAGE_MS = 0.5
_STEPS = 6
# What can be held, and the power of speed that it roughly rises with.
_GAUGES = {"rpm": (shaft_speed_rpm, 0.9), "power": (shaft_power_kw, 3.3)}


def under_orders(design: Design, ordered: Conditions, holds: Held) -> Conditions:
    """`ordered` at the speed that the ship really makes.

    A ship that holds its rpm or power is given the setting that would make the ordered speed
    through water with a clean hull, at its usual draft, in a calm.
    """
    at = ordered
    if holds != "speed":
        setting = _GAUGES[holds][0](design, Conditions(ordered.water_speed_ms))
        at = _solve_speed(design, at, holds, setting)
    allowed_kw = np.minimum(shaft_power_kw(design, at), ENGINE_LIMIT_KW)
    return _solve_speed(design, at, "power", allowed_kw)


def _solve_speed(design: Design, at: Conditions, held: Held, setting: np.ndarray) -> Conditions:
    """Change speed until what is `held` comes to the setting."""
    gauge, exponent = _GAUGES[held]
    for _ in range(_STEPS):
        shortfall = np.clip((setting + 1) / (gauge(design, at) + 1), 0.3, 3)
        speed_ms = np.maximum(at.water_speed_ms * shortfall ** (1 / exponent), _STEERAGE_MS)
        at = replace(at, ground_speed_ms=speed_ms + at.following_current_ms)
    return at
