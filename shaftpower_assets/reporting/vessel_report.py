"""One vessel's page, tables and figures."""

from dataclasses import dataclass

from shaftpower_assets.reporting.exports import csv_bytes
from shaftpower_assets.reporting.inputs import VesselResults
from shaftpower_assets.reporting.pages import render_page
from shaftpower_assets.reporting.summary import VesselSummary
from shaftpower_assets.storage.shelf import Shelf


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]  # by path under reports/<vessel>/
    summary: VesselSummary
    shelf_names: set[str]  # the figures in use; the shelf's other files may be pruned


def render_vessel(results: VesselResults, figure_shelf: Shelf) -> Rendered:
    summary = VesselSummary(
        method=results.settings.method,
        simulated=results.settings.simulated,
        voyages=len(results.intake.voyages),
        no_model_reason=results.no_model_reason,
    )
    files = {
        "report.html": render_page("vessel.html", vessel=results.vessel, summary=summary),
        "metrics.csv": csv_bytes(results.metrics),
        "row_accounting.csv": csv_bytes(results.accounting),
        "data_findings.csv": csv_bytes(results.findings),
    }
    return Rendered(files, summary, set())
