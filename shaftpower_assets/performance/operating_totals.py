"""Hours, miles, weather, power and fuel, summed by voyage and by day. Nothing is modelled."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from shaftpower_assets.columns import POWER, SPEEDS
from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.features import physics
from shaftpower_assets.features.derived import values
from shaftpower_assets.intake.arrays import filled, positive
from shaftpower_assets.messages import say
from shaftpower_assets.performance.inputs import WEATHER, VesselResults
from shaftpower_assets.schemas.totals import DAYS, VOYAGES

FUELS = ("fuel_t", "auxiliary_fuel_t", "boiler_fuel_t", "other_fuel_t", "total_fuel_t", "co2_t")
FROM_FUEL = "power_from_fuel_kw"
# An hour in port counts only where the ship did not sail at all.
_PORT_WEIGHT = 1e-9


@dataclass(frozen=True)
class OperatingTotals:
    """Each amount has the same sum in both tables."""

    voyages: pd.DataFrame
    days: pd.DataFrame


def sum_operations(results: VesselResults) -> OperatingTotals:
    """Add up the reports and logs, in port too.

    A report counts whole on the UTC date on which it ends. Amounts are sums of what is known, and
    are not scaled up; `fuel_known_pct` says how many of the hours they cover. Speeds, power, draft
    and weather are means over the steaming hours.
    """
    if results.operations.periods.empty:
        raise NotEnoughData(say("record.no_totals"))
    periods = _completed(results)
    times = periods["time"]
    periods["start"] = (times - pd.to_timedelta(periods["report_h"], "h")).dt.round("s")
    voyages = periods.groupby("voyage", sort=False).agg(start=("start", "min"), end=("time", "max"))
    # A logged row stands for the time before it, so the one at midnight closes a day.
    last_moments = times.mask(periods["source"] == "log", times - pd.Timedelta(microseconds=1))
    periods["date"] = last_moments.dt.floor("D")
    days = _totals(periods, "date").assign(voyage=_commonest(periods, "voyage", "date"))
    return OperatingTotals(
        VOYAGES.arranged(voyages.join(_totals(periods, "voyage")).reset_index()),
        DAYS.arranged(days.assign(date=days.index.date).reset_index(drop=True)),
    )


def _completed(results: VesselResults) -> pd.DataFrame:
    """The periods with their loading, and with the weather of the modelled rows.

    Those have the wind that an anemometer implies, and the weather from grids.
    """
    periods = results.operations.periods
    burnt = results.burnt
    # Infinite where a grade has no price, so that every sum with it is blank.
    costs = burnt["cost"].mask(burnt["cost"].isna() & (burnt["fuel_t"] > 0), np.inf)
    periods = periods.assign(
        loading=results.loadings,
        weight=periods["steaming_h"].fillna(0) + _PORT_WEIGHT * periods["report_h"].clip(lower=1),
        total_fuel_cost=costs.groupby(burnt["period"]).sum(),
    )
    mean = partial(_means, results.row_periods, len(periods), values(results.table, "period_h"))
    for name in WEATHER:
        periods[name] = filled(mean(values(results.table, name)), values(periods, name))
    if periods[POWER].isna().all() and len(results.table):
        periods[FROM_FUEL] = mean(values(results.table, POWER))
    return periods


def _totals(periods: pd.DataFrame, by: str) -> pd.DataFrame:
    places, keys = pd.factorize(periods[by], sort=True)
    hours = values(periods, "report_h")
    steaming_h = values(periods, "steaming_h")
    amounts = periods[["steaming_h", "distance_nm", *FUELS, "total_fuel_cost"]].astype(float)
    amounts = amounts.assign(hours=hours, energy_mwh=values(periods, POWER) * steaming_h / 1000)
    totals = amounts.groupby(places).sum(min_count=1).set_axis(pd.Index(keys, name=by))
    mean = partial(_means, places, len(keys))
    for name in periods.columns.intersection([*SPEEDS, POWER, FROM_FUEL]):
        totals[name] = mean(steaming_h, positive(values(periods, name)))  # zero is "not filled in"
    for name in ("draft_m", *WEATHER):
        totals[name] = mean(values(periods, "weight"), values(periods, name))
    return totals.assign(
        total_fuel_cost=totals["total_fuel_cost"].replace(np.inf, np.nan),
        loading=_commonest(periods, "loading", by),
        beaufort=physics.beaufort(totals["wind_speed_ms"]),
        fuel_t_per_day=mean(steaming_h, 24 * values(periods, "fuel_t") / positive(steaming_h)),
        fuel_known_pct=mean(steaming_h, 100 * periods["fuel_t"].notna().to_numpy()),
        total_fuel_known_pct=mean(hours, 100 * periods["total_fuel_t"].notna().to_numpy()),
    )


def _means(places: np.ndarray, size: int, weights: np.ndarray, column: np.ndarray) -> np.ndarray:
    """The weighted mean of what is known at each place; NaN where nothing is."""
    is_known = ~np.isnan(column + weights)
    total = np.bincount(places[is_known], (column * weights)[is_known], size)
    return total / positive(np.bincount(places[is_known], weights[is_known], size))


def _commonest(periods: pd.DataFrame, name: str, by: str) -> pd.Series:
    """The value of `name` that the ship sailed longest with."""
    hours = periods.groupby([by, name], as_index=False)["weight"].sum()
    longest = hours.sort_values("weight", kind="stable").drop_duplicates(by, keep="last")
    return longest.set_index(by)[name].astype("str")
