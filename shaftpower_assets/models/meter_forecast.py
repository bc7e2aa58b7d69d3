"""What the meter will most likely show, given that this speed was logged.

That is not the power that the speed takes. A low logged speed is evidence of weather that no
column records, so the reading lies between the model and the usual power. A line in logarithms
finds how far between, and trees learn what is left.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shaftpower_assets.features.catalogue import STANDARD_PREDICTORS
from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law.noise import independence, robust_sd, tail_weights
from shaftpower_assets.models.law.power_law import PowerLaw

# One line is fitted to its whole record and one to its last months, and the two are averaged.
_HALF_LIVES_DAYS = (np.inf, 60.0)
_OLD_ROWS_WEIGHT = 0.02
# For the constant, the physics model's slope, and every other term, in independent rows.
_RIDGES = (1e-9, 1e-3, 0.1)
_WILD_SIGMAS = 3.0
# At one engine setting the residuals are tiny, and the slow spells must not pass for wild rows.
_LEAST_SCATTER = 0.12
_UNKNOWN_ANGLE_DEG = 90.0


@dataclass(frozen=True)
class Regressors:
    """What the line and the trees read of some rows."""

    law_kw: np.ndarray
    of_line: np.ndarray
    of_trees: pd.DataFrame

    @classmethod
    def of(cls, law: PowerLaw, table: pd.DataFrame) -> Self:
        conditions = law.conditions(table)
        law_kw = law.power_kw(table)
        usual_kn = np.array([law.usual.values["speed_kn"]])
        above = np.log(law_kw / law.average_power_kw(usual_kn))
        draft = np.log(conditions["draft_m"] / law.usual.values["draft_m"])
        hull = law.hull_logs(conditions)
        # A gap in its drafts marks a kind of passage. A file with no drafts at all does not.
        lacks_draft = np.isnan(values(table, "draft_m")) & ("draft_m" in table)
        weather = np.log1p(law.weather_share(table))
        water_kn = conditions["water_speed_kn"]
        line = [
            *(np.ones(len(table)), above, np.maximum(above, 0)),
            *(draft, draft * np.log(water_kn / usual_kn), lacks_draft),
            *(weather, weather**2, weather * above),
            sum(part - law.mean_logs[name] for name, part in hull.items()),
        ]
        trees = {
            name: conditions[name] for name in STANDARD_PREDICTORS if name in law.usual.reported
        }
        derived = {"law": above, "weather": weather, "lacks_draft": lacks_draft, "water": water_kn}
        of_trees = pd.DataFrame(trees | derived).astype(float).fillna(_UNKNOWN_ANGLE_DEG)
        return cls(law_kw, np.column_stack(line), of_trees)


def _scatter(residuals: np.ndarray) -> float:
    return max(robust_sd(residuals), _LEAST_SCATTER)


class ReadingLine(BaseModel, frozen=True):
    """ln(reading ÷ modelled power), as a line in that power, the draft, weather and hull."""

    coefficients: tuple[float, ...]

    @classmethod
    def fit(
        cls, rows: pd.DataFrame, given: Regressors, days: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """The line, and the residuals that it leaves for the trees, with wild ones tamed."""
        design, observed = given.of_line, np.log(values(rows, "shaft_power_kw") / given.law_kw)
        ridge = np.diag(np.pad(_RIDGES, (0, design.shape[1] - len(_RIDGES)), mode="edge"))
        lines = []
        for half_life in _HALF_LIVES_DAYS:
            recency = 0.5 ** ((days[-1] - days) / half_life) + _OLD_ROWS_WEIGHT
            weights = own = independence(rows) * recency
            for _ in range(5):
                weighted = design.T * weights
                line = np.linalg.solve(weighted @ design + ridge, weighted @ observed)
                residuals = observed - design @ line
                kw = given.law_kw * np.exp(design @ line)
                # An error in percent is more kW at a higher power.
                tails = tail_weights(residuals / (2 * _scatter(residuals)))
                weights = own * tails * np.minimum(kw / np.median(kw), 3) ** 2
            lines.append(line)
        line = np.mean(lines, axis=0)
        residuals = observed - design @ line
        limit = _WILD_SIGMAS * _scatter(residuals)
        return cls(coefficients=tuple(line)), residuals.clip(-limit, limit)

    def reading_kw(self, given: Regressors) -> np.ndarray:
        return given.law_kw * np.exp(given.of_line @ np.array(self.coefficients))
