"""`shaftpower check`: show how one file is read, and its reports' verdicts. It stores nothing."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from rich.table import Column, Table

from shaftpower_assets.cli.terminal import console, echo, printable
from shaftpower_assets.columns import COLUMNS, POWER
from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.intake.formats.raw_table import shown_row
from shaftpower_assets.intake.inbox import read_bytes
from shaftpower_assets.intake.inspection import Inspection
from shaftpower_assets.intake.parsing import shortfall
from shaftpower_assets.intake.preview import Preview, inspect_file, named
from shaftpower_assets.intake.side_tables import holds_events, read_side_table
from shaftpower_assets.intake.tables import side_table_kind
from shaftpower_assets.intake.values.fuel import FUEL_RATE
from shaftpower_assets.intake.weather.netcdf import holds_grid
from shaftpower_assets.messages import Message, say
from shaftpower_assets.reporting.exports import csv_bytes
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.folder import DataFolder
from shaftpower_assets.units import HOUR

_LISTED_VOYAGES = 60
_LISTED_REPORTS = 10
_EXAMPLES_OF_A_RULE = 3
# A file alone has too few witnesses, and may blame another cell than the ship's record does.
_JUDGED_BY_HISTORY = ("fuel does not fit the work", "probable typing error", "cells disagree")
_LISTS = {"trials": "points", "port_calls": "port calls"}
_MINUTE = "%Y-%m-%d %H:%M"


def check_file(
    path: Path, settings: VesselSettings, as_csv: bool, ship: tuple[DataFolder, str] | None = None
) -> int:
    """The status is 1 if the file would be refused, or its voyages left out.

    With the `ship`'s data folder and name, the reports are judged against its stored ones.
    """
    with named(path):
        if holds_grid(path):
            return _show_grids(path, as_csv)
        if kind := side_table_kind(path.absolute().as_posix(), settings.events.files):
            return _show_side_table(path, kind, settings, as_csv)
        found = inspect_file(path, settings)
        if holds_events(found):
            return _show_side_table(path, "events", settings, as_csv)
        if not as_csv:
            _show_columns(found)
        shown = Preview(found, settings)
    lack = shortfall(shown.rows, found)
    # One of several declared sources may be there only to add columns to another.
    is_supplement = found.file.source_name and len(settings.sources) > 1
    faults: list[Message | str] = [lack] if lack and not is_supplement else []
    if as_csv:
        shown.check()
        sys.stdout.buffer.write(csv_bytes(shown.as_read()))
    else:
        verdicts, is_judged = _verdicts(path, settings, *ship) if ship else ([], False)
        faults += _show_rows(shown, _JUDGED_BY_HISTORY if is_judged else ())
        if lack and is_supplement:
            echo(say("check.supplement"))
        for line in verdicts:
            echo(line)
    for fault in faults:
        echo(f"{path}: {fault}", stderr=True)
    return 1 if faults else 0


def _verdicts(
    path: Path, settings: VesselSettings, folder: DataFolder, vessel: str
) -> tuple[list[Message | str], bool]:
    """The lines to print, and whether the ship has a record to judge by."""
    from shaftpower_assets.incremental.dry_run import with_one_more_file
    from shaftpower_assets.performance.daily.verdicts import judge

    try:
        operations, name = with_one_more_file(folder, vessel, settings, path)
    except NotEnoughData as lack:
        return [lack.message], False
    days = judge(operations.periods, operations.suspects).days
    latest = days[days["file"] == name].tail(_LISTED_REPORTS).itertuples()
    lines = (f"  {day.time:{_MINUTE}}  {day.verdict:5}  {day.reason}" for day in latest)
    return [say("check.verdicts", vessel=vessel), *lines], True


def _show_side_table(path: Path, kind: str, settings: VesselSettings, as_csv: bool) -> int:
    rows = read_side_table(read_bytes(path), kind, settings.events)
    if kind == "events":
        rows = [
            {"date": str(event.day), "event": event.kind, "vessel": ship or "", "cost": event.cost}
            for ship, event in rows
        ]
    return _show_list(_LISTS.get(kind, kind), map(dict, rows), as_csv)


def _show(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    columns = (Column(header, overflow="fold") for header in headers)
    table = Table(*columns, title=title, title_justify="left", box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    if table.row_count:
        screen = console()
        screen.width = screen.width if screen.is_terminal else 200
        screen.print(table, "")


def _show_list(name: str, rows: Iterable[Mapping[str, object]], as_csv: bool) -> int:
    table = pd.DataFrame(rows)
    if as_csv:
        sys.stdout.buffer.write(csv_bytes(table))
    else:
        _show(name.capitalize(), list(table), table.astype(object).fillna("").to_numpy())
        echo(f"{len(table):,} {name}.")
    return 0


def _show_grids(path: Path, as_csv: bool) -> int:
    from shaftpower_assets.intake.weather.grids import survey

    grids, notes = survey(path)
    rows = [
        {
            "variable": f"{grid.member}: {variable}".removeprefix(": "),
            "read as": field,
            "from (UTC)": f"{pd.Timestamp(grid.start, unit='us'):{_MINUTE}}",
            "to": f"{pd.Timestamp(grid.end, unit='us'):{_MINUTE}}",
            "every": f"{grid.step / HOUR:g} h",
            "latitudes": f"{grid.south_deg:.2f}° to {grid.north_deg:.2f}°",
            "longitudes": f"{grid.west_deg:.2f}° to {grid.west_deg + grid.width_deg:.2f}°",
            "spacing": f"{grid.spacing_deg:g}°",
        }
        for grid in grids
        for field, variable in grid.variables.items()
    ]
    _show_list("weather variables", rows, as_csv)
    for note in notes:
        echo(note, stderr=as_csv)
    return 0


def _show_columns(found: Inspection) -> None:
    source = found.file.source_name
    rules = list(filter(None, [source and f"[sources.{source}]", found.file.layout.name]))
    echo(say("check.read_by", rules=rules or [say("check.headers")]))
    labels = [reading for reading in found.readings if COLUMNS[reading.column].is_label]
    rows = [(label.header, label.column, "", "", "", "") for label in labels]
    for reading in found.values.readings:
        values = found.values.combined(reading)
        unit = COLUMNS[reading.column].unit
        known = values[~np.isnan(values)]
        extent = f"{known.min():.6g} to {known.max():.6g} {unit}" if len(known) else "empty"
        how = ("undecided", "") if reading.question else (reading.unit, reading.basis)
        headers = " + ".join(reading.headers)
        rows.append((headers, reading.column, *how, extent, f"{len(values) - len(known):,}"))
    _show("Columns", ["header", "read as", "unit", "unit from", "range", "missing"], rows)
    if found.unused_headers:
        echo(say("check.ignored", headers=", ".join(found.unused_headers)))


def _show_rows(shown: Preview, omitted_rules: Sequence[str]) -> list[str]:
    """Print the voyages, findings and counts. Returns the faults that need a setting."""
    rows = shown.rows
    if POWER in rows and FUEL_RATE in shown.read.rows:
        echo(say("check.derived_power"))
    for note in shown.read.notes:
        echo(f"{note}\n")
    keys = [key for key in ("vessel", "voyage") if key in rows]
    voyages = rows.groupby(keys, observed=True)["time"].agg(["count", "min", "max"]).reset_index()
    voyages = voyages[voyages["count"] > 0].sort_values([*keys[:-1], "min"])
    for edge in ("min", "max"):
        voyages[edge] = voyages[edge].dt.strftime(_MINUTE)
    listed = voyages.head(_LISTED_VOYAGES).to_numpy()
    _show(f"Voyages: {len(voyages):,}", [*keys, "rows", "from (UTC)", "to"], listed)

    findings, dropped, kept = shown.check()
    for rule, group in findings[~findings["rule"].isin(omitted_rules)].groupby("rule"):
        examples = group.sort_values("row").head(_EXAMPLES_OF_A_RULE)
        is_one_action = group["action"].nunique() == 1 < len(group)
        echo(f"{rule}: {len(group):,}. {group['action'].iloc[0] if is_one_action else ''}")
        for example in examples.itertuples():
            own_action = "" if is_one_action else f". {example.action}"
            echo(f"  row {shown_row(example.row)}: {example.field} {example.value}{own_action}")
    _show("\nWould be dropped", ["rule", "rows"], dropped.items())
    echo(say("check.counts", read=len(rows), kept=kept))
    return list(findings["action"][findings["rule"] == "speeds disagree"].unique())
