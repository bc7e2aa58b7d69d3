"""For a fixture: tonnes a day by speed, and the words "about X kn on about Y t" to warrant.

The physics model gives the expected fuel at a speed. The margin around that comes from the ship's
own recent passages, judged as a charterer would judge them: X and Y are set at one-sided Student's
t prediction limits of their good-weather speed and their fuel for a mile,

    limit = mean ± t(1 − α, n − 1) · s · √(1 + 1/n)      (in logarithms),

so a ship with few passages gets a wide margin.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.features.derived import water_speed_kn
from shaftpower_assets.intake.arrays import MAD_TO_SD, positive
from shaftpower_assets.messages import say
from shaftpower_assets.performance.charter.claims import classify_days, judge_passages
from shaftpower_assets.performance.fuel.consumption import PlanUncertainty
from shaftpower_assets.performance.fuel.costing import Costing, physics_model
from shaftpower_assets.performance.fuel.plan import plan_legs
from shaftpower_assets.performance.fuel.speeds import cheapest_speeds_kn
from shaftpower_assets.performance.inputs import OneTable, VesselResults
from shaftpower_assets.performance.speed_power import steady_rows
from shaftpower_assets.settings.charter import Charter, Warranty

_RISK = 0.1  # of a claim. Time takes up to half of it, and fuel the rest
_RECENT_PASSAGES = 20
# The scatter between passages that is assumed, as if from this many, in speed and fuel for a mile.
_PRIOR_PASSAGES = 2
_PRIOR_SDS = np.array([0.04, 0.08])
_SLOWEST_QUANTILE = 0.02  # of the power in steady sailing: the economic speed goes no lower
_WINSOR_SDS = 2.5  # robust standard deviations, so that one odd passage does not set the margin
_ROUNDS = 2

DISTANCE_NM = 1000.0  # over which a knot less is priced
_MOST_HALF_KNOTS = 14
_FASTEST_KN = 50


class Description(OneTable):
    """A row for each loading, at the usual and at the economic speed."""


def describe_ship(results: VesselResults) -> Description:
    """What the ship will meet on nine passages in ten, at its usual and its economic speed."""
    force = _good_weather_force(results)
    days = results.sailed_days.dropna(subset="speed_kn")
    if days["loading"].isna().all():
        days["loading"] = "laden"  # a liner always carries cargo
    if days["beaufort"].isna().all():
        days["beaufort"] = 0  # so all weathers count, which errs on the owner's side
    by_loading = (days[days["loading"] == loading] for loading in ("laden", "ballast"))
    rows = [_describe_loading(own, force, results) for own in by_loading if len(own)]
    if not rows:
        raise NotEnoughData(say("charter.no_passages"))
    return Description(pd.concat(rows, ignore_index=True))


def _good_weather_force(results: VesselResults) -> float:
    """NaN for a ship that reports no wind. Raises `NotEnoughData` if nothing can be quoted."""
    has_wind = "wind_speed_ms" in physics_model(results.model).usual.reported
    if results.consumption.curve is None:
        raise NotEnoughData(say("plan.needs_sfoc"))
    return results.settings.charter.max_beaufort if has_wind else np.nan


def _describe_loading(days: pd.DataFrame, force: float, results: VesselResults) -> pd.DataFrame:
    charter = results.settings.charter
    days = days[days["voyage"].isin(days["voyage"].unique()[-_RECENT_PASSAGES:])]
    loading = days["loading"].iloc[0]
    sailed_m = results.operations.periods["draft_m"][days.index].dropna()
    draft_m = results.consumption.drafts_m.get(loading, sailed_m.median())
    conditions = steady_rows(np.nan, draft_m, force)
    costing = Costing(results.current_law, results.consumption, results.settings, conditions)
    true_kw = results.current_law.true_power_kw(results.table)
    low_kn, high_kn = costing.speed_bounds_kn(np.nanquantile(true_kw, _SLOWEST_QUANTILE))
    usual_kn = np.quantile(days["speed_kn"], 0.5, weights=days["hours"], method="inverted_cdf")
    economic_kn = cheapest_speeds_kn(np.ones(1), costing.cost_per_nm, low_kn, high_kn)
    speed_kn = np.concatenate([np.minimum(usual_kn, high_kn), economic_kn, high_kn])
    a_day = costing.amounts(24 * speed_kn, speed_kn)
    fuel_t = a_day["total_fuel_t" if charter.fuel_covers == "total" else "fuel_t"]

    warranty = expected = np.array([speed_kn[0], fuel_t[0]])
    # The warranty decides which days are taken as slow steaming, so it is judged again.
    for _ in range(_ROUNDS):
        tried = Warranty.model_construct(speed_kn=warranty[0], fuel_t_per_day=warranty[1])
        terms = {"laden": None, "ballast": None, "sample": "passage", loading: tried}
        warranty, passages = _safe_warranty(days, charter.model_copy(update=terms), expected)
    speed_share, fuel_share = warranty / expected
    return pd.DataFrame({"basis": ["usual", "economic", "top speed"]}).assign(
        loading=loading,
        speed_kn=np.floor(10 * speed_share * speed_kn) / 10,
        fuel_t_per_day=np.ceil(10 * np.minimum(fuel_share * fuel_t, fuel_t[-1])) / 10,
        draft_m=draft_m,
        expected_speed_kn=speed_kn,
        expected_fuel_t_per_day=fuel_t,
        predicted_kw=a_day["predicted_kw"],
        passages=passages,
    )[:-1]  # the top speed serves only to cap the others' fuel


def _safe_warranty(
    days: pd.DataFrame, charter: Charter, expected: np.ndarray
) -> tuple[np.ndarray, int]:
    """Knots and tonnes a day, never better than `expected`; and the passages behind them."""
    passages = judge_passages(classify_days(days, charter), charter)
    passages = passages[passages["evidence"] == "sound"]
    sailed = passages[["good_weather_speed_kn", "good_weather_fuel_t_per_day"]].to_numpy()
    # The model's expectation counts as one passage, so that there always is one.
    speed_kn, fuel_t = np.vstack([sailed, expected]).T
    logs = np.log(np.column_stack([speed_kn, positive(fuel_t) / speed_kn]))
    middle = np.nanmedian(logs, axis=0)
    robust_sds = MAD_TO_SD * np.nanmedian(abs(logs - middle), axis=0)
    reach = _WINSOR_SDS * np.maximum(robust_sds, _PRIOR_SDS)
    logs = logs.clip(middle - reach, middle + reach)
    count = np.isfinite(logs).sum(axis=0)
    freedom = count - 1 + _PRIOR_PASSAGES
    variance = (count * np.nanvar(logs, axis=0) + _PRIOR_PASSAGES * _PRIOR_SDS**2) / freedom
    means = np.nanmean(logs, axis=0)
    errors = np.sqrt(variance * (1 + 1 / count))
    least_kn = np.exp(means[0] + stdtrit(freedom[0], _RISK / 2) * errors[0])
    speed_kn = min(least_kn + charter.about_kn, expected[0])
    time_risk = stdtr(freedom[0], (np.log(speed_kn - charter.about_kn) - means[0]) / errors[0])
    most_t_per_kn = np.exp(means[1] - stdtrit(freedom[1], _RISK - time_risk) * errors[1])
    fuel_t = most_t_per_kn * (speed_kn - charter.about_kn) / (1 + charter.about_pct / 100)
    at_that_speed_t = expected[1] * (speed_kn / expected[0]) ** 3
    return np.array([speed_kn, max(fuel_t, at_that_speed_t)]), len(passages)


class CharteringTable(OneTable):
    """By loading and speed. Each loading's last row is at `mcr_kw`, or else the proven power."""


def tabulate_chartering(results: VesselResults) -> CharteringTable:
    force = _good_weather_force(results)
    law = results.current_law
    # The table states its conditions, so those that a leg leaves open add no uncertainty.
    uncertainty = PlanUncertainty(lasting_share=results.consumption.uncertainty.lasting_share)
    consumption = results.consumption.model_copy(update={"uncertainty": uncertainty})
    drafts_m = consumption.drafts_m or {"any": np.nan}
    limit_kw = results.settings.ship.mcr_kw or consumption.highest_kw
    at_limit = steady_rows(np.nan, list(drafts_m.values()), force)
    tops_kn = law.speed_kn(at_limit, np.full(len(at_limit), limit_kw)).clip(max=_FASTEST_KN)
    # From a little under the slowest, since the question is what slowing down would save.
    lowest_kn = max(np.floor(np.quantile(water_speed_kn(results.table), 0.05)) - 1, 4)
    step_kn = 0.5 if tops_kn.max() - lowest_kn <= _MOST_HALF_KNOTS / 2 else 1.0
    lines = [
        (loading, draft_m, force, speed_kn)
        for (loading, draft_m), top_kn in zip(drafts_m.items(), tops_kn, strict=True)
        for speed_kn in [*np.arange(lowest_kn, top_kn - 0.1, step_kn), top_kn]
    ]
    cells = pd.DataFrame(lines, columns=["loading", "draft_m", "beaufort", "speed_kn"])
    rows = steady_rows(cells["speed_kn"], cells["draft_m"], force)
    legs = rows.rename(columns={"speed_kn": "speed_over_ground_kn", "draft_m": "draft_mean_m"})
    legs["distance_nm"] = DISTANCE_NM
    assert results.current_model
    plan = plan_legs(results.current_model, consumption, results.settings, legs).legs
    a_day = plan.filter(like="fuel_t").mul(24 / plan["hours"], axis=0)
    slower_t_per_day = 24 * plan["knot_less_fuel_t"] / plan["knot_less_hours"]
    usual_weather_kw = law.power_kw(rows.drop(columns="wind_speed_ms"))
    cells = cells.assign(
        predicted_kw=plan["predicted_kw"],
        load_pct=100 * plan["predicted_kw"] / (results.settings.ship.mcr_kw or np.nan),
        fuel_t_per_day=a_day["fuel_t"],
        low_t_per_day=a_day["low_fuel_t"],
        high_t_per_day=a_day["high_fuel_t"],
        auxiliary_t_per_day=a_day["auxiliary_fuel_t"],
        usual_weather_t_per_day=consumption.t_per_day(usual_weather_kw),
        cost_per_1000_nm=plan["total_cost"],
        knot_less_saves_t_per_day=a_day["fuel_t"] - slower_t_per_day,
        knot_less_adds_h_per_1000_nm=plan["knot_less_hours"] - plan["hours"],
        knot_less_saves_t_per_1000_nm=plan["total_fuel_t"] - plan["knot_less_total_fuel_t"],
        knot_less_saves_per_1000_nm=plan["total_cost"] - plan["knot_less_total_cost"],
        in_range=plan["in_range"],
    )
    return CharteringTable(cells)
