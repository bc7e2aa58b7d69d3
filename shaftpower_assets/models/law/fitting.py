"""Fitting the physics model to one ship's rows, with or without its sisters'."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law.conditions import Usual, true_current_kn
from shaftpower_assets.models.law.directions import reversed_directions
from shaftpower_assets.models.law.estimation import estimate_states, first_states
from shaftpower_assets.models.law.level import Level
from shaftpower_assets.models.law.noise import independence, robust_sd
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.law.preparation import regression_for
from shaftpower_assets.models.law.regression import Regression
from shaftpower_assets.models.law.robust_fit import solve
from shaftpower_assets.models.law.training_rows import TrainingRows

# A crew's estimate of the wind is about 0.7 of a force out, and the wind itself varies by 1.5.
# Errors of that size flatten a fitted slope by this share.
_DILUTION = 0.2
_MOST_ESTIMATED_VALUES = 25
_WILD = np.log(3)
_MOST_FROM_WILD_ROWS = 0.03


def fit_ship_law(
    record: TrainingRows, sisters: Sequence[TrainingRows] = ()
) -> tuple[PowerLaw, list[TrainingRows]]:
    """The model that allows for the record's faults; and the sisters' records with theirs marked.

    The first fit shows the finer steps and any reversed direction. If it does, a second follows.
    """
    first, *sisters = (replace(each, states=first_states(each)) for each in (record, *sisters))
    law = fit_law(first, sisters)
    backwards = reversed_directions(first, law)
    if backwards or len(law.states.step_days) > len(first.states.step_days):
        marked = replace(record, states=law.states, reversed_directions=backwards)
        law = fit_law(marked, sisters)
    theirs = (estimate_states(s, _for_record(law, s)) for s in sisters)
    stored = tuple(states.model_copy(update={"hull_covariance": ()}) for states in theirs)
    return law.model_copy(update={"sisters": stored}), sisters


def fit_law(record: TrainingRows, sisters: Sequence[TrainingRows] = ()) -> PowerLaw:
    """The model that best fits the rows and the priors. Sisters share all of it but the states."""
    records = [record, *sisters]
    rows, *kin = (
        each.true_rows.assign(current_along_kn=true_current_kn(each.rows, each.days, each.states))
        for each in records
    )
    pooled = pd.concat([rows, *kin]) if kin else rows
    # All the ships' days on one rising axis, far apart.
    days = np.concatenate([each.days + 1e5 * place for place, each in enumerate(records)])
    usual = Usual.of(rows)
    regression = regression_for(pooled, days, usual, record)
    weights = independence(pooled)
    solution = solve(regression.linearised, weights, regression.prior, records)
    slope = regression.slope(solution.parameters, solution.covariance)
    if slope.source == "physics":
        narrow = regression.prior_near_physics
        if not narrow.lowest[1] <= solution.parameters[1] <= narrow.highest[1]:
            solution = solve(regression.linearised, weights, narrow, records)

    exponents, false_shares, of_calm, of_weather, _ = regression.split(solution.parameters)
    names = [*regression.calm, *regression.weather_kw_per_kn]
    levels = solution.levels[: len(rows)]
    hull = Level(days=record.days, values=levels) if record.has_hull else Level()
    law = PowerLaw(
        usual=usual,
        calm_water=regression.curve_with(exponents),
        coefficients=dict(zip(names, [*of_calm, *of_weather], strict=True)),
        held_shapes={name: (shape.min(), shape.max()) for name, shape in regression.calm.items()},
        false_current_shares=tuple(false_shares),
        states=record.states.model_copy(update={"hull": hull}),
        log_scale=0 if record.has_hull else levels.mean(),
        history=record.history,
        has_hull=record.has_hull,
        reversed_directions=record.reversed_directions,
        slope=slope,
    )
    law = _correct_regression_dilution(law, regression, of_weather, solution.residuals[: len(rows)])
    if record.has_hull:
        law = law.with_states(estimate_states(record, law.centred_on(rows)))
    rows = replace(record, states=law.states).true_rows
    return with_sea_margin(law, rows).centred_on(rows)


def updated_law(law: PowerLaw, record: TrainingRows) -> PowerLaw:
    """The same physics, with the states that a longer record shows."""
    law = _for_record(law, replace(record, states=law.states))
    return law.with_states(estimate_states(record, law))


def _for_record(law: PowerLaw, record: TrainingRows) -> PowerLaw:
    """The same physics on another record's calendar, with its instruments and an average hull."""
    average = Level(values=(float(np.mean(law.states.hull.values)),))
    states = record.states.model_copy(update={"hull": average, "fouling_per_day": 0.0})
    return law.with_states(states).model_copy(update={"history": record.history})


def _correct_regression_dilution(
    law: PowerLaw, regression: Regression, of_weather: np.ndarray, residuals: np.ndarray
) -> PowerLaw:
    """Where the wind is a crew's estimate, divide the weather's cost by its reliability ratio.

    Errors in a regressor flatten its slope. They would show in the residuals too, so small
    residuals limit the correction.
    """
    counts = np.sort(np.unique(regression.conditions["wind_speed_ms"], return_counts=True)[1])
    if len(counts) < 2 or counts[-_MOST_ESTIMATED_VALUES:].sum() < 0.9 * counts.sum():
        return law
    shares = regression.weather_shares(of_weather)
    at_most = robust_sd(residuals) ** 2 / max(np.log1p(shares).var(), 1e-9)
    steeper = 1 / (1 - min(_DILUTION, at_most))
    return law.scaled(calm=1 - (steeper - 1) * np.median(shares), weather=steeper)


def with_sea_margin(law: PowerLaw, rows: pd.DataFrame) -> PowerLaw:
    """The model raised or lowered so that it gives the energy that was measured.

    A robust fit follows ordinary days. Bad days that no column explains cost fuel all the same.
    Wild rows and the meter's passing errors may not be real, so they can move it only a little.
    """
    hours = values(rows, "period_h") + 1e-9
    law_kw = law.power_kw(rows)
    measured_kw = values(rows, "shaft_power_kw")
    misses = np.abs(np.log(measured_kw / law_kw))
    tame_h = hours * (misses <= max(_WILD, misses.min()))
    tame = (tame_h @ (measured_kw / law.passing_meter_gain(rows))) / (tame_h @ law_kw)
    whole = (hours @ measured_kw) / (hours @ law_kw)
    margin = float(tame * np.clip(whole / tame, 1 - _MOST_FROM_WILD_ROWS, 1 + _MOST_FROM_WILD_ROWS))
    return law.scaled(margin, margin).model_copy(update={"sea_margin": law.sea_margin * margin})
