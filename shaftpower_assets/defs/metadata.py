"""What an asset's page shows. Users' text goes in tables, never in Markdown.

Dagster plots every entry that is a number, so scores and levels are entries of their own.
"""

import base64
import json
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import dagster as dg

from shaftpower_assets.columns import COLUMNS, WHOLE_RECORD
from shaftpower_assets.errors import Unavailable
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.arrivals import data_files
from shaftpower_assets.incremental.building import Builder
from shaftpower_assets.incremental.publishing import FLEET_PAGE, VESSEL_PAGE
from shaftpower_assets.incremental.state import FleetState, VesselState
from shaftpower_assets.intake.inventory import Refusal
from shaftpower_assets.messages import say
from shaftpower_assets.schemas import TABLES
from shaftpower_assets.schemas.reports import FLEET_TABLES
from shaftpower_assets.schemas.table import Table
from shaftpower_assets.storage.folder import FLEET

if TYPE_CHECKING:
    import pandas as pd

    from shaftpower_assets.steps.voyage import Ranks

Metadata = dict[str, Any]
ROW_COUNT = "dagster/row_count"
SHARED_VERSION = "shared"
MOST_ROWS = 200
FEWEST_DOTS = 100  # for a picture to be worth its time and its room in the run history
_OF_RANKS = {
    "voyage": "The voyage's name, or `all` for the whole record",
    "basis": "The model that was explained: the vessel's or the voyage's own",
    "feature": "An input of the model",
    "factor": "A group of inputs, such as wind",
    "rank": "1 moved power most",
    "mean_abs_shap_kw": "The mean size of its share of power, which sets the rank",
    "mean_shap_kw": "Its mean share of power, with the sign",
    "rank_low": "The best rank that it takes when the rows are resampled",
    "rank_high": "The worst rank that it takes when the rows are resampled",
}


def data_version(state: FleetState | VesselState, step: str) -> str:
    if isinstance(state, FleetState):
        # One ship's new rows in a shared file must not mark every other ship as out of date.
        return SHARED_VERSION if step == graph.SHARED_INBOX else state.wanted[step]
    if step in graph.VOYAGE_STEPS:  # a run's partitions share one, so `voyage_rows` has theirs
        return str(graph.CODE_VERSIONS[step])
    return state.wanted.get(step, state.content)


def describe(builder: Builder, step: str, partition: str) -> Metadata:
    """Of a result that is in the store. A fault in showing it must not stop other ships."""
    if builder.has_left(partition):
        return {"no result": str(say("run.left_the_inbox"))}
    try:
        return _describe(builder, step, partition)
    except Exception as error:
        return {"not described": repr(error)}


def _describe(builder: Builder, step: str, partition: str) -> Metadata:
    match graph.STEPS[step].stage:
        case "shared":
            read = builder.fleet.shared
            return {"files": len(data_files(read.files)), **refused(read.intake.refusals)}
        case "inbox":
            manifest = builder.vessel(partition).manifest
            return {
                "method": manifest.settings.method,
                "files": len(data_files(manifest.files)),
                "voyages": len(manifest.intake.voyages),
                ROW_COUNT: sum(voyage.rows for voyage in manifest.intake.voyages),
                **refused(manifest.intake.refusals),
            }
        case "fleet":
            counts = {"ships": len(builder.fleet.vessels), "problems": len(builder.fleet.problems)}
            return {"report": link(builder, FLEET_PAGE), **counts, **refused_of(builder, FLEET)}
    names = builder.state(partition).ledger.published.get(step, ())
    files_shown = {"report": VESSEL_PAGE} if VESSEL_PAGE in names else {n: n for n in names}
    links = {label: link(builder, partition, name) for label, name in files_shown.items()}
    return links | _of_result(step, builder.load(step, partition))


def _of_result(step: str, result: Any) -> Metadata:
    if isinstance(result, Unavailable):
        return {"no result": str(result.message)}
    tables = [getattr(result, field, result) for field in graph.STEPS[step].tables]
    rows = {ROW_COUNT: len(tables[0])} if tables and tables[0] is not None else {}
    match step:
        case graph.RAW_REPORTS:
            start, end = (time.isoformat() for time in result["time"].iloc[[0, -1]])
            return rows | {"start": start, "end": end}
        case graph.VALIDATED_REPORTS:
            return rows | {"findings": len(result.findings)}
        case graph.ENGINEERED_FEATURES:
            accounting = dict(result.accounting[["outcome", "rows"]].to_numpy().tolist())
            plot = _picture("speed_power_svg", tables[0]) if len(tables[0]) >= FEWEST_DOTS else {}
            return rows | {"row accounting": accounting} | plot
        case graph.TUNED_MODELS | graph.VESSEL_MODEL:
            return _of_fit(result)
        case graph.SHAP_VALUES:
            return rows
        case graph.VOYAGE_RANKS:
            return _of_ranks(result)
        case graph.VESSEL_RANKS:
            return _of_vessel_ranks(result.where("basis", ["vessel_model"]))
    # An estimate is plotted by its value.
    return rows | _numbers({name: getattr(v, "value", v) for name, v in vars(result).items()})


def _of_fit(fit: Any) -> Metadata:
    """The model's own scores come first, and are plotted."""
    scores: Metadata = next(iter(fit.metrics.to_dict("records")), {})
    plotted = _numbers(scores) | {"split": scores.get("split", "")}
    return {"family": fit.model.family, **plotted, "scores": table(fit.metrics)}


def _of_ranks(ranks: "Ranks") -> Metadata:
    factors = ranks.factors.drop(columns=["voyage", "basis"]).set_index("factor")
    return {
        "factors": table(factors.reset_index()),
        "ranks": table(ranks.features.drop(columns=["voyage", "basis"])),
        **_picture("ranks_svg", ranks.features),
        **_numbers(factors["mean_abs_shap_kw"].add_suffix("_kw").to_dict()),
    }


def _of_vessel_ranks(ranks: "Ranks") -> Metadata:
    if ranks.factors.empty:
        return {}
    overall = ranks.where("voyage", [WHOLE_RECORD])
    grid = ranks.factors.pivot(index="voyage", columns="factor", values="rank")
    latest_first = grid.loc[ranks.factors["voyage"].unique()[:0:-1], overall.factors["factor"]]
    return {"factor ranks by voyage": table(latest_first.reset_index()), **_of_ranks(overall)}


def _numbers(values: Mapping[str, Any]) -> Metadata:
    """Dagster takes only Python's own numbers, and no NaN."""
    whole = {name: value for name, value in values.items() if type(value) is int}
    real = {name: float(value) for name, value in values.items() if isinstance(value, float)}
    return whole | {name: round(value, 3) for name, value in real.items() if math.isfinite(value)}


def _picture(drawing: str, rows: "pd.DataFrame") -> Metadata:
    from shaftpower_assets.reporting.figures import charts

    svg = base64.b64encode(getattr(charts, drawing)(rows)).decode()
    return {"plot": dg.MetadataValue.md(f"![](data:image/svg+xml;base64,{svg})")}


def table(rows: "pd.DataFrame") -> dg.MetadataValue:
    text = rows.head(MOST_ROWS).to_json(orient="records", date_format="iso", double_precision=3)
    return _records(json.loads(text), rows.columns)


def _records(rows: Iterable[dict[str, Any]], columns: Iterable[str]) -> dg.MetadataValue:
    schema = dg.TableSchema([dg.TableColumn(name, "") for name in columns])
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema=schema)


def refused_of(builder: Builder, partition: str) -> Metadata:
    """One vessel's refused files, or the whole fleet's."""
    states = [builder.state(partition)] if partition else builder.fleet.states.values()
    return refused(refusal for state in states for refusal in state.refusals)


def refused(refusals: Iterable[Refusal]) -> Metadata:
    rows = [{"file": one.file, "cause and fix": one.reason} for one in refusals]
    if not rows:
        return {}
    return {"refused": len(rows), "refused files": _records(rows[:MOST_ROWS], rows[0])}


def link(builder: Builder, *path: str) -> dg.MetadataValue:
    """To a file among the reports: its address if something serves them, else its path."""
    if url := builder.deployment.reports_url:
        parts = (quote(part, safe="") for part in path)
        return dg.MetadataValue.url("/".join([url.rstrip("/"), *parts]))
    return dg.MetadataValue.path(str(builder.folder.reports.joinpath(*path)))


def schemas_of(step: str) -> dict[str, Any]:
    """The columns of the step's main table, and those of its other tables."""
    tables = list(graph.STEPS[step].tables.values())
    if step == graph.VESSEL_REPORT:
        names = TABLES.keys() - graph.TABLES_OF_OTHER_STEPS
        tables += [table for name, table in TABLES.items() if name in names and ".csv" in name]
    tables += FLEET_TABLES if step == graph.FLEET_REPORT else ()
    labels = ["dagster/column_schema", *(f"schema of {table.name}" for table in tables[1:])]
    return dict(zip(labels, map(_schema, tables), strict=False))


def _schema(table: Table) -> dg.TableSchema:
    meanings = _OF_RANKS if "rank_low" in table.kinds else {}
    columns = []
    for name, kind in table.kinds.items():
        known = COLUMNS.get(name) if kind == "number" else None
        rules = [] if name in table.required else ["optional"]
        rules += ["{:g} to {:g}".format(*known.limits)] if known and table.in_range else []
        constraints = dg.TableColumnConstraints(nullable=name not in table.key.split(), other=rules)
        description = known.description if known else meanings.get(name)
        columns.append(dg.TableColumn(name, kind, description, constraints))
    columns += [dg.TableColumn("...", "number", table.more)] if table.more else []
    return dg.TableSchema(columns, dg.TableConstraints([f"A row is: {table.row}"]))
