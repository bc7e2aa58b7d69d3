"""From a ship's rows to the regression that is fitted: its terms, its priors and its nuisances."""

import numpy as np
import pandas as pd

from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law import terms
from shaftpower_assets.models.law.calm_water import CalmWater, spans
from shaftpower_assets.models.law.conditions import Usual
from shaftpower_assets.models.law.engine_orders import measured_exponent, order_changes
from shaftpower_assets.models.law.regression import MeasuredExponent, Regression
from shaftpower_assets.models.law.training_rows import TrainingRows

_WHOLE_DAY_H = 22.5
# A report of part of a day may hold pilotage, and two speeds take more power than their mean.
_TWO_SPEEDS = terms.Prior(0.0, 0.1)
_SAME_ORDER = 0.12  # in ln(power), from one day to the next
_DAY_BEFORE = (-1.25, -0.75)
_DAYS_AROUND = (-5.5, 5.5)
# The share of a whole effect that goes with the conditions of those days.
_NEIGHBOURS = terms.Prior(0.15, 0.25, 0.0, 1.0)
# The share of a residual that falls on speed, before the own days are seen.
_USUAL_SPEED_SHARE = 0.7


def regression_for(
    rows: pd.DataFrame, days: np.ndarray, usual: Usual, own: TrainingRows
) -> Regression:
    """`rows` are the ship's `own` and then any sisters', and `days` rise with them."""
    conditions = usual.conditions(rows, without=own.reversed_directions)
    water_kn = np.maximum(conditions["speed_kn"] - conditions["current_along_kn"], 1.0)
    curve = CalmWater.of_trials(own.trials) if own.trials else CalmWater.cubic(usual, water_kn)
    conditions["water_speed_kn"] = water_kn
    conditions["draft_ratio"] = curve.draft_ratio(conditions["draft_m"])
    # Where the ship reports the wind and no waves, the wind stands for the sea that it raises.
    known = {*usual.reported, *["wave_height_m"] * ("wind_speed_ms" in usual.reported)}
    calm = {name: term for name, term in terms.CALM_TERMS.items() if term.predictor in known}
    weather = {name: term for name, term in terms.WEATHER_TERMS.items() if term.predictor in known}

    # What the priors expect of each row at the usual speed, so that its own speed plays no part.
    usual_kn = np.full(len(rows), usual.values["speed_kn"])
    zeros = np.zeros(len(rows))
    at_usual = conditions | {"speed_kn": usual_kn, "water_speed_kn": usual_kn}
    kw_per_kn = terms.weather_kw_per_kn(weather, at_usual, usual.kw_per_kn3)
    expected = (weather[name].prior.mean * of for name, of in kw_per_kn.items())
    weather_share = sum(expected, zeros) / (usual.kw_per_kn3 * usual_kn**2)
    depths = [term for term in calm.values() if term.predictor == "water_depth_m"]
    shallows = sum((term.prior.mean * term.shape(at_usual) for term in depths), zeros)
    drafts = np.log(conditions["draft_ratio"]).std() * np.isnan(values(rows, "draft_m"))

    log_power = np.log(values(rows, "shaft_power_kw"))
    hours = values(rows, "period_h")
    short = shortness(hours)
    is_between_orders = (short == 0) & _is_between_orders(days, hours, log_power)
    mixtures = np.sign(short), short, is_between_orders.astype(float)
    nuisances = [(column, _TWO_SPEEDS) for column in mixtures if column.any()]
    lasting = [_around(days, np.log1p(weather_share), of) for of in (_DAY_BEFORE, _DAYS_AROUND)]
    lasting.append(_around(days, shallows, _DAYS_AROUND))
    nuisances += [(column, _NEIGHBOURS) for column in lasting]
    changes = order_changes(rows, days, weather_share, shallows)
    return Regression(
        usual=usual,
        curve=curve,
        log_power=log_power,
        conditions=conditions,
        calm={name: term.shape(conditions) for name, term in calm.items()},
        weather_kw_per_kn=terms.weather_kw_per_kn(weather, conditions, usual.kw_per_kn3),
        nuisances=nuisances,
        roughness=np.abs(weather_share) + 2 * shallows + 4 * drafts + np.sqrt(short),
        speed_share=_speed_share(days, hours, np.log(water_kn), log_power),
        shows_slope=(short == 0) & ~is_between_orders,
        orders=None if own.trials else _orders(curve, *changes),
    )


def shortness(hours: np.ndarray) -> np.ndarray:
    """For daily reports, how many times over each falls short of a whole day; else zero."""
    if np.quantile(hours, 0.9) < _WHOLE_DAY_H:
        return np.zeros(len(hours))
    return np.where(hours < _WHOLE_DAY_H, 24 / np.maximum(hours, 4) - 1, 0)


def _is_between_orders(days: np.ndarray, hours: np.ndarray, log_power: np.ndarray) -> np.ndarray:
    """Of a ship that often keeps its power, the days that have neither of their neighbours'."""
    is_next_day = np.diff(days) < 1.2
    is_kept = is_next_day & (np.abs(np.diff(log_power)) < _SAME_ORDER)
    is_alone = (hours >= _WHOLE_DAY_H) & ~np.append(is_kept, False) & ~np.append(False, is_kept)
    return is_alone & (is_kept.sum() > is_next_day.sum() / 3)


def _around(days: np.ndarray, effect: np.ndarray, window: tuple[float, float]) -> np.ndarray:
    """How an effect within a window of days around each row differs from the row's own.

    One reading of the wind or the depth is a poor account of a day, and a fit to it alone
    understates the effect. With the neighbours' beside it, a term is that of conditions that last.
    """
    totals = np.append(0, effect.cumsum())
    first, end = np.searchsorted(days, days + np.array(window)[:, None])
    return (end > first) * ((totals[end] - totals[first]) / np.maximum(end - first, 1) - effect)


def _speed_share(
    days: np.ndarray, hours: np.ndarray, log_speed: np.ndarray, log_power: np.ndarray
) -> float:
    """The share of a residual that falls on speed, from how the ship moves from day to day.

    Most such moves are the weather's and the instruments'. A change of engine order is a rare,
    large one, which a covariance with Cauchy's tails passes over.
    """
    dates, day = np.unique(days // 1, return_inverse=True)
    day_h = np.bincount(day, hours) + 1e-9
    means = np.column_stack([np.bincount(day, of * hours) / day_h for of in (log_speed, log_power)])
    is_whole = day_h >= _WHOLE_DAY_H
    moves = np.diff(means, axis=0)[(np.diff(dates) == 1) & is_whole[1:] & is_whole[:-1]]
    if len(moves) < 3:
        return _USUAL_SPEED_SHARE
    weights = np.ones(len(moves))
    for _ in range(12):
        covariance = (moves.T * weights) @ moves / len(moves) + 1e-8 * np.eye(2)
        weights = 3 / (1 + (moves @ np.linalg.inv(covariance) * moves).sum(axis=1))
    residual = np.array([-terms.USUAL_EXPONENT.mean, 1])
    seen = residual[0] * (covariance @ residual)[0] / (residual @ covariance @ residual)
    return float(np.average([seen.clip(0, 1.1), _USUAL_SPEED_SHARE], weights=[len(moves), 3]))


def _orders(curve: CalmWater, before: np.ndarray, after: np.ndarray) -> MeasuredExponent | None:
    """From changes of engine order, with the weather's share and the shallows' beside each."""
    log_power, log_speed, _, more_shallows = (after - before).T
    measured = measured_exponent(log_power - more_shallows, log_speed)
    if measured is None:
        return None
    was, now = (spans(curve.knots_kn, 1, np.exp(spell[:, 1])) for spell in (before, after))
    crossed = np.abs(now - was)
    # Weather costs power in proportion to speed, so the curve in a calm is steeper.
    steeper = 1 + before[:, 2].mean()
    exponent, sd = measured
    return (crossed.sum(axis=0) + 1e-9) / (crossed.sum() + 3e-9), 1 + (exponent - 1) * steeper, sd
