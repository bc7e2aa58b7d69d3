"""What each step of a voyage and of a vessel computes, from the results of the steps before it."""

from functools import partial
from typing import Any

from shaftpower_assets.errors import Unavailable
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.publishing import VESSEL_PAGE, write_reports
from shaftpower_assets.incremental.results import StoredVessel
from shaftpower_assets.incremental.state import WantedVoyage
from shaftpower_assets.incremental.status import page_notices
from shaftpower_assets.intake.vessel import load_voyage
from shaftpower_assets.memory import return_freed_memory
from shaftpower_assets.performance.analyses import ANALYSES
from shaftpower_assets.reporting.exports import csv_files
from shaftpower_assets.reporting.notices import with_notices
from shaftpower_assets.reporting.vessel_report import render_vessel
from shaftpower_assets.schemas.models import FACTOR_RANKS, FEATURE_RANKS
from shaftpower_assets.steps import voyage as steps
from shaftpower_assets.steps.vessel import explain_vessel, fit_vessel_model, rank_vessel


def voyage_step(step: str, vessel: StoredVessel, voyage: WantedVoyage, threads: int) -> Any:
    """The result, or why the voyage has too few rows for one."""
    if step == graph.RAW_REPORTS:
        return load_voyage(voyage.stored, vessel.paths.intake)
    source, *others = (vessel.load(name, voyage) for name in graph.STEPS[step].inputs)
    if isinstance(source, Unavailable):
        return source
    match step:
        case graph.VALIDATED_REPORTS:
            return steps.apply_flags(source)
        case graph.ENGINEERED_FEATURES:
            return steps.engineer_features(source, vessel.manifest.settings)
        case graph.TUNED_MODELS:
            return steps.tune_model(source, vessel.manifest.settings, threads)
        case graph.SHAP_VALUES:
            return steps.explain_rows(source.model, others[0].table, threads)
    return steps.rank_voyage(others[0].table, source)


def vessel_step(step: str, vessel: StoredVessel, threads: int, *, reuse: bool) -> Any:
    """The result, with its reports published. Unchanged voyages may `reuse` the last result."""
    vessel.require_voyages()
    if not vessel.state.is_small:
        return_freed_memory()
    ledger = vessel.state.ledger
    publish = partial(write_reports, vessel.paths, ledger, step)
    match step:
        case graph.VESSEL_MODEL:
            return fit_vessel_model(vessel.record, vessel.tables, threads, vessel.sisters())
        case graph.VESSEL_SHAP:
            return _explain(vessel, threads, reuse)
        case graph.VESSEL_RANKS:
            ranks = _rank(vessel)
            by_file = {FEATURE_RANKS.name: ranks.features, FACTOR_RANKS.name: ranks.factors}
            publish(csv_files(by_file))
            return ranks
        case graph.VESSEL_REPORT:
            analyses = {name: vessel.load(name) for name in ANALYSES}
            page = render_vessel(
                vessel.results,
                vessel.paths.figures,
                analyses,
                published=graph.TABLES_OF_OTHER_STEPS,
                in_fleet=True,
            )
            notices = page_notices(vessel.state, ledger.silent_after)
            publish(page.files | {VESSEL_PAGE: with_notices(page.files[VESSEL_PAGE], notices)})
            ledger.notices = notices
            ledger.figures = tuple(sorted(page.blob_names))
            return page.summary
    analysis = ANALYSES[step]
    result = analysis.run(vessel.results, {name: vessel.load(name) for name in analysis.after})
    publish(csv_files(analysis.tables_of(result)))
    return result


def _explain(vessel: StoredVessel, threads: int, reuse: bool) -> Any:
    fit = vessel.load(graph.VESSEL_MODEL)
    if isinstance(fit, Unavailable):
        return fit
    earlier, unchanged = vessel.earlier(graph.VESSEL_SHAP) if reuse else (None, set())
    voyages = list(vessel.state.ready)
    return explain_vessel(fit.model, voyages, vessel.features, threads, earlier, unchanged)


def _rank(vessel: StoredVessel) -> steps.Ranks:
    """Voyages' own ranks come from the last table where they can, which saves reads."""
    earlier, unchanged = vessel.earlier(graph.VESSEL_RANKS)
    others = (voyage for name, voyage in vessel.state.ready.items() if name not in unchanged)
    own = [vessel.load(graph.VOYAGE_RANKS, voyage) for voyage in others]
    if earlier:
        own.append(earlier.where("voyage", unchanged).where("basis", ["voyage_model"]))
    return rank_vessel(vessel.load(graph.VESSEL_SHAP, only="blocks"), own, list(vessel.state.ready))
