"""One voyage's chain. It reads that voyage's rows and the settings, and nothing of the vessel's."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from shaftpower_assets.attribution.ranks import block_sums, rank_table
from shaftpower_assets.errors import NotEnoughData, ShaftpowerError, Unavailable
from shaftpower_assets.features.engineering import Engineered, engineer
from shaftpower_assets.intake.quality.validation import Validated
from shaftpower_assets.intake.quality.validation import apply_flags as apply_flags
from shaftpower_assets.intake.quality.validation import validate as validate
from shaftpower_assets.messages import say
from shaftpower_assets.models import methods
from shaftpower_assets.models.fit import Fit
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.schemas.models import FACTOR_RANKS, FEATURE_RANKS
from shaftpower_assets.settings.vessel import VesselSettings

ADDITIVITY_TOLERANCE = 1e-5  # of the largest prediction; the kernel works in float32


@dataclass(frozen=True)
class Ranks:
    """The rows of voyage_rank_table.csv and of voyage_factor_table.csv."""

    features: pd.DataFrame
    factors: pd.DataFrame

    @classmethod
    def of(cls, blocks: pd.DataFrame, basis: str, *, each_voyage: bool = True) -> "Ranks":
        features = rank_table(blocks, "feature", each_voyage=each_voyage).assign(basis=basis)
        factors = rank_table(blocks, "factor", each_voyage=each_voyage).assign(basis=basis)
        return cls(FEATURE_RANKS.arranged(features), FACTOR_RANKS.arranged(factors))

    def where(self, column: str, values: Collection[str]) -> "Ranks":
        """The rows of both tables that have one of these values."""
        return Ranks(*(rows[rows[column].isin(values)] for rows in (self.features, self.factors)))


def engineer_features(validated: Validated, settings: VesselSettings) -> Engineered:
    """Keep the rows of steady sailing that the method accepts, and add their predictors.

    Args:
        validated: What `validate` or `apply_flags` made of one voyage's rows.
        settings: The ship's. `method` and `[filters]` matter here.

    Returns:
        The rows as `table`, and in `accounting` the outcome of every row received.
    """
    engineered = engineer(validated.rows, settings)
    outcomes = pd.concat([engineered.accounting, validated.accounting], ignore_index=True)
    accounted = int(engineered.accounting["rows"].sum())
    rows = len(validated.rows)
    if accounted != rows:
        raise ShaftpowerError(say("record.rows_unaccounted", accounted=accounted, rows=rows))
    return replace(engineered, accounting=outcomes)


def tune_model(
    engineered: Engineered, settings: VesselSettings, threads: int = 1
) -> Fit | Unavailable:
    """Search for and fit the voyage's own model, or say why the voyage is too short for one."""
    try:
        return methods.fit_voyage(engineered.table, settings, threads)
    except NotEnoughData as lack:
        return Unavailable(lack.message)


def explain_rows(model: PowerModel, table: pd.DataFrame, threads: int = 1) -> pd.DataFrame:
    """Each predictor's share of each row's prediction.

    Args:
        model: A voyage's or a vessel's.
        table: Engineered rows.
        threads: How many cores to use. The result does not depend on it.

    Returns:
        For each row, `base_kw` and a column for each predictor, in kW. They sum to `predicted_kw`.
    """
    shap = model.attribute(table, threads)
    if not is_additive(shap):
        raise ShaftpowerError(say("record.not_additive", gap_kw=additivity_gap_kw(shap)))
    return shap


def rank_voyage(table: pd.DataFrame, shap: pd.DataFrame) -> Ranks:
    """Rank features and factors by their mean |SHAP| in kW, in the voyage's own model."""
    return Ranks.of(block_sums(table, shap), "voyage_model")


def additivity_gap_kw(shap: pd.DataFrame) -> float:
    sums_kw = shap.drop(columns="predicted_kw").to_numpy().sum(axis=1)
    return float(abs(sums_kw - shap["predicted_kw"].to_numpy()).max(initial=0))


def is_additive(shap: pd.DataFrame) -> bool:
    largest_kw = abs(shap["predicted_kw"].to_numpy()).max(initial=0)
    return bool(additivity_gap_kw(shap) <= ADDITIVITY_TOLERANCE * largest_kw)
