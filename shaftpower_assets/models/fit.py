"""What fitting gives, under either method."""

from dataclasses import dataclass

import pandas as pd

from shaftpower_assets.models.power_model import PowerModel


@dataclass(frozen=True)
class Fit:
    model: PowerModel
    # Rows of `scores.score_row`. Splits: train, random_test, later_block, later_voyages.
    metrics: pd.DataFrame
    # family, parameters (JSON text), cv_mae_kw, chosen
    search: pd.DataFrame
    # time, voyage, period_h, shaft_power_kw, predicted_kw, low_kw, high_kw
    held_out: pd.DataFrame
