"""A vessel's chain: one model of the whole record, all ranks, and what its analyses read."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import pandas as pd

from shaftpower_assets.attribution.ranks import block_sums
from shaftpower_assets.errors import NotEnoughData, Unavailable
from shaftpower_assets.features.engineering import Engineered
from shaftpower_assets.intake.inventory import InboxFile, VesselIntake
from shaftpower_assets.intake.operations.periods import load_operations
from shaftpower_assets.intake.vessel import load_findings, load_voyage
from shaftpower_assets.intake.weather.sources import load_weather
from shaftpower_assets.messages import Message, say
from shaftpower_assets.models import methods
from shaftpower_assets.models.fit import Fit
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.models.standard import Sisters
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.progress import tracked
from shaftpower_assets.schemas.models import FACTOR_RANKS, FEATURE_RANKS
from shaftpower_assets.schemas.rows import ROW_ACCOUNTING
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.steps.voyage import Ranks, explain_rows
from shaftpower_assets.storage.blobs import Blobs

ROWS_EXPLAINED_AT_ONCE = 20_000


@dataclass(frozen=True)
class Attributions:
    """Every voyage's SHAP values in the vessel's model."""

    shap: pd.DataFrame
    blocks: pd.DataFrame  # their sums, from which ranks are made
    rows: dict[str, int]  # how many rows of `shap` each voyage has, in their order


@dataclass(frozen=True)
class VesselRecord:
    """All that was read for a vessel, from which every step starts."""

    name: str
    settings: VesselSettings
    files: Sequence[InboxFile]
    intake: VesselIntake
    blobs: Blobs  # the intake's tables


def fit_vessel_model(
    record: VesselRecord, tables: Iterable[pd.DataFrame], threads: int, sisters: Sisters
) -> Fit | Unavailable:
    """Fit one model to every voyage's engineered rows, and score it on voyages it had not seen."""
    events, trials = record.intake.events, record.intake.trials
    try:
        return methods.fit_vessel(stack(tables), events, record.settings, threads, sisters, trials)
    except NotEnoughData as lack:
        return Unavailable(lack.message)


def explain_vessel(
    model: PowerModel,
    voyages: Sequence[str],
    table_of: Callable[[str], pd.DataFrame],
    threads: int = 1,
    earlier: Attributions | None = None,
    unchanged: Collection[str] = (),
) -> Attributions:
    """Explain every voyage. Those that are `unchanged` are taken from the `earlier` result."""
    new = [name for name in voyages if name not in unchanged]
    shaps = _split(earlier.shap, earlier.rows) if earlier else {}
    shaps |= dict.fromkeys(new, pd.DataFrame())
    blocks = [earlier.blocks[earlier.blocks["voyage"].isin(unchanged)]] if earlier else []
    for table in _batches(map(table_of, tracked(new, len(new), say("progress.explaining")))):
        shap = explain_rows(model, table, threads)
        shaps |= _split(shap, table.groupby("voyage", sort=False).size().to_dict())
        blocks.append(block_sums(table, shap))
    rows = {name: len(shaps[name]) for name in voyages}
    return Attributions(stack(map(shaps.get, voyages)), _in_order(stack(blocks), voyages), rows)


def _split(table: pd.DataFrame, sizes: dict[str, int]) -> dict[str, pd.DataFrame]:
    ends = dict(zip(sizes, accumulate(sizes.values()), strict=True))
    return {name: table[end - sizes[name] : end] for name, end in ends.items()}


def rank_vessel(
    blocks: pd.DataFrame | Unavailable, own: Iterable[Ranks | Unavailable], voyages: Sequence[str]
) -> Ranks:
    """The whole record and each voyage by the vessel's model; then voyages by their `own`."""
    available = [ranks for ranks in own if isinstance(ranks, Ranks)]
    features = _in_order(stack(ranks.features for ranks in available), voyages)
    factors = _in_order(stack(ranks.factors for ranks in available), voyages)
    if isinstance(blocks, pd.DataFrame) and len(blocks):
        whole = Ranks.of(blocks, "vessel_model", each_voyage=False)
        each = Ranks.of(blocks, "vessel_model")
        features = stack([whole.features, each.features, features])
        factors = stack([whole.factors, each.factors, factors])
    return Ranks(FEATURE_RANKS.arranged(features), FACTOR_RANKS.arranged(factors))


def gather_results(
    record: VesselRecord,
    voyages: Mapping[str, Engineered],
    own_metrics: Mapping[str, pd.DataFrame | Unavailable],
    failed: Mapping[str, Message],
    fit: Fit | Unavailable,
    shap: pd.DataFrame | Unavailable,
    ranks: Ranks,
    sisters_without_rows: Iterable[str],
    model_is_stale: bool = False,
) -> VesselResults:
    """All that the analyses and the report read. `failed` has why each other voyage did."""
    intake = record.intake
    table = stack(voyage.table for voyage in voyages.values())
    short = {name: own.message for name, own in own_metrics.items() if isinstance(own, Unavailable)}
    metrics = [own for own in own_metrics.values() if isinstance(own, pd.DataFrame)]
    of_model: dict = {"no_model_reason": say("record.no_steady_rows")}
    if isinstance(fit, Unavailable):
        of_model = {"no_model_reason": fit.message}
    elif len(table):
        of_model = vars(fit) | {"shap": shap}
        metrics.insert(0, of_model.pop("metrics"))
    accounting = []
    for name, voyage in voyages.items():
        accounting += [(name, *line) for line in voyage.accounting.itertuples(index=False)]
    accounting += [(v.name, "voyage_failed", v.rows) for v in intake.voyages if v.name in failed]
    notes = [say("record.no_sister", sister=sister) for sister in sisters_without_rows]
    operations = load_operations(intake, record.blobs)
    return VesselResults(
        vessel=record.name,
        settings=record.settings,
        intake=intake,
        input_files=[file for file in record.files if not file.fault],
        notes=[*notes, *operations.notes],
        voyage_notes={name: voyage.notes for name, voyage in voyages.items()},
        raw=stack(load_voyage(v, record.blobs) for v in intake.voyages if v.name in voyages),
        table=table,
        accounting=pd.DataFrame([*accounting, *intake.left_out], columns=ROW_ACCOUNTING.required),
        findings=load_findings(intake, record.blobs),
        operations=operations,
        weather=load_weather(intake.weather, record.blobs),
        model_is_stale=model_is_stale,
        metrics=stack(metrics),
        feature_ranks=ranks.features,
        factor_ranks=ranks.factors,
        voyages_without_model=short,
        left_out=list(failed.items()),
        **of_model,
    )


def stack(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    # An empty table's columns have arbitrary types, which would spoil those of the others.
    parts = list(tables)
    filled = [part for part in parts if not part.empty] or parts[:1]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def _in_order(table: pd.DataFrame, voyages: Sequence[str]) -> pd.DataFrame:
    places = pd.Index(voyages).get_indexer(table.get("voyage", []))
    return table.iloc[places.argsort(kind="stable")].reset_index(drop=True)


def _batches(tables: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Short voyages go through the model together, and long records a piece at a time."""
    waiting = []
    rows = 0
    for table in tables:
        waiting.append(table)
        rows += len(table)
        if rows >= ROWS_EXPLAINED_AT_ONCE:
            yield stack(waiting)
            waiting = []
            rows = 0
    if rows:
        yield stack(waiting)
