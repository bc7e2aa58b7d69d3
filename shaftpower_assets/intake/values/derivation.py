"""The measurements that a file does not hold itself, worked out from what it does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shaftpower_assets.columns import DURATIONS, FUEL_LEFT_OUT, GIVE_POWER, MEASUREMENTS, SPEEDS
from shaftpower_assets.fuels import GRADES, UNKNOWN_GRADE
from shaftpower_assets.intake.arrays import positive, typical
from shaftpower_assets.intake.columns.reading import Reading
from shaftpower_assets.intake.pace import LONGEST_REPORT, nearest, under_way
from shaftpower_assets.intake.rows import Rows
from shaftpower_assets.intake.values.cells import Values
from shaftpower_assets.intake.values.fuel import FUEL_RATE, by_grade, summed
from shaftpower_assets.messages import say
from shaftpower_assets.settings.ship import Fuel
from shaftpower_assets.units import HOUR

POWER, _TORQUE, _ENERGY = GIVE_POWER
_RPM = "shaft_speed_rpm"
_CURRENT = "current_speed_ms"
_CURRENT_DIRECTIONS = {"current_towards_deg", "current_angle_deg"}


def without_redundant(readings: list[Reading], fill_gaps: bool) -> list[Reading]:
    """Drop what would only derive a column that the file has, so that nobody is asked about it."""
    have = {reading.column for reading in readings}
    spare = {"shaft_revolutions"} if _RPM in have else {_TORQUE}
    if not have & {*DURATIONS}:
        spare.add(_ENERGY)
    if not fill_gaps:
        spare.update([way for way in GIVE_POWER if way in have - spare][1:])
        spare.update(["log_distance_nm"] if have & set(SPEEDS) else [])
    if have & _CURRENT_DIRECTIONS and _CURRENT in have:
        spare.add("following_current_ms")
    return [reading for reading in readings if reading.column not in spare]


def derive(values: Values, momentary: Sequence[str], doubts_hours: bool) -> Rows:
    """The columns that a parsed file keeps. Each that is worked out adds to `values.notes`.

    For the `momentary` columns, which may be one instant's reading, the period's mean comes first.
    `doubts_hours` keeps anything from being divided by them.
    """
    have = values.columns
    kept = (*MEASUREMENTS, "report_h", "distance_nm", FUEL_LEFT_OUT)
    columns = {name: have[name] for name in have if name in kept or ":" in name}

    def fill(name: str, derived: np.ndarray, note: str = "") -> None:
        measured = columns.get(name, np.full(len(derived), np.nan))
        is_better = (derived > 0) & (name in momentary)
        is_derived = ~np.isnan(derived) & (np.isnan(measured) | is_better)
        columns[name] = np.where(is_derived, derived, measured)
        if note and is_derived.any():
            values.notes.append(say(f"values.{note}"))

    if "report_h" in have and (momentary or "period_h" not in have):
        fill("period_h", have["report_h"])
    hours = positive(columns["period_h"]) if "period_h" in columns and not doubts_hours else None
    torque, rpm = _by_shaft(values, _TORQUE), _by_shaft(values, _RPM)
    if torque and len(torque) == len(rpm):
        # P = 2π Q n / 60 in kW, with Q in kNm and n in rpm.
        fill(POWER, np.multiply(torque, rpm).sum(axis=0) * np.pi / 30, "from_torque")
    if hours is not None:
        if _ENERGY in have:
            fill(POWER, have[_ENERGY] / hours, "from_work")
        if "shaft_revolutions" in have:
            fill(_RPM, have["shaft_revolutions"] / hours / 60)
        for distance, speed in zip(("distance_nm", "log_distance_nm"), SPEEDS, strict=True):
            if distance in have and (momentary or values.speed_kn is None):
                fill(speed, have[distance] / hours, "from_distance")
    along = have.get("following_current_ms")
    if along is None and _is_signed_current(have):
        along = have[_CURRENT]
        values.notes.append(say("values.signed_current"))
    if along is not None:
        columns[_CURRENT] = np.abs(along)
        columns["current_angle_deg"] = np.where(along < 0, 180.0, along * 0)
    if np.isnan(columns.get(POWER, np.nan)).all():
        if by_grade(have, FUEL_RATE):
            columns[FUEL_RATE] = summed(have, FUEL_RATE)
        elif by_grade(have, "fuel_t") and not doubts_hours:
            hours = _hours_between(values) if hours is None else hours
            if hours is not None:
                columns[FUEL_RATE] = 1000 * summed(have, "fuel_t") / hours
                values.notes += [] if "period_h" in columns else [say("values.no_hours")]
    return columns


def _by_shaft(values: Values, column: str) -> list[np.ndarray]:
    headers = values.of(column)[0].headers if column in values.columns else ()
    return [values.by_header[header] for header in headers]


def _hours_between(values: Values) -> np.ndarray | None:
    """Distance over speed, else the time since the row before. A first row keeps the usual pace."""
    rows = values.rows
    hours = np.where(rows.elapsed_h * HOUR <= LONGEST_REPORT, rows.elapsed_h, np.nan)
    if rows.is_log or abs(typical(hours) - 24) <= 1:
        is_first = rows.previous < 0
        is_first[rows.previous[np.abs(hours / rows.step_h - 1) > 0.05]] = False
        hours = np.where(is_first, rows.step_h, hours)
    if "distance_nm" in values.columns and values.speed_kn is not None:
        steamed = values.columns["distance_nm"] / under_way(values.speed_kn)
        hours = np.where(steamed > 0, steamed, hours)
    return None if np.isnan(hours).all() else hours


def _is_signed_current(have: Rows) -> bool:
    """Whether currents with no direction are negative too often for that to be a slip."""
    if _CURRENT not in have or have.keys() & _CURRENT_DIRECTIONS:
        return False
    adverse = np.count_nonzero((have[_CURRENT] < 0) & (have[_CURRENT] > -4))
    return bool(adverse > 0.05 * np.count_nonzero(np.abs(have[_CURRENT]) > 0))


def power_from_fuel(rows: Rows, fuel: Fuel) -> np.ndarray:
    """Power in kW. Kept apart from parsing, for ships that share a file each have their own SFOC.

    Each grade counts by its energy, against that of the `type` that the SFOC is for. Without a
    `type`, the SFOC is taken to hold for every oil alike, and other fuels are set against HFO.
    """
    reference = fuel.grade().energy_mj_per_kg or GRADES["HFO"].energy_mj_per_kg or np.nan

    def energy_ratio(name: str | None) -> float:
        grade = fuel.grade(name or UNKNOWN_GRADE)
        is_alike = grade.is_oil and not (fuel.type or name in fuel.grades)
        return 1.0 if is_alike else (grade.energy_mj_per_kg or reference) / reference

    weighted, total = np.zeros((2, len(rows[FUEL_RATE])))
    for grade, amounts in (by_grade(rows, FUEL_RATE) or by_grade(rows, "fuel_t")).items():
        ratios = np.array(energy_ratio(grade))
        if grade == UNKNOWN_GRADE and "fuel_type" in rows:
            codes, types = pd.factorize(rows["fuel_type"])
            ratios = np.array([*map(energy_ratio, types), ratios])[codes]
        weighted += np.nan_to_num(amounts) * ratios
        total += np.nan_to_num(amounts)
    energy = np.divide(weighted, total, out=np.ones(len(total)), where=total > 0)
    return 1000 * rows[FUEL_RATE] * energy / (fuel.sfoc_g_per_kwh or np.nan)


def align_tags(values: Values) -> np.ndarray:
    """Give each reading of power the nearest reading of every other tag, within its usual step.

    Returns which rows were merged into others. Tags that share most of their times are not moved.
    """
    rows = values.rows
    is_merged = np.zeros(len(rows.utc), bool)
    known = {name: ~np.isnan(column) for name, column in values.columns.items()}
    leader = POWER if POWER in known else max(known, key=lambda n: known[n].sum(), default="")
    times = rows.utc.view("int64")
    apart = [name for name in known if 2 * np.sum(known[name] & known[leader]) < known[name].sum()]
    for name in apart:
        aligned = np.full(len(times), np.nan)
        for ship in np.unique(rows.ships):
            order = rows.order[rows.ships[rows.order] == ship]
            wanted = order[known[leader][order]]
            given = order[known[name][order]]
            given = given[np.diff(times[given], append=-1) != 0]
            places = nearest(times[wanted], times[given])
            aligned[wanted] = np.append(values.columns[name][given], np.nan)[places]
        values.columns[name] = aligned
        is_merged |= known[name] & ~known[leader]
    return is_merged
