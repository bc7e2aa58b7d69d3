"""Logs' rows summed into periods, and those set beside the crew's reports."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, CONSUMERS, FUEL_LEFT_OUT, POSITION, POWER, SPEEDS
from shaftpower_assets.fuels import UNKNOWN_GRADE
from shaftpower_assets.intake.arrays import circular_mean_deg, positive, runs
from shaftpower_assets.intake.operations.grades import AMOUNTS
from shaftpower_assets.intake.quality.flags import PLACE
from shaftpower_assets.intake.rows import Rows, blank, column, concat, mean_draft_m, speed_of, take
from shaftpower_assets.intake.values.fuel import as_stored, by_grade, chosen, summed
from shaftpower_assets.schemas.rows import PERIOD_CONDITIONS
from shaftpower_assets.units import DAY, HOUR, UNDER_WAY_KN

# Slower than this share of its cruising speed, a ship is under pilotage and not on passage.
_PASSAGE_SHARE = 0.6
_DRIFT_KN = 1.0  # GPS wanders at berth
# A meter outranks the crew's figure for a report of which it logged this much.
_WELL_LOGGED = 0.95
_SAILED = ("steaming_h", "steaming_distance_nm", "passage_h", "passage_nm", "distance_nm")
_MEASURED = (*_SAILED, POWER, *SPEEDS)


def logged_periods(reports: Rows, logs: Sequence[Rows]) -> Rows:
    """The logs' sums within each of the reported periods; then for each other day and voyage."""
    ends = reports["time"]
    starts = np.append(ends - (column(reports, "report_h") * HOUR).astype("int64"), 2**62)
    voyages = 1 + max(log["voyage"].max() for log in logs)
    earliest = min(log["time"][0] for log in logs)
    keys = []
    for log in logs:
        report = np.searchsorted(ends, log["time"])
        day = (log["time"] - 1) // DAY - (earliest - 1) // DAY
        unreported = len(ends) + day * voyages + log["voyage"]
        keys.append(np.where(log["time"] > starts[report], report, unreported))
    periods = reduce(np.union1d, map(pd.unique, keys), np.arange(len(ends)))
    logged = reduce(_with_gaps_filled, map(partial(_sum_log, periods), logs, keys))
    return logged | {"report_h": logged["logged_h"], "source": np.full(len(periods), "log", object)}


def _sum_log(periods: np.ndarray, rows: Rows, keys: np.ndarray) -> Rows:
    """A row for each of the sorted `periods`, from the log's rows that have it as their key.

    Power and speeds are means over the hours under way, and conditions over all logged hours.
    """
    rows = rows | {"draft_m": mean_draft_m(rows)}
    speed_kn = speed_of(rows)
    since_h = np.diff(rows["time"], prepend=0) / HOUR
    hours = np.where(since_h < 1.5 * rows["hours"], since_h, rows["hours"])
    steaming_h = hours * (speed_kn > UNDER_WAY_KN)
    moving_kn = speed_kn[speed_kn > UNDER_WAY_KN]
    cruising_kn = np.quantile(moving_kn, 0.75) if len(moving_kn) else np.inf
    passage_h = steaming_h * (speed_kn > _PASSAGE_SHARE * cruising_kn)
    starts, stops = np.array([(run.start, run.stop) for run in runs(keys)]).T
    places = periods.searchsorted(keys[starts])
    counts = np.bincount(places, stops - starts, len(periods))

    def add(values: np.ndarray) -> np.ndarray:
        return np.bincount(places, np.add.reduceat(values, starts, dtype=float), len(periods))

    def total(values: np.ndarray) -> np.ndarray:
        if (is_blank := np.isnan(values)).any():
            return np.where(counts > add(is_blank), add(np.where(is_blank, 0, values)), np.nan)
        return np.where(counts > 0, add(values), np.nan)

    def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return total(values * weights) / positive(add(weights * ~np.isnan(values)))

    sums = {
        "logged_h": total(hours),
        "steaming_h": total(steaming_h + speed_kn * 0),
        "distance_nm": total(hours * np.where(speed_kn < _DRIFT_KN, 0, speed_kn)),
        "steaming_distance_nm": total(steaming_h * speed_kn),
        "passage_h": total(passage_h + speed_kn * 0),
        "passage_nm": total(passage_h * speed_kn),
        **{name: total(rows[name]) for name in rows.keys() & {FUEL_LEFT_OUT}},
        **{name: mean(rows[name], steaming_h) for name in (POWER, *SPEEDS) if name in rows},
    }
    for name in rows.keys() & {*PLACE, *POSITION, "loading", "fuel_type"}:
        sums[name] = blank(rows[name].dtype, len(periods))
        sums[name][places] = rows[name][stops - 1]
    for name in rows.keys() & set(PERIOD_CONDITIONS.split()) - set(POSITION):
        if name in COLUMNS and COLUMNS[name].is_direction:
            sums[name] = circular_mean_deg(rows[name], partial(mean, weights=hours))
        else:
            sums[name] = mean(rows[name], hours)
    for amount, flow in CONSUMERS.values():
        counted = {grade: total(own) for grade, own in by_grade(rows, amount).items()}
        flowed = {grade: total(own * hours / 1000) for grade, own in by_grade(rows, flow).items()}
        sums |= as_stored(amount, _metered(counted, flowed))
    return dict(sorted(sums.items()))


def _metered(counted: Rows, flowed: Rows) -> Rows:
    """The flow gives the tonnes, since a counter's first step in each file is unknown.

    Where it names no grade and the counters do, they share it out.
    """
    if not (counted and flowed):
        return counted or flowed
    flow_t, count_t = (np.nansum(list(own.values()), axis=0) for own in (flowed, counted))
    has_flow = ~np.isnan(list(flowed.values())).all(axis=0)
    is_shared = has_flow & (count_t > 0) & (flowed.keys() == {UNKNOWN_GRADE})
    scale = np.where(is_shared, flow_t / np.where(count_t > 0, count_t, 1), 1)
    counted = {grade: tonnes * scale for grade, tonnes in counted.items()}
    return chosen(has_flow & ~is_shared, flowed, counted)


def _with_gaps_filled(first: Rows, second: Rows) -> Rows:
    merged = dict(second)
    is_unlogged = np.isnan(first["logged_h"])
    for name, own in first.items():
        merged[name] = np.where(is_unlogged | pd.isna(own), second.get(name, own), own)
    for amount in AMOUNTS.values():
        merged |= _fuel_from(first, second, amount, np.isnan(summed(first, amount)))
    return merged


def _fuel_from(own: Rows, other: Rows, amount: str, is_other: np.ndarray) -> Rows:
    return as_stored(amount, chosen(is_other, by_grade(other, amount), by_grade(own, amount)))


def with_logs(reports: Rows, logged: Rows) -> Rows:
    """Reported and logged periods as one table. A log that covers a report outranks the crew."""
    count = len(reports["time"])
    within, days = take(logged, slice(count)), take(logged, slice(count, None))
    table = reports | {"logged_h": within["logged_h"]}
    is_covered = within["logged_h"] >= _WELL_LOGGED * column(reports, "report_h")
    for name in within.keys() & {*_MEASURED, *PERIOD_CONDITIONS.split()}:
        own = column(reports, name)
        is_better = is_covered & ~np.isnan(within[name]) & (np.isnan(own) | (name in _MEASURED))
        table[name] = np.where(is_better, within[name], own)
    for amount in AMOUNTS.values():
        is_wanted = is_covered | np.isnan(summed(reports, amount))
        # A departure states no hours, but may carry the fuel of a stay that the meter logged.
        metered = np.sort(days["time"][~np.isnan(summed(days, amount))])
        before, until = (np.searchsorted(metered, table["time"] + t) for t in (-2 * HOUR, 1))
        is_counted = (until > before) & (column(reports, "report_h") == 0)
        tonnes = _fuel_from(reports, within, amount, is_wanted & ~np.isnan(summed(within, amount)))
        table |= {name: np.where(is_counted, 0.0, own) for name, own in tonnes.items()}
    table = concat([table, days])
    table = take(table, np.argsort(table["time"], kind="stable"))
    if "loading" in table:
        # Cargo is worked in port, so a logged day at sea has its voyage's last reported loading.
        carried = pd.Series(table["loading"]).groupby(table["voyage"]).ffill().to_numpy(object)
        is_at_sea = (table["source"] == "log") & (table["steaming_h"] > 0)
        table["loading"] = np.where(is_at_sea, carried, table["loading"])
    return table
