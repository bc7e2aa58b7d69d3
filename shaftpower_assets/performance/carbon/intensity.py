"""Each calendar year's CII, from all consumers' fuel as it was reported, and its outlook."""

import re
from dataclasses import dataclass
from math import isnan, nan

import numpy as np
import pandas as pd

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.fuels import GRADES, UNKNOWN_GRADE
from shaftpower_assets.messages import Message, say
from shaftpower_assets.performance.carbon.rules import REDUCTION_PCT, Standard
from shaftpower_assets.performance.hull.results import HullCondition
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.schemas.carbon import CARBON_INTENSITY, CARBON_OUTLOOK

# With fewer of the miles accounted for, the days in port would weigh too much.
_LEAST_SHARE_OF_MILES = 0.8
_MISSING_SHARE = 0.03  # of a year's days on record, from which they are mentioned
# Until a year holds about one round voyage, its rating shows only whether the ship lay in port.
FEWEST_DAYS = 60

AS_NOW = "as she is run now"
_NEEDED = ["total_fuel_t", "distance_nm"]  # for a period to count
_DAY = pd.Timedelta(days=1)
_PATTERN_DAYS = 365
_FEWEST_TRADING_DAYS = 30  # for an outlook
_MOST_ROWS = 5000  # of a log, evenly spread: only their sums matter


@dataclass(frozen=True)
class CarbonIntensity:
    years: pd.DataFrame
    outlook: pd.DataFrame
    limits: tuple[float, ...]  # attained ÷ required, between the ratings
    notes: dict[int, tuple[Message, ...]]  # by year; worded, they are the table's `note`


def rate_carbon(results: VesselResults, hull: HullCondition) -> CarbonIntensity:
    """The rating of each year on record, and the outlook from the last report."""
    standard = Standard.of(results.settings.ship)
    periods = results.operations.periods
    if not (periods["total_fuel_t"] > 0).any():
        raise NotEnoughData(say("carbon.needs_fuel"))
    fuel = results.operations.fuel
    if (fuel["grade"] == UNKNOWN_GRADE).all():
        raise NotEnoughData(say("carbon.needs_grade"))
    # A report counts for its date, and a logged day ends at the next one's midnight.
    times = periods["time"] - pd.to_timedelta((periods["source"] == "log") * 1, "s")
    # A period without fuel has no CO₂ here, which the sums skip.
    periods = periods.drop(columns="co2_t").join(_co2_t(fuel), on="period").assign(time=times)
    calendar = pd.date_range(times.min().date(), times.max().date()).year.value_counts()
    lines = []
    notes = {}
    for year in sorted(times.dt.year.unique().tolist()):
        own = periods[times.dt.year == year]
        line, note = _year(standard, year, own, calendar[year])
        unlisted = _unlisted(fuel[fuel["period"].isin(own["period"])])
        notes[year] = (*note, *map(_what_to_set, unlisted))
        lines.append(line | {"note": " ".join(map(str, notes[year])) or None})
    outlook = _outlook(results, hull, periods.dropna(subset=_NEEDED), lines[-1])
    years = CARBON_INTENSITY.arranged(pd.DataFrame(lines))
    return CarbonIntensity(years, CARBON_OUTLOOK.arranged(outlook), standard.band.limits, notes)


def _co2_t(fuel: pd.DataFrame) -> pd.DataFrame:
    """By period. A grade with no CO₂ factor counts as fossil, like an uncertified biofuel.

    At best, its biofuel counts as zero: the share in a name such as `B30`, or else all of it.
    """
    co2_t = fuel["co2_t"].fillna(fuel["fuel_t"] * GRADES["HFO"].co2_t_per_t)
    bio_shares = {grade: _bio_share(grade) for grade in _unlisted(fuel)}
    best_co2_t = co2_t * (1 - fuel["grade"].map(bio_shares).astype(float).fillna(0))
    engine_t = co2_t.where(fuel["consumer"] == "main_engine")
    amounts = pd.DataFrame({"co2_t": co2_t, "best_co2_t": best_co2_t, "engine_co2_t": engine_t})
    return amounts.groupby(fuel["period"]).sum()


def _unlisted(fuel: pd.DataFrame) -> list[str]:
    return sorted(set(fuel.loc[fuel["co2_t"].isna(), "grade"]))


def _bio_share(grade: str) -> float:
    named = re.search(r"B(100|\d\d?)", grade)
    return int(named[1]) / 100 if named else float(grade != UNKNOWN_GRADE)


def _what_to_set(grade: str) -> Message:
    return say("carbon.unnamed" if grade == UNKNOWN_GRADE else "carbon.unlisted", grade=grade)


def _year(
    standard: Standard, year: int, periods: pd.DataFrame, calendar_days: int
) -> tuple[dict, list[Message]]:
    """A period counts only with both its fuel and its distance, so that neither is diluted."""
    whole = periods.dropna(subset=_NEEDED)
    distance_nm, co2_t, best_co2_t = whole[["distance_nm", "co2_t", "best_co2_t"]].sum()
    all_nm = periods["distance_nm"].sum()
    days = whole["report_h"].sum() / 24
    line = standard.rate(year, distance_nm, co2_t) | {
        "total_fuel_t": whole["total_fuel_t"].sum(),
        "days": days,
        "days_in_port": (whole["report_h"] - whole["steaming_h"]).clip(0).sum() / 24,
    }
    if distance_nm < _LEAST_SHARE_OF_MILES * all_nm:
        note = say("carbon.few_miles", share=distance_nm / all_nm)
        return line | {"attained": nan, "rating": None}, [note]
    if not distance_nm:
        return line, [say("carbon.no_distance")]
    if year not in REDUCTION_PCT:
        return line, [say("carbon.no_requirement")]
    line["next_year_rating"] = standard.rate(year + 1, distance_nm, co2_t)["rating"]
    if best_co2_t < co2_t:
        best = standard.rate(year, distance_nm, best_co2_t)
        line |= {"best_attained": best["attained"], "best_rating": best["rating"]}
    notes = [say("carbon.few_days")] if days < FEWEST_DAYS else []
    if calendar_days - days > max(_MISSING_SHARE * calendar_days, 2):
        notes.append(say("carbon.days_missing", days=round(calendar_days - days)))
    return line, notes


def _outlook(
    results: VesselResults, hull: HullCondition, periods: pd.DataFrame, so_far: dict
) -> pd.DataFrame | None:
    """The CII at the year's end and in the next year, if the last twelve months' trade goes on.

    `periods` have fuel and distance, and `so_far` is the last year's line.
    """
    year = so_far["year"]
    last = periods["time"].max()
    # A year that has begun in port has no CII yet, but it has an outlook.
    if last.year != year or (so_far["distance_nm"] and isnan(so_far["attained"])):
        return None
    pattern = periods[periods["time"] > last - _PATTERN_DAYS * _DAY]
    first = pattern.iloc[0]
    pattern_days = (last - first["time"]) / _DAY + first["report_h"] / 24
    if pattern_days < _FEWEST_TRADING_DAYS:
        return None
    sums = pattern[["distance_nm", "co2_t", "engine_co2_t", "steaming_h"]].sum()
    changes = _changes(results, hull, first["time"]) if sums["engine_co2_t"] else {}
    rate = Standard.of(results.settings.ship).rate

    lines = []
    days_left = (pd.Timestamp(year, 12, 31).date() - last.date()).days
    this_year = [(year, days_left, so_far["distance_nm"], so_far["co2_t"])] if days_left else []
    for which, days, sailed_nm, emitted_t in [*this_year, (year + 1, _PATTERN_DAYS, 0, 0)]:
        for scenario, (fuel_ratio, hours_ratio) in (changes or {AS_NOW: (1, 1)}).items():
            # Slower, the same round of voyages takes longer, and the auxiliaries run meanwhile.
            rounds = days / (pattern_days + sums["steaming_h"] / 24 * (hours_ratio - 1))
            more_t = rounds * sums["engine_co2_t"] * fuel_ratio
            more_t += (sums["co2_t"] - sums["engine_co2_t"]) * days / pattern_days
            rated = rate(which, sailed_nm + rounds * sums["distance_nm"], emitted_t + more_t)
            lines.append(rated | {"scenario": scenario})
    return pd.DataFrame(lines)


def _changes(results: VesselResults, hull: HullCondition, since: pd.Timestamp) -> dict[str, tuple]:
    """The recent rows sailed again by the physics model: as now, cleaned, and a knot slower.

    Each gives the main engine's fuel and the steaming hours, as ratios to what was reported.
    """
    if not results.law:
        return {}
    law = results.current_law
    if (sailed := results.table[results.table["time"] >= since]).empty:
        return {}
    sailed = sailed.iloc[:: len(sailed) // _MOST_ROWS + 1]
    today = sailed.drop(columns=["time", *law.history.predictors(sailed)], errors="ignore")
    hours = sailed["period_h"].to_numpy()
    speed_kn = sailed["speed_kn"].to_numpy()
    energy_kwh = law.power_kw(sailed) @ hours

    def change(power_saved: float, less_kn: float) -> tuple[float, float]:
        new_kn = np.maximum(speed_kn - less_kn, speed_kn / 2)
        new_hours = hours * speed_kn / new_kn
        power_kw = (1 - power_saved) * law.power_kw(today.assign(speed_kn=new_kn))
        return power_kw @ new_hours / energy_kwh, new_hours.sum() / hours.sum()

    changes = {AS_NOW: change(0, 0), "a knot less": change(0, 1)}
    if (gain := hull.cleaning_gain_pct) and (gain.low > 0 or hull.advice == "clean"):
        changes["a cleaned hull"] = change(gain.value / 100, 0)
        changes["a cleaned hull and a knot less"] = change(gain.value / 100, 1)
    return changes
