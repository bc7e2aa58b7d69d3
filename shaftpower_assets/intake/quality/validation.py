"""One voyage's rows without the values that were set aside, and an account of every row."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, MEASUREMENTS, POWER, SPEEDS
from shaftpower_assets.intake.arrays import circular_mean_deg
from shaftpower_assets.intake.pace import kind_of
from shaftpower_assets.intake.quality import checks, depths, flags
from shaftpower_assets.intake.quality.flags import FLAG, RULES, is_flagged, is_set_aside, usable
from shaftpower_assets.intake.rows import Rows, as_table, column, microseconds, take
from shaftpower_assets.schemas.rows import ASSUMED_HOURS, SPECIFIC_FUEL
from shaftpower_assets.settings.ship import Fuel
from shaftpower_assets.units import HOUR

_RULES = pd.Index(RULES)

BLOCK = HOUR // 6
FAST_BELOW_H = 59.5 / 3600
# Without a floor on the spread, a steady sensor's last digit would count as an outlier.
_SPREAD_FLOORS = {POWER: 50.0, **dict.fromkeys(SPEEDS, 0.1), "shaft_speed_rpm": 0.5}
_STEADY_SPREADS = {SPEEDS[0]: 0.5, "shaft_speed_rpm": 3.0}


@dataclass(frozen=True)
class Validated:
    rows: pd.DataFrame
    accounting: pd.DataFrame  # outcome, rows: those that are not in `rows`
    findings: pd.DataFrame  # voyage, time, field, value, rule, action


def validate(raw: pd.DataFrame) -> Validated:
    """Check one voyage's rows on their own, as the pipeline checks them within the ship's record.

    Values that were missing as received stay missing, and their rows stay.
    """
    rows = _measurements(raw)
    checks.check_ranges(rows)
    checks.check_values(rows, kind_of(rows) == "log", Fuel())
    rows[ASSUMED_HOURS] = rows.pop("hours")
    return _validated(rows, raw["voyage"])


def apply_flags(raw: pd.DataFrame) -> Validated:
    """For a voyage of the ship's record, which is checked already: see `load_voyage`."""
    codes = {name: _RULES.get_indexer(raw[name]) for name in raw if name.endswith(FLAG)}
    return _validated(_measurements(raw) | codes, raw["voyage"])


def _measurements(raw: pd.DataFrame) -> Rows:
    names = (name for name in (*MEASUREMENTS, SPECIFIC_FUEL, ASSUMED_HOURS) if name in raw)
    values = {name: raw[name].to_numpy() for name in names}
    return {"time": microseconds(raw), "voyage": np.zeros(len(raw), int), **values}


def _validated(rows: Rows, voyage: pd.Series) -> Validated:
    values = usable(rows)
    values["period_h"] = np.fmax(values["period_h"], values.pop(ASSUMED_HOURS, np.nan))
    is_from_keel = is_flagged(rows, "depth under the keel", depths.DEPTH)
    values = depths.with_depth_from_surface(values, is_from_keel)
    # A row that loses its power is of no further use, nor is one whose speed cannot be told.
    power_flags = column(rows, POWER + FLAG, int)
    has_power = ~is_set_aside(power_flags)
    outcomes = Counter(f"power set aside: {RULES[code]}" for code in power_flags[~has_power])
    kept = has_power & (not is_flagged(rows, "speeds disagree", SPEEDS[0]))
    outcomes["speeds disagree"] = int(np.count_nonzero(has_power & ~kept))

    table = as_table(take(values | {"voyage": voyage.array}, slice(None) if kept.all() else kept))
    hours = values["period_h"][kept]
    if 2 * np.count_nonzero((hours > 0) & (hours < FAST_BELOW_H)) > len(hours):
        table, averaged = average_blocks(table)
        outcomes.update(averaged)
    accounting = {"outcome": pd.array(list(+outcomes), "str")}
    accounting["rows"] = np.fromiter((+outcomes).values(), int)
    findings = flags.gather(flags.list_flags(rows), ["voyage", "time"])
    if len(findings):
        findings["voyage"] = voyage.iloc[0]
    return Validated(table, pd.DataFrame(accounting), findings)


def average_blocks(rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """A fast log in ten-minute blocks, in the style of ISO 19030-2; and what became of its rows.

    Each steady block is one row, at the time of its last.
    """
    blocks = microseconds(rows) // BLOCK
    starts = np.flatnonzero(np.diff(blocks, prepend=-1))
    sizes = np.diff(starts, append=len(rows))

    def mean(values: np.ndarray, use: np.ndarray) -> np.ndarray:
        use = use & ~np.isnan(values)
        counts = np.add.reduceat(use, starts, dtype=float)
        return np.add.reduceat(np.where(use, values, 0), starts) / np.where(counts, counts, np.nan)

    def deviations(name: str, use: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values = rows[name].to_numpy()
        offsets = values - np.repeat(mean(values, use), sizes)
        return np.abs(offsets), np.sqrt(mean(offsets * offsets, use))

    # Chauvenet: an outlier is a value that fewer than half a row of its block should reach.
    sigmas = np.vectorize(NormalDist().inv_cdf)(1 - 0.25 / sizes)
    everything, kept = np.ones((2, len(rows)), bool)
    for name in _SPREAD_FLOORS.keys() & set(rows):
        offsets, spread = deviations(name, everything)
        kept &= ~(offsets > np.repeat(sigmas * np.fmax(spread, _SPREAD_FLOORS[name]), sizes))
    counts = np.add.reduceat(kept, starts, dtype=int)
    steady = counts > 0
    for name in _STEADY_SPREADS.keys() & set(rows):
        steady &= ~(deviations(name, kept)[1] > _STEADY_SPREADS[name])

    averaged = {}
    for name in (name for name in MEASUREMENTS if name in rows):
        values = rows[name].to_numpy()
        if COLUMNS[name].is_direction:
            averaged[name] = circular_mean_deg(values, partial(mean, use=kept))
        elif name == "period_h":
            averaged[name] = np.add.reduceat(np.nan_to_num(values), starts)
        elif name != "longitude_deg":  # which would average to 0 across the date line
            averaged[name] = mean(values, kept)
    outcomes = {
        "outlier in its block": int(np.count_nonzero(~kept)),
        "unsteady block": int(counts[~steady].sum()),
        "averaged into a block": int((counts[steady] - 1).sum()),
    }
    lasts = rows.iloc[starts + sizes - 1]
    return lasts.assign(**averaged)[steady].reset_index(drop=True), outcomes
