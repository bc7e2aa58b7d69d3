"""The cell of a row that its other cells contradict.

This is gross error detection by a generalised likelihood ratio, as in process data
reconciliation. A relation's residual is r = ln(ratio) − ln(the ship's usual ratio), and its cost
the negative log density of Student's t:

    cost = (ν + 1) / 2 · ln(1 + (r / s)² / ν) + ln s

A cell's gain is the most that the row's cost falls when that cell alone is changed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, POWER, SPEEDS
from shaftpower_assets.intake.arrays import MAD_TO_SD
from shaftpower_assets.intake.crosscheck import relations
from shaftpower_assets.intake.crosscheck.relations import HOURS, RPM, Relation
from shaftpower_assets.intake.crosscheck.witnesses import is_at_sea, witnesses
from shaftpower_assets.intake.pace import kind_of
from shaftpower_assets.intake.rows import Rows, as_arrays, concat, microseconds, take
from shaftpower_assets.units import HOUR

_DEGREES_OF_FREEDOM = 4
# In units of log likelihood: the gain that names a cell and that sets it aside, and its lead over
# every other cell. Only a second, independent witness gives a lead.
_NAMED, _SET_ASIDE, _LEAD = 3.4, 7.5, 2.5
_LASTING_CHANGE_COST = 1.0
_USUAL_ROWS, _RECENT_ROWS, _FEWEST_ROWS = 40, 3, 7
_MOST_CELLS_A_ROW = 2
_WHOLE = 0.85  # of a report's hours
_LOG_SAMPLE = 3 * HOUR
_LOG_PEAK = 1.5
# Their numbers stand for a label or for two rows' cells, so there is no one value to set aside.
_INDIRECT = ("position", "loading", "clock_h")
SUSPECT_COLUMNS = ["time", "field", "value", "likely", "witnesses", "set_aside"]


@dataclass(frozen=True)
class _Evidence:
    """The relations that a ship's columns allow, and what is usual for it at each row."""

    table: list[Relation]
    exponents: np.ndarray  # cell × relation
    usual: np.ndarray  # row × relation: ln(ratio) in the long run, NaN where it does not apply
    recent: np.ndarray  # likewise, over the last few rows
    variance: np.ndarray  # likewise, in the row's weather and without manoeuvring

    def costs(self, at: tuple[np.ndarray, ...], ratios: np.ndarray, idle: np.ndarray) -> np.ndarray:
        """At pairs of row and relation, given ln(ratio) and ln(hours covered / hours steamed)."""
        idle_scatter = np.take([relation.idle_scatter for relation in self.table], at[1])
        floors = np.take([0 if relation.is_ceiling else -np.inf for relation in self.table], at[1])
        variance = self.variance[at] + (np.fmax(idle, 0) * idle_scatter) ** 2
        usual, recent = (
            np.log1p(np.maximum(ratios - centre, floors) ** 2 / (_DEGREES_OF_FREEDOM * variance))
            * ((_DEGREES_OF_FREEDOM + 1) / 2)
            for centre in (self.usual[at], self.recent[at])
        )
        widening = np.log(variance / self.variance[at]) / 2
        return np.fmin(usual, recent + _LASTING_CHANGE_COST) + widening


def _log_ratios(logs: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    # `@` would wake BLAS's threads, which then spin for longer than the whole check takes.
    return np.einsum("ic,cr->ir", np.nan_to_num(logs), exponents)


def find_suspects(rows: pd.DataFrame) -> pd.DataFrame:
    """The cells that the rest of their row contradicts, indexed by their rows' labels.

    `rows` are one ship's reports, or one of its logs, in order of time and as stated: a derived
    value is no witness. Each is judged from the rows before it, and the first few from each other.
    A change that lasts for three reports is no longer named, unless physics rules it out.

    The columns are `time`, `field`, `value`, `likely`, `witnesses` (the cells that speak against
    it, separated by spaces) and `set_aside`.
    """
    is_log = kind_of(as_arrays(rows.filter(["time", HOURS]))) == "log"
    if is_log:
        rows, is_history, is_judged = _sample_and_peaks(rows)
    else:
        is_history, is_judged = is_at_sea(rows), np.ones(len(rows), bool)
    logs = np.log(witnesses(rows.reset_index(drop=True)))
    found = _search(logs, _learn(logs, is_at_sea(rows), is_history), np.flatnonzero(is_judged))
    if is_log:
        found = take(found, found["set_aside"] & (found["value"] > _LOG_PEAK * found["likely"]))
    found = take(found, np.argsort(found["at"], kind="stable"))
    found["field"][found["field"] == "clock_h"] = "time"
    table = found | {name: pd.array(found[name], "str") for name in ("field", "witnesses")}
    table["time"] = rows["time"].array[found["at"]]
    return pd.DataFrame(table, rows.index[found["at"]], SUSPECT_COLUMNS)


def _sample_and_peaks(log: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """A few of a log's rows, and which of them are to learn from and to judge.

    Only peaks are judged: low readings are right while a ship coasts. Fuel is judged by the day's
    sum instead: a day that lost some rows' fuel would look sound.
    """
    log = log.filter(["time", *SPEEDS, RPM, POWER])[is_at_sea(log)]
    spells = microseconds(log) // _LOG_SAMPLE
    is_sampled = np.diff(spells, prepend=spells[:1] - 1) > 0
    is_peak = np.zeros(len(log), bool)
    for name in log.columns.drop("time"):
        high = log[name][is_sampled].expanding().quantile(0.75, interpolation="lower").to_numpy()
        is_peak |= log[name].to_numpy() > _LOG_PEAK * high[np.cumsum(is_sampled) - 1]
    is_kept = is_sampled | is_peak
    return log[is_kept], is_sampled[is_kept], is_peak[is_kept]


def _learn(logs: pd.DataFrame, at_sea: np.ndarray, is_history: np.ndarray) -> _Evidence:
    known = dict(zip(logs, logs.notna().to_numpy().T, strict=True))
    applies = {}
    for relation in (*relations.UNDER_WAY, *relations.ALWAYS, *relations.PRIORS):
        holds = at_sea | (relation in relations.ALWAYS)
        for name in (*relation.exponents, *relation.unless):
            holds &= known.get(name, False) == (name in relation.exponents)
        if holds.any() or relation is relations.ALWAYS[0]:  # so that the table is never empty
            applies[relation] = holds
    table = list(applies)
    exponents = np.array([[r.exponents.get(name, 0) for r in table] for name in logs])
    ratios = _log_ratios(logs.to_numpy(), exponents)
    ratios[~np.transpose(list(applies.values()))] = np.nan
    with np.errstate(divide="ignore"):
        low, high = np.log([relation.possible for relation in table]).T
    is_ceiling = [relation.is_ceiling for relation in table]
    # An identity has nothing to learn, and an impossible ratio never becomes the usual one.
    is_impossible = (ratios > high) | (ratios < np.where(is_ceiling, -np.inf, low))
    history = np.where(is_impossible | (low == high), np.nan, ratios)
    is_learnt = np.count_nonzero(~np.isnan(history[is_history]), axis=0) >= _RECENT_ROWS

    def median_before(values: np.ndarray, window: int) -> np.ndarray:
        """With a long window, the rows before its first median have that one."""
        own = pd.DataFrame(values[is_history][:, is_learnt])
        medians = np.full((len(own) + 1, len(table)), np.nan)
        medians[1:, is_learnt] = own.rolling(window, min(window, _FEWEST_ROWS)).median().ffill()
        before = pd.DataFrame(medians[np.cumsum(is_history) - is_history])
        return (before.bfill() if window == _USUAL_ROWS else before).to_numpy()

    usual = median_before(history, _USUAL_ROWS)
    usual = np.where(np.isnan(usual + ratios), ratios, usual)
    spread = median_before(np.abs(history - usual), _USUAL_ROWS)
    scatter = np.fmax(MAD_TO_SD * spread, [relation.scatter for relation in table])
    storm = np.outer(np.fmax(np.exp(logs["weather"]), 0), [r.weather_scatter for r in table])
    recent = median_before(history, _RECENT_ROWS).clip(low, high)
    return _Evidence(table, exponents, usual.clip(low, high), recent, scatter**2 + storm**2)


def _search(cells: pd.DataFrame, evidence: _Evidence, rows: np.ndarray) -> Rows:
    """Change each cell to the value that each of its relations asks for, and keep the best."""
    logs = cells.to_numpy(copy=True)
    names = cells.columns.to_numpy(object)
    exponents = evidence.exponents
    covered, steamed = cells.columns.get_indexer(["covered_h", HOURS])
    accuses = np.array([relation not in relations.PRIORS for relation in evidence.table])
    can_be_wrong = cells.columns.isin([*COLUMNS, *_INDIRECT])
    cell_of, relation_of = np.nonzero(exponents * can_be_wrong[:, None] * accuses)  # by change
    applies = ~np.isnan(evidence.usual)
    affects = exponents != 0
    affects[steamed] |= [relation.idle_scatter > 0 for relation in evidence.table]

    def costs_of(rows: np.ndarray) -> np.ndarray:
        idle = logs[rows, covered] - logs[rows, steamed]
        at = np.ix_(rows, np.arange(len(accuses)))
        costs = evidence.costs(at, _log_ratios(logs[rows], exponents), idle[:, None])
        return np.where(applies[rows], costs, 0)

    def try_changes(rows: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Row × change: the shift in the cell's logarithm, and its gain."""
        ratios = _log_ratios(logs[rows], exponents)
        residuals = np.nan_to_num(ratios - evidence.usual[rows])
        shifts = -residuals[:, relation_of] / exponents[cell_of, relation_of]
        # A change affects few of a row's relations, and only those are costed again.
        tried = np.nonzero(shifts)
        trial, relation = np.nonzero(applies[rows][tried[0]] & affects[cell_of][tried[1]])
        at, change = np.take(tried, trial, axis=1)
        shift, cell = shifts[at, change], cell_of[change]
        ratio = ratios[at, relation] + shift * exponents[cell, relation]
        idle = (logs[rows, covered] - logs[rows, steamed])[at] - shift * (cell == steamed)
        after = evidence.costs((rows[at], relation), ratio, idle)
        gains = np.zeros(shifts.shape)
        gains[tried] = np.bincount(trial, costs[at, relation] - after).round(6)
        return shifts, gains

    found = []
    for _ in range(_MOST_CELLS_A_ROW):
        costs = costs_of(rows)
        is_doubtful = costs[:, accuses].sum(axis=1) > _NAMED
        rows, costs = rows[is_doubtful], costs[is_doubtful]
        shifts, gains = try_changes(rows, costs)
        best, gain = gains.argmax(axis=1), gains.max(axis=1)
        cell = cell_of[best]
        value = np.exp(logs[rows, cell]).round(6)
        logs[rows, cell] += shifts[np.arange(len(rows)), best]
        likely = np.exp(logs[rows, cell]).round(6)
        saved = (costs - costs_of(rows)) * accuses
        lead = gain - np.where(cell[:, None] == cell_of, 0, gains).max(axis=1)
        # Manoeuvring adds both miles and fuel, and so looks like more hours of steaming.
        covered_h = np.exp(logs[rows, covered])
        is_manoeuvring = (cell == steamed) & (value < likely) & (likely < _WHOLE * covered_h)
        is_named = (saved.sum(axis=1) > _NAMED) & ~is_manoeuvring
        is_sure = is_named & (gain > _SET_ASIDE) & (lead > _LEAD)
        against = (saved > 1) @ (exponents != 0).T & cells.columns.isin(list(COLUMNS))
        against &= names != names[cell, None]
        suspects = {"at": rows, "field": names[cell], "value": value, "likely": likely}
        suspects["set_aside"] = is_sure & ~np.isin(names[cell], _INDIRECT)
        witnessed = np.array([" ".join(names[row]) for row in against[is_named]], object)
        found.append(take(suspects, is_named) | {"witnesses": witnessed})
        rows = rows[is_sure]
    return concat(found)
