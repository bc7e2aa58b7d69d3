"""Every check of a ship's values. Each flags cells of rows that are in order of time, in place.

The rules for faulty sensors are wide on purpose: real power is not always cubic in speed, and
currents are strong.
"""

import numpy as np
import pandas as pd

from shaftpower_assets.columns import ACCOUNTS, FUEL, MEASUREMENTS, POWER, SPEEDS
from shaftpower_assets.intake.arrays import filled, positive, runs
from shaftpower_assets.intake.crosscheck.cells import find_suspects
from shaftpower_assets.intake.crosscheck.relations import POSSIBLE_SPEED_RATIOS
from shaftpower_assets.intake.operations.grades import engine_energy_gj
from shaftpower_assets.intake.pace import period_hours
from shaftpower_assets.intake.quality import depths
from shaftpower_assets.intake.quality.flags import flag, out_of_range, usable
from shaftpower_assets.intake.rows import Rows, as_table, base_name, column, speed_of, take
from shaftpower_assets.intake.values.derivation import power_from_fuel
from shaftpower_assets.intake.values.fuel import FUEL_RATE, exceeds, fuel_sums, summed
from shaftpower_assets.settings.ship import Fuel
from shaftpower_assets.units import AT_SEA_KN, HOUR

_NUMBERS = (*MEASUREMENTS, *(name for name in ACCOUNTS if name not in FUEL))
_JITTER_KW = 2  # by which a dead power meter's last digits may still move
_NOTICEABLE_KWH = 3000  # half a tonne of fuel
_FROZEN_FOR = 2 * HOUR
_FROZEN_ROWS = 4
# A dead meter's last digits may still move: by this share from row to row, and in all.
_JITTER_SHARE = 0.01
_STILL_SHARE = 0.002


def check_ranges(rows: Rows) -> None:
    """The first check, since voyages are found from what it leaves."""
    for name in [name for name in rows if name in _NUMBERS or ":" in name]:
        flag(rows, "out of range", base_name(name), out_of_range(name, rows[name]))


def check_values(rows: Rows, is_log: bool, fuel: Fuel) -> pd.DataFrame:
    """All the other checks, of rows that are placed in voyages. Gives the cross-check's suspects.

    It also sets the `hours` of each row, and the power of those that have it by their fuel.
    """
    if depths.DEPTH in rows:
        _check_depths(rows)
    if rows.keys() >= set(SPEEDS):
        _check_speeds(rows, is_log)
    suspects = cross_check(rows, fuel)
    flag_suspects(rows, suspects)
    if not is_log:  # the cross-check works in logarithms, and cannot see a zero
        values = usable(rows)
        work_kwh = column(values, POWER) * column(values, "period_h")
        is_unfilled = (summed(values, "fuel_t") == 0) & (work_kwh > _NOTICEABLE_KWH)
        flag(rows, "fuel does not fit the work", "fuel_t", is_unfilled)
    if "is_by_fuel" in rows and fuel.sfoc_g_per_kwh:
        _derive_power(rows, fuel)
    values = usable(rows)
    power_kw = column(values, POWER)
    speed_kn = speed_of(values)
    if is_log:
        stuck = _frozen(rows["time"], power_kw, speed_kn, change=1, jitter=_JITTER_KW)
        flag(rows, "frozen sensor", POWER, stuck)
    else:
        grows = [_only_grows(power_kw[part], speed_kn[part]) for part in runs(rows["voyage"])]
        flag(rows, "running total", POWER, np.concatenate(grows))
    rows["hours"] = period_hours(values, is_log)
    if rows.get("is_modelled", np.True_).any():
        _check_gaps(rows, is_log)
    return suspects


def _check_depths(rows: Rows) -> None:
    values = usable(rows)
    is_aground = depths.below_draft(values)
    is_first_from_keel = np.zeros_like(is_aground)
    for part in runs(rows["voyage"]):
        if is_aground[part].any() and depths.is_from_keel(take(values, part)):
            is_first_from_keel[part.start + is_aground[part].argmax()] = True
            is_aground[part] = False
    flag(rows, "depth less than draft", depths.DEPTH, is_aground)
    flag(rows, "depth under the keel", depths.DEPTH, is_first_from_keel)


def _check_speeds(rows: Rows, is_log: bool) -> None:
    for name, other in (SPEEDS[::-1], SPEEDS):
        values = usable(rows)
        flag(rows, "speed reads zero", name, (values[name] == 0) & (values[other] > AT_SEA_KN))
        if is_log:
            stuck = _frozen(rows["time"], values[name], values[other], change=3)
            flag(rows, "frozen sensor", name, stuck)
    flag(rows, "speeds disagree", SPEEDS[0], _speeds_disagree(usable(rows)))


def cross_check(rows: Rows, fuel: Fuel) -> pd.DataFrame:
    """`crosscheck.cells.find_suspects`' table, indexed by the places of `rows`."""
    values = usable(rows)
    names = ("time", "voyage", "loading", "is_departure", "is_arrival", *_NUMBERS)
    stated = {name: values[name] for name in names if name in values} | fuel_sums(values)
    if "fuel_t" in stated:
        stated["fuel_energy_gj"] = engine_energy_gj(values, fuel)
    return find_suspects(as_table(stated))


def flag_suspects(rows: Rows, suspects: pd.DataFrame) -> None:
    """Set aside the cells that independent witnesses contradict."""
    values = usable(rows)
    over_total = exceeds(summed(values, "fuel_t"), summed(values, "total_fuel_t"))
    places: dict[tuple[str, str], list[int]] = {}
    for cell in suspects[suspects["set_aside"]].itertuples():
        rule = "probable typing error"
        if cell.field in ("fuel_t", "total_fuel_t") and over_total[cell.Index]:
            rule = "part exceeds total"
        elif cell.field == "fuel_t" and POWER in cell.witnesses:
            rule = "fuel does not fit the work"
        places.setdefault((rule, cell.field), []).append(cell.Index)
    for (rule, name), at in sorted(places.items()):
        flag(rows, rule, name, np.isin(np.arange(len(over_total)), at))


def _derive_power(rows: Rows, fuel: Fuel) -> None:
    """From the fuel and hours as corrected and checked. Without hours, the file's rate holds."""
    values = usable(rows)
    tonnes = summed(values, "fuel_t")
    timed_kg_h = 1000 * tonnes / positive(column(values, "period_h"))
    is_untimed = np.isnan(column(rows, "period_h")) & ~np.isnan(tonnes)
    rate_kg_h = np.where(is_untimed, values[FUEL_RATE], timed_kg_h)
    values[FUEL_RATE] = filled(summed(values, FUEL_RATE), rate_kg_h)
    rows["is_by_fuel"] = rows["is_by_fuel"] & np.isnan(column(rows, POWER))
    rows[POWER] = np.where(rows["is_by_fuel"], power_from_fuel(values, fuel), column(rows, POWER))
    flag(rows, "out of range", POWER, out_of_range(POWER, rows[POWER]))


def _frozen(
    times: np.ndarray, values: np.ndarray, witness: np.ndarray, change: float, jitter: float = 0
) -> np.ndarray:
    """Hours of one positive value, give or take `jitter`, while the `witness` moves by `change`."""
    band = np.maximum(jitter, _JITTER_SHARE * values) if jitter else np.zeros(len(values))
    repeats = np.r_[False, (np.abs(np.diff(values)) <= band[1:]) & (values[1:] > band[1:]), False]
    firsts, lasts = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2).T
    is_long = (times[lasts] - times[firsts] >= _FROZEN_FOR) & (lasts - firsts + 1 >= _FROZEN_ROWS)
    stuck = np.zeros(len(values), bool)
    for first, last in zip(firsts[is_long], lasts[is_long] + 1, strict=True):
        seen = witness[first:last][~np.isnan(witness[first:last])]
        if len(seen) and np.ptp(seen) > change:
            # A live meter is as steady as this only while the ship's speed is, within reason.
            spread = np.ptp(values[first:last])
            is_still = spread <= max(2 * jitter, _STILL_SHARE * values[first])
            is_unmoved = spread <= 2 * band[first] and _doubles_power(seen)
            stuck[first:last] = is_still or is_unmoved
    return stuck


def _doubles_power(speed_kn: np.ndarray) -> bool:
    slow_kn, fast_kn = np.quantile(speed_kn, [0.1, 0.9])
    return bool(len(speed_kn) >= 3 * _FROZEN_ROWS and fast_kn > max(AT_SEA_KN, 1.26 * slow_kn))


def _only_grows(power: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """Reports whose power, at one speed, multiplies as a running total of their fuel would."""
    at_sea = (speed > AT_SEA_KN) & (power > 0)
    power, speed = power[at_sea], speed[at_sea]
    is_rising = len(power) >= 4 and np.all(np.diff(power) > 0.3 * power[0])
    return at_sea & (is_rising and power[-1] > 3 * power[0] * (speed.max() / speed[0]) ** 3)


def _speeds_disagree(values: Rows) -> np.ndarray:
    """The voyages in which three rows in four differ, one way, by more than current explains."""
    ground, water, voyage = (values[name] for name in (*SPEEDS, "voyage"))
    both = (np.maximum(ground, water) > AT_SEA_KN) & (np.minimum(ground, water) > 0)
    least, most = POSSIBLE_SPEED_RATIOS
    low, high = ground < least * water, ground > most * water
    rows, lows, highs = (np.bincount(voyage, both & which) for which in (both, low, high))
    return ((rows >= 3) & (np.maximum(lows, highs) > 0.75 * rows))[voyage]


def _check_gaps(rows: Rows, is_log: bool) -> None:
    """Within a voyage: more than an hour that a log misses, or a day without its report."""
    step_h = np.diff(rows["time"], prepend=rows["time"][:1]) / HOUR
    is_gap = step_h > (rows["hours"] + 1 if is_log else np.fmax(rows["hours"], 24) + 12)
    flag(rows, "gap", "time", is_gap & (rows["voyage"] == np.roll(rows["voyage"], 1)))
