"""A ship's rows as the positive numbers that the relations speak of."""

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, DRAFTS, POSITION, SPEEDS
from shaftpower_assets.fuels import USUAL_ENERGY_MJ_PER_KG
from shaftpower_assets.intake.arrays import filled, positive
from shaftpower_assets.intake.crosscheck.relations import ALWAYS, DISTANCE, HOURS, MEAN, UNDER_WAY
from shaftpower_assets.intake.rows import microseconds
from shaftpower_assets.units import AT_SEA_KN, HOUR

_RELATED = {name for relation in (*UNDER_WAY, *ALWAYS) for name in relation.exponents}
_CELLS = [name for name, column in COLUMNS.items() if name in _RELATED and not column.is_label]
_EARTH_RADIUS_NM = 3440.065
_CLOCK_CHANGE_H = 1.0
_SETTLED_H = 12.0  # a shorter report is mostly manoeuvring, and as loose as part of a day
_BEAUFORT_7 = {"wind_speed_ms": 15.5, "wave_height_m": 4.0}
_MOST_BY_CARGO = 5  # the factor by which a port call can change a draft, even the forward one
_UNKNOWN_WEATHER = 0.5  # about Beaufort 5


def witnesses(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows' numbers, NaN unless positive, and what earlier rows say of each.

    `clock_h` is the most that can have passed since the row before, and `covered_h` the hours
    that the row's amounts built up in. `position` is the miles from the last fix, and `loading`
    the ship's usual draft in the stated condition. `weather` is 1 in Beaufort 7.
    """

    def stated(name: str) -> np.ndarray:
        return rows[name].to_numpy(float) if name in rows else np.full(len(rows), np.nan)

    cells = {name: positive(stated(name)) for name in _CELLS if name in rows}
    elapsed_h = positive(np.diff(microseconds(rows) / HOUR, prepend=np.nan))
    report_h = positive(stated("report_h"))
    hours = cells.setdefault(HOURS, report_h)
    cells["clock_h"] = elapsed_h + _CLOCK_CHANGE_H
    own_h = np.fmax(np.minimum(elapsed_h, 24), np.fmin(hours, cells["clock_h"]))
    cells["covered_h"] = np.fmax(filled(report_h, own_h), _SETTLED_H)
    energy = positive(stated("fuel_energy_gj")) / positive(stated("fuel_t"))
    cells["mj_per_kg"] = filled(energy, USUAL_ENERGY_MJ_PER_KG)
    severity = np.fmax(*(stated(name) / size for name, size in _BEAUFORT_7.items()))
    cells["weather"] = np.nan_to_num(severity**2, nan=_UNKNOWN_WEATHER)
    miles = miles_from_last_fix(*map(stated, POSITION))
    cells["position"] = np.where(cells["covered_h"] >= elapsed_h - _CLOCK_CHANGE_H, miles, 0)
    if "loading" in rows:
        fore_m, aft_m, mean_m = (positive(stated(name)) for name in DRAFTS)
        cells[MEAN] = filled(mean_m, (fore_m + aft_m) / 2)
        by_loading = pd.Series(cells[MEAN], rows.index).groupby(rows["loading"], observed=True)
        usual_m = by_loading.transform(lambda own: own.expanding(5).median().shift())
        cells = {"loading": usual_m.to_numpy(float), **cells}  # in a tie the first cell is named
    is_unbroken = pd.Series(hours >= elapsed_h - _CLOCK_CHANGE_H, rows.index)
    if "voyage" in rows:
        is_unbroken &= rows["voyage"].eq(rows["voyage"].shift())
    is_on_passage = (is_unbroken.rolling(3).min() == 1).to_numpy()
    for draft in (name for name in DRAFTS if name in cells):
        earlier = pd.Series(cells[draft]).rolling(3).median().shift().to_numpy()
        is_beyond_cargo = np.abs(np.log(cells[draft] / earlier)) > np.log(_MOST_BY_CARGO)
        cells[f"earlier_{draft}"] = np.where(is_on_passage | is_beyond_cargo, earlier, 0)
    return pd.DataFrame({name: positive(own) for name, own in cells.items()}, rows.index)


def is_at_sea(rows: pd.DataFrame) -> np.ndarray:
    """By either speed or by the miles, since any one of them may be the wrong cell."""
    by_miles_kn = rows.get(DISTANCE, np.nan) / rows.get(HOURS, np.nan)
    return (rows.filter(SPEEDS).assign(by_miles=by_miles_kn) > AT_SEA_KN).any(axis=1).to_numpy()


def miles_from_last_fix(latitude_deg: np.ndarray, longitude_deg: np.ndarray) -> np.ndarray:
    """The great-circle distance in nm, by the haversine formula."""
    fixes = np.radians([latitude_deg, longitude_deg])
    north, east = np.diff(fixes, prepend=np.nan)
    across = np.cos(fixes[0]) * np.cos(fixes[0] - north) * np.sin(east / 2) ** 2
    return 2 * _EARTH_RADIUS_NM * np.arcsin(np.sqrt(np.sin(north / 2) ** 2 + across))
