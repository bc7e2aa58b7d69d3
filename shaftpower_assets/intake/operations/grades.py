"""Fuel by consumer and grade, with its energy and CO₂."""

from collections import defaultdict

import numpy as np
import pandas as pd

from shaftpower_assets.columns import CONSUMERS
from shaftpower_assets.fuels import UNKNOWN_GRADE, USUAL_ENERGY_MJ_PER_KG
from shaftpower_assets.intake.rows import Rows, column
from shaftpower_assets.intake.values.fuel import by_grade, summed
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.ship import Fuel

AMOUNTS = {consumer: amount for consumer, (amount, _) in CONSUMERS.items()}


def engine_energy_gj(rows: Rows, fuel: Fuel) -> np.ndarray:
    """The energy in the main engine's fuel, by which grades can be compared."""
    energy_gj = 0 * summed(rows, "fuel_t")
    for grade, tonnes in _tonnes_by_grade(rows, "fuel_t", fuel).items():
        energy_gj += tonnes * (fuel.grade(grade).energy_mj_per_kg or USUAL_ENERGY_MJ_PER_KG)
    return energy_gj


def fuel_burnt(periods: Rows, fuel: Fuel) -> Rows:
    """`FUEL_BURNT`. What a stated total holds beyond its consumers' fuel is `unassigned`."""
    tonnes = {name: _tonnes_by_grade(periods, amount, fuel) for name, amount in AMOUNTS.items()}
    totals = tonnes.pop("total")
    assigned = {grade: sum(own.get(grade, 0) for own in tonnes.values()) for grade in totals}
    rest = {grade: np.fmax(totals[grade] - assigned[grade], 0) for grade in totals}
    beyond_t = sum(totals.values()) - sum(t for own in tonnes.values() for t in own.values())
    share = np.fmax(beyond_t, 0) / np.fmax(sum(rest.values()), 1e-9)
    tonnes["unassigned"] = {grade: own * share for grade, own in rest.items()}

    keys = sorted((consumer, grade) for consumer in tonnes for grade in tonnes[consumer])
    matrix = np.array([tonnes[c][g] for c, g in keys]).reshape(len(keys), len(periods["time"])).T
    period, key = np.nonzero(np.abs(matrix) > 1e-9)
    consumer, grade = np.array(keys, object).reshape(-1, 2)[key].T
    factors = np.array([fuel.grade(name).co2_t_per_t for _, name in keys], float)
    burnt = {"period": period, "consumer": consumer, "grade": grade, "fuel_t": matrix[period, key]}
    return burnt | {"co2_t": burnt["fuel_t"] * factors[key]}


def _tonnes_by_grade(rows: Rows, amount: str, fuel: Fuel) -> Rows:
    """Tonnes, with a blank as zero. An unnamed grade is the row's `fuel_type`, else the ship's."""
    tonnes: Rows = defaultdict(lambda: np.zeros(len(rows["time"])))
    for grade, stated_t in by_grade(rows, amount).items():
        if grade != UNKNOWN_GRADE:
            tonnes[grade] += np.nan_to_num(stated_t)
            continue
        codes, types = pd.factorize(column(rows, "fuel_type", object))
        for code, named in enumerate([UNKNOWN_GRADE, *types], start=-1):
            own = fuel.grade().name if named == UNKNOWN_GRADE else named
            tonnes[own] += np.nan_to_num(stated_t) * (codes == code)
    return dict(tonnes)


def assumptions(burnt: Rows, fuel: Fuel) -> tuple[Message, ...]:
    grades = [fuel.grade(name) for name in sorted(set(burnt["grade"]))]
    assumed = (grade for grade in grades if grade.taken_as)
    notes = [say("record.taken_as", grade=grade.name, taken_as=grade.taken_as) for grade in assumed]
    for name in (grade.name for grade in grades if grade.co2_t_per_t is None):
        code = "record.no_grade" if name == UNKNOWN_GRADE else "record.no_co2_factor"
        notes.append(say(code, grade=name))
    if "unassigned" in set(burnt["consumer"]) and len(grades) > 1:
        notes.append(say("record.total_as_fuel_type"))
    return tuple(notes)
