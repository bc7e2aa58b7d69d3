"""Two liner services, and how they are sailed."""

import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.simulation.noise import wander
from shaftpower_assets.simulation.resistance import Values


class Service(NamedTuple):
    """A round of ports, as services.toml describes it."""

    legs: dict[str, list[list[float]]]
    drafts_m: list[float]
    first_year: int

    @property
    def start(self) -> pd.Timestamp:
        return pd.Timestamp(self.first_year, 1, 1, tz="UTC").as_unit("us")


_SERVICES = tomllib.loads(Path(__file__).with_name("services.toml").read_text("utf-8"))
ASIA, EUROPE = Service(**_SERVICES["asia"]), Service(**_SERVICES["europe"])
PILOTAGE_NM = 18
PILOTAGE_SPEED_KN = 5.0
# The mean order in knots, and its spread between legs and along one.
Orders = tuple[float, float, float]
TO_A_SCHEDULE = (16.0, 0.9, 0.6)
AT_ONE_SETTING = (16.4, 0.25, 0.1)


def sail(
    rng: np.random.Generator, rows: int, step_h: float, orders_kn: Orders, service: Service
) -> pd.DataFrame:
    """The ship's place, course, loading and ordered speed at each row, from a departure."""
    routes = list(service.legs.values())
    legs: list[dict[str, np.ndarray]] = []
    while sum(len(leg["ordered_kn"]) for leg in legs) < rows:
        port = len(legs) % len(routes)
        usual_m = service.drafts_m[port]
        waypoints = np.array([*routes[port], routes[(port + 1) % len(routes)][0]])
        legs.append(_leg(rng, waypoints, usual_m or legs[-1]["draft_m"][-1], step_h, orders_kn))
        if not usual_m:  # the same cargo stays on board
            for name in ("draft_m", "trim_m"):
                legs[-1][name] += legs[-2][name][-1] - legs[-1][name][0]
    plan = pd.concat(map(pd.DataFrame, legs), ignore_index=True)[:rows]
    plan["hours"] = hours = np.arange(rows) * step_h
    plan["depth_m"] *= np.exp(0.12 * wander(rng, hours, 1.5))
    plan["depth_m"] = np.maximum(plan["depth_m"], plan["draft_m"] + 3)
    plan["heading_deg"] += (plan["ordered_kn"] > 0) * 3 * wander(rng, hours, 1)
    return plan


def usual_trim_m(draft_m: Values) -> Values:
    """A light ship is trimmed by the stern, to keep the propeller under water."""
    return 0.4 + 0.55 * (8 - draft_m)


def _leg(
    rng: np.random.Generator, waypoints: np.ndarray, draft_m: float, step_h: float, order_kn: Orders
) -> dict[str, np.ndarray]:
    """One passage at about this draft, and the port stay that follows it."""
    latitude_deg, longitude_deg, depth_m = waypoints.T
    north_nm = 60 * np.diff(latitude_deg)
    east_nm = 60 * np.diff(longitude_deg) * np.cos(np.radians(latitude_deg[1:]))
    marks = np.concatenate([[0], np.cumsum(np.hypot(north_nm, east_nm))])
    along = np.linspace(0, marks[-1], int(marks[-1]))
    # Each leg has its order, and the master changes it a few times on the way.
    mean_kn, between_kn, along_kn = order_kn
    orders = rng.normal(mean_kn, between_kn) + rng.normal(0, along_kn, int(marks[-1] / 150) + 1)
    slows_down = rng.random(len(orders)) < between_kn / 15
    orders -= slows_down * rng.uniform(2, 5, len(orders))
    at_sea = np.clip(orders, 10.5, 20.5)[(along / 150).astype(int)]
    clear_of_port = np.clip(np.minimum(along, marks[-1] - along) / PILOTAGE_NM, 0, 1)
    speed = PILOTAGE_SPEED_KN + (at_sea - PILOTAGE_SPEED_KN) * clear_of_port
    elapsed_h = np.cumsum(along[1] / speed)

    hours = np.arange(0, elapsed_h[-1] + rng.gamma(6, 3.25), step_h)
    distance = np.interp(hours, elapsed_h, along)
    segment = np.searchsorted(marks[1:-1], distance)
    draft = np.clip(rng.normal(draft_m, 0.75), 5.2, 9.9)
    trim = rng.normal(usual_trim_m(draft), 0.4)
    return {
        "ordered_kn": np.interp(hours, elapsed_h, speed, right=0),
        "heading_deg": np.degrees(np.arctan2(east_nm, north_nm))[segment],
        "latitude_deg": np.interp(distance, marks, latitude_deg),
        "longitude_deg": np.interp(distance, marks, longitude_deg),
        "depth_m": np.exp(np.interp(distance, marks, np.log(depth_m))),
        "draft_m": draft - 0.00008 * distance,  # fuel burnt
        "trim_m": np.full(len(hours), trim),
    }
