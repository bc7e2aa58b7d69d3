"""From a ship's rows to the signals of the state-space model, and their noise."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from shaftpower_assets.features.derived import values, water_speed_kn
from shaftpower_assets.intake.arrays import positive
from shaftpower_assets.models.law.noise import robust_sd, tail_weights
from shaftpower_assets.models.law.training_rows import TrainingRows
from shaftpower_assets.schemas.rows import SPECIFIC_FUEL

_FEWEST_DAYS = 10  # of a signal beside power
_MEDIAN_DAYS = 7
_STEADY_LOAD = 0.12
# Priors, as means and sds, of what else moves a signal. For load: ln(rpm), its square, the weather
# and ln(draft). For sfoc: ln(power) and its square, since a diesel is less efficient at low load.
_LOAD_EFFECTS = (0, 0, 0.2, 0.2), (0.3, 0.5, 0.2, 0.15)
SFOC_EFFECTS = (-0.03, 0.04), (0.05, 0.05)
_DAILY_MOVE = 0.05


class Signals(NamedTuple):
    observed: np.ndarray  # periods × signals
    variances: np.ndarray  # likewise; NaN where a signal is missing
    noise: dict[str, float]  # each signal's sd on a whole, calm day


def by_period(record: TrainingRows, by_row: dict[str, np.ndarray], scales: np.ndarray) -> Signals:
    """The weighted median of each period's days. `scales` is each row's noise ÷ a calm row's.

    Outliers get Student's t weights by their distance from a running median, which keeps steps.
    """
    days = pd.DataFrame(by_row).assign(scale=scales, hours=values(record.rows, "period_h"))
    days = days.groupby([record.period_of_row, record.days // 1])
    daily = days.median()
    share = (days["hours"].sum() / 24).clip(0.01, 1)
    names = [name for name in by_row if name == "power" or daily[name].count() >= _FEWEST_DAYS]
    observed = np.zeros((len(record.first_rows), len(names)))
    variances = np.full_like(observed, np.nan)
    noise = {}
    for place, name in enumerate(names):
        known = daily[name].notna().to_numpy()
        seen = daily[name].to_numpy()[known]
        period = daily.index.get_level_values(0)[known]
        scale = (daily["scale"] / np.sqrt(share)).to_numpy()[known]
        noise[name] = robust_sd((seen - np.roll(seen, 1)) / np.hypot(scale, np.roll(scale, 1)))
        medians = np.median(sliding_window_view(seen, min(_MEDIAN_DAYS, len(seen))), axis=1)
        around = medians.take(np.arange(len(seen)) - _MEDIAN_DAYS // 2, mode="clip")
        sds = noise[name] * scale
        weights = tail_weights((seen - around) / sds).clip(max=1) / sds**2
        totals = np.bincount(period, weights)
        order = np.lexsort((seen, period))
        has = np.flatnonzero(totals)
        middles = np.searchsorted(weights[order].cumsum(), (totals.cumsum() - totals / 2)[has])
        observed[has, place] = seen[order][middles.clip(max=len(seen) - 1)]
        variances[has, place] = 1 / totals[has]
    return Signals(observed, variances, noise)


def log_ratio(rows: pd.DataFrame) -> np.ndarray:
    """ln(speed through water ÷ ground speed). Equal speeds are one figure written twice.

    Currents come and go, and GPS does not drift. So what lasts for months is the error of the speed
    log, or of the current that the crew logs.
    """
    current_kn = values(rows, "current_along_kn")
    has_both = ~np.isnan(values(rows, "speed_over_ground_kn") + current_kn) & (current_kn != 0)
    return np.where(has_both, np.log(water_speed_kn(rows) / values(rows, "speed_kn")), np.nan)


def log_load(rows: pd.DataFrame, weather_share: np.ndarray) -> np.ndarray:
    """ln(power ÷ rpm³) at the usual rpm and draft in a calm. NaN unless the pitch is fixed."""
    rpm = positive(np.abs(values(rows, "shaft_speed_rpm")))
    load = np.log(values(rows, "shaft_power_kw") / rpm**3)
    known = load[~np.isnan(load)]
    log_rpm = _about_median(rpm)
    # With a variable pitch or a shaft generator, rpm stays as it is whatever the power.
    is_held = np.quantile(np.abs(log_rpm[~np.isnan(load)]), 0.95) < 0.01 if len(known) > 2 else True
    if is_held or np.median(np.abs(np.diff(known))) > _STEADY_LOAD:
        return load + np.nan
    terms = [log_rpm, log_rpm**2, np.log1p(weather_share), _about_median(values(rows, "draft_m"))]
    return less_effects(load, np.column_stack(terms), *_LOAD_EFFECTS)[0]


def log_sfoc(rows: pd.DataFrame, true_kw: np.ndarray) -> np.ndarray:
    """ln(MJ of fuel for a metered kWh) at the usual load."""
    signal = np.log(positive(values(rows, SPECIFIC_FUEL)))
    terms = _about_median(true_kw)[:, None] ** [1, 2]
    return less_effects(signal, terms, *SFOC_EFFECTS)[0]


def less_effects(
    signal: np.ndarray, terms: np.ndarray, means: tuple[float, ...], sds: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The signal without the terms' effects, and their slopes.

    It is a robust ridge regression on first differences, so that no step or drift bends a slope.
    """
    known = ~np.isnan(signal)
    slopes = np.array(means)
    moves = np.diff(signal[known])
    term_moves = np.diff(terms[known], axis=0)
    ridge = np.diag((_DAILY_MOVE / np.array(sds)) ** 2)
    for _ in range(3):
        weighted = term_moves.T * tail_weights((moves - term_moves @ slopes) / _DAILY_MOVE)
        slopes = np.linalg.solve(weighted @ term_moves + ridge, weighted @ moves + ridge @ means)
    return signal - terms @ slopes, slopes


def _about_median(sizes: np.ndarray) -> np.ndarray:
    logs = pd.Series(np.log(positive(sizes)))
    return (logs - logs.dropna().median()).fillna(0).clip(-1.5, 1.5).to_numpy()
