"""One vessel's page, tables and figures, from the sections that `parts/` declares."""

import json
from collections.abc import Collection, Mapping
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple, get_args

import pandas as pd

from shaftpower_assets.performance.analyses import ANALYSES
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.performance.sisters import service_curves
from shaftpower_assets.reporting import parts as part_modules
from shaftpower_assets.reporting.exports import csv_files
from shaftpower_assets.reporting.figures.gallery import Gallery
from shaftpower_assets.reporting.pages import render_page
from shaftpower_assets.reporting.parts.part import BUILDERS, Chapter, Part, Section
from shaftpower_assets.reporting.summary import VesselSummary, workbook_name
from shaftpower_assets.reporting.workbook import workbook_bytes
from shaftpower_assets.schemas import TABLES
from shaftpower_assets.schemas.reports import INPUT_FILES
from shaftpower_assets.schemas.totals import VOYAGES
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.blobs import Blobs
from shaftpower_assets.storage.keys import safe_key

LISTED_FILES = 30  # in the footer; input_files.csv has them all


class Rendered(NamedTuple):
    files: dict[str, bytes]  # by path under reports/<vessel>/
    summary: VesselSummary
    blob_names: set[str]  # the figures in use; the cache's other files may be pruned


def render_vessel(
    results: VesselResults,
    figure_cache: Blobs,
    analyses: Mapping[str, Any],
    *,
    published: Collection[str] = (),
    in_fleet: bool = False,
) -> Rendered:
    """The same results always give the same bytes.

    CSV files that are `published` already are not made again. `in_fleet` says that the fleet's
    page stands one folder up.
    """
    gallery = Gallery(figure_cache, "Simulated" if results.settings.simulated else "")
    parts = build_parts(results, analyses, gallery)
    published_by = {name: analysis.tables_of(analyses[name]) for name, analysis in ANALYSES.items()}
    summary = _summary(results, parts, published_by["operating_totals"][VOYAGES.name])
    input_files = sorted((file.name, file.size_bytes, file.sha256) for file in results.input_files)
    tables: dict[str, pd.DataFrame] = {}
    for own in (*(part.tables for part in parts.values()), *published_by.values()):
        tables |= {name: TABLES[name].arranged(table) for name, table in own.items()}
    tables[INPUT_FILES.name] = pd.DataFrame(input_files, columns=INPUT_FILES.required)

    def files_of(section: Section) -> list[str]:
        sources = [parts[section.name].tables, *(published_by.get(n, {}) for n in reads(section))]
        return [name for own in sources for name, table in own.items() if len(table)]

    folder = safe_key(results.vessel)
    workbook = workbook_name(folder)
    page = render_page(
        "vessel.html",
        results=results,
        folder=folder,
        workbook=workbook,
        in_fleet=in_fleet,
        summary=summary,
        parts=parts,
        figures=gallery.files,
        chapters=_chapters(summary),
        files={section.name: files_of(section) for section in SECTIONS},
        settings=_lines(results.settings),
        input_files=input_files[-LISTED_FILES:],
    )
    files = csv_files({name: table for name, table in tables.items() if name not in published})
    files[workbook] = workbook_bytes(tables, results.vessel + " (simulated)" * summary.simulated)
    files |= {f"figures/{name}": picture for name, picture in gallery.files.items()}
    return Rendered(files | {"report.html": page}, summary, gallery.blob_names)


def _chapters(summary: VesselSummary) -> dict[str, list[Section]]:
    """The open sections, under no heading, and then the folded ones by chapter."""
    if not summary.voyages:
        return {"": [section for section in SECTIONS if section.name == "data"]}
    chapters: dict[str, list[Section]] = {"": []}
    for section in SECTIONS:
        is_open = summary.method in section.open_under
        chapters.setdefault("" if is_open else section.chapter, []).append(section)
    return chapters


def _summary(
    results: VesselResults, parts: Mapping[str, Part], reported: pd.DataFrame
) -> VesselSummary:
    voyages = results.intake.voyages
    # A ship with a log may have reports of many more voyages than the log covers.
    spans = {voyage.name: (voyage.start, voyage.end) for voyage in voyages}
    for name, start, end in reported[["voyage", "start", "end"]].to_numpy():
        if voyages and name:
            spans.setdefault(name, (start, end))
    actions = [action for part in parts.values() for action in part.actions]
    return VesselSummary(
        method=results.settings.method,
        simulated=results.settings.simulated,
        voyages=len(spans),
        modelled_voyages=len(voyages),
        first_day=min((start.date() for start, _ in spans.values()), default=None),
        last_day=max((end.date() for _, end in spans.values()), default=None),
        currency=results.settings.fuel.currency,
        no_model_reason=str(results.no_model_reason or ""),
        design=results.settings.ship.design or "",
        sisters=results.settings.model.sisters,
        curves=service_curves(results),
        actions=tuple(sorted(actions, key=lambda action: -(action.money or 0))),
        rows={
            name: json.loads(table.to_json(orient="records", date_format="iso"))
            for part in parts.values()
            for name, table in part.fleet_rows.items()
        },
        **{name: value for part in parts.values() for name, value in part.summary.items()},
    )


def _lines(settings: VesselSettings) -> list[str]:
    """Settings as `section.key = value` lines."""
    flat = pd.json_normalize(settings.model_dump(mode="json", exclude_none=True))
    stated = {key: value for key, value in flat.to_dict("records")[0].items() if value != []}
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in stated.items()]


for module in iter_modules(part_modules.__path__):
    import_module(f"{part_modules.__name__}.{module.name}")
SECTIONS = sorted(BUILDERS, key=lambda one: (get_args(Chapter).index(one.chapter), one.place))
_SOURCES = {VesselResults: "results", Gallery: "gallery"}
_SOURCES |= {analysis.result_type: name for name, analysis in ANALYSES.items()}


def reads(section: Section) -> dict[str, type]:
    """The annotations of its function's arguments, by "results", "gallery" or an analysis."""
    *hints, _ = BUILDERS[section].__annotations__.values()
    return {_SOURCES[next(iter(get_args(hint)), hint)]: hint for hint in hints}


def build_parts(
    results: VesselResults, analyses: Mapping[str, Any], gallery: Gallery
) -> dict[str, Part]:
    given = {"results": results, "gallery": gallery, **analyses}
    return {section.name: _build(section, given) for section in SECTIONS}


def _build(section: Section, given: Mapping[str, Any]) -> Part:
    for name, hint in reads(section).items():
        if not isinstance(given[name], hint):
            return Part(given[name].message)
    return BUILDERS[section](*(given[name] for name in reads(section)))
