"""A vessel's fuel, distance, hours, loading and weather, for each report or logged day."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from shaftpower_assets.columns import CONSUMERS, FUEL_LEFT_OUT, POWER
from shaftpower_assets.fuels import UNKNOWN_GRADE
from shaftpower_assets.intake.arrays import filled, positive
from shaftpower_assets.intake.inventory import VesselIntake
from shaftpower_assets.intake.operations.grades import AMOUNTS, engine_energy_gj
from shaftpower_assets.intake.pace import report_hours
from shaftpower_assets.intake.rows import Rows, as_table, blank, column, mean_draft_m, speed_of
from shaftpower_assets.intake.values.fuel import add_up, as_stored, by_grade, chosen, summed
from shaftpower_assets.messages import Message
from shaftpower_assets.schemas.rows import FUEL_BURNT, OPERATING_PERIODS, SUSPECTS
from shaftpower_assets.settings.ship import Fuel
from shaftpower_assets.storage.blobs import Blobs
from shaftpower_assets.units import UNDER_WAY_KN

_DTYPES = {"text": object, "flag": bool}


@dataclass(frozen=True)
class Operations:
    """What a ship burnt and sailed. `schemas.rows` has each table's columns.

    Each report is a period, in port too, and whether or not it trains the model. Logged time that
    no report covers makes a period for each UTC day and voyage, so periods can be summed. No fuel
    is estimated or scaled up: what was not reported, or was set aside, is NaN.
    """

    periods: pd.DataFrame = field(default_factory=lambda: OPERATING_PERIODS.arranged(None))
    fuel: pd.DataFrame = field(default_factory=lambda: FUEL_BURNT.arranged(None))
    suspects: pd.DataFrame = field(default_factory=lambda: SUSPECTS.arranged(None))
    notes: tuple[Message, ...] = ()  # what was assumed about grades

    @property
    def has_fuel_but_no_power(self) -> bool:
        return bool(self.periods["fuel_t"].count() and not self.periods[POWER].count())


def load_operations(intake: VesselIntake, blobs: Blobs) -> Operations:
    """From what `read_vessel` returned, and the blobs that it was given."""
    names = intake.tables.keys() & {"periods", "fuel", "suspects"}
    tables = {name: blobs.get_table(intake.tables[name]) for name in names}
    return Operations(**tables, notes=intake.fuel_notes)


def reported_periods(rows: Rows) -> Rows:
    """Reports as periods, with fuel in tonnes. An unstated distance is speed × steaming hours."""
    speed_kn = speed_of(rows)
    hours = report_hours(rows)
    steaming_h = filled(column(rows, "period_h"), rows["hours"] * (speed_kn > UNDER_WAY_KN))
    # A speed of zero is a day in port, unless the engine worked: then it was not filled in.
    is_driven = (column(rows, POWER) > 0) | (summed(rows, "fuel_t") > 0)
    steaming_h[(speed_kn == 0) & ~is_driven] = 0
    steaming_nm = np.where(steaming_h == 0, 0, steaming_h * positive(speed_kn))
    periods = {n: rows[n] for n in rows if n in OPERATING_PERIODS.kinds or n == FUEL_LEFT_OUT} | {
        "source": np.full(len(hours), "report", object),
        "report_h": hours,
        "steaming_h": steaming_h,
        "distance_nm": filled(column(rows, "distance_nm"), steaming_nm),
        "steaming_distance_nm": steaming_nm,
        "passage_h": steaming_h,
        "passage_nm": steaming_nm,
        "draft_m": mean_draft_m(rows),
    }
    for consumer, (amount, flow) in CONSUMERS.items():
        burning_h = steaming_h if consumer == "main_engine" else hours
        flowed = {grade: kg_h * burning_h / 1000 for grade, kg_h in by_grade(rows, flow).items()}
        is_blank = np.isnan(summed(rows, amount))
        periods |= as_stored(amount, chosen(is_blank, flowed, by_grade(rows, amount)))
    return periods | {"crew_fuel_t": summed(periods, "fuel_t")}


def periods_table(periods: Rows, burnt: Rows, fuel: Fuel) -> pd.DataFrame:
    """`OPERATING_PERIODS`, with each consumer's fuel summed over its grades."""
    count = len(periods["time"])
    tonnes = {name: summed(periods, name) for name in AMOUNTS.values()}
    stated_t = tonnes.pop("total_fuel_t")
    # The main engine's fuel alone is no total, nor is one that lacks it at sea.
    is_whole = ~np.isnan(tonnes["auxiliary_fuel_t"]) & np.isnan(column(periods, FUEL_LEFT_OUT))
    is_whole &= ~np.isnan(tonnes["fuel_t"]) | (periods["steaming_h"] == 0)
    total_t = np.fmax(stated_t, add_up(list(tonnes.values())))
    total_t = np.where(is_whole | ~np.isnan(stated_t), total_t, np.nan)
    main_grade = blank(object, count)
    order = np.argsort(burnt["fuel_t"], kind="stable")  # so that the largest is written last
    main_grade[burnt["period"][order]] = burnt["grade"][order]
    main_grade[main_grade == UNKNOWN_GRADE] = None
    rows = periods | tonnes
    rows |= {"period": np.arange(count), "total_fuel_t": total_t, "fuel_type": main_grade}
    rows["co2_t"] = np.bincount(burnt["period"], burnt["co2_t"], count) + 0 * total_t
    rows["fuel_energy_gj"] = engine_energy_gj(periods, fuel)
    # Each column is of its kind, even where it is absent or has no values.
    kinds = OPERATING_PERIODS.kinds
    table = {n: column(rows, n, _DTYPES.get(kind, float)) for n, kind in kinds.items()}
    return as_table(table | {n: pd.array(table[n], "str") for n in kinds if kinds[n] == "text"})
