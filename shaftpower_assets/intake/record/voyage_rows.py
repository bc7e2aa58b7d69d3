"""The record's rows to model, voyage by voyage. Each is stored under a hash of its content."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from shaftpower_assets.columns import MEASUREMENTS, POWER, SPEEDS
from shaftpower_assets.intake.arrays import filled, runs
from shaftpower_assets.intake.inventory import Voyage
from shaftpower_assets.intake.quality.flags import FLAG, RULES, usable
from shaftpower_assets.intake.record.extracts import ExtractStore
from shaftpower_assets.intake.record.joining import joined_columns
from shaftpower_assets.intake.record.ship_record import SettledRows, ShipRecord, whole_days
from shaftpower_assets.intake.rows import Rows, as_table, column, microseconds, moment_of, take
from shaftpower_assets.schemas.rows import ASSUMED_HOURS, SPECIFIC_FUEL
from shaftpower_assets.storage.fingerprint import table_fingerprint

_VOYAGE_COLUMNS = ("time", *MEASUREMENTS, SPECIFIC_FUEL, ASSUMED_HOURS)
_RULES = pd.CategoricalDtype(RULES[1:])
_SHORTEST_SFOC_H = 6  # in less, manoeuvring takes too much of the fuel


@dataclass(frozen=True)
class VoyageRows:
    """One voyage's measurements as received, with their flags."""

    name: str
    rows: Rows
    is_log: bool
    measured: list[str]  # those of its columns that come from instruments

    @cached_property
    def rows_hash(self) -> str:
        return table_fingerprint(self.rows, self.name)

    def table(self) -> pd.DataFrame:
        flags = {name: own for name, own in self.rows.items() if name.endswith(FLAG)}
        rules = {n: pd.Categorical.from_codes(own - 1, dtype=_RULES) for n, own in flags.items()}
        return as_table(self.rows | rules)

    def stored(self, store: ExtractStore, rows_hash: str | None = None) -> Voyage:
        """Store the rows if they are new; unless others, of `rows_hash`, are stored for them."""
        start, end = map(moment_of, self.rows["time"][[0, -1]])
        extent = {"rows": len(self.rows["time"]), "start": start, "end": end}
        voyage = Voyage(name=self.name, rows_hash=rows_hash or self.rows_hash, **extent)
        if not rows_hash and voyage.blob_name not in store.stored:
            store.blobs.put_table(voyage.blob_name, self.table())
        return voyage


def voyage_rows(record: ShipRecord, periods: pd.DataFrame) -> list[VoyageRows]:
    """The voyages to model, in order. None depends on which columns the others have."""
    voyages = []
    for source in (source for source in record.sources if source.rows["is_modelled"].any()):
        rows = _modelled(source, record)
        rows["period_h"] = filled(column(rows, "period_h"), rows["hours"])
        if "period_h" + FLAG in rows:
            rows[ASSUMED_HOURS] = np.where(rows["period_h" + FLAG] > 0, rows["hours"], np.nan)
        rows[SPECIFIC_FUEL] = _specific_fuel(rows, periods)
        rows |= {name: column(rows, name) for name in (POWER, SPEEDS[0])}
        names = [name for name in _VOYAGE_COLUMNS if name in rows]
        is_given = {name: ~np.isnan(rows[name]) | (name == POWER) for name in names}
        is_given |= {n + FLAG: rows[n + FLAG] > 0 for n in names if n + FLAG in rows}
        for part in runs(rows["voyage"]):
            has = {name: given[part].any() for name, given in is_given.items()}
            has[SPEEDS[0]] |= not has.get(SPEEDS[1])
            own = {name: rows[name][part] for name in has if has[name]}
            name = record.voyages[rows["voyage"][part.start]].name
            measured = [n for n in source.measured if n in own]
            voyages.append(VoyageRows(name, own, source.is_log, measured))
    return sorted(voyages, key=lambda voyage: voyage.rows["time"][0])


def _specific_fuel(rows: Rows, periods: pd.DataFrame) -> np.ndarray:
    fuel_gj, power_kw, hours = periods[["fuel_energy_gj", POWER, "steaming_h"]].to_numpy().T
    work_kwh = np.where((hours >= _SHORTEST_SFOC_H) & (power_kw > 0), power_kw * hours, np.nan)
    # Of one date's reports, the longest is the one that is modelled.
    order = np.lexsort((-hours, microseconds(periods)))
    at = np.searchsorted(microseconds(periods), rows["time"]).clip(max=len(order) - 1)
    mj_per_kwh = (1000 * fuel_gj / work_kwh).round(4)[order][at]
    return np.where(column(rows, "is_by_fuel", bool), np.nan, mj_per_kwh)


def _modelled(source: SettledRows, record: ShipRecord) -> Rows:
    """Reports without power, such as a weather service's, add their columns to those with."""
    if source.rows["is_modelled"].all():
        return dict(source.rows)
    rows = take(source.rows, source.rows["is_modelled"])
    others = whole_days(usable(take(source.rows, ~source.rows["has_power"])))
    if len(others["time"]):
        rows |= joined_columns(rows, [others], False, record.voyages)
    return rows
