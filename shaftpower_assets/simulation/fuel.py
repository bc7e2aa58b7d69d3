"""What a simulated ship burns, and the reports that account for it, in port too."""

import numpy as np
import pandas as pd

from shaftpower_assets.columns import POWER, SPEEDS
from shaftpower_assets.simulation.crew import next_noon
from shaftpower_assets.simulation.engine import ENGINE_LIMIT_KW
from shaftpower_assets.simulation.ship import SimulatedShip

BEST_SFOC_G_PER_KWH, BEST_LOAD = 184.0, 0.75  # on VLSFO, with a new engine
AUXILIARY_T_PER_DAY = {"at sea": 3.4, "in port": 2.6}
BOILER_T_PER_DAY = 1.1  # in port; at sea the exhaust gas makes the steam
WEAR_PER_YEAR = 0.01  # the rise in SFOC
LADEN_FROM_M = 7.2
_SOUNDING_ERROR = 0.015


def sfoc_g_per_kwh(power_kw: np.ndarray) -> np.ndarray:
    """A new engine's: least at three quarters of its limit, and 5% more at a third."""
    return BEST_SFOC_G_PER_KWH * (1 + 0.3 * (power_kw / ENGINE_LIMIT_KW - BEST_LOAD) ** 2)


def reports_with_fuel(ship: SimulatedShip) -> pd.DataFrame:
    """The noon reports with port days, loading, miles and fuel, and one as each voyage ends."""
    log = ship.rows
    hours = log["period_h"]
    true_kw = ship.truth["power_kw"]
    at_sea = true_kw > 0
    noon = next_noon(log["time"])
    is_last = (noon != noon.shift(-1)) | ((log["voyage"] != log["voyage"].shift(-1)) & ~at_sea)
    report = is_last.shift(fill_value=False).cumsum()

    wear = 1 + WEAR_PER_YEAR * hours.cumsum() / (24 * 365)
    amounts = {
        "period_h": hours * at_sea,
        "report_h": hours,
        "distance_nm": hours * log["speed_over_ground_kn"].ffill(),
        "ME VLSFO": hours * true_kw * sfoc_g_per_kwh(true_kw) * wear / 1e6,
        "AE MGO": hours / 24 * np.where(at_sea, *AUXILIARY_T_PER_DAY.values()),
        "Boiler MGO": hours / 24 * BOILER_T_PER_DAY * ~at_sea,
    }
    sums = pd.DataFrame(amounts).groupby(report).sum()
    rng = np.random.default_rng(int(1e6 * ship.design.windage_m2))
    sums.iloc[:, -3:] *= rng.normal(1, _SOUNDING_ERROR, (len(sums), 3))

    draft_m = (log["draft_fore_m"] + log["draft_aft_m"]) / 2
    leg = (at_sea & ~at_sea.shift(fill_value=False)).cumsum()
    is_laden = draft_m.groupby(leg).transform("first") >= LADEN_FROM_M
    labels = log[["time", "voyage"]].assign(loading=np.where(is_laden, "laden", "ballast"))
    averaged = ship.noon.columns.intersection([POWER, "shaft_speed_rpm", *SPEEDS])
    means = log.loc[at_sea, averaged].groupby(report).mean().reindex(sums.index, fill_value=0)
    reports = pd.concat([labels.groupby(report).last(), sums.round(2), means.round(1)], axis=1)
    seen = ship.noon.set_index("time").drop(columns=reports.columns, errors="ignore")
    seen = seen.reindex(noon.groupby(report).last()).set_axis(reports.index)
    return reports.join(seen.where(reports["period_h"] > 0))
