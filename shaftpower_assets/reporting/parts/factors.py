"""Factors by voyage: the paper's rank table, as heat maps."""

from itertools import product
from operator import call
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.columns import WHOLE_RECORD
from shaftpower_assets.errors import Unavailable
from shaftpower_assets.features.catalogue import FACTORS, PREDICTORS
from shaftpower_assets.messages import say
from shaftpower_assets.messages.formats import day, heading, signed
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.performance.rank_shifts import RankShifts
from shaftpower_assets.reporting.figures.gallery import Gallery
from shaftpower_assets.reporting.figures.rank_grid import rank_grid
from shaftpower_assets.reporting.parts.part import Part, Section
from shaftpower_assets.schemas.models import FACTOR_RANKS, FEATURE_RANKS

BASES = {"vessel_model": "Ship's model", "voyage_model": "Each voyage's own model"}
LEADERS = 3
SHADED_RANKS = 5
KW_SHADES = np.array([0.05, 0.15, 0.35, 0.7])  # as shares of a large effect
UNSURE_PLACES = 3  # a rank whose interval spans this many places is marked
PICTURED_VOYAGES = 48
LISTED_SHIFTS = 8
OPEN_VOYAGES = 10


class HeatMap(NamedTuple):
    basis: str
    level: str  # factor or feature
    labels: list[str]
    rows: dict[str, list[tuple[str, str, str]]]  # each voyage's cells: CSS classes, rank and kW


@Section(
    "factors",
    "Factors by voyage",
    "What drives power",
    70,
    rests_on_model=True,
    open_under=("standard", "paper"),
)
def factors_part(
    results: VesselResults, shifts: RankShifts | Unavailable, gallery: Gallery
) -> Part:
    tables = {FACTOR_RANKS.name: results.factor_ranks, FEATURE_RANKS.name: results.feature_ranks}
    if isinstance(shifts, Unavailable):
        return Part(shifts.message, tables)
    starts = {voyage.name: day(voyage.start) for voyage in results.intake.voyages}
    levels = {"factor": results.factor_ranks, "feature": results.feature_ranks}
    names = {level: _in_order(ranks, level) for level, ranks in levels.items()}
    heat_maps = []
    for basis, (level, ranks) in product(BASES, levels.items()):
        own = ranks[ranks["basis"] == basis]
        if (own["voyage"] != WHOLE_RECORD).any():
            heat_maps.append(_heat_map(own, level, names[level], list(starts)))
    bases = {heat_map.basis: BASES[heat_map.basis] for heat_map in heat_maps}
    for basis in bases:
        _draw(results.feature_ranks, basis, names["feature"], starts, gallery)
    overall = results.factor_ranks[_is_overall(results.factor_ranks)].sort_values("rank")
    sizes_kw = {name: kw for name, kw in overall[["factor", "mean_abs_shap_kw"]].to_numpy() if kw}
    leaders = list(sizes_kw)[:LEADERS]
    shown = {
        "bases": bases,
        "heat_maps": heat_maps,
        "open_voyages": OPEN_VOYAGES,
        "shifts": _notable(shifts.rows, list(starts)),
        "factors_cancel": results.law and leaders and _cancel(results, sizes_kw[leaders[0]]),
        "made_of": _made_of(names["feature"]),
    }
    sizes = [say("page.factor_size", factor=name, kw=sizes_kw[name]) for name in leaders]
    finding = say("page.factors", sizes=sizes) if sizes else say("page.factors_by_voyage_only")
    return Part(finding, tables, shown, summary={"top_factors": leaders})


def _is_overall(ranks: pd.DataFrame) -> pd.Series:
    return (ranks["voyage"] == WHOLE_RECORD) & (ranks["basis"] == "vessel_model")


def _cancel(results: VesselResults, leader_kw: float) -> bool:
    """Whether the leading factor moves power more than the measured power moves at all."""
    power_kw = results.table["shaft_power_kw"]
    return leader_kw > 1.2 * (power_kw - power_kw.mean()).abs().mean()


def _in_order(ranks: pd.DataFrame, level: str) -> list[str]:
    """Names by their rank over the whole record, then any that only voyages' own models have."""
    whole_record_first = ranks.assign(is_voyage=ranks["voyage"] != WHOLE_RECORD)
    return list(whole_record_first.sort_values(["is_voyage", "rank", level])[level].unique())


def _made_of(ranked: list[str]) -> dict[str, dict[str, str]]:
    """Each factor's inputs: their names in the CSV files, and their labels."""
    made_of: dict[str, dict[str, str]] = {factor: {} for factor in FACTORS}
    for name, about in PREDICTORS.items():
        if name in ranked:
            made_of[about.factor][name] = about.label.lower()
    return {factor: inputs for factor, inputs in made_of.items() if inputs}


def _label(name: str, level: str) -> str:
    return heading(name) if level == "factor" else PREDICTORS[name].label


def _heat_map(ranks: pd.DataFrame, level: str, names: list[str], voyages: list[str]) -> HeatMap:
    """`ranks` are those of one basis."""
    large_kw = max(ranks["mean_shap_kw"].abs().quantile(0.98), 1.0)
    cells = {(row.voyage, getattr(row, level)): _cell(row, large_kw) for row in ranks.itertuples()}
    ranked = set(ranks["voyage"])
    rows = {
        voyage: [cells.get((voyage, name), ("", "", "")) for name in names]
        for voyage in [WHOLE_RECORD, *reversed(voyages)]
        if voyage in ranked
    }
    return HeatMap(ranks["basis"].iloc[0], level, [_label(name, level) for name in names], rows)


def _cell(row: Any, large_kw: float) -> tuple[str, str, str]:
    if row.mean_abs_shap_kw == 0:
        return "", "–", "–"
    classes = [f"r{row.rank}"] if row.rank <= SHADED_RANKS else []
    if shade := KW_SHADES.searchsorted(abs(row.mean_shap_kw) / large_kw):
        classes.append(f"{'u' if row.mean_shap_kw > 0 else 'd'}{shade}")
    rank = f"({row.rank})" if row.rank_high - row.rank_low + 1 >= UNSURE_PLACES else str(row.rank)
    return " ".join(classes), rank, signed(row.mean_shap_kw)


def _draw(
    ranks: pd.DataFrame, basis: str, names: list[str], starts: dict[str, str], gallery: Gallery
) -> None:
    """As the paper's figure: the whole record's ranks, then each voyage's."""
    is_voyage = (ranks["basis"] == basis) & (ranks["voyage"] != WHOLE_RECORD)
    ranks = ranks[_is_overall(ranks) | is_voyage]
    grid = ranks.pivot(index="feature", columns="voyage", values="rank").reindex(names)
    latest = [voyage for voyage in starts if voyage in grid][-PICTURED_VOYAGES:]
    grid = grid.filter([WHOLE_RECORD, *latest]).dropna(how="all")
    labels = [_label(name, "feature") for name in grid.index]
    title = f"Ranks: {BASES[basis].lower()}"
    plotted = {"ranks": grid, "labels": labels, "starts": [starts.get(v, v) for v in grid]}
    gallery.add(f"ranks_by_voyage_{basis}", rank_grid, call, heading=title, **plotted)


def _notable(shifts: pd.DataFrame, voyages: list[str]) -> list[dict]:
    """The latest voyages on which a factor came into the first few."""
    risen = shifts[(shifts["rank"] <= LEADERS) & (shifts["rank"] < shifts["usual_rank"])]
    lines = risen[["voyage", "finding"]].to_dict("records")
    return sorted(lines, key=lambda line: -voyages.index(line["voyage"]))[:LISTED_SHIFTS]
