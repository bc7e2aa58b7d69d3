"""90% intervals, from the errors that a model made on time that it had not seen."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law.level import Z_90
from shaftpower_assets.models.law.noise import noise_scales
from shaftpower_assets.models.law.power_law import PowerLaw

COVERAGE = 0.9


class Interval(BaseModel, frozen=True):
    """The half-width, as a multiple of each row's expected spread."""

    scale: float

    @classmethod
    def from_errors(cls, errors: np.ndarray, folds: int | None = None) -> Self:
        """Calibrate on held-out errors, each over its spread, from so many separate `folds`.

        A fold's rows err together, so a few folds understate what the next can do.
        """
        allowance = np.sqrt(1 + 1 / folds**2) if folds else 1
        return cls(scale=allowance * np.quantile(np.abs(errors), COVERAGE, method="higher"))

    def around(self, power_kw: np.ndarray, law: PowerLaw | None, table: pd.DataFrame) -> np.ndarray:
        """The low and high ends. Doubt about the exponent widens them away from the usual speed."""
        slope = Z_90 * law.slope.sd * np.log(_speed_ratio(law, table)) if law else 0
        half_width_kw = np.hypot(self.scale * spread_kw(power_kw, law, table), slope * power_kw)
        low_kw = np.maximum(power_kw - half_width_kw, np.minimum(power_kw, 0))
        return np.array([low_kw, power_kw + half_width_kw])


def spread_kw(power_kw: np.ndarray, law: PowerLaw | None, table: pd.DataFrame) -> np.ndarray:
    """The expected error of each row's predicted power, up to a common factor.

    The physics model's errors in percent are larger in bad weather and at low speeds, as in its
    fit. Trees err more in kW at high power, and more in percent at low power.
    """
    if law is None:
        return np.sqrt(np.maximum(power_kw, 1))
    return power_kw * noise_scales(_speed_ratio(law, table), law.weather_share(table)) + 1e-9


def _speed_ratio(law: PowerLaw, table: pd.DataFrame) -> np.ndarray:
    return np.maximum(values(table, "speed_kn") / law.usual.values["speed_kn"], 0.4)
