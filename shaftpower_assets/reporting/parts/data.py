"""What became of the data: the row funnel, the findings, what was left out, and statistics."""

from collections import defaultdict

import pandas as pd

from shaftpower_assets.columns import COLUMNS, MEASUREMENTS, POSITION
from shaftpower_assets.errors import Unavailable
from shaftpower_assets.features.catalogue import available
from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import heading, number
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.performance.record_faults import RecordFaults
from shaftpower_assets.reporting.figures.gallery import Gallery, sampled
from shaftpower_assets.reporting.figures.plots import route
from shaftpower_assets.reporting.parts.part import Part, Section, TextColumn, TextTable
from shaftpower_assets.schemas.reports import LEFT_OUT, MISSING_VALUES, ROWS_RECEIVED, ROWS_USED
from shaftpower_assets.schemas.rows import DATA_FINDINGS, ROW_ACCOUNTING

NAMED_VOYAGES = 6
_ON_ROUTE = [*POSITION, "shaft_power_kw"]

STATISTICS = {"min": "Least", "mean": "Mean", "max": "Most", "std": "Standard deviation"}

_UNITS = {"deg": "°", "degC": "°C", "psu": "PSU"}
# Where a column's own name would not do as a label.
_LABELS = {
    "period_h": "Period",
    "wind_speed_ms": "True wind speed",
    "wind_angle_deg": "True wind angle",
    "draft_mean_m": "Mean draft",
}


def left_out(results: VesselResults) -> list[tuple[str, str]]:
    """Each file or voyage that could not be used, and the reason."""
    refused = [(refusal.file, refusal.reason) for refusal in results.intake.refusals]
    lines = sorted(ROW_ACCOUNTING.arranged(results.accounting).to_numpy(), key=lambda line: line[2])
    used = [voyage for voyage, outcome, rows in lines if outcome == "used" and rows]
    commonest = {voyage: outcome for voyage, outcome, _ in lines}
    emptied = [
        (f"Voyage {voyage}", str(say("page.voyage_emptied", outcome=commonest[voyage])))
        for voyage in sorted(commonest.keys() - {"", *used, *dict(results.left_out)})
    ]
    failed = [(voyage, str(reason)) for voyage, reason in results.left_out]
    return list(dict.fromkeys([*refused, *failed, *emptied]))


def _funnel(results: VesselResults) -> dict[str, int]:
    """Rows by outcome: those used, then the commonest reasons for dropping one."""
    counts = ROW_ACCOUNTING.arranged(results.accounting).groupby("outcome")["rows"].sum()
    return {"used": 0} | counts[counts > 0].sort_values(ascending=False, kind="stable").to_dict()


def all_findings(results: VesselResults, found: RecordFaults | Unavailable) -> pd.DataFrame:
    """The faults of the whole record, and then each voyage's."""
    parts = [getattr(found, "rows", pd.DataFrame()), results.findings]
    filled = [part.dropna(axis=1, how="all").infer_objects() for part in parts if len(part)]
    return DATA_FINDINGS.arranged(pd.concat(filled, ignore_index=True) if filled else None)


@Section("data", "The data", "The evidence", 140)
def data_part(results: VesselResults, found: RecordFaults | Unavailable, gallery: Gallery) -> Part:
    fields = available(results.raw, MEASUREMENTS)
    received = _statistics(results.raw, fields)
    used = _statistics(results.table, fields)[ROWS_USED.required]
    findings = all_findings(results, found)
    excluded = left_out(results)
    funnel = _funnel(results)
    tables = {
        "row_accounting.csv": results.accounting,
        "data_findings.csv": findings,
        "left_out.csv": pd.DataFrame(excluded, columns=LEFT_OUT.required),
        ROWS_RECEIVED.name: received[ROWS_RECEIVED.required],
        MISSING_VALUES.name: received[MISSING_VALUES.required],
        ROWS_USED.name: used,
    }
    shown = {
        "funnel": funnel,
        "left_out": _grouped(excluded),
        "findings": _findings_grid(findings),
        "faults": [] if isinstance(found, Unavailable) else list(found.rows.get("action", [])),
        "notes": _notes(results),
        "received": _statistics_grid(received),
        "used": _statistics_grid(used),
    }
    track = results.table.reindex(columns=_ON_ROUTE)[results.is_fitted].dropna()
    if len(track):
        gallery.add("route", route, rows=sampled(track))
    rows = sum(funnel.values())
    finding = say("page.rows_used", used=funnel["used"], received=rows)
    summary = {"rows_received": rows, "rows_used": funnel["used"], "left_out": len(excluded)}
    return Part(finding if rows else say("page.no_rows"), tables, shown, summary=summary)


def _grouped(excluded: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Many that were left out for one reason take one line. left_out.csv names them."""
    names = defaultdict(list)
    for name, reason in excluded:
        names[reason].append(name)
    for reason, own in names.items():
        if len(own) > NAMED_VOYAGES:
            names[reason] = [f"{own[0]} and {len(own) - 1:,} more"]
    return [(name, reason) for reason, own in names.items() for name in own]


def _notes(results: VesselResults) -> list[Message | str]:
    """A voyage's note stands once, with the voyages that it applies to unless it applies to all."""
    notes: list[Message | str] = [*results.intake.notes, *results.notes]
    noted = sum(map(bool, results.voyage_notes.values()))
    voyages = defaultdict(list)
    for voyage, own in results.voyage_notes.items():
        for note in own:
            voyages[note].append(voyage)
    for note, names in voyages.items():
        if len(names) == noted:
            notes.append(note)
        elif len(names) > NAMED_VOYAGES:
            notes.append(say("page.note_on_many", note=note, voyages=len(names)))
        else:
            notes.append(say("page.note_on_voyages", note=note, voyages=names))
    if results.voyages_without_model:
        notes.append(say("page.short_voyages", voyages=len(results.voyages_without_model)))
    return notes


def _findings_grid(findings: pd.DataFrame) -> TextTable:
    """A row for each kind of finding, with the place of its first case."""
    by_kind = findings.groupby(["field", "rule", "action"], dropna=False, sort=False)
    kinds = by_kind.head(1).assign(cases=by_kind.size().to_numpy())
    kinds = kinds.sort_values("cases", ascending=False, kind="stable")
    kinds["remark"] = [_first_case(finding) for finding in kinds.to_dict("records")]
    columns: dict[str, TextColumn | str] = {
        "rule": TextColumn("Finding", word=heading),
        "field": TextColumn("Measurement", word=_field_label),
        "cases": "Cases listed",
    }
    return TextTable.of(kinds, columns)


def _first_case(finding: dict) -> str:
    if pd.isna(finding["file"]):
        return finding["action"]
    row = f", row {finding['row']:.0f}" if pd.notna(finding["row"]) else ""
    return f"First in {finding['file']}{row}. {finding['action']}"


def _field_label(field: str) -> str:
    """A column of the vocabulary as people would call it."""
    name = field.rpartition("_")[0] if field in MEASUREMENTS else field
    return _LABELS.get(field) or heading(name)


def _statistics(rows: pd.DataFrame, fields: list[str]) -> pd.DataFrame:
    """The paper's Tables 3 to 5. Missing values play no part, whereas its Table 3 counts −9999."""
    values = rows.reindex(columns=fields).astype(float)
    table = pd.DataFrame({name: values.agg(name) for name in STATISTICS}).assign(
        unit=[COLUMNS[field].unit for field in fields],
        rows=values.count(),
        missing_rows=values.isna().sum(),
        missing_pct=100 * values.isna().mean(),
    )
    return table.reset_index(names="field")


def _statistics_grid(table: pd.DataFrame) -> TextTable:
    columns: dict[str, TextColumn | str] = {
        "field": "Measurement",
        **{name: TextColumn(header, number, 2) for name, header in STATISTICS.items()},
        "missing_rows": "Rows missing",
        "missing_pct": TextColumn("Missing, %", number, 2),
    }
    units = table[["field", "unit"]].replace(_UNITS).to_numpy()
    labels = [f"{_field_label(field)} ({unit})" for field, unit in units]
    return TextTable.of(table.assign(field=labels), columns)
