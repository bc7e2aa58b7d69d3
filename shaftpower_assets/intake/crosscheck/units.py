"""A relation that fails on every row of a file: a wrong unit, a rate for an amount, a counter."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, FLOW_OF, POSITION, POWER, SPEEDS
from shaftpower_assets.fuels import USUAL_ENERGY_MJ_PER_KG
from shaftpower_assets.intake.arrays import positive, typical
from shaftpower_assets.intake.crosscheck import relations
from shaftpower_assets.intake.crosscheck.relations import DISTANCE, FLOW, FUEL, HOURS, Relation
from shaftpower_assets.intake.crosscheck.witnesses import miles_from_last_fix
from shaftpower_assets.intake.rows import Rows
from shaftpower_assets.units import HOUR, UNDER_WAY_KN, UNITS

_ENERGY = "shaft_energy_kwh"
_AMOUNTS = (FUEL, relations.TOTAL)
_FEWEST_ROWS = 3
_SHORTEST_PASSAGE_H = 3.0  # in a tideway the two speeds rightly differ
_SAMPLED_RUNS, _RUN_ROWS = 20, 100
# The units that columns may be in together, if not in the vocabulary's.
_OTHER_UNITS = {
    **dict.fromkeys((SPEEDS[:1], SPEEDS[1:], SPEEDS), ("m/s", "km/h")),
    (DISTANCE,): ("km",),
    (POWER,): ("MW", "W"),
    (FLOW,): ("t/h", "t/day"),
    _AMOUNTS: ("kg",),
}
_RATE_UNITS = {"t/day": 1 / 24, "t/h": 1, "kg/h": 0.001}  # in t/h
_SPEED_EXPONENTS = {DISTANCE: 1, _ENERGY: 3, FUEL: 3, relations.TOTAL: 3}
_READ = (*SPEEDS, *POSITION, *_SPEED_EXPONENTS, HOURS, "report_h", POWER, FLOW)


@dataclass(frozen=True)
class Misreading:
    """A column, and how it would have to be read to fit the others."""

    column: str
    factor: float  # the right value over the value as read; NaN for a counter
    read_as: str
    unit: str
    counts: str = ""


def find_misreadings(rows: pd.DataFrame | Rows) -> list[Misreading]:
    """`rows` are one file's, in the vocabulary. Of several ships, the longest record is tried."""
    cells = _sample(rows)
    speeds = [name for name in SPEEDS if name in cells]
    slower_kn = np.fmin.reduce([np.nan * cells["time_h"], *(cells[name] for name in speeds)])
    is_under_way = slower_kn > UNDER_WAY_KN
    times_h = cells["time_h"][is_under_way]
    if len(times_h) < _FEWEST_ROWS or np.ptp(times_h) < _SHORTEST_PASSAGE_H:
        return []
    elapsed_h = np.diff(cells["time_h"], prepend=np.nan)
    stated_h = cells.get(HOURS, cells.get("report_h", np.nan))
    cells[HOURS] = np.where(stated_h > 0, stated_h, np.minimum(elapsed_h, 24))
    cells["mj_per_kg"] = np.full(len(elapsed_h), USUAL_ENERGY_MJ_PER_KG)
    if cells.keys() >= set(POSITION):
        miles = miles_from_last_fix(*(cells[name] for name in POSITION))
        if np.mean(miles[is_under_way][1:] > 0) >= 0.9:  # rounded or held fixes move in jumps
            cells["position"] = np.where(elapsed_h <= 1.05 * cells[HOURS], miles, np.nan)
    cells = {name: positive(own)[is_under_way] for name, own in cells.items()}
    return _counters(cells, speeds[0]) or _wrong_units(cells, speeds[0])


def _sample(rows: pd.DataFrame | Rows) -> Rows:
    """Runs of neighbouring rows, of one ship and in order of time."""
    times = np.asarray(rows["time"], "datetime64[us]")
    at = np.flatnonzero(~np.isnat(times))
    at = at[at % max(len(times) // _SAMPLED_RUNS, _RUN_ROWS) < _RUN_ROWS]
    if "vessel" in rows and len(at):
        ships = pd.factorize(np.asarray(rows["vessel"])[at], use_na_sentinel=False)[0]
        at = at[ships == np.bincount(ships).argmax()]
    at = at[np.argsort(times[at], kind="stable")]
    cells = {name: np.asarray(rows[name], float)[at] for name in _READ if name in rows}
    return cells | {"time_h": times[at].view("int64") / HOUR}


def _counters(cells: Rows, speed: str) -> list[Misreading]:
    """Amounts whose steps follow speed and hours far better than they do themselves."""
    found = []
    for name in (name for name in _SPEED_EXPONENTS if name in cells):
        scale = cells[HOURS] * cells[speed] ** _SPEED_EXPONENTS[name]
        amounts = _drop_nan(cells[name] / scale)
        steps = _drop_nan(np.diff(cells[name]) / scale[1:])
        if len(steps) >= 2 and steps.min() > 0 and np.diff(_drop_nan(cells[name])).min() >= 0:
            by_chance = max(2.5 if len(steps) == 2 else 1.7, (steps.max() / steps.min()) ** 3)
            if amounts.max() / amounts.min() > by_chance:
                found.append(Misreading(name, np.nan, name, "", "running_total"))
    return found


def _drop_nan(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def _wrong_units(cells: Rows, speed: str) -> list[Misreading]:
    """The change of unit that brings every failing relation within what is possible, if any."""
    hours = typical(cells[HOURS])
    # Few ships need 40 kW for each knot cubed. Between a day's fixes a ship may have turned back.
    admiralty = Relation({POWER: 1, speed: -3}, 0, (0.3, 40), is_ceiling=True)
    by_fixes = {"position": 1.0, speed: -1, HOURS: -1}
    track = Relation(by_fixes, 0, relations.POSSIBLE_SPEED_RATIOS, is_ceiling=hours > 2)
    table = [*relations.UNDER_WAY, track]
    table += accumulate(relations.FUEL_USE, relations.eliminate, initial=admiralty)
    quantiles = {}  # of each relation's ln(ratio): 10%, 50% and 90%
    for relation in table:
        if relation.exponents.keys() <= cells.keys() and np.isfinite(relation.possible[1]):
            logs = [exponent * np.log(cells[n]) for n, exponent in relation.exponents.items()]
            ratios = np.sort(_drop_nan(np.sum(logs, axis=0)))
            if (count := len(ratios)) >= _FEWEST_ROWS:
                quantiles[relation] = ratios[[count // 10, count // 2, -1 - count // 10]]

    def misfit(change: list[Misreading]) -> tuple[int, float]:
        """How many relations fail, and then how far all are from the middle of their ranges.

        A change must put a relation well inside its range, or a faulty sensor would pass for it.
        """
        failures, distance = 0, 0.0
        for relation, unchanged in quantiles.items():
            shift = sum(relation.exponents.get(m.column, 0) * np.log(m.factor) for m in change)
            least, median, most = unchanged + shift
            low, high = np.log(relation.possible)
            off_centre = abs(median - (low + high) / 2) / (high - low)
            failures += least > high or (most < low and not relation.is_ceiling)
            failures += abs(shift) > 1e-9 and off_centre > (0.5 if relation.is_ceiling else 0.3)
            distance += off_centre
        return failures, distance

    if not misfit([])[0]:
        return []
    changes = [
        [Misreading(n, UNITS[COLUMNS[n].quantity][unit] or np.nan, n, unit) for n in names]
        for names, units in _OTHER_UNITS.items()
        for unit in units
    ]
    for unit, t_h in _RATE_UNITS.items():
        changes.append([Misreading(name, t_h * hours, FLOW_OF[name], unit) for name in _AMOUNTS])
    best = min(changes, key=misfit)
    return [] if misfit(best)[0] else [one for one in best if one.column in cells]
