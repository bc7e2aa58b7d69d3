"""From a table's rows to the conditions that the terms read, with every gap filled."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shaftpower_assets.features.catalogue import REFERENCE_CONDITIONS, STANDARD_PREDICTORS
from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law import terms
from shaftpower_assets.models.law.level import States

LEAST_SPEED_KN = 1e-3
SEAS = ("wave", "swell")
_UNREPORTED_DRAFT_M = 10.0
# Of the open sea's wave energy: fetch and duration seldom let the sea develop fully.
_USUAL_SEA_SHARE = 0.5


class Usual(BaseModel, frozen=True):
    """What the physics model takes from the ship's rows before any fitting."""

    reported: tuple[str, ...]  # the predictors that the ship has
    values: dict[str, float]  # stand in for missing ones
    kw_per_kn3: float
    trim_per_draft: float  # how its trim goes with its draft, in m for each m
    # A sea's squared height, as a constant and a multiple of the open sea's for the wind.
    seas: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        read = {name: values(table, name) for name in STANDARD_PREDICTORS}
        known = {name: of[~np.isnan(of)] for name, of in read.items() if not np.isnan(of).all()}
        usual = {"draft_m": _UNREPORTED_DRAFT_M, **REFERENCE_CONDITIONS}
        # A missing current is none, and an echo sounder gives up in deep water.
        averaged = known.keys() - {"current_along_kn", "water_depth_m"}
        usual |= {name: of.mean() for name, of in known.items() if name in averaged}
        usual["speed_kn"] = np.median(known["speed_kn"])
        # Weather costs its square, so the mean wind would cost less than the mean.
        if "wind_speed_ms" in known:
            usual["wind_speed_ms"] = np.sqrt(np.mean(known["wind_speed_ms"] ** 2))
        open_sea = terms.open_sea_height_m(read["wind_speed_ms"]) ** 2
        heights_m = {sea: np.minimum(read[f"{sea}_height_m"], terms.HIGHEST_SEA_M) for sea in SEAS}
        seas = {sea: _sea_in_wind(height_m**2, open_sea) for sea, height_m in heights_m.items()}
        if "wave_height_m" not in known:
            seas["wave"] = 0.0, _USUAL_SEA_SHARE
        return cls(
            reported=tuple(known),
            values=usual,
            kw_per_kn3=np.median(values(table, "shaft_power_kw") / read["speed_kn"] ** 3),
            trim_per_draft=_slope(read["trim_m"], read["draft_m"], least_variance=0.1),
            seas=seas,
        )

    def conditions(self, table: pd.DataFrame, without: Sequence[str] = ()) -> terms.Conditions:
        """Each predictor's values. A gap takes what is usual, given the rest of its row.

        The directions named in `without` are taken as unknown.
        """
        read = {name: values(table, name) for name in STANDARD_PREDICTORS}
        has_log = ~np.isnan(values(table, "speed_through_water_kn"))
        for name in without:
            # A current that a speed log shows has no convention to get wrong.
            read[name] = np.where(has_log & (name == "current_along_kn"), read[name], np.nan)
        for name in ("draft_m", "water_depth_m"):
            read[name] = np.where(read[name] > 0, read[name], np.nan)

        def fill(name: str, stand_in: np.ndarray | float) -> None:
            read[name] = np.where(np.isnan(read[name]), stand_in, read[name])

        fill("draft_m", self.values["draft_m"])
        deeper_m = read["draft_m"] - self.values["draft_m"]
        usual_trim_m = self.values.get("trim_m", 0.0) + self.trim_per_draft * deeper_m
        fill("trim_m", usual_trim_m)
        fill("wind_speed_ms", self.values["wind_speed_ms"])
        for sea, (constant, share) in self.seas.items():
            open_sea_m = terms.open_sea_height_m(read["wind_speed_ms"])
            fill(f"{sea}_height_m", np.sqrt(constant + share * open_sea_m**2))
        if "wave_off_bow_deg" not in without:
            fill("wave_off_bow_deg", read["wind_off_bow_deg"])
        for name in read:
            if not name.endswith("_off_bow_deg"):
                fill(name, self.values.get(name, 0.0))
        return read | {
            "speed_kn": np.maximum(read["speed_kn"], LEAST_SPEED_KN),
            "extra_trim_m": read["trim_m"] - usual_trim_m,
            "has_log": has_log,
        }


def true_current_kn(table: pd.DataFrame, days: np.ndarray, states: States) -> np.ndarray:
    """The following current, less the lasting error in the reported speed through water.

    Two speeds that are exactly equal are one figure written twice, and are left as they are.
    """
    current_kn = values(table, "current_along_kn")
    ground_kn = values(table, "speed_kn")
    gain = np.exp(states.log.at(days)) if states.log else 1
    return np.where(current_kn == 0, 0, ground_kn - (ground_kn - current_kn) / gain)


def currents_kn(conditions: terms.Conditions) -> np.ndarray:
    """The following current, in a column for each of `FALSE_CURRENT_SHARES`."""
    current_kn = conditions["current_along_kn"]
    has_log = conditions["has_log"]
    usual_kn = np.clip(current_kn, -terms.USUAL_CURRENT_KN, terms.USUAL_CURRENT_KN)
    by_log = [usual_kn * has_log, (current_kn - usual_kn) * has_log]
    return np.column_stack([*by_log, current_kn * ~has_log])


def _slope(y: np.ndarray, x: np.ndarray, least_variance: float) -> float:
    """Of the line of `y` on `x`; near zero where `x` hardly varies."""
    both = ~np.isnan(x + y)
    if not both.any():
        return 0.0
    x, y = x[both] - x[both].mean(), y[both]
    return float(x @ y / (x @ x + least_variance * len(x)))


def _sea_in_wind(squares: np.ndarray, open_sea: np.ndarray) -> tuple[float, float]:
    both = ~np.isnan(squares + open_sea)
    if not both.any():
        return 0.0 if np.isnan(squares).all() else float(np.nanmean(squares)), 0.0
    mean = squares[both].mean()
    mean_open = max(open_sea[both].mean(), 1e-9)
    # By way of the height itself, so that a few gales do not decide it.
    rises = [_slope(of[both], np.sqrt(open_sea[both]), 0.01) for of in (squares, open_sea)]
    share = np.clip(rises[0] / max(rises[1], 1e-9), 0, mean / mean_open)
    return max(mean - share * mean_open, 0.0), share
