"""Ranks of features and factors by mean |SHAP|, with intervals that show near ties."""

from typing import Literal

import numpy as np
import pandas as pd

from shaftpower_assets.features.catalogue import FACTORS, PREDICTORS

BLOCKS_PER_VOYAGE = 32
FEWEST_BLOCKS = 5  # with fewer, resampling says nothing, and any order is possible
RESAMPLES = 400
INTERVAL = (0.05, 0.95)


def factor_terms(shap: pd.DataFrame) -> pd.DataFrame:
    """Each row's kW by factor, for the factors that the model has a predictor for."""
    features = {
        factor: [name for name in shap if name in PREDICTORS and PREDICTORS[name].factor == factor]
        for factor in FACTORS
    }
    return pd.DataFrame(
        {factor: sum(shap[name] for name in names) for factor, names in features.items() if names}
    )


def block_sums(table: pd.DataFrame, shap: pd.DataFrame) -> pd.DataFrame:
    """One voyage's attributions, summed over consecutive rows. Voyages' results concatenate.

    `shap` is row for row with `table`. A factor's features are added up within each row first,
    so that two of them that cancel do not count as a large effect.
    """
    features = [name for name in shap if name in PREDICTORS]
    by_factor = factor_terms(shap)
    factors = list(by_factor)
    terms = np.column_stack([shap[features], by_factor])

    blocks = min(BLOCKS_PER_VOYAGE, len(table))
    starts = np.arange(blocks) * len(table) // blocks
    block = np.repeat(np.arange(blocks), terms.shape[1])
    return pd.DataFrame(
        {
            "voyage": table["voyage"].array[starts[block]],
            "start": table["time"].array[starts[block]],
            "rows": np.diff(starts, append=len(table))[block],
            "level": (["feature"] * len(features) + ["factor"] * len(factors)) * blocks,
            "name": (features + factors) * blocks,
            "factor": ([PREDICTORS[name].factor for name in features] + factors) * blocks,
            "sum_abs_kw": np.add.reduceat(np.abs(terms), starts).ravel(),
            "sum_kw": np.add.reduceat(terms, starts).ravel(),
        }
    )


def rank_table(blocks: pd.DataFrame, by: Literal["feature", "factor"]) -> pd.DataFrame:
    """A row for each feature or factor, largest first, with a 90% interval for its rank.

    Exact ties share the last of their places, so whatever has no effect ranks last.
    """
    blocks = blocks[blocks["level"] == by]
    block = blocks.groupby(["start", "voyage"]).ngroup().to_numpy()
    name, names = pd.factorize(blocks["name"], sort=True)
    sums_abs = np.zeros((block.max() + 1, len(names)))
    sums_abs[block, name] = blocks["sum_abs_kw"]
    rows = blocks["rows"].to_numpy()[np.unique(block, return_index=True)[1]].sum()

    totals = sums_abs.sum(axis=0)
    first, last = _places(totals)
    low, high = _rank_interval(sums_abs)
    ranks = pd.DataFrame(
        {
            by: names,
            "factor": blocks["factor"].array[np.unique(name, return_index=True)[1]],
            "rank": last,
            "rank_low": np.minimum(low, first),
            "rank_high": np.maximum(high, last),
            "mean_abs_shap_kw": totals / rows,
            "mean_shap_kw": np.bincount(name, blocks["sum_kw"]) / rows,
        }
    )
    return ranks.sort_values("rank", kind="stable", ignore_index=True)


def _places(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last place that each size can claim along the last axis."""
    others, own = sizes[..., None, :], sizes[..., None]
    return (others > own).sum(axis=-1) + 1, (others >= own).sum(axis=-1)


def _rank_interval(sums_abs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Circular block bootstrap: runs of neighbours are drawn together, as weather persists."""
    blocks, names = sums_abs.shape
    if blocks < FEWEST_BLOCKS:
        return np.full(names, 1), np.full(names, names)
    run = round(blocks ** (1 / 3))
    run_sums = np.sum([np.roll(sums_abs, -shift, axis=0) for shift in range(run)], axis=0)
    draws = np.random.default_rng(0).integers(blocks, size=(RESAMPLES, blocks // run))
    first, last = _places(run_sums[draws].sum(axis=1))
    return (
        np.quantile(first, INTERVAL[0], axis=0, method="lower"),
        np.quantile(last, INTERVAL[1], axis=0, method="higher"),
    )
