"""A leg's speed and power as hours, tonnes and money, and the speeds that cost least."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.intake.arrays import positive
from shaftpower_assets.messages import say
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.performance.emissions.pricing import CarbonCosts
from shaftpower_assets.performance.fuel.consumption import Consumption
from shaftpower_assets.settings.vessel import VesselSettings

STEERAGE_KN = 3.0
_LOWEST_LOAD = 0.1  # of the proven power: no speed is chosen that runs the engine on less
_CARBON_COSTS = ("ets_cost", "fueleu_cost")


def physics_model(model: PowerModel | None) -> PowerLaw:
    """Only the physics model can say what another speed would take."""
    if model is None:
        raise NotEnoughData(say("trade.no_model"))
    if model.law is None:
        raise NotEnoughData(say("trade.needs_standard"))
    return model.law


@dataclass(frozen=True)
class Costing:
    """The cost of each of some legs. Speeds have a value for each leg, in their last axis."""

    law: PowerLaw
    consumption: Consumption
    settings: VesselSettings
    rows: pd.DataFrame  # each leg's conditions, with features
    carbon: CarbonCosts | None = None

    @property
    def has_economic_speed(self) -> bool:
        """Whether both time and fuel have a price."""
        grades = self.consumption.grade, *self.consumption.auxiliary_t_per_day
        is_priced = self.consumption.curve and all(map(self.settings.fuel.price, grades))
        return bool(is_priced) and self.settings.charter.hire_per_day is not None

    def power_kw(self, speed_kn: np.ndarray) -> np.ndarray:
        return self.law.power_kw(self._rows_at(speed_kn)).reshape(speed_kn.shape)

    def speed_kn(self, power_kw: np.ndarray) -> np.ndarray:
        rows = self._rows_at(np.full(power_kw.shape, self.law.usual.values["speed_kn"]))
        return self.law.speed_kn(rows, power_kw.ravel()).reshape(power_kw.shape)

    def speed_bounds_kn(self, low_kw: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """The speeds at `low_kw` and at the proven power, with steerage way at least."""
        high_kw = self.consumption.proven_kw(self.settings.ship)
        low_kw = max(low_kw, _LOWEST_LOAD * high_kw)
        low_kn, high_kn = self.speed_kn(np.repeat([[low_kw], [high_kw]], len(self.rows), axis=1))
        high_kn = high_kn.clip(min=STEERAGE_KN)
        return low_kn.clip(STEERAGE_KN, 0.999 * high_kn), high_kn

    def amounts(self, distance_nm: ArrayLike, speed_kn: np.ndarray) -> dict[str, np.ndarray]:
        """`fuel_t`, `co2_t` and `cost` are the main engine's. The totals add all else known."""
        fuel, hire_per_day = self.settings.fuel, self.settings.charter.hire_per_day
        days = np.divide(distance_nm, positive(speed_kn)) / 24
        power_kw = self.power_kw(speed_kn)
        rates = self.consumption.auxiliary_t_per_day
        burns = [("main_engine", self.consumption.grade, self.consumption.t_per_day(power_kw))]
        burns += [("auxiliary", grade, np.array(rate)) for grade, rate in rates.items()]
        parts = []
        for consumer, grade, t_per_day in burns:
            per_t: dict[str, object] = {"fuel_t": 1, "cost": fuel.price(grade)}
            per_t["co2_t"] = fuel.grade(grade).co2_t_per_t
            if self.carbon:
                per_t |= zip(_CARBON_COSTS, self.carbon.per_t(grade, consumer), strict=True)
            parts.append({n: days * t_per_day * np.array(of, float) for n, of in per_t.items()})
        totals = {name: sum(part[name] for part in parts) for name in parts[0]}
        carbon_costs = {name: totals[name] for name in _CARBON_COSTS if self.carbon}
        return {
            "speed_kn": speed_kn,
            "hours": 24 * days,
            "predicted_kw": power_kw,
            **{name: parts[0][name] for name in ("fuel_t", "co2_t", "cost")},
            "auxiliary_fuel_t": days * (sum(rates.values()) if rates else np.nan),
            "total_fuel_t": totals["fuel_t"],
            "total_co2_t": totals["co2_t"],
            "hire": days * (np.nan if hire_per_day is None else hire_per_day),
            **carbon_costs,
            "total_cost": totals["cost"] + sum(carbon_costs.values()) + days * (hire_per_day or 0),
        }

    def cost_per_nm(self, speed_kn: np.ndarray) -> np.ndarray:
        """What a plan minimises: money; or without prices, tonnes; or without an SFOC, kWh."""
        a_mile = self.amounts(1, speed_kn)
        costs = a_mile["total_cost"], a_mile["total_fuel_t"], a_mile["predicted_kw"] / speed_kn
        return next(cost for cost in costs if not np.isnan(cost).any())

    def _rows_at(self, speed_kn: np.ndarray) -> pd.DataFrame:
        rows = self.rows.take(np.arange(speed_kn.size) % len(self.rows))
        return rows.assign(speed_kn=speed_kn.ravel())
