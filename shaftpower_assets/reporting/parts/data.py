"""What became of the data: the row funnel, the findings, and whatever was left out."""

from collections import defaultdict

import pandas as pd

from shaftpower_assets.columns import MEASUREMENTS
from shaftpower_assets.features.catalogue import available
from shaftpower_assets.reporting.figures.gallery import Gallery, Picture, thinned
from shaftpower_assets.reporting.figures.ship import route
from shaftpower_assets.reporting.formats import count, heading, number
from shaftpower_assets.reporting.inputs import VesselResults
from shaftpower_assets.reporting.parts import statistics
from shaftpower_assets.reporting.parts.part import Column, Grid, Part, with_columns

POSITION = ["latitude_deg", "longitude_deg"]


def left_out(results: VesselResults) -> list[tuple[str, str]]:
    """Each file or voyage that could not be used, and the reason."""
    refused = [(refusal.file, refusal.reason) for refusal in results.intake.refusals]
    return list(dict.fromkeys([*refused, *results.left_out]))


def row_funnel(results: VesselResults) -> pd.Series:
    """Rows by outcome: those used, then the commonest reasons for dropping one."""
    rows = with_columns(results.accounting, "outcome rows").groupby("outcome")["rows"].sum()
    dropped = (
        rows[rows > 0].drop("used", errors="ignore").sort_values(ascending=False, kind="stable")
    )
    return pd.Series({"used": rows.get("used", 0), **dropped}, dtype=int)


def data_part(results: VesselResults, gallery: Gallery) -> Part:
    fields = available(results.raw, MEASUREMENTS)
    received = statistics.statistics(results.raw, fields)
    missing = statistics.missing_counts(results.raw, fields)
    used = statistics.statistics(results.table, fields)
    findings = with_columns(results.findings, "voyage file row time field value rule action")
    excluded, funnel = left_out(results), row_funnel(results)
    tables = {
        "row_accounting.csv": with_columns(results.accounting, "voyage outcome rows"),
        "data_findings.csv": findings,
        "left_out.csv": pd.DataFrame(excluded, columns=["file_or_voyage", "reason"]),
        "table_3_rows_received.csv": received,
        "table_4_missing_values.csv": missing,
        "table_5_rows_used.csv": used,
    }
    shown = {
        "funnel": funnel.to_dict(),
        "rows": int(funnel.sum()),
        "route": _route(results.table, gallery),
        "left_out": excluded,
        "without_model": _by_reason(results),
        "findings": _findings_grid(findings),
        "all_findings": len(findings),
        "notes": list(dict.fromkeys([*results.intake.notes, *results.notes])),
        "received": statistics.as_grid(received.merge(missing, on="field")),
        "used": statistics.as_grid(used),
    }
    return Part(_finding(funnel), tables, shown)


def _finding(funnel: pd.Series) -> str:
    if not funnel.sum():
        return "No rows could be read."
    finding = (
        f"Of {count(funnel.sum(), 'row')} received, {number(funnel['used'])} "
        f"({funnel['used'] / funnel.sum():.0%}) were used"
    )
    if len(funnel) > 1:
        reason = str(funnel.index[1]).replace("_", " ")
        finding += f"; the commonest reason for the rest was “{reason}”"
    return f"{finding}."


def _by_reason(results: VesselResults) -> dict[str, list[str]]:
    """Voyages without a model of their own, by the first sentence of the reason."""
    voyages = defaultdict(list)
    for voyage, reason in results.voyages_without_model.items():
        voyages[reason.partition(". ")[0]].append(voyage)
    return voyages


def _findings_grid(findings: pd.DataFrame) -> Grid:
    """A row for each kind of finding, with the place of its first case."""
    groups = findings.groupby(["field", "rule", "action"], dropna=False)
    kinds = findings.assign(cases=groups["rule"].transform("size")).loc[groups.head(1).index]
    kinds = kinds.sort_values("cases", ascending=False, kind="stable")
    places = [
        f"{file}, row {row:.0f}" if pd.notna(row) else file
        for file, row in kinds[["file", "row"]].to_numpy()
    ]
    kinds = kinds.assign(
        field=kinds["field"].map(statistics.field_label, na_action="ignore"),
        rule=kinds["rule"].map(heading),
        action=kinds["action"].map(heading),
        place=places,
    )
    columns = {
        "field": Column("Measurement"),
        "rule": Column("Finding"),
        "cases": Column("Cases", number),
        "action": Column("What was done"),
        "place": Column("First case"),
    }
    return Grid.of(kinds, columns)


def _route(table: pd.DataFrame, gallery: Gallery) -> Picture | None:
    rows = table.reindex(columns=[*POSITION, "shaft_power_kw"]).dropna()
    if rows.empty:
        return None
    caption = "Where the rows used were logged."
    return gallery.add("route", "Route", caption, route, rows=rows.iloc[thinned(len(rows))])
