"""Dates that were mistyped: in the future, or far from the rest of their file."""

from itertools import pairwise

import numpy as np
import pandas as pd

from shaftpower_assets.units import DAY, HOUR

_YEAR = 365.25 * DAY
# A ship's date may be a day ahead of Greenwich's, and its noon report may be sent early.
FUTURE_MARGIN = 36 * HOUR
_MOST_MISTYPED_ROWS = 10
# A group of rows is stray if it is this far from all others, and has at most this many rows.
_ISOLATED = ((330 * DAY, 1), (5 * _YEAR, 3), (15 * _YEAR, np.inf))


def far_from_the_rest(times: np.ndarray) -> np.ndarray:
    """Which of one ship's times, in microseconds and in the order of its file, are stray.

    A lay-up or a hole between blocks of rows is not, nor is any row of a sparse file.
    """
    if len(times) < 3 or np.abs(np.diff(times)).max() < 60 * DAY:
        return np.zeros(len(times), bool)
    return _in_the_wrong_year(times) | _missed_in_another_year(times) | _isolated(times)


def _in_the_wrong_year(times: np.ndarray) -> np.ndarray:
    """Short runs that jump by whole years, and would otherwise follow on from their neighbours."""
    stray = np.zeros(len(times), bool)
    steps = np.diff(times).astype(float)
    # The newest may come first.
    steps *= 1 if np.sum(steps > 0) >= np.sum(steps < 0) else -1
    years = np.round(steps / _YEAR)
    rest = steps - years * _YEAR
    usual = np.median(np.abs(rest))
    # In a file that is out of order anyway, a row's neighbours say nothing about it.
    is_sparse = usual > 10 * DAY or np.mean(years == 0) < 0.5
    if is_sparse or np.sum(rest < -DAY) > 1 + 0.02 * len(steps):
        return stray
    follows = (rest > -DAY) & (rest < 2 * usual + 2 * DAY)
    for before, last in pairwise(np.r_[-1, np.flatnonzero(years), len(steps)]):
        jumps = [at for at in (before, last) if 0 <= at < len(steps)]
        fits = follows[jumps].any()  # a lay-up hardly ever lasts whole years to the day
        if len(jumps) == 2:
            # A report that corrects last year's is out of order too, but does not follow on.
            fits &= years[jumps].sum() == 0 and rest[jumps].min() > -DAY
        if fits and last - before <= min(_MOST_MISTYPED_ROWS, (len(times) - 1) // 2):
            stray[before + 1 : last + 1] = True
    return stray & (2 * stray.sum() < len(times))


def _missed_in_another_year(times: np.ndarray) -> np.ndarray:
    """Where an export is sorted by date: a few rows at one end that fit holes in another year."""
    ordered = np.unique(times)
    steps = np.diff(ordered)
    few, rest = sorted(np.split(ordered, [steps.argmax() + 1]), key=len)
    if len(few) > min(_MOST_MISTYPED_ROWS, len(rest) // 3) or steps.max() <= _YEAR / 2:
        return np.zeros(len(times), bool)
    years = round((few.mean() - rest.mean()) / _YEAR)
    moved = pd.to_datetime(few, unit="us") - pd.DateOffset(years=years)
    nearest = np.abs(moved.as_unit("us").asi8[:, None] - rest).min(axis=1)
    step = np.median(steps)
    is_hole = (nearest > step / 2) & (nearest < step * (1 + len(few) / 2))
    return np.isin(times, few) & is_hole.all()


def _isolated(times: np.ndarray) -> np.ndarray:
    """The first or last rows by date, if they are few and the file has nothing near them."""
    ordered = np.sort(times)
    steps = np.diff(ordered)
    kept = np.ones(len(times), bool)
    usual = np.quantile(np.sort(steps)[:-1], 0.75, method="lower")
    for gap, most_rows in _ISOLATED:
        for at in np.flatnonzero(steps > max(gap, 8 * usual)):
            few = min(most_rows, len(times) // 3)
            if at + 1 <= few:
                kept &= times > ordered[at]
            if len(times) - at - 1 <= few:
                kept &= times <= ordered[at]
    if not kept.all() and kept.sum() > 2:
        kept[kept] = ~_isolated(times[kept])
    return ~kept
