"""One voyage's validated rows to the table that models read, with every row accounted for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shaftpower_assets.columns import SPEEDS
from shaftpower_assets.features.catalogue import PAPER_PREDICTORS, STANDARD_PREDICTORS, available
from shaftpower_assets.features.derived import add_features, values
from shaftpower_assets.intake.rows import microseconds
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.analysis import Filters
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.units import HOUR

_SPEED_SOURCES = ("the speed log", "ground speed less current", "ground speed")
# A row that covers more than the first is a report. It follows on from one within the second.
_LOGGED_H, _NEXT_REPORT_H = 1.0, 26.0

PAPER_MIN_SPEED_KN = 10.0
PAPER_MAX_WAVE_M = 6.0

LOWEST_SAILING_SPEED_KN = 5.0
SHARE_OF_CRUISING_SPEED = 0.4
MAX_RUDDER_DEG = 15.0
STEADY_WINDOW_H = 0.5
STEADY_CHANGE_KN = 1.0

# By the reason that users read. A row is counted under the first rule that drops it.
Rules = dict[str, np.ndarray]


@dataclass(frozen=True)
class Engineered:
    table: pd.DataFrame
    accounting: pd.DataFrame  # outcome, rows
    notes: list[Message]  # free of counts, so that equal notes of many voyages can be merged


def engineer(rows: pd.DataFrame, settings: VesselSettings) -> Engineered:
    """Add both methods' features to rows in order of time, and keep those that the method uses."""
    table = _with_depths_of_runs(add_features(rows))
    is_paper = settings.method == "paper"
    rules = (paper_rules if is_paper else standard_rules)(table, settings.filters)
    outcomes = np.select(list(rules.values()), range(1, len(rules) + 1))  # 0 for a row that is used
    counts = zip(["used", *rules], np.bincount(outcomes, minlength=1), strict=False)
    listed = [(outcome, count) for outcome, count in counts if count or outcome == "used"]
    used = table[outcomes == 0].reset_index(drop=True)
    notes = (_paper_notes if is_paper else _standard_notes)(used) if len(used) else []
    return Engineered(used, pd.DataFrame(listed, columns=["outcome", "rows"]), notes)


def _with_depths_of_runs(table: pd.DataFrame) -> pd.DataFrame:
    """Each report gets the deeper of the soundings at the two ends of its run.

    Shoals lie near ports, so the sounding on arrival says nothing of the hours before it.
    """
    is_report = values(table, "period_h") > _LOGGED_H
    if "water_depth_m" not in table or not is_report.any():
        return table
    depth_m = table["water_depth_m"]
    follows_on = is_report & (table["time"].diff() <= pd.Timedelta(hours=_NEXT_REPORT_H))
    return table.assign(water_depth_m=depth_m.clip(lower=depth_m.shift().where(follows_on)))


def _paper_notes(table: pd.DataFrame) -> list[Message]:
    present = available(table, PAPER_PREDICTORS)
    notes = _left_out([name for name in PAPER_PREDICTORS if name not in present])
    if not available(table, ["speed_over_ground_kn"]):
        notes.append(say("record.no_ground_speed"))
    return notes


def _standard_notes(table: pd.DataFrame) -> list[Message]:
    present = available(table, STANDARD_PREDICTORS)
    has = [~np.isnan(values(table, name)) for name in (SPEEDS[1], "current_along_kn")]
    sources = ", else ".join(_SPEED_SOURCES[best] for best in np.unique(np.select(has, [0, 1], 2)))
    notes = [say("record.speed_source", sources=sources)]
    if "wind_is_derived" in table and table["wind_is_derived"].any():
        notes.append(say("record.wind_derived"))
    compass = available(table, ["wind_from_deg", "wave_from_deg", "current_towards_deg"])
    if compass and not available(table, ["heading_deg"]):
        notes.append(say("record.no_heading"))
    lacking = [of.label.lower() for name, of in STANDARD_PREDICTORS.items() if name not in present]
    return notes + _left_out(lacking)


def _left_out(names: list[str]) -> list[Message]:
    return [say("record.predictors_left_out", names=names)] if names else []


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
    power_kw = values(table, "shaft_power_kw")
    speed_kn = values(table, "speed_kn")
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
    speed_kn = values(table, "speed_kn")
    known = ~np.isnan(speed_kn)
    hours = (microseconds(table)[known] - microseconds(table)[0]) / HOUR
    totals = np.append(0, np.cumsum(speed_kn[known]))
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
