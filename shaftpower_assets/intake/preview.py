"""One file read on its own, as `check`, `init` and `predict` need it. Nothing is stored."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, MEASUREMENTS, POWER
from shaftpower_assets.errors import InputError
from shaftpower_assets.intake.arrays import filled
from shaftpower_assets.intake.inbox import Refused, read_bytes
from shaftpower_assets.intake.inspection import Inspection
from shaftpower_assets.intake.inventory import now
from shaftpower_assets.intake.opening import OpenFile, sources_for
from shaftpower_assets.intake.pace import period_hours
from shaftpower_assets.intake.parsing import parse, without_stray_dates
from shaftpower_assets.intake.quality import depths
from shaftpower_assets.intake.quality.flags import FLAG, RULES, gather, is_set_aside
from shaftpower_assets.intake.quality.validation import apply_flags
from shaftpower_assets.intake.record import views
from shaftpower_assets.intake.record.extracts import summarise, timed_rows
from shaftpower_assets.intake.record.roles import Feed, is_log_among
from shaftpower_assets.intake.record.ship_record import ShipRecord, check_record, settle_record
from shaftpower_assets.intake.record.voyage_rows import voyage_rows
from shaftpower_assets.intake.rows import as_arrays, column
from shaftpower_assets.intake.values.derivation import power_from_fuel
from shaftpower_assets.intake.values.fuel import FUEL_RATE, fuel_sums
from shaftpower_assets.settings.vessel import VesselSettings


class Preview:
    """Unless the file `is_record`, its rows may be plans, and their dates any."""

    def __init__(self, found: Inspection, settings: VesselSettings, is_record: bool = True) -> None:
        self.fuel = settings.fuel
        self.read = parse(found)
        if is_record:
            self.read = without_stray_dates(self.read, None if settings.simulated else now())
        rows = self.read.rows
        # In file order, with `row`, and the `outcome` of any that is left out.
        self.rows = rows.assign(
            voyage=pd.array(rows.get("voyage", [None] * len(rows)), "str"),
            period_h=rows.get("period_h", np.nan),
            outcome=np.where(rows["time"].isna(), "unreadable row", ""),
        )
        if FUEL_RATE in rows and self.fuel.sfoc_g_per_kwh:
            self.rows[POWER] = power_from_fuel(as_arrays(rows), self.fuel)
        timed = rows.dropna(subset="time")
        names = timed["vessel"] if "vessel" in timed else np.zeros(len(timed))
        ships = timed.groupby(names, observed=True, dropna=False)
        self.records = [self._settle(ship) for _, ship in ships]

    def _settle(self, ship: pd.DataFrame) -> ShipRecord:
        """One ship's record. It gives the ship's rows their voyages, hours and outcomes."""
        table = timed_rows(ship)
        arrays = as_arrays(table)
        extract = summarise("preview", None, arrays, replace(self.read, rows=ship))
        is_log = is_log_among([extract], [extract])
        feed = Feed(file="", arrival=0, extract=extract, is_log=is_log, has_power=True)
        record = settle_record([feed], [arrays])
        settled = record.sources[0].rows
        at = np.searchsorted(settled["time"], arrays["time"])
        names = pd.array([voyage.name for voyage in record.voyages], "str")
        self.rows.loc[table.index, "voyage"] = names[settled["voyage"][at]]
        hours = filled(column(arrays, "period_h"), period_hours(settled, is_log)[at])
        self.rows.loc[table.index, "period_h"] = hours
        for lost in record.sources[0].replaced:
            self.rows.loc[self.rows["row"].searchsorted(lost["row"]), "outcome"] = lost["outcome"]
        return record

    def check(self) -> tuple[pd.DataFrame, dict[str, int], int]:
        """The findings, the rows that would be dropped by outcome, and how many would be kept."""
        findings = [self.read.findings]
        dropped = Counter(self.rows["outcome"][self.rows["outcome"] != ""])
        kept = 0
        for record in self.records:
            check_record(record, self.fuel)
            operations, found = views.operations(record, self.fuel)
            findings.append(views.findings(record, found))
            for voyage in voyage_rows(record, operations.periods):
                validated = apply_flags(voyage.table().assign(voyage=voyage.name))
                dropped.update(dict(validated.accounting.to_numpy().tolist()))
                kept += len(validated.rows)
        return gather(map(as_arrays, findings), ["row", "time"]), dict(dropped), kept

    def as_read(self) -> pd.DataFrame:
        """The vocabulary's columns, and a `problem` that is empty for a sound row.

        Only ranges are checked, unless `check` has been called.
        """
        rows = self.rows
        problems = rows["outcome"].copy()
        values = {name: rows[name].to_numpy() for name in MEASUREMENTS if name in rows}
        for settled, name in product((record.sources[0].rows for record in self.records), values):
            flags = column(settled, name + FLAG, "int8")
            for code in np.unique(flags[is_set_aside(flags)]):
                problems[rows["row"].isin(settled["row"][flags == code])] = f"{RULES[code]}: {name}"
        unread = {}
        for row, rule, field in self.read.findings[["row", "rule", "field"]].to_numpy():
            unread[row] = f"{rule}: {field}" if field in COLUMNS and field != "time" else rule
        problems = rows["row"].map(unread).astype(object).fillna(problems)
        values = depths.with_depth_from_surface(values, depths.is_from_keel(values))
        values = {name: values[name] for name in MEASUREMENTS if name in values}
        values |= {name: rows[name] for name in ("report_h", "distance_nm") if name in rows}
        values |= fuel_sums(as_arrays(rows))
        labels = {n: rows[n].astype("str") for n in ("fuel_type", "loading", "vessel") if n in rows}
        return rows[["time", "voyage"]].assign(**values, **labels, problem=problems.astype("str"))


def inspect_file(file: Path | bytes, settings: VesselSettings) -> Inspection:
    """`file` is its path or its content."""
    path = file.absolute() if isinstance(file, Path) else Path()
    name = path.as_posix()
    sources = settings.sources
    if isinstance(file, bytes) or ("inbox" not in path.parts and not sources_for(name, sources)):
        # Away from the inbox a file's path says nothing, so its headers choose the source.
        anywhere = {"files": ("*",), "inherited": True}
        sources = {key: s.model_copy(update=anywhere) for key, s in sources.items() if s.headers}
    content = file if isinstance(file, bytes) else read_bytes(file)
    return Inspection(OpenFile(content, name, sources))


def read_rows(file: Path | bytes, settings: VesselSettings) -> pd.DataFrame:
    """Every row of one file, in file order and before any filter. It needs no power."""
    with named(file):
        return Preview(inspect_file(file, settings), settings, is_record=False).as_read()


@contextmanager
def named(file: Path | bytes) -> Iterator[None]:
    """Turn a refusal into an error that names its file."""
    try:
        yield
    except Refused as error:
        name = str(file) if isinstance(file, Path) else "The table"
        raise InputError(name, error.message) from None
