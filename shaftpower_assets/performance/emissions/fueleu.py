"""FuelEU's intensity, compliance balance and penalty (Annexes I and IV), and pools of ships."""

from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.messages import Message, say
from shaftpower_assets.performance.emissions import rules
from shaftpower_assets.schemas.emissions import FUELEU_POOL


class Compliance(NamedTuple):
    energy_mj: float  # in scope
    intensity_g_per_mj: float
    limit_g_per_mj: float

    @property
    def balance_t(self) -> float:
        """(limit − intensity) × energy, in t CO₂e. Positive is a surplus."""
        margin_g_per_mj = self.limit_g_per_mj - self.intensity_g_per_mj
        return margin_g_per_mj * self.energy_mj / 1e6 if self.energy_mj else 0.0

    def penalty_eur(self, banked_t: float = 0, years_running: int = 1) -> float:
        """deficit ÷ (intensity × 41,000 MJ/t) × 2,400 €/t × (1 + (n − 1) ÷ 10)."""
        if (deficit_t := -(self.balance_t + banked_t)) <= 0:
            return 0.0
        rise = 1 + rules.PENALTY_RISE * (years_running - 1)
        intensity = self.intensity_g_per_mj if self.energy_mj else self.limit_g_per_mj
        return 1e6 * deficit_t / intensity * rules.PENALTY_EUR_PER_MJ * rise


def limit_g_per_mj(year: int) -> float:
    return rules.REFERENCE_G_PER_MJ * (1 - rules.REDUCTION_PCT.of(year) / 100)


def compliance(burns: pd.DataFrame, year: int, allocation: str) -> Compliance:
    """Of a year's fuel, given by component: `burnt_mj`, `intensity_g_per_mj` and `fueleu_share`.

    The shares fix how much energy is in scope. The Commission's guidance lets a company fill that
    amount with its cleanest fuel first, from any leg that is covered at least in part.
    """
    rows = burns[["intensity_g_per_mj", "burnt_mj", "fueleu_share"]].to_numpy(float)
    rows = rows[rows[:, 2] > 0]
    intensity, burnt_mj, share = rows[rows[:, 0].argsort()].T
    counted_mj = burnt_mj * share
    energy_mj = counted_mj.sum()
    if allocation == "cleanest_first":
        counted_mj = np.diff(np.minimum(burnt_mj.cumsum(), energy_mj), prepend=0)
    attained = intensity @ counted_mj / energy_mj if energy_mj else nan
    return Compliance(energy_mj, attained, limit_g_per_mj(year))


def pool_fleet(years: pd.DataFrame) -> pd.DataFrame:
    """What pooling saves (Art. 21), from the ships' rows of `FUELEU` with a `vessel` column.

    Each year stands alone, since a surplus that is pooled can no longer be banked.
    """
    if years.empty:
        return FUELEU_POOL.arranged(None)
    lines = []
    for year, ships in years[years["closing_balance_t"] != 0].groupby("year"):
        balance_t, penalty_eur = ships[["closing_balance_t", "penalty_eur"]].to_numpy(float).T
        is_member = _best_pool(balance_t, penalty_eur)
        alone_eur = penalty_eur.sum()
        saving_eur = penalty_eur[is_member].sum()
        members = ", ".join(ships.loc[is_member, "vessel"]) if saving_eur else None
        lines.append((year, len(ships), members, alone_eur, alone_eur - saving_eur, saving_eur))
    return pd.DataFrame(lines, columns=FUELEU_POOL.required)


def _best_pool(balance_t: np.ndarray, penalty_eur: np.ndarray) -> np.ndarray:
    """A pool's total may not be negative, so its members are the solution of a 0-1 knapsack."""
    if balance_t.sum() >= 0 or (balance_t < 0).all():
        return np.full(len(balance_t), balance_t.sum() >= 0)
    from scipy.optimize import Bounds, LinearConstraint, milp

    bounds = Bounds(1.0 * (balance_t > 0), 1)  # a ship with a surplus always joins
    solvent = LinearConstraint(balance_t, 0)
    return milp(-penalty_eur, integrality=1, bounds=bounds, constraints=solvent).x > 0.5


def pooling_finding(pools: pd.DataFrame) -> Message | None:
    """Of the latest year in which two ships or more have a balance."""
    if (pools := pools[pools["ships"] > 1]).empty:
        return None
    last = pools.to_dict("records")[-1]
    return say("eu.pool_saves" if last["saving_eur"] else "eu.pool_saves_nothing", **last)
