"""Which of a voyage's rows each method models. A rule's name is the reason that users read."""

import numpy as np
import pandas as pd

from shaftpower_assets.features.catalogue import PAPER_PREDICTORS, available
from shaftpower_assets.features.derived import values
from shaftpower_assets.settings.analysis import Filters

PAPER_MIN_SPEED_KN = 10.0
PAPER_MAX_WAVE_M = 6.0

LOWEST_SAILING_SPEED_KN = 5.0
SHARE_OF_CRUISING_SPEED = 0.4
MAX_RUDDER_DEG = 15.0
STEADY_WINDOW_H = 0.5
STEADY_CHANGE_KN = 1.0

# In order: a row is counted under the first rule that drops it.
Rules = dict[str, np.ndarray]


def paper_rules(table: pd.DataFrame, filters: Filters) -> Rules:
    min_speed_kn = filters.min_speed_kn or PAPER_MIN_SPEED_KN
    needed = {"shaft_power_kw", "SPEED_VG", *available(table, PAPER_PREDICTORS)}
    return {
        "missing value": np.any([np.isnan(values(table, name)) for name in needed], axis=0),
        f"waves over {PAPER_MAX_WAVE_M:g} m": values(table, "wave_height_m") > PAPER_MAX_WAVE_M,
        f"speed of {min_speed_kn:g} kn or less": values(table, "SPEED_VG") <= min_speed_kn,
    }


def standard_rules(table: pd.DataFrame, filters: Filters) -> Rules:
    """Steady sailing. No rule looks at how much power was used, so none can flatter a score."""
    power_kw, speed_kn = values(table, "shaft_power_kw"), values(table, "speed_kn")
    min_speed_kn = filters.min_speed_kn or sailing_threshold_kn(speed_kn)
    return {
        "no speed": np.isnan(speed_kn),
        "in port or manoeuvring": speed_kn <= min_speed_kn,
        "no power": np.isnan(power_kw),
        "shaft not driving": power_kw <= 0,
        "turning": values(table, "rudder_abs_deg") > MAX_RUDDER_DEG,
        "changing speed": _is_changing_speed(table, speed_kn > min_speed_kn),
    }


def sailing_threshold_kn(speed_kn: np.ndarray) -> float:
    """A share of the voyage's cruising speed, so that slow steaming stays and harbours go."""
    moving_kn = speed_kn[speed_kn > LOWEST_SAILING_SPEED_KN]
    cruising_kn = float(np.quantile(moving_kn, 0.75)) if len(moving_kn) else 0.0
    return max(LOWEST_SAILING_SPEED_KN, SHARE_OF_CRUISING_SPEED * cruising_kn)


def _is_changing_speed(table: pd.DataFrame, is_sailing: np.ndarray) -> np.ndarray:
    """Where the mean speeds of the half hours before and after a row differ.

    Rows further apart than that have only themselves in both windows, so noon reports all pass.
    """
    is_changing = np.zeros(len(table), bool)
    if not is_sailing.any():
        return is_changing
    known = table["speed_kn"].notna().to_numpy()
    hours = ((table["time"] - table["time"].iloc[0]) / pd.Timedelta(hours=1)).to_numpy()[known]
    totals = np.concatenate([[0], np.cumsum(values(table, "speed_kn")[known])])
    row = np.arange(len(hours))
    first = np.searchsorted(hours, hours - STEADY_WINDOW_H - 1e-6)
    end = np.searchsorted(hours, hours + STEADY_WINDOW_H + 1e-6)
    before_kn = (totals[row + 1] - totals[first]) / (row + 1 - first)
    after_kn = (totals[end] - totals[row]) / (end - row)
    change_kn = np.abs(after_kn - before_kn)
    # A noisy speed log must not read as manoeuvring.
    limit_kn = max(STEADY_CHANGE_KN, 5 * np.median(change_kn[is_sailing[known]]))
    is_changing[known] = change_kn > limit_kn
    return is_changing
