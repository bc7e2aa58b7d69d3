"""The conditions that a model was trained on, to tell when it is extrapolating."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shaftpower_assets.features.catalogue import HULL_PREDICTORS
from shaftpower_assets.features.derived import values

_STRAY_SHARE = 0.001
_MARGIN = 0.05
# Calmer or deeper than ever before is no extrapolation.
_OPEN_BELOW = {
    *("wind_speed_ms", "wave_height_m", "swell_height_m", "rudder_abs_deg", "current_across_kn"),
    *("WIND_SPEED", "TOTAL_WAVE_HEIGHT", "CURRENT_SPEED"),
}
_OPEN_ABOVE = {"water_depth_m", "WATER_DEPTH"}
_BEYOND_RECORD = pd.Timedelta(days=365)
_CELL_KN = 1.0
_CELL_M = 1.0
_DRAFT_CELLS = 1000


class Envelope(BaseModel, frozen=True):
    ranges: dict[str, tuple[float | None, float | None]]
    # Speeds and drafts met together: a ship that is only ever fast in ballast knows nothing of
    # being fast when laden.
    cells: tuple[int, ...]
    period: tuple[datetime, datetime] | None = None  # in which the hull is known well enough

    @classmethod
    def of(cls, table: pd.DataFrame, predictors: Sequence[str]) -> Self:
        ranges = {}
        for name in predictors:
            if name not in HULL_PREDICTORS and not name.endswith("_off_bow_deg"):
                low, high = np.nanquantile(values(table, name), [_STRAY_SHARE, 1 - _STRAY_SHARE])
                margin = _MARGIN * (high - low)
                least = None if name in _OPEN_BELOW else low - margin
                ranges[name] = least, None if name in _OPEN_ABOVE else high + margin
        met = pd.Series(_cells(table)).dropna().unique().astype(int)
        neighbours = np.add.outer([-_DRAFT_CELLS, 0, _DRAFT_CELLS], [-1, 0, 1])
        near = np.unique(np.add.outer(met, neighbours))
        period = None
        if "time" in table:
            period = table["time"].min() - _BEYOND_RECORD, table["time"].max() + _BEYOND_RECORD
        return cls(ranges=ranges, cells=tuple(near.tolist()), period=period)

    def covers(self, table: pd.DataFrame) -> np.ndarray:
        """Whether each row's conditions are familiar. A missing value is taken to be."""
        return ~np.any(list(self.unfamiliar(table).values()), axis=0)

    def unfamiliar(self, table: pd.DataFrame) -> dict[str, np.ndarray]:
        """For each condition, the rows that lie outside what the ship has met."""
        outside = {
            name: (values(table, name) < (-np.inf if low is None else low))
            | (values(table, name) > (np.inf if high is None else high))
            for name, (low, high) in self.ranges.items()
        }
        if self.cells:
            cells = _cells(table)
            is_new = ~np.isnan(cells) & ~np.isin(cells, self.cells)
            outside["this speed at this draft"] = is_new & ~np.any(list(outside.values()), axis=0)
        if self.period and "time" in table:
            times = pd.to_datetime(table["time"], utc=True)
            outside["time"] = (times.notna() & ~times.between(*self.period)).to_numpy()
        return outside


def _cells(table: pd.DataFrame) -> np.ndarray:
    speed_cell = np.floor(values(table, "speed_kn") / _CELL_KN)
    return speed_cell * _DRAFT_CELLS + np.floor(values(table, "draft_m") / _CELL_M)
