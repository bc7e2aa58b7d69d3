"""Depths that were sounded from the keel."""

import numpy as np

from shaftpower_assets.columns import COLUMNS
from shaftpower_assets.intake.arrays import filled
from shaftpower_assets.intake.rows import Rows, column, mean_draft_m

DEPTH, UNDER_KEEL = "water_depth_m", "depth_under_keel_m"
# A draft is stated for a whole passage, while the ship's trim and the tide change.
_ALLOWANCE = 0.9


def below_draft(values: Rows) -> np.ndarray:
    """Where a water depth is one that the ship could not float in."""
    return values[DEPTH] < _ALLOWANCE * mean_draft_m(values)


def is_from_keel(values: Rows) -> bool:
    """Whether one voyage's water depths are under its draft too often for that to be a slip.

    A sounder that loses the bottom in deep water reads low at once. A real shoal comes gradually.
    """
    if DEPTH not in values:
        return False
    is_aground = below_draft(values)
    is_shallow = values[DEPTH] < 4 * mean_draft_m(values)
    may_be_shallow = np.r_[True, is_shallow | np.isnan(values[DEPTH]), True]
    in_shoals = np.count_nonzero(is_aground & may_be_shallow[:-2] & may_be_shallow[2:])
    return bool(in_shoals >= 2 and (np.any(is_shallow & ~is_aground) or may_be_shallow.all()))


def with_depth_from_surface(values: Rows, from_keel: bool) -> Rows:
    """The values with water depth in place of depth under the keel. It needs the draft."""
    if not (from_keel or UNDER_KEEL in values):
        return values
    sounded = values[DEPTH if from_keel else UNDER_KEEL]
    derived = np.minimum(sounded + mean_draft_m(values), COLUMNS[DEPTH].limits[1])
    others = {name: own for name, own in values.items() if name != UNDER_KEEL}
    return others | {DEPTH: derived if from_keel else filled(column(values, DEPTH), derived)}
