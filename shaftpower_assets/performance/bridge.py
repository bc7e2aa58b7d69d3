"""Why each voyage took the power that it did, against the ship's measured average."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shaftpower_assets.attribution.ranks import factor_terms
from shaftpower_assets.columns import POWER
from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.features.catalogue import FACTORS
from shaftpower_assets.messages import say
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.performance.inputs import VesselResults, weighted_means


@dataclass(frozen=True)
class VoyageBridge:
    """Each voyage's way from the ship's measured average power to its own.

    The lines are as `VoyageCost`'s, with `speed` in place of `engine_setting`.
    """

    lines: pd.DataFrame
    unmodelled: tuple[str, ...]  # factors that the model has no predictor for, and so no line


def bridge_voyages(results: VesselResults) -> VoyageBridge:
    """A factor's line is its mean attribution, as in the heat map.

    Means are weighted by the hours that each row stands for, so kW times hours is energy.
    """
    if results.model is None or results.shap is None or results.shap.empty:
        raise NotEnoughData(say("trade.no_model"))
    table = results.table
    factors = factor_terms(results.shap).set_axis(table.index)
    row_kw = factors.assign(**meter_error_kw(results.model, table))
    row_kw.insert(0, "reference", results.model.metadata.average_kw)
    row_kw = row_kw.assign(unexplained=table[POWER] - row_kw.sum(axis=1), measured=table[POWER])
    lines = as_lines(mean_kw=weighted_means(row_kw, table["period_h"], table["voyage"]))
    lines["steady_h"] = lines["voyage"].map(table.groupby("voyage")["period_h"].sum())
    lines["steady_energy_mwh"] = lines["mean_kw"] * lines["steady_h"] / 1000
    return VoyageBridge(lines, tuple(factor for factor in FACTORS if factor not in factors))


def meter_error_kw(model: PowerModel, table: pd.DataFrame) -> dict[str, np.ndarray]:
    """The `meter` line, for a ship whose meter changed: how far each reading is from the truth."""
    gain = model.law.meter_gain(table) if model.law else 1
    return {} if np.all(gain == 1) else {"meter": table[POWER].to_numpy() * (1 - 1 / gain)}


def as_lines(**quantities: pd.DataFrame) -> pd.DataFrame:
    """Tables of the same voyages and lines, as one with a row for each voyage and line."""
    voyages, lines = next(iter(quantities.values())).axes
    keys = {"voyage": voyages.repeat(len(lines)), "line": np.tile(lines, len(voyages))}
    return pd.DataFrame(keys | {name: of.to_numpy().ravel() for name, of in quantities.items()})
