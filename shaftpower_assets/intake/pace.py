"""How fast rows follow each other: whether they are a log or reports, and the hours of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from shaftpower_assets.columns import SPEEDS
from shaftpower_assets.intake.arrays import filled, runs
from shaftpower_assets.intake.rows import Rows, column
from shaftpower_assets.units import HOUR, UNDER_WAY_KN

SLOWEST_LOG_STEP = 2 * HOUR
LONGEST_REPORT = 25 * HOUR  # a day on which the clocks go back
_SHORTEST_DAY_H = 20


def usual_step(times: np.ndarray) -> float:
    """The median interval between sorted times, or NaN if there is none."""
    steps = np.diff(times)
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else np.nan


def under_way(speed_kn: np.ndarray) -> np.ndarray:
    """The speeds that are fit to divide by. The others are NaN."""
    return np.where(speed_kn > UNDER_WAY_KN, speed_kn, np.nan)


def nearest(times: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each time, the place of the nearest of `among` within their usual step, or -1."""
    reach = int(np.nan_to_num(usual_step(among)))
    return pd.Index(among).get_indexer(times, method="nearest", tolerance=reach)


def kind_of(rows: Rows, least_rows: int = 3) -> Literal["log", "reports"] | None:
    """A log has a row at least every two hours. None if these sorted rows are too few to tell."""
    times = rows["time"]
    period_h = rows.get("period_h", np.zeros(0))
    has_whole_days = np.sum(period_h > _SHORTEST_DAY_H) > len(times) // 100
    is_mostly_slow = 2 * np.sum(period_h * HOUR > SLOWEST_LOG_STEP) > np.sum(period_h >= 0)
    port_calls = np.sum(rows.get("is_departure", False) | rows.get("is_arrival", False))
    if has_whole_days or is_mostly_slow or 10 * port_calls > len(times):
        return "reports"
    step = usual_step(times[:100_000])
    if len(times) < least_rows or np.isnan(step):
        return None
    return "log" if step <= SLOWEST_LOG_STEP else "reports"


@dataclass(frozen=True)
class RowOrder:
    """A file's rows in the order in which each ship's follow each other."""

    utc: np.ndarray  # datetime64[us], NaT where unknown
    ships: np.ndarray  # a number for each row's ship, all alike if the file names none

    @cached_property
    def order(self) -> np.ndarray:
        timed = np.flatnonzero(~np.isnat(self.utc))
        if not self.ships.any() and np.all(self.utc[1:] >= self.utc[:-1]):
            return timed
        return timed[np.lexsort([self.utc[timed].view("int64"), self.ships[timed]])]

    @cached_property
    def previous(self) -> np.ndarray:
        """The row of each row's ship at the last earlier time, or -1."""
        is_new_ship = np.diff(self.ships[self.order], prepend=-2) != 0
        is_new = is_new_ship | (np.diff(self.utc[self.order].view("int64"), prepend=0) != 0)
        firsts = np.flatnonzero(is_new)[np.cumsum(is_new) - 1]
        previous = np.full(len(self.utc), -1)
        previous[self.order] = np.where(is_new_ship[firsts], -1, self.order[firsts - 1])
        return previous

    @cached_property
    def elapsed_h(self) -> np.ndarray:
        return self.change(self.utc.view("int64")) / HOUR

    @cached_property
    def step_h(self) -> float:
        """The usual time between a log's rows, or a day."""
        ships = self.ships[self.order]
        times = self.utc[self.order[ships == ships[:1]]].view("int64")[:100_000]
        return usual_step(times) / HOUR if kind_of({"time": times}) == "log" else 24

    @property
    def is_log(self) -> bool:
        return self.step_h * HOUR <= SLOWEST_LOG_STEP

    def change(self, values: np.ndarray) -> np.ndarray:
        """Each value less the one before it, or NaN."""
        return np.where(self.previous < 0, np.nan, values - values[self.previous])


def period_hours(rows: Rows, is_log: bool) -> np.ndarray:
    """`period_h` as stated; else a log's pace; else a report's hours, as far as its miles go."""
    stated_h = column(rows, "period_h")
    if not np.isnan(stated_h).any():
        return stated_h
    if is_log:
        # Found for each voyage, so that later rows cannot change it.
        paces = [_pace_h(rows["time"][part]) for part in runs(rows["voyage"])]
        return filled(stated_h, np.concatenate(paces))
    hours = report_hours(rows)
    sailed_h = column(rows, "distance_nm") / under_way(column(rows, SPEEDS[0]))
    is_shorter = (sailed_h > 0) & (sailed_h < hours - 0.5)  # by more than rounding explains
    return filled(stated_h, np.where(is_shorter, sailed_h, hours))


def report_hours(rows: Rows) -> np.ndarray:
    """`report_h` as stated; else the time since the last report; else the hours steamed, or 24."""
    steamed_h = np.nan_to_num(column(rows, "period_h"))
    # Reports with a date but no time may share it, and then share its hours too.
    days, firsts, parts = np.unique(rows["time"], return_index=True, return_counts=True)
    since = np.diff(days, prepend=days[0] - 2 * LONGEST_REPORT)
    day_steamed_h = np.add.reduceat(steamed_h, firsts)
    alone_h = np.where(column(rows, "is_departure", bool)[firsts] | (day_steamed_h > 0), 0, 24)
    day_h = np.where(since <= LONGEST_REPORT, since / HOUR, alone_h)
    hours = steamed_h + np.repeat(np.fmax(day_h - day_steamed_h, 0) / parts, parts)
    return np.where(column(rows, "report_h") > 0, column(rows, "report_h"), hours)


def _pace_h(times: np.ndarray) -> np.ndarray:
    hours = np.full(len(times), np.nan_to_num(usual_step(times) / HOUR, nan=1 / 60))
    # A logger that was set to another pace shows it in equal steps on both sides of a row.
    steps = np.diff(times)
    is_even = (np.abs(np.diff(steps)) < 0.1 * steps[1:]) & (steps[1:] <= SLOWEST_LOG_STEP)
    differs = np.abs(steps[1:] / HOUR - hours[0]) > 0.2 * hours[0]
    hours[1:-1] = np.where(is_even & differs, steps[1:] / HOUR, hours[1:-1])
    return hours
