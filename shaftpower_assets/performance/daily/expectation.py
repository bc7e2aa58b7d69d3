"""What a ship should have burnt and made on each day at sea, from its earlier days alone.

The vessel's model has seen every row, so it cannot say what was known before one. This is a small
stand-in: recursive least squares with exponential forgetting, shrunk towards textbook slopes,

    ln y = b₀ + b₁ ln(driver) + b₂ ln(draft) + weather terms

Its one-step errors go to two control charts: one of single days, and one of a moving median.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.columns import POWER, SPEEDS
from shaftpower_assets.features.derived import Columns, add_features, values
from shaftpower_assets.intake.arrays import positive

SOG, STW = SPEEDS
RPM = "shaft_speed_rpm"
_DRIFT_DAYS = 3
_OUTLIER_LIMITS = 2.5
_HALF_LIFE_DAYS = 150
_LEVEL_DAYS = 40  # that the ship's normal is the median of
_LIMIT_DAYS = 300  # that its limit is a quantile of
_BLIND_DAYS = 5  # the latest, which both leave out
_FEWEST_DAYS = 8
_CHARTED = ["figure", "stated", "expected", "is_outlier", "is_drifting"]
_LEAST_AT_SEA = 0.75  # of a period's hours
_SHORTEST_H = 6.0
_SLOWEST_KN = 5.0

# Each figure goes with speed to this power.
_EXPONENTS = {SOG: 1, STW: 1, RPM: 1, POWER: 3, "fuel_t": 3, "total_fuel_t": 3}


class Expectation(NamedTuple):
    """One figure, expected from its drivers."""

    figure: str
    drivers: tuple[str, ...]
    resistance: float  # how far ln(figure) moves with ln(the ship's resistance)
    least_change: float  # that is worth a word, in ln(figure); negative if less is worse
    alarm_share: float  # of days: a ship that scatters more gets a wider limit


# For each day, the first whose columns are all known. A power meter's zero wanders from passage
# to passage, and rpm steadies it.
_FUEL_DRIVERS = {(POWER, RPM): 0.1, (POWER,): 0, (RPM,): 0.3, (STW,): 1, (SOG,): 1}
FUEL_CHECKS = tuple(
    Expectation(fuel, drivers, resistance, 0.075, 0.05)
    for fuel in ("fuel_t", "total_fuel_t")
    for drivers, resistance in _FUEL_DRIVERS.items()
)
SPEED_CHECKS = tuple(
    Expectation(speed, (driver,), -0.3, -0.1, 0.005)
    for speed in (STW, SOG)
    for driver in (POWER, "fuel_t", "total_fuel_t", RPM)
)


def expect(periods: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Fuel and speed, on each day at sea that can be judged, by its index in `periods`.

    The columns are `figure` and `driver` (column names), `stated`, `expected`, `drift_pct` (the
    median departure of the last three days), and the flags `is_outlier` and `is_drifting`.
    """
    is_long = periods["steaming_h"] >= np.fmax(_LEAST_AT_SEA * periods["report_h"], _SHORTEST_H)
    days = periods[is_long & (periods.filter(SPEEDS).max(axis=1) > _SLOWEST_KN)]
    logs = _log_rates(days)
    conditions = _conditions(days)

    def first_that_can(checks: tuple[Expectation, ...]) -> pd.DataFrame:
        judged = []
        is_open = np.ones(len(days), bool)
        for check in checks:
            summed = sum(logs[name] for name in (check.figure, *check.drivers))
            known = np.flatnonzero(~np.isnan(summed))
            is_due = is_open[known] & (np.arange(len(known)) >= _FEWEST_DAYS + _BLIND_DAYS - 1)
            if is_due.any():
                is_due = np.trim_zeros(is_due, "b")  # a day's verdict needs no later day
                known = known[: len(is_due)]
                own = {name: column[known] - column[known[0]] for name, column in logs.items()}
                errors = _one_step_errors(own, conditions[known], check)
                judged.append(_control_chart(days[check.figure].iloc[known], errors, check)[is_due])
                is_open[known[is_due]] = False
        return pd.concat(judged or [pd.DataFrame(columns=_CHARTED, dtype=float)])

    return first_that_can(FUEL_CHECKS), first_that_can(SPEED_CHECKS)


def _log_rates(days: pd.DataFrame) -> Columns:
    """Fuel is taken by the hour and by its energy, so that grades and clock changes drop out."""
    rates = {name: values(days, name) for name in (*SPEEDS, POWER, RPM)}
    for name, amount in (("fuel_t", "fuel_energy_gj"), ("total_fuel_t", "total_fuel_t")):
        rates[name] = values(days, amount) / values(days, "steaming_h")
    return {name: np.log(positive(rate)) for name, rate in rates.items()}


def _conditions(days: pd.DataFrame) -> np.ndarray:
    """What each condition adds to ln(resistance) on a typical ship. The fit scales each."""
    given = partial(values, add_features(days))
    wind = 0.15 * (given("wind_speed_ms") / 15) ** 2
    waves = 0.1 * (given("wave_height_m") / 4) ** 2
    terms = {
        "draft": 0.5 * np.log(given("draft_m")),
        "wind": wind,
        "head wind": wind * np.cos(np.radians(given("wind_angle_deg"))),
        "waves": waves,
        "head sea": waves * np.cos(np.radians(given("wave_angle_deg"))),
        "swell": 0.1 * (given("swell_height_m") / 4) ** 2,
        "idle hours": 0.3 * np.log(given("report_h") / given("steaming_h")),
    }
    table = pd.DataFrame(terms)
    # Each is measured from the ship's first value, and a blank is its average so far.
    table -= table.bfill().head(1).to_numpy()
    return np.nan_to_num(np.where(table.isna(), table.expanding().mean(), table))


def _one_step_errors(logs: Columns, conditions: np.ndarray, check: Expectation) -> np.ndarray:
    """ln(figure) less its forecast from the earlier days, with Cauchy weights against outliers."""
    drivers = [logs[name] * _EXPONENTS[check.figure] / _EXPONENTS[name] for name in check.drivers]
    # Each regressor, with the mean and standard deviation of its slope's prior.
    regressors = [
        (np.ones(len(conditions)), 0, 10),
        *((driver, 1 / len(drivers), 0.2) for driver in drivers),
        (np.mean(drivers, axis=0) ** 2, 0, 0.1),
        *((term, check.resistance, 0.5) for term in conditions.T if term.any()),
    ]
    x, prior, prior_sd = (np.array(part).T for part in zip(*regressors, strict=True))
    noise = abs(check.least_change)
    errors = excess = logs[check.figure] - x @ prior
    # Later days weigh more, and the prior with them, which is the same as forgetting earlier days.
    growth = 2 ** (np.arange(len(x)) / _HALF_LIFE_DAYS)
    ridge = growth[:, None, None] * np.diag((noise / prior_sd) ** 2)
    for _ in range(2):
        level = _trailing(errors, _LEVEL_DAYS, fewest=1)
        weights = growth / (1 + ((errors - level) / (2 * noise)) ** 2)
        terms = np.einsum("ni,nj->nij", weights[:, None] * x, np.column_stack([x, excess]))
        before = terms.cumsum(axis=0) - terms  # each day's normal equations, [X'X X'y]
        slopes = np.linalg.solve(before[..., :-1] + ridge, before[..., -1:])
        errors = excess - np.sum(x * slopes[..., 0], axis=1)
    return errors


def _control_chart(stated: pd.Series, errors: np.ndarray, check: Expectation) -> pd.DataFrame:
    """The ship's normal and its limit leave out the latest days, so a drift cannot hide itself."""
    sign = np.sign(check.least_change)
    worse = sign * (errors - _trailing(errors, _LEVEL_DAYS, lag=_BLIND_DAYS))
    drift = _trailing(worse, _DRIFT_DAYS, fewest=_DRIFT_DAYS)
    usual = _trailing(drift, _LIMIT_DAYS, 1 - check.alarm_share, lag=2 * _BLIND_DAYS)
    limit = np.fmax(usual, abs(check.least_change))
    return stated.to_frame("stated").assign(
        figure=check.figure,
        driver=check.drivers[0],
        expected=stated / np.exp(sign * worse),
        drift_pct=100 * np.expm1(sign * drift),
        is_outlier=worse > _OUTLIER_LIMITS * limit,
        is_drifting=(drift > limit) & (worse > limit / 2),
    )


def _trailing(
    series: np.ndarray, days: int, quantile: float = 0.5, fewest: int = _FEWEST_DAYS, lag: int = 0
) -> np.ndarray:
    return pd.Series(series).rolling(days, fewest).quantile(quantile).shift(lag).to_numpy()
