"""Ranks of features and factors by mean |SHAP|, with intervals that show near ties."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from shaftpower_assets.columns import WHOLE_RECORD
from shaftpower_assets.features.catalogue import FACTORS, PAPER_PREDICTORS, PREDICTORS
from shaftpower_assets.intake.arrays import runs
from shaftpower_assets.intake.rows import concat, take

BLOCKS_PER_VOYAGE = 32
FEWEST_BLOCKS = 5  # with fewer, resampling says nothing, and any order is possible
RESAMPLES = 400
INTERVAL = (0.05, 0.95)


def factor_terms(shap: pd.DataFrame) -> pd.DataFrame:
    """Each row's kW by factor, for the factors that the model has a predictor for."""
    features = [name for name in shap if name in PREDICTORS]
    members = {f: [name for name in features if PREDICTORS[name].factor == f] for f in FACTORS}
    return pd.DataFrame({f: sum(shap[name] for name in own) for f, own in members.items() if own})


def row_weights(table: pd.DataFrame, predictors: Sequence[str]) -> np.ndarray:
    """In mean |SHAP|, rows count by their hours, as in the bridge. The paper counts each once."""
    is_papers = predictors[0] in PAPER_PREDICTORS
    return np.ones(len(table)) if is_papers else table["period_h"].to_numpy()


def block_sums(table: pd.DataFrame, shap: pd.DataFrame) -> pd.DataFrame:
    """Attributions summed over consecutive rows of each voyage. Voyages' results concatenate.

    `shap` is row for row with `table`, in which a voyage's rows stand together. A factor's
    features are added up within each row first, so that two that cancel are no large effect.
    """
    features = [name for name in shap if name in PREDICTORS]
    by_factor = factor_terms(shap)
    factors = list(by_factor)
    terms = np.column_stack([shap[features], by_factor])
    hours = table["period_h"].to_numpy()
    weights = row_weights(table, features)

    # In a voyage of fewer rows than blocks, each row is a block.
    voyages = runs(pd.factorize(table["voyage"])[0])
    edges = [np.linspace(run.start, run.stop, BLOCKS_PER_VOYAGE, endpoint=False) for run in voyages]
    starts = np.unique(np.array(edges, int))
    block, term = np.divmod(np.arange(len(starts) * terms.shape[1]), terms.shape[1])
    columns = {
        "voyage": table["voyage"].array[starts[block]],
        "start": table["time"].array[starts[block]],
        "weight": np.add.reduceat(weights, starts)[block],
        "hours": np.add.reduceat(hours, starts)[block],
        "level": pd.array(["feature"] * len(features) + ["factor"] * len(factors), "str")[term],
        "name": pd.array(features + factors, "str")[term],
        "factor": pd.array([PREDICTORS[name].factor for name in features] + factors, "str")[term],
        "sum_abs_kw": np.add.reduceat(np.abs(terms) * weights[:, None], starts).ravel(),
        "sum_kwh": np.add.reduceat(terms * hours[:, None], starts).ravel(),
    }
    return pd.DataFrame(columns)


def rank_table(
    blocks: pd.DataFrame, by: Literal["feature", "factor"], *, each_voyage: bool = False
) -> pd.DataFrame:
    """A row for each feature or factor, largest first, with a 90% interval for its rank.

    The blocks are ranked together, as the voyage `all`, or else each voyage's apart.
    Exact ties share the last of their places, so whatever has no effect ranks last.
    """
    blocks = blocks[blocks["level"] == by]
    block = blocks.groupby(["start", "voyage"]).ngroup().to_numpy()
    name, names = pd.factorize(blocks["name"], sort=True)
    sums_abs, sums = np.zeros((2, block.max() + 1, len(names)))
    sums_abs[block, name], sums[block, name] = blocks["sum_abs_kw"], blocks["sum_kwh"]
    factors = blocks["factor"].to_numpy()[np.unique(name, return_index=True)[1]]
    firsts = np.unique(block, return_index=True)[1]
    extents = blocks[["weight", "hours"]].to_numpy()[firsts]
    labels = blocks["voyage"] if each_voyage else pd.Series(WHOLE_RECORD, blocks.index)
    voyage_of, voyages = pd.factorize(labels)
    tables = []
    for number, voyage in enumerate(voyages):
        own = voyage_of[firsts] == number
        weight, hours = extents[own].sum(axis=0)
        totals = sums_abs[own].sum(axis=0)
        first, last = _rank_range(totals)
        low, high = _rank_interval(sums_abs[own])
        table = {
            "voyage": np.full(len(names), voyage, object),
            by: names.to_numpy(),
            "factor": factors,
            "rank": last,
            "rank_low": np.minimum(low, first),
            "rank_high": np.maximum(high, last),
            "mean_abs_shap_kw": totals / weight,
            "mean_shap_kw": sums[own].sum(axis=0) / hours,
        }
        tables.append(take(table, np.argsort(last, kind="stable")))
    return pd.DataFrame(concat(tables))


def _rank_range(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last place that each size can claim in its row."""
    own = np.ascontiguousarray(sizes.T)  # NumPy is quick only along a long last axis
    beaten_by = (own[:, None] > own).sum(axis=0, dtype=np.int16).T.astype(int)
    beats = (own[:, None] < own).sum(axis=0, dtype=np.int16).T.astype(int)
    return beaten_by + 1, len(own) - beats


def _rank_interval(sums_abs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Circular block bootstrap: runs of neighbours are drawn together, as weather persists."""
    blocks, names = sums_abs.shape
    if blocks < FEWEST_BLOCKS:
        return np.full(names, 1), np.full(names, names)
    run = round(blocks ** (1 / 3))
    run_sums = np.sum([np.roll(sums_abs, -shift, axis=0) for shift in range(run)], axis=0)
    draws = np.random.default_rng(0).integers(blocks, size=(RESAMPLES, blocks // run))
    first, last = _rank_range(run_sums.take(draws.T, axis=0).sum(axis=0))
    low = np.quantile(first, INTERVAL[0], axis=0, method="lower")
    return low, np.quantile(last, INTERVAL[1], axis=0, method="higher")
