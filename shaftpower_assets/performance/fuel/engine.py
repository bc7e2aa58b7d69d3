"""Fuel as reported, the ship's own SFOC by load and over time, and a verdict: engine or meters."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from shaftpower_assets.columns import POWER
from shaftpower_assets.messages import Message, say
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.performance.fuel import sfoc
from shaftpower_assets.performance.fuel.consumption import Consumption
from shaftpower_assets.performance.fuel.sfoc import FEWEST_PERIODS, SfocCurve
from shaftpower_assets.performance.hull.instruments import error_pct, is_beyond, meter_fault
from shaftpower_assets.performance.hull.track import RECENT_DAYS
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.schemas.hull import ENGINE, FUEL_TOTALS, SFOC, SFOC_CURVE

# Bunkers of one grade differ by a percent or two in energy, and no engine wears by a quarter.
_TOLERANCE = 0.04
_MOST_WEAR = np.log(1.25)
_SHORTEST_DAYS = 90
_BEST_DIESEL_MJ_PER_KWH = 6.2  # 145 g/kWh of gas oil


@dataclass(frozen=True)
class Verdict:
    advice: Literal["steady", "check engine", "check meters", "not enough data"]
    reason: Message


def judge_engine(results: VesselResults, g_per_kwh: pd.Series) -> Verdict:
    """`g_per_kwh` is the SFOC as read, of each run with both fuel and power."""
    if (curve := results.consumption.curve) and results.consumption.is_measured:
        return _flow_meter_fault(results) or _judge_sfoc(results.current_law, curve)
    if g_per_kwh.count() < 2 * FEWEST_PERIODS:
        return Verdict("not enough data", say("engine.no_sfoc", days=FEWEST_PERIODS))
    return Verdict("check meters", say("engine.impossible", sfoc_g_per_kwh=g_per_kwh.median()))


def _flow_meter_fault(results: VesselResults) -> Verdict | None:
    """Intake sets aside a flow meter that is far off, so the states never see its fault."""
    found = results.findings
    times = found.loc[found["rule"] == "fuel does not fit the work", "time"] if len(found) else []
    since = results.operations.periods["time"].max() - pd.Timedelta(days=RECENT_DAYS)
    if len(lately := [time for time in times if time > since]) < FEWEST_PERIODS:
        return None
    return Verdict("check meters", say("engine.flow_meter", day=min(lately).date()))


def _judge_sfoc(law: PowerLaw, curve: SfocCurve) -> Verdict:
    """Fouling takes more power and more fuel alike, so it leaves the SFOC as it was."""
    if fault := meter_fault(law, "power_meter"):
        return Verdict("check meters", fault.reason)
    if curve.at(curve.usual_kw) < _BEST_DIESEL_MJ_PER_KWH:
        return Verdict("check meters", say("engine.too_good"))
    fuel = law.states.fuel
    if not fuel or fuel.days[-1] < _SHORTEST_DAYS:
        return Verdict("not enough data", say("engine.too_short"))
    change = fuel.since_start()
    if not is_beyond(change, _TOLERANCE):
        return Verdict("steady", say("engine.steady", **error_pct(change)))
    if 0 < change.values[-1] < _MOST_WEAR:
        return Verdict("check engine", say("engine.worn", **error_pct(change)))
    return Verdict("check meters", say("engine.fuel_meter", **error_pct(change)))


@dataclass(frozen=True)
class FuelUse:
    consumption: Consumption
    totals: pd.DataFrame
    series: pd.DataFrame  # SFOC over time; empty unless `consumption.is_measured`
    curve: pd.DataFrame
    verdict: Verdict
    engine: pd.DataFrame  # the verdict and its figures, as one row


def assess_fuel(results: VesselResults) -> FuelUse:
    consumption = results.consumption
    runs = results.runs
    runs = runs.assign(sfoc_g_per_kwh=1e6 * runs["fuel_t"] / (runs[POWER] * runs["steaming_h"]))
    verdict = judge_engine(results, runs["sfoc_g_per_kwh"])
    engine = {"advice": verdict.advice, "reason": str(verdict.reason)} | verdict.reason.values
    series = SFOC.arranged(None)
    points = SFOC_CURVE.arranged(None)
    if (curve := consumption.curve) and consumption.is_measured:
        runs = sfoc.possible(runs)
        usual = float(consumption.sfoc_g_per_kwh(curve.usual_kw))
        against_today = np.log(runs["mj_per_kwh"].to_numpy(float) / curve.at(runs["true_kw"]))
        trend = sfoc.trend(runs["time"], sfoc.winsorised(runs["time"], against_today))
        series = runs.filter(SFOC.required)
        series["corrected_g_per_kwh"] = usual * np.exp(against_today)
        series["trend_g_per_kwh"] = usual * np.exp(trend)
        points = pd.DataFrame({POWER: curve.power_kw})
        points["load_pct"] = 100 * points[POWER] / (results.settings.ship.mcr_kw or np.nan)
        points["sfoc_g_per_kwh"] = consumption.sfoc_g_per_kwh(curve.power_kw)
        engine |= {POWER: curve.usual_kw, "sfoc_g_per_kwh": usual}
    row = pd.DataFrame([engine], columns=ENGINE.required)
    return FuelUse(consumption, _totals(results.burnt), series, points, verdict, row)


def _totals(burnt: pd.DataFrame) -> pd.DataFrame:
    if burnt.empty:
        return FUEL_TOTALS.arranged(None)
    keys = [burnt["time"].dt.year.rename("year"), "voyage", "consumer", "grade"]
    lines = burnt.groupby(keys, sort=False, dropna=False)[["fuel_t", "co2_t", "cost"]]
    return lines.sum(min_count=1).reset_index()
