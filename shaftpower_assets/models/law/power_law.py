"""The physics model: the shaft power that a speed takes, and the speed that a power gives.

    power = calm-water power × loading, depth and water × the hull's level + wind and waves

`terms` lists what it is made of, and `fitting` finds its numbers. Tables given to it need the
columns of `add_features`, any of which but `speed_kn` may be absent or NaN.
"""

from collections.abc import Callable
from math import log
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law import terms
from shaftpower_assets.models.law.calm_water import CalmWater, Slope
from shaftpower_assets.models.law.conditions import (
    LEAST_SPEED_KN,
    Usual,
    currents_kn,
    true_current_kn,
)
from shaftpower_assets.models.law.history import History
from shaftpower_assets.models.law.level import States

# An array for each predictor.
ByPredictor = dict[str, np.ndarray]

# No following wind saves more than this share of calm-water power.
MOST_HELP = 0.5
_LONGEST_FORECAST_DAYS = 730
# Of the loss since the ship's best, what work wins that no row has shown yet.
_SHARES_WON = {"hull_cleaning": 0.3, "dry_dock": 1.0}
_SPEED_STEPS = 7
_SPEED_TOLERANCE = 1e-9


class PowerLaw(BaseModel, frozen=True):
    usual: Usual
    calm_water: CalmWater
    coefficients: dict[str, float]  # by term
    held_shapes: dict[str, tuple[float, float]]  # the limits of each calm-water term on record
    false_current_shares: tuple[float, ...]
    states: States  # of the hull and the instruments
    sisters: tuple[States, ...] = ()  # theirs, under this same model
    log_scale: float = 0.0  # of calm-water power, beside the hull's level
    history: History
    has_hull: bool  # one voyage's law has none, and its level is a constant
    slope: Slope
    # The measured energy over that of the robust fit. The level and the weather include it.
    sea_margin: float = 1.0
    reversed_directions: tuple[str, ...]  # predictors that act backwards, and so are not used
    # What each predictor does on average: to ln(calm-water power), and in kW for each knot.
    mean_logs: dict[str, float] = {}
    mean_kw_per_kn: dict[str, float] = {}

    def power_kw(self, table: pd.DataFrame) -> np.ndarray:
        """The shaft power that each row's speed takes, in that row's conditions."""
        return self._power_kw(self.conditions(table))

    def speed_kn(self, table: pd.DataFrame, power_kw: np.ndarray) -> np.ndarray:
        """The speed over ground that `power_kw` gives in each row's conditions."""
        conditions = self.conditions(table)
        current_kn = self._current_kn(conditions)

        def at(water_kn: np.ndarray) -> np.ndarray:
            speeds = {"speed_kn": water_kn + current_kn, "water_speed_kn": water_kn}
            return self._power_kw(conditions | speeds)

        return self._speed_for(at, power_kw) + current_kn

    def average_power_kw(self, speed_kn: np.ndarray) -> np.ndarray:
        """The power that a speed takes in the average conditions, with no current."""
        speed_kn = np.maximum(speed_kn, LEAST_SPEED_KN)
        return self._average_calm_kw(speed_kn) + sum(self.mean_kw_per_kn.values()) * speed_kn

    def average_speed_kn(self, power_kw: np.ndarray) -> np.ndarray:
        """The speed that a power gives in the average conditions, with no current."""
        return self._speed_for(self.average_power_kw, power_kw)

    def weather_share(self, table: pd.DataFrame) -> np.ndarray:
        """What each row's wind and waves would add to calm-water power at the usual speed."""
        usual_kn = np.full(len(table), self.usual.values["speed_kn"])
        conditions = self.conditions(table) | {"speed_kn": usual_kn, "water_speed_kn": usual_kn}
        weather_kw = self._weather_kw_per_kn(conditions) * usual_kn
        return np.maximum(weather_kw / self._average_calm_kw(usual_kn), -MOST_HELP)

    def meter_gain(self, table: pd.DataFrame) -> np.ndarray:
        """What the meter read at each row's time, over the true power."""
        return np.exp(self.states.meter.at(self.history.days_on_record(table)))

    def passing_meter_gain(self, table: pd.DataFrame) -> np.ndarray:
        """Beside `meter_gain`, the errors that passed within weeks. Readings keep these."""
        return np.exp(self.states.meter_error.at(self.history.days_on_record(table)))

    def true_power_kw(self, table: pd.DataFrame) -> np.ndarray:
        """Each row's measured power, with the meter's known error taken out."""
        return values(table, "shaft_power_kw") / self.meter_gain(table)

    def hull_level(self, days: np.ndarray) -> np.ndarray:
        """In ln(calm-water power). Beyond the record, fouling goes on and logged work is done."""
        hull = self.states.hull
        ahead = np.clip(days - hull.days[-1], 0, _LONGEST_FORECAST_DAYS)
        won = np.zeros(len(days))
        for kind, share in _SHARES_WON.items():
            later = self.history.days_of(kind)
            won[days >= later[later > hull.days[-1]].min(initial=np.inf)] = share
        level = hull.at(days) + self.states.fouling_per_day * ahead
        return level - won * (level - min(hull.values))

    def with_states(self, states: States) -> Self:
        return self.model_copy(update={"states": states})

    @property
    def exponent(self) -> float:
        """Of speed in calm-water power, at the usual speed and draft."""
        speed_kn, draft_m = (np.array([self.usual.values[n]]) for n in ("speed_kn", "draft_m"))
        return self.calm_water.exponent(speed_kn, draft_m).item()

    def conditions(self, table: pd.DataFrame) -> terms.Conditions:
        """What the terms read, with its best estimate of speed through water."""
        conditions = self.usual.conditions(table, without=self.reversed_directions)
        if self.states.log:
            true_kn = true_current_kn(table, self.history.days_on_record(table), self.states)
            # A plan's current is a forecast, with no log and no crew behind it.
            stated_kn = conditions["current_along_kn"]
            is_reported = (conditions["has_log"] | ("time" in table)) & (stated_kn != 0)
            conditions["current_along_kn"] = np.where(is_reported, true_kn, stated_kn)
        water_kn = conditions["speed_kn"] - self._current_kn(conditions)
        conditions["water_speed_kn"] = np.maximum(water_kn, LEAST_SPEED_KN)
        conditions["draft_ratio"] = self.calm_water.draft_ratio(conditions["draft_m"])
        return conditions | (self.history.predictors(table) if self.has_hull else {})

    def scaled(self, calm: float, weather: float = 1.0) -> Self:
        """This model with calm-water power, and the weather's cost, multiplied.

        `scaled(1 / 1.1)` is the ship with a hull that has lost its 10% of extra power.
        """
        own = self.coefficients
        rougher = {name: float(own[name] * weather) for name in terms.WEATHER_TERMS if name in own}
        changed = {"log_scale": self.log_scale + log(calm), "coefficients": own | rougher}
        return self.model_copy(update=changed)

    def centred_on(self, table: pd.DataFrame) -> Self:
        """This model, with the table's hours as its average conditions."""
        conditions = self.conditions(table)
        hours = values(table, "period_h") + 1e-9

        def means(parts: ByPredictor) -> dict[str, float]:
            return {name: float(np.average(part, weights=hours)) for name, part in parts.items()}

        logs = means(self.calm_logs(conditions))
        kw_per_kn = means(self.weather_by_predictor(conditions))
        return self.model_copy(update={"mean_logs": logs, "mean_kw_per_kn": kw_per_kn})

    def _current_kn(self, conditions: terms.Conditions) -> np.ndarray:
        return currents_kn(conditions) @ (1 - np.array(self.false_current_shares))

    def _power_kw(self, conditions: terms.Conditions) -> np.ndarray:
        water_kn = conditions["water_speed_kn"]
        calm_kw = np.exp(self.log_curve(water_kn) + sum(self.calm_logs(conditions).values()))
        weather_kw = self._weather_kw_per_kn(conditions) * water_kn
        return calm_kw + np.maximum(weather_kw, -MOST_HELP * calm_kw)

    def log_curve(self, speed_kn: np.ndarray) -> np.ndarray:
        return self.calm_water.log_power(speed_kn, np.array(self.usual.values["draft_m"]))

    def _average_calm_kw(self, speed_kn: np.ndarray) -> np.ndarray:
        return np.exp(self.log_curve(speed_kn) + sum(self.mean_logs.values()))

    def calm_logs(self, conditions: terms.Conditions) -> ByPredictor:
        """What each predictor adds to the logarithm of the curve at the usual draft."""
        water_kn = conditions["water_speed_kn"]
        on_curves = self.calm_water.log_power(water_kn, conditions["draft_m"])
        logs = {"draft_m": on_curves - self.log_curve(water_kn)}
        for name, term in terms.CALM_TERMS.items():
            if name in self.coefficients:
                shape = term.shape(conditions)
                shape = shape.clip(*self.held_shapes[name]) if term.is_held else shape
                logs[term.predictor] = logs.get(term.predictor, 0) + self.coefficients[name] * shape
        logs["draft_m"] += self.log_scale
        return logs | (self.hull_logs(conditions) if self.has_hull else {})

    def hull_logs(self, conditions: terms.Conditions) -> ByPredictor:
        """The hull's level, parted into the usual fouling since the last cleaning and the rest."""
        days = conditions["days_on_record"]
        rate = self.states.fouling_per_day
        fouling = rate * np.nan_to_num(self.history.days_since_cleaning(days))
        return {
            "days_on_record": self.hull_level(days) - fouling,
            "days_since_cleaning": rate * np.nan_to_num(conditions["days_since_cleaning"]),
        }

    def _weather_kw_per_kn(self, conditions: terms.Conditions, predictor: str = "") -> np.ndarray:
        """Of all wind and waves, or of one predictor's terms."""
        names = [n for n in self.coefficients if predictor in ("", terms.TERMS[n].predictor)]
        parts = terms.weather_kw_per_kn(names, conditions, self.usual.kw_per_kn3)
        none = np.zeros(len(conditions["speed_kn"]))
        return sum((self.coefficients[name] * of for name, of in parts.items()), none)

    def weather_by_predictor(self, conditions: terms.Conditions) -> ByPredictor:
        """A wind's or a sea's size takes its cost averaged over all angles; its angle, the rest."""
        fitted = [terms.TERMS[name] for name in self.coefficients]
        parts = {}
        for size, angle in {term.predictor: term.angle for term in fitted if term.angle}.items():
            any_angle = conditions | {angle: np.full(len(conditions[angle]), np.nan)}
            parts[size] = self._weather_kw_per_kn(any_angle, size)
            parts[angle] = self._weather_kw_per_kn(conditions, size) - parts[size]
        return parts

    def _speed_for(
        self, power_at: Callable[[np.ndarray], np.ndarray], power_kw: np.ndarray
    ) -> np.ndarray:
        """Invert a rising curve by the secant method, in logarithms, where it is nearly a line."""
        wanted = np.log(np.maximum(power_kw, 1e-9))
        log_kn = np.full(len(wanted), np.log(self.usual.values["speed_kn"]))
        reached = np.log(power_at(np.exp(log_kn)))
        exponent = np.full(len(wanted), terms.CUBIC)
        for _ in range(_SPEED_STEPS):
            step = (wanted - reached) / exponent
            log_kn = log_kn + step
            before = reached
            if not (np.abs(step) > _SPEED_TOLERANCE).any():
                break
            reached = np.log(power_at(np.exp(log_kn)))
            np.divide(reached - before, step, out=exponent, where=np.abs(step) > 1e-9)
            exponent = exponent.clip(0.8, 8)
        return np.exp(log_kn)
