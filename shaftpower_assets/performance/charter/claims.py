"""The good-weather method: judge the ship in good weather, and apply that to the whole passage.

It is that of The Didymi (1988) and The Gas Enterprise (1993). With distance D, good-weather speed
v and fuel rate f, and the warranty's V and F after the margins for "about":

    time lost = D/v − D/V          excess fuel = f·D/v − F·D/V
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from shaftpower_assets.columns import DOUGLAS_LIMITS_M, POWER
from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.features import physics
from shaftpower_assets.features.derived import Columns, add_features, values
from shaftpower_assets.intake.arrays import filled
from shaftpower_assets.messages import say
from shaftpower_assets.performance.hull.results import HullCondition
from shaftpower_assets.performance.inputs import WEATHER, VesselResults, ordinals, weighted_means
from shaftpower_assets.schemas.charter import CHARTER_DAYS, CHARTER_PERFORMANCE, CHARTER_TOTALS
from shaftpower_assets.settings.charter import Charter, DateRange

# A speed log and a GPS differ by this much in still water.
SPEED_RESOLUTION_KN = 0.1
# Slower than this share of the warranted speed in good weather, the ship is not on passage.
_PILOTAGE_SHARE = 0.6
# Within this, a report's distance is its steaming distance, and more exact than its rounded speed.
_SAME_DISTANCE = 0.02

_LEAST_CLAIM = 0.05  # hours or tonnes; less prints as zero

CAUSES = ["weather_hours", "hull_hours"]
_LEAST_MODELLED_SHARE = 0.5  # of a passage's hours
_FURTHEST_DAYS = 15  # from a day on which the hull was judged


def sailed_days(results: VesselResults) -> pd.DataFrame:
    """Each operating period's hours, miles, fuel and weather, whatever the warranty."""
    periods = results.operations.periods
    hours = periods["passage_h"]
    stated_nm = periods["distance_nm"]
    # Without a speed, the stated distance serves if the ship steamed for the whole report.
    passage_nm = periods["passage_nm"].fillna(stated_nm.where(hours >= periods["report_h"]))
    is_same = (stated_nm - passage_nm).abs() <= _SAME_DISTANCE * passage_nm
    distance_nm = stated_nm.where(is_same & periods["logged_h"].isna(), passage_nm)
    weather = _weather(results)
    return periods[["voyage", "time", "file", "row", POWER]].assign(
        loading=results.loadings,
        hours=hours,
        distance_nm=distance_nm,
        speed_kn=distance_nm / hours.where(hours > 0),
        fuel_t_per_day=_fuel_t_per_day(periods, results.settings.charter).where(hours > 0),
        beaufort=physics.beaufort(weather["wind_speed_ms"].to_numpy()),
        wave_height_m=weather["wave_height_m"],
        swell_height_m=weather["swell_height_m"],
        following_current_kn=weather["current_along_kn"],
    )


def classify_days(days: pd.DataFrame, charter: Charter) -> pd.DataFrame:
    """Add `on_passage`, `counts` (as good weather) and `reason_code`, under the charter's terms."""
    if len(charter.warranties) == 1:
        days = days.fillna({"loading": next(iter(charter.warranties))})
    warranted_kn, warranted_t = warranted(days["loading"], charter)
    given = partial(values, days)
    is_steaming = given("hours") > 0
    weather = _bad_weather(days, charter)
    is_fair = is_steaming & ~np.any(list(weather.values()), axis=0)
    is_ordered = np.any([within(days, dates) for dates in charter.slow_steaming], axis=0)
    # A day without its fuel still shows slow steaming by its power.
    t_per_kw = (days["fuel_t_per_day"] / days[POWER]).dropna().median()
    fuel_t = filled(given("fuel_t_per_day"), t_per_kw * given(POWER))
    is_eased = 100 * fuel_t / warranted_t < charter.slow_steaming_fuel_pct
    is_eased &= given("speed_kn") < warranted_kn - charter.about_kn
    # More than a day unaccounted for means that a report is missing.
    gap_h = (days["time"].diff() / pd.Timedelta(hours=1)).to_numpy() - given("hours")
    is_break = (gap_h >= 22) | (days["voyage"] != days["voyage"].shift()).to_numpy()
    left_out = {
        "in_port": ~is_steaming,
        "no_distance": np.isnan(given("distance_nm")),
        "no_loading": days["loading"].isna().to_numpy(),
        "no_warranty": np.isnan(warranted_kn),
        "ordered_slow": is_steaming & is_ordered,
        "pilotage": is_fair & (given("speed_kn") < _PILOTAGE_SHARE * warranted_kn),
        # A master eases down in a gale too, so only fair weather shows that it was an order.
        "inferred_slow": _sum_of_run(is_eased, is_break, is_fair) > 0,
    }
    on_passage = ~np.any(list(left_out.values()), axis=0)
    fair_h = _sum_of_run(is_fair & on_passage, is_break, given("hours"))
    reasons = left_out | weather | {"too_brief": fair_h < charter.shortest_period_h}
    code = np.select(list(reasons.values()), list(reasons), "good_weather")
    return days.assign(on_passage=on_passage, counts=code == "good_weather", reason_code=code)


def _bad_weather(days: pd.DataFrame, charter: Charter) -> Columns:
    """The days that each weather term rules out. Sea and swell combine as √(sea² + swell²)."""
    given = partial(values, days)
    sea_m = given("wave_height_m")
    if charter.douglas_includes_swell:
        sea_m = np.hypot(*np.nan_to_num([sea_m, given("swell_height_m")])).round(4)
    is_adverse = given("following_current_kn") < -SPEED_RESOLUTION_KN
    return {
        "no_wind": np.isnan(given("beaufort")),
        "wind": given("beaufort") > charter.max_beaufort,
        "sea": sea_m > DOUGLAS_LIMITS_M[charter.max_douglas],
        "swell": given("swell_height_m") > charter.max_swell_m,
        "current": is_adverse & charter.no_adverse_current,
    }


def within(days: pd.DataFrame, dates: DateRange) -> pd.Series:
    return days["time"].dt.date.between(dates.start, dates.end)


def warranted(loading: pd.Series | pd.Index, charter: Charter) -> np.ndarray:
    """The warranted knots, and tonnes a day, for each of these loadings."""
    terms = np.full((len(loading), 2), np.nan)
    for name, warranty in charter.warranties.items():
        terms[loading == name] = warranty.speed_kn, warranty.fuel_t_per_day or np.nan
    return terms.T


def _weather(results: VesselResults) -> pd.DataFrame:
    """Each period's means. The model's rows come first, since they hold the grids' weather."""
    periods = results.operations.periods
    reported = add_features(periods).reindex(columns=WEATHER).astype(float)
    if results.table.empty:
        return reported
    rows = results.table.reindex(columns=WEATHER)
    rows["wave_height_m"] = _wind_sea_m(results.table, results.weather.sources)
    owners = periods.index[results.row_periods]
    means = weighted_means(rows, results.table["period_h"], owners, least=periods["passage_h"] / 2)
    # Rounded, so that a mean of equal values stays on their side of a limit.
    return means.reindex(periods.index).fillna(reported).round(6)


def _wind_sea_m(table: pd.DataFrame, sources: pd.DataFrame) -> np.ndarray:
    """The sea without its swell, as a crew reports it. A grid's wave height holds both."""
    height_m = values(table, "wave_height_m")
    if sources.empty:
        return height_m
    spans = sources.query("value == 'wave_height' and source == 'grid'")
    begun = spans["first_time"].sort_values().searchsorted(table["time"], "right")
    ended = spans["last_time"].sort_values().searchsorted(table["time"], "left")
    swell_m = np.nan_to_num(values(table, "swell_height_m")) * (begun > ended)
    return np.sqrt((height_m**2 - swell_m**2).clip(min=0))


def _fuel_t_per_day(periods: pd.DataFrame, charter: Charter) -> pd.Series:
    """The main engine burns while the ship steams, and the other consumers all day."""
    steaming_days = periods["steaming_h"] / 24
    whole_days = periods["report_h"] / 24
    engine_rate = periods["fuel_t"] / steaming_days
    if charter.fuel_covers == "main_engine":
        return engine_rate
    others_rate = (periods["total_fuel_t"] - periods["fuel_t"]) / whole_days
    total_rate = periods["total_fuel_t"] / steaming_days
    return (engine_rate + others_rate).fillna(total_rate.where(steaming_days >= 0.95 * whole_days))


def _sum_of_run(is_in_run: np.ndarray, is_break: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """For each day of an unbroken run, the run's sum. For other days, 0."""
    run = np.cumsum(is_break | ~is_in_run)
    return np.bincount(run, np.where(is_in_run, amounts, 0))[run] * is_in_run


@dataclass(frozen=True)
class CharterPerformance:
    """A passage without good weather has no finding: its hours_lost and excess_fuel_t are NaN."""

    passages: pd.DataFrame
    totals: pd.DataFrame
    days: pd.DataFrame


def assess_charter(results: VesselResults, hull: HullCondition) -> CharterPerformance:
    """Each voyage's time lost and excess fuel under `[charter]`, and each day's standing."""
    charter = results.settings.charter
    if not charter.warranties:
        raise NotEnoughData(say("charter.no_warranty"))
    periods = results.operations.periods
    if periods.empty or not within(periods, charter).any():
        raise NotEnoughData(say("charter.no_days"))
    days = classify_days(results.sailed_days[within(periods, charter)], charter)
    if days.loc[days["hours"] > 0, "loading"].isna().all():
        raise NotEnoughData(say("charter.no_loading"))
    passages = judge_passages(days, charter, results.main_engine_fuel.price_per_tonne)
    passages = passages.join(hours_by_cause(results, hull, days[days["on_passage"]]))
    explained_h = passages["weather_hours"] + passages["hull_hours"].fillna(0)
    passages["other_hours"] = passages["shortfall_hours"] - explained_h
    codes = days["reason_code"]
    reasons = {code: str(say(f"charter.day_{code}", **dict(charter))) for code in codes.unique()}
    days["reason"] = codes.map(reasons)
    return CharterPerformance(
        CHARTER_PERFORMANCE.arranged(passages.reset_index()),
        CHARTER_TOTALS.arranged(_totals(passages)),
        days[CHARTER_DAYS.required].reset_index(drop=True),
    )


@np.errstate(divide="ignore", invalid="ignore")  # no good weather gives NaN
def judge_passages(
    days: pd.DataFrame, charter: Charter, price_per_t: float | None = None
) -> pd.DataFrame:
    """The findings by voyage and loading, from what `classify_days` gives."""
    days = days[days["on_passage"]]
    given = partial(values, days)
    drift_kn = np.nan_to_num(given("following_current_kn")) * charter.correct_for_current
    good_h = given("hours") * given("counts")
    amounts = {
        "passage_nm": given("distance_nm"),
        "passage_h": given("hours"),
        "good_weather_hours": good_h,
        "good_nm": good_h * (given("speed_kn") - drift_kn),
        "other_nm": (given("hours") - good_h) * (given("speed_kn") - drift_kn),
        "fuelled_h": good_h * ~np.isnan(given("fuel_t_per_day")),
        "fuel_t": good_h * given("fuel_t_per_day") / 24,
    }
    keys = [days["voyage"], days["loading"]]
    sums = pd.DataFrame(amounts, days.index).groupby(keys, sort=False).sum()
    pooled = sums.groupby("loading").transform("sum") if charter.sample == "charter" else sums
    own = {name: values(sums, name) for name in ("passage_nm", "passage_h", "good_weather_hours")}
    sample = {name: values(pooled, name) for name in amounts}
    sample["other_h"] = sample["passage_h"] - sample["good_weather_hours"]
    warranted_kn, warranted_t = warranted(sums.index.get_level_values("loading"), charter)
    allowed_kn = warranted_kn - charter.about_kn
    allowed_rate = warranted_t * (1 + charter.about_pct / 100)
    speed_kn = sample["good_nm"] / sample["good_weather_hours"]
    rate = 24 * sample["fuel_t"] / sample["fuelled_h"]
    needed_h = own["passage_nm"] / speed_kn
    allowed_h = own["passage_nm"] / allowed_kn
    needed_t = needed_h * rate / 24
    allowed_t = allowed_h * allowed_rate / 24
    found = own | {
        "good_weather_speed_kn": speed_kn,
        "other_days_speed_kn": sample["other_nm"] / sample["other_h"],
        "hours_lost": (needed_h - allowed_h).clip(0),
        "excess_fuel_t": (needed_t - allowed_t).clip(0),
        "fuel_saved_t": (allowed_t - needed_t).clip(0),
        "good_weather_fuel_t_per_day": rate,
        "allowed_speed_kn": allowed_kn,
        "allowed_fuel_t_per_day": allowed_rate,
        "allowed_hours": allowed_h,
        "good_weather_fuel_t": needed_t,
        "allowed_fuel_t": allowed_t,
        "shortfall_hours": own["passage_h"] - allowed_h,
    }
    found["has_claim"] = np.fmax(found["hours_lost"], found["excess_fuel_t"]) >= _LEAST_CLAIM
    found["cost"] = _cost(found, charter, price_per_t or np.nan)
    found["weakness"] = weakness = np.where(speed_kn > 0, _weakness(found, sample, charter), "")
    found["evidence"] = np.select([np.isnan(speed_kn), weakness != ""], ["none", "weak"], "sound")
    return pd.DataFrame(found, sums.index)


def _weakness(found: Columns, sample: Columns, charter: Charter) -> np.ndarray:
    """Why a sample cannot stand for its passage (the question of The Ocean Virgo), or ""."""
    share_h = charter.least_sample_pct / 100 * sample["passage_h"]
    # Half of a passage speaks for it, however short that is.
    least_h = share_h.clip(charter.least_sample_h).clip(max=sample["passage_h"] / 2)
    good_h = np.where(found["excess_fuel_t"] > 0, sample["fuelled_h"], sample["good_weather_hours"])
    slower_kn = found["other_days_speed_kn"] - found["good_weather_speed_kn"]
    has_other_days = sample["other_h"] >= charter.shortest_period_h
    faults = [good_h < least_h, has_other_days & (slower_kn > SPEED_RESOLUTION_KN)]
    return np.select(faults, ["small sample", "slower than in bad weather"], "")


def _cost(found: Columns, charter: Charter, price_per_t: float) -> np.ndarray:
    """A price that is missing leaves the cost unknown, unless there is nothing to price."""
    fuel_t = np.array([found["excess_fuel_t"], found["fuel_saved_t"]])
    excess_cost, saving = np.where(fuel_t > 0, fuel_t * price_per_t, 0)
    hire_per_day = np.nan if charter.hire_per_day is None else charter.hire_per_day
    time_cost = found["hours_lost"] / 24 * hire_per_day
    if charter.set_off_fuel_saved:
        time_cost = (time_cost - saving).clip(0)
    return np.where(found["hours_lost"] == 0, 0, time_cost) + excess_cost


def _totals(passages: pd.DataFrame) -> pd.DataFrame:
    """Each grade of evidence has its row. Only the passages with a claim are summed."""
    amounts = passages[["hours_lost", "excess_fuel_t", "fuel_saved_t"]].fillna(0)
    claims = amounts.assign(cost=passages["cost"], claims=1).where(passages["has_claim"], 0, axis=0)
    sums = claims.assign(passages=1).groupby(passages["evidence"]).sum(skipna=False)
    return sums.reindex(["sound", "weak", "none"], fill_value=0).reset_index()


def hours_by_cause(results: VesselResults, hull: HullCondition, days: pd.DataFrame) -> pd.DataFrame:
    """By voyage and loading, at the power that was used. NaN where the model cannot say.

    Weather is wind, waves and current, against a flat calm. The hull is against its reference.
    """
    passages = days.groupby(["voyage", "loading"], sort=False)["hours"].sum()
    law = results.law
    if not law or results.table.empty or days.empty:
        return pd.DataFrame(np.nan, passages.index, CAUSES)
    period = results.operations.periods.index[results.row_periods]
    is_on_passage = period.isin(days.index) & (results.table[POWER] > 0)
    rows = results.table[is_on_passage]
    power_kw = law.true_power_kw(rows)
    extra = hull_state(hull, rows["time"], "extra_power_pct")
    calm_speed_kn = partial(law.scaled(1, weather=0).speed_kn, rows.assign(current_along_kn=0.0))
    sailed_kn = law.speed_kn(rows, power_kw)
    of_calm = sailed_kn / calm_speed_kn(power_kw)
    # In a calm, a clean hull at this power is this hull at that much more.
    of_clean = sailed_kn / calm_speed_kn(power_kw * (1 + extra))
    shares = pd.DataFrame({"weather_hours": 1 - of_calm, "hull_hours": of_calm - of_clean})
    by = [pd.Index(days.loc[period[is_on_passage], key]) for key in passages.index.names]
    means = weighted_means(shares, values(rows, "period_h"), by, _LEAST_MODELLED_SHARE * passages)
    return means.reindex(passages.index).mul(passages, axis=0)


def hull_state(hull: HullCondition, times: pd.Series, column: str) -> np.ndarray:
    """A percentage of the hull's series at each time, as a share. A doubtful sensor gives NaN."""
    if hull.series.empty or hull.advice == "check sensor":
        return np.full(len(times), np.nan)
    by_day = hull.series[column].set_axis(ordinals(hull.series["date"], "D")) / 100
    days = ordinals(times, "D")
    return by_day.reindex(days, method="nearest", tolerance=_FURTHEST_DAYS).to_numpy()
