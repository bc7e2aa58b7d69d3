"""The hull's level on the days that can be judged, in speed, power and fuel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.law.training_rows import TrainingRows
from shaftpower_assets.performance.hull.results import interval
from shaftpower_assets.settings.ship import Fuel

MONTH_DAYS = 365.25 / 12
RECENT_DAYS = 90
FEWEST_DAYS_NEARBY = 5  # on each side of an event, and at the end of the record
_FEWEST_HOURS = 3.0  # of a day that is judged
_USUAL_SFOC_G_PER_KWH = 180.0


@dataclass(frozen=True)
class HullTrack:
    """Days are days on record. A loss is a rise in ln(calm-water power)."""

    law: PowerLaw
    record: TrainingRows
    fuel: Fuel  # the main engine's
    carbon_cost_per_t: float = 0.0

    @cached_property
    def daily(self) -> pd.DataFrame:
        """By the time of each sailing day's last row: hours, fuel, and ln(power)'s residual.

        Without an SFOC the fuel is at a usual one, which serves to decide and is never shown.
        """
        rows = self.record.rows
        hours = values(rows, "period_h")
        power_kw = self.law.true_power_kw(rows)
        by_row = {
            "day": self.record.days,
            "hours": hours,
            "fuel_t": power_kw * hours * (self.fuel.sfoc_g_per_kwh or _USUAL_SFOC_G_PER_KWH) / 1e6,
            "residual": np.log(power_kw * self.law.sea_margin / self.law.power_kw(rows)),
        }
        how = {"day": "max", "hours": "sum", "fuel_t": "sum", "residual": "median"}
        return pd.DataFrame(by_row).groupby(self.record.days // 1).agg(how).set_index("day")

    @cached_property
    def judged(self) -> np.ndarray:
        return self.daily.index[self.daily["hours"] >= _FEWEST_HOURS].to_numpy()

    @cached_property
    def monthly_fuel_t(self) -> float:
        """Over the last year, so that one long stay in port does not decide it."""
        year = self.daily["fuel_t"].loc[self.judged[-1] - 365 :]
        return float(year.sum() * MONTH_DAYS / (np.ptp(year.index) + 1))

    @property
    def cost_per_t(self) -> float | None:
        price = self.fuel.sfoc_g_per_kwh and self.fuel.price_per_tonne
        return price and price + self.carbon_cost_per_t

    def as_speed_pct(self, loss: np.ndarray | float) -> np.ndarray:
        """The change in speed at the same power."""
        return 100 * np.expm1(-np.asarray(loss) / self.law.exponent)

    def effects_pct(self, loss: np.ndarray | float, sd: np.ndarray | float) -> np.ndarray:
        """The `interval`s of the change in speed at the same power, and in power at the same speed.

        More power is less speed, so the ends of the first change places.
        """
        losses = interval(loss, sd)
        return np.array([self.as_speed_pct(losses)[[0, 2, 1]], 100 * np.expm1(losses)])
