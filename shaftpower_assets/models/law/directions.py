"""Whether a ship's own rows contradict the convention of a direction that the ship reports."""

from itertools import compress

import numpy as np
import pandas as pd

from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law.noise import independence, robust_sd
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.law.terms import TERMS
from shaftpower_assets.models.law.training_rows import TrainingRows

CURRENT = "current_along_kn"
_SURE_SDS = 3.0
_CLEARLY_BACKWARDS = -0.15  # as a share of the effect that physics expects
_EFFECT_SD = 1.0


def reversed_directions(record: TrainingRows, law: PowerLaw) -> tuple[str, ...]:
    """The predictors that act backwards, as when following seas cost more than head seas.

    What the model leaves unexplained without any direction is regressed on the difference that
    physics expects between each direction and its opposite. A slope of 1 is as expected, and −1 is
    the opposite convention.
    """
    rows = record.rows
    angles = {TERMS[name].angle for name in law.coefficients}
    names = [name for name in law.usual.reported if name in angles]
    has_log = ~np.isnan(values(rows, "speed_through_water_kn"))
    current_kn = np.where(has_log, 0, np.nan_to_num(values(rows, CURRENT)))
    names += [CURRENT] * bool(current_kn.any())
    if not names:
        return ()

    def log_power(of: PowerLaw, without: list[str], **changed: np.ndarray) -> np.ndarray:
        unaware = of.model_copy(update={"reversed_directions": without})
        return np.log(unaware.power_kw(rows.assign(**changed)))

    as_physics = {
        "coefficients": {name: TERMS[name].prior.mean for name in law.coefficients},
        "states": law.states.model_copy(update={"log": None}),
        "false_current_shares": (*law.false_current_shares[:-1], 0.0),
    }
    expected = law.model_copy(update=as_physics)
    effects = []
    for name in names:
        others = [other for other in names if other != name]
        given = values(rows, name)
        opposite = given - 2 * current_kn if name == CURRENT else 180 - given
        turned = log_power(expected, others, **{name: opposite})
        effects.append((log_power(expected, others) - turned) / 2)
    unexplained = np.log(law.true_power_kw(rows)) - log_power(law, names)

    columns = pd.DataFrame(np.column_stack([*effects, unexplained]))
    by_day = columns.assign(weight=independence(rows)).groupby(record.days // 1)
    weights = np.minimum(by_day["weight"].sum().to_numpy(), 1)
    daily = by_day[list(columns)].mean().to_numpy()
    daily = daily - np.average(daily, axis=0, weights=weights)
    design, observed = daily[:, :-1], daily[:, -1]
    slopes = np.zeros(len(names))
    for _ in range(3):
        residuals = observed - design @ slopes
        noise = robust_sd(residuals)
        weighted = design.T * weights / noise**2
        covariance = np.linalg.inv(weighted @ design + np.eye(len(names)) / _EFFECT_SD**2)
        slopes = covariance @ weighted @ (design @ slopes + residuals.clip(-3 * noise, 3 * noise))
    limits = np.minimum(-_SURE_SDS * np.sqrt(covariance.diagonal()), _CLEARLY_BACKWARDS)
    return tuple(compress(names, slopes < limits))
