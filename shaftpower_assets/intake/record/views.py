"""The views of a whole checked record: its periods and fuel, its findings and its row counts."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from shaftpower_assets.columns import FUEL, POWER
from shaftpower_assets.intake.crosscheck.wording import describe
from shaftpower_assets.intake.operations.grades import assumptions, engine_energy_gj, fuel_burnt
from shaftpower_assets.intake.operations.logged import logged_periods, with_logs
from shaftpower_assets.intake.operations.periods import Operations, periods_table, reported_periods
from shaftpower_assets.intake.quality import checks, flow_meter
from shaftpower_assets.intake.quality.flags import flag, gather, list_flags, listed, usable
from shaftpower_assets.intake.record.corrections import JOINED
from shaftpower_assets.intake.record.ship_record import ShipRecord
from shaftpower_assets.intake.rows import Rows, as_arrays, column
from shaftpower_assets.settings.ship import Fuel


def operations(record: ShipRecord, fuel: Fuel) -> tuple[Operations, list[Rows]]:
    """The periods and their fuel; and the findings that are no flag in the record."""
    if not record.sources:
        return Operations(), []
    periods = {"time": np.zeros(0, int)}
    found: list[Rows] = []
    suspects = [_placed(source.suspects, source.rows) for source in record.sources]
    if record.reports:
        periods = reported_periods(_as_reported(record.reports.rows))
    if record.logs:
        logged = logged_periods(periods, [_as_reported(log.rows) for log in record.logs])
        is_faulty = flow_meter.misreads(logged, engine_energy_gj(logged, fuel))
        flag(logged, "fuel does not fit the work", "fuel_t", is_faulty)
        periods = with_logs(periods, usable(logged))
        # Only in these sums does a day's fuel meet the meter's power.
        cells = checks.cross_check(periods | {"period_h": periods["steaming_h"]}, fuel)
        cells = cells[cells["field"].isin(FUEL) & ~np.isnan(periods["logged_h"][cells.index])]
        checks.flag_suspects(periods, cells)
        suspects.append(_placed(cells, periods))
        found += [*list_flags(logged), *list_flags(periods)]
        periods = usable(periods)
    burnt = fuel_burnt(periods, fuel)
    table = periods_table(periods | _names(record, periods), burnt, fuel)
    cells = pd.concat([own for own in suspects if len(own)] or suspects[:1], ignore_index=True)
    kept = cells[~cells["set_aside"]].assign(rule="cells disagree")
    actions = [str(describe(cell)) for cell in kept.itertuples()]
    found.append(as_arrays(kept.assign(action=actions, value=[f"{v:.10g}" for v in kept["value"]])))
    cells = cells.assign(**_names(record, cells), period=table["time"].searchsorted(cells["time"]))
    burnt_table = pd.DataFrame(burnt).astype({"consumer": "str", "grade": "str"})
    return Operations(table, burnt_table, cells, assumptions(burnt, fuel)), found


def _as_reported(rows: Rows) -> Rows:
    """Power that was derived from fuel is only for the model."""
    values = usable(rows)
    if "is_by_fuel" in rows and POWER in rows:
        values[POWER] = np.where(rows["is_by_fuel"], np.nan, values[POWER])
    return values


def _placed(suspects: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    at = suspects.index.to_numpy(int)
    return suspects.assign(**{name: rows[name][at] for name in ("voyage", "file", "row")})


def _names(record: ShipRecord, places: Rows | pd.DataFrame) -> Rows:
    names = {"voyage": [v.name for v in record.voyages], "file": [f.file for f in record.feeds]}
    return {key: np.array(own, object)[np.asarray(places[key], int)] for key, own in names.items()}


def findings(record: ShipRecord, others: list[Rows]) -> pd.DataFrame:
    """`DATA_FINDINGS`: the record's, and `others` that give their places as it does."""
    found = [*others, *(table for source in record.sources for table in list_flags(source.rows))]
    for rows in _replaced(record):
        if rows["outcome"][0] != JOINED:
            found.append(listed(rows["outcome"][0], rows["field"][0], rows, rows["value"]))
    table = gather(own | _names(record, own) for own in found)
    return table.sort_values(["file", "row", "field", "rule"], ignore_index=True)


def rows_left_out(record: ShipRecord) -> list[tuple[str, str, int]]:
    """The rows received that are in no voyage's rows: their voyage, outcome and number."""
    counts = Counter({("", "unreadable row"): sum(f.extract.unreadable_rows for f in record.feeds)})
    modelled = np.zeros(len(record.voyages), bool)
    for source in record.sources:
        modelled[source.rows["voyage"][source.rows["is_modelled"]]] = True

    def count(voyages: np.ndarray, outcome: str, otherwise: str) -> None:
        for place, rows in zip(*np.unique(voyages, return_counts=True), strict=True):
            key = (record.voyages[place].name, outcome) if modelled[place] else ("", otherwise)
            counts[key] += int(rows)

    for rows in _replaced(record):
        count(rows["voyage"], rows["outcome"][0], rows["outcome"][0])
    for source in record.sources:
        rows = source.rows
        voyages = rows["voyage"][~rows["is_modelled"] & ~column(rows, "is_shorter_part", bool)]
        if source.is_log and POWER in rows:
            counts["", "log too short to replace the reports"] += len(voyages)
        else:
            count(voyages, JOINED, "outside the log")
    return [(*key, rows) for key, rows in (+counts).items()]


def _replaced(record: ShipRecord) -> Iterator[Rows]:
    """The rows that gave way, each in the voyage of the row that stands for its time."""
    for source in record.sources:
        for rows in source.replaced:
            at = np.searchsorted(source.rows["time"], rows["time"])
            yield rows | {"voyage": source.rows["voyage"][at]}
