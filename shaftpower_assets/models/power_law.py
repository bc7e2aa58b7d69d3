"""Power as a law of speed, loading and weather, which never falls as speed rises.

power = (calm-water power + power lost to wind and waves) × drift
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shaftpower_assets.features.catalogue import available
from shaftpower_assets.features.derived import values
from shaftpower_assets.models.drift import Drift, Periods
from shaftpower_assets.models.law_terms import (
    HULL_TERMS,
    TERMS,
    WEATHER_TERMS,
    Conditions,
    weather_kw,
)
from shaftpower_assets.models.robust_fit import Prior, solve
from shaftpower_assets.models.shares import Parts, added, multiplied

CUBIC = 3.0
LEAST_EXPONENT = 1.0
EXPONENT_SPREAD = 0.5
BEND_SPREAD = 0.4
KNOT_QUANTILES = (0, 0.15, 0.6, 1)
GROUND_SHARE = (0.1, 0.25)

# Rows this close together share their weather and their errors, so they count as one.
INDEPENDENT_AFTER_H = 6.0
POWER_WEIGHT = 1.0
OPEN_SEA_DEPTH_M = 1000.0
_UNKNOWN_HULL_AGE_DAYS = 180.0
_LEAST_SPEED_KN = 1e-3


class PowerLaw(BaseModel, frozen=True):
    typical: dict[str, float]  # stands in for a missing value
    knots_kn: tuple[float, ...]  # the exponent changes at each, and is cubic outside them all
    kw_per_kn3: float
    limits: dict[str, tuple[float, float]] = {}  # of the shapes of held terms
    centres: dict[str, float] = {}  # each term's mean shape
    level: float = 0.0  # the logarithm of calm-water power in typical conditions
    exponents: tuple[float, ...] = ()
    # How far the best estimate of speed through water lies from the log towards ground speed.
    ground_share: float = 0.0
    coefficients: dict[str, float] = {}
    drift: Drift = Drift()
    # Attributions are measured from these, which are means over the ship's training rows.
    usual_log: dict[str, float] = {}
    usual_weather_kw: dict[str, float] = {}
    usual_drift: float = 0.0

    @classmethod
    def fit(cls, table: pd.DataFrame, sisters: Sequence[pd.DataFrame] = ()) -> Self:
        return cls.fit_with_residuals(table, sisters)[0]

    @classmethod
    def fit_with_residuals(
        cls, table: pd.DataFrame, sisters: Sequence[pd.DataFrame] = ()
    ) -> tuple[Self, np.ndarray]:
        """The law, and the log residual of each row of `table` and then of the sisters.

        Rows are in order of time, with positive speed and power. Only a table that has
        `days_on_record` gives a law with drift; from any other the law is the mean over time.
        """
        pooled = pd.concat([table, *sisters]) if sisters else table
        law = cls._unfitted(table, pooled)
        conditions = law.conditions(pooled)
        names = [name for name, term in TERMS.items() if available(table, [term.predictor])]
        if "days_on_record" in table and "fouling" not in names:
            names.insert(0, "fouling")
        hull = [name for name in names if name in HULL_TERMS]
        weather = [name for name in names if name in WEATHER_TERMS]
        shapes = {name: HULL_TERMS[name].shape(conditions) for name in hull}
        law = law.model_copy(
            update={
                "limits": {n: (s.min(), s.max()) for n, s in shapes.items() if TERMS[n].is_held},
                "centres": {name: shape.mean() for name, shape in shapes.items()},
            }
        )
        rows = len(pooled)
        hull_columns = np.array([s - s.mean() for s in shapes.values()]).reshape(-1, rows).T
        weather_columns = (
            np.array([weather_kw(TERMS[name], conditions, law.kw_per_kn3) for name in weather])
            .reshape(-1, rows)
            .T
        )
        segments = len(law.knots_kn) - 1
        cuts = np.cumsum([1, 1, segments, len(hull)])

        def model(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            level, share, exponents, of_hull, of_weather = np.split(parameters, cuts)
            speed_kn = _blended_speed_kn(conditions, share[0])
            spans = law._spans(speed_kn)
            all_exponents = np.concatenate([[CUBIC], exponents, [CUBIC]])
            calm_kw = np.exp(level + spans @ all_exponents + hull_columns @ of_hull)
            total_kw = calm_kw + weather_columns @ of_weather
            exponent = all_exponents[np.searchsorted(law.knots_kn, speed_kn)]
            by_share = exponent * conditions["current_along_kn"] / speed_kn
            of_calm = np.column_stack([np.ones(rows), by_share, spans[:, 1:-1], hull_columns])
            jacobian = np.column_stack([of_calm * calm_kw[:, None], weather_columns])
            return np.log(total_kw), jacobian / total_kw[:, None]

        ships, start = [], 0
        for ship in (table, *sisters):
            own = slice(start, start + len(ship))
            days = (ship["time"] - ship["time"].iloc[0]) / pd.Timedelta(days=1)
            days = ship.get("days_on_record", days).to_numpy(float)
            cleaned = days - conditions["days_since_cleaning"][own]
            ships.append(Periods.of(own, days, cleaned if "fouling" in names else 0 * days))
            start = own.stop
        weights = np.minimum(values(pooled, "period_h") / INDEPENDENT_AFTER_H, 1)
        weights = weights * np.minimum(conditions["speed_kn"] / law.typical["speed_kn"], 1) ** (
            2 * POWER_WEIGHT
        )
        prior = law._prior(hull + weather, bool(available(table, ["current_along_kn"])))
        solution = solve(model, np.log(values(pooled, "shaft_power_kw")), weights, prior, ships)
        level, share, exponents, of_hull, of_weather = np.split(solution.parameters, cuts)
        drift = ships[0].drift(solution.pulls[0])
        if "days_on_record" not in table:
            level += drift.ship_level + np.mean(drift.levels)
            drift = Drift()
        fitted = law.model_dump() | {
            "level": level[0],
            "ground_share": share[0] if available(table, ["current_along_kn"]) else 0,
            "exponents": tuple(exponents),
            "coefficients": dict(zip(hull + weather, [*of_hull, *of_weather], strict=True)),
            "drift": drift,
        }
        return cls(**fitted)._centred_on(table), solution.residuals

    def _centred_on(self, table: pd.DataFrame) -> Self:
        conditions = self.conditions(table)

        def means(parts: Parts) -> dict[str, float]:
            return {name: float(part.mean()) for name, part in parts.items()}

        return self.model_copy(
            update={
                "usual_log": means(self.calm_parts(conditions)),
                "usual_weather_kw": means(self.weather_parts(conditions)),
                "usual_drift": float(self.drift.at(conditions["days_on_record"]).mean()),
            }
        )

    @classmethod
    def _unfitted(cls, table: pd.DataFrame, pooled: pd.DataFrame) -> Self:
        typical = {"draft_m": 10.0}
        for name in available(table, {term.predictor: 0 for term in TERMS.values()}):
            typical[name] = float(np.nanmean(values(table, name)))
        speed_kn = values(pooled, "speed_kn")
        typical |= {"speed_kn": float(np.median(speed_kn)), "water_depth_m": OPEN_SEA_DEPTH_M}
        return cls(
            typical=typical,
            knots_kn=tuple(np.quantile(speed_kn, KNOT_QUANTILES)),
            kw_per_kn3=float(np.median(values(pooled, "shaft_power_kw") / speed_kn**3)),
        )

    def _prior(self, names: list[str], has_current: bool) -> Prior:
        segments = len(self.knots_kn) - 1
        level = np.log(0.9 * self.kw_per_kn3 * self.typical["speed_kn"] ** 3)
        rows = [
            (level, 1.0, -np.inf, np.inf),
            (*GROUND_SHARE, 0.0, 1.0),
            *[(CUBIC, BEND_SPREAD, LEAST_EXPONENT, np.inf)] * segments,
            *[(TERMS[n].expected, TERMS[n].spread, TERMS[n].floor, np.inf) for n in names],
        ]
        mean, spread, lowest, highest = np.array(rows).T
        covariance = np.diag(spread**2)
        covariance[2 : 2 + segments, 2 : 2 + segments] += EXPONENT_SPREAD**2
        return Prior(mean, covariance, lowest, highest)

    def conditions(self, table: pd.DataFrame) -> dict[str, np.ndarray]:
        """What the terms read, with typical values in the gaps."""
        filled = {
            name: np.nan_to_num(values(table, name), nan=self.typical.get(name, 0.0))
            for name in {"current_along_kn", *(term.predictor for term in TERMS.values())}
        }
        for name in ("draft_m", "water_depth_m"):
            filled[name] = np.where(filled[name] > 0, filled[name], self.typical[name])
        on_record = values(table, "days_on_record")
        age_days = values(table, "days_since_cleaning")
        age_days = np.where(np.isnan(age_days), on_record + _UNKNOWN_HULL_AGE_DAYS, age_days)
        return filled | {
            "speed_kn": np.maximum(values(table, "speed_kn"), _LEAST_SPEED_KN),
            "days_on_record": on_record,
            "days_since_cleaning": np.maximum(
                np.nan_to_num(age_days, nan=_UNKNOWN_HULL_AGE_DAYS), 0
            ),
            **{term.angle: values(table, term.angle) for term in TERMS.values() if term.angle},
        }

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self._power_kw(self.conditions(table))

    def attribute(self, table: pd.DataFrame) -> tuple[float, Parts]:
        """The power in usual conditions, and each predictor's kW above it."""
        conditions = self.conditions(table)
        logs = {n: part - self.usual_log[n] for n, part in self.calm_parts(conditions).items()}
        calm_kw, calm = multiplied(1.0, {}, self.level + sum(self.usual_log.values()), logs)
        usual = self.usual_weather_kw
        weather = {n: part - usual[n] for n, part in self.weather_parts(conditions).items()}
        drift = self.drift.at(conditions["days_on_record"]) - self.usual_drift
        return multiplied(
            calm_kw + sum(usual.values()),
            added(calm, weather),
            self.usual_drift,
            {"days_on_record": drift} if self.drift != Drift() else {},
        )

    def _power_kw(self, conditions: Conditions) -> np.ndarray:
        calm_kw = np.exp(self.level + sum(self.calm_parts(conditions).values()))
        weather = sum(
            self._weather_kw(name, conditions)
            for name in self.coefficients
            if name in WEATHER_TERMS
        )
        return (calm_kw + weather) * np.exp(self.drift.at(conditions["days_on_record"]))

    def calm_parts(self, conditions: Conditions) -> Parts:
        """What each predictor adds to the logarithm of calm-water power."""
        exponents = np.array([CUBIC, *self.exponents, CUBIC])
        parts: Parts = defaultdict(lambda: np.zeros(len(conditions["speed_kn"])))
        parts["speed_kn"] = self._spans(conditions["speed_kn"]) @ exponents
        if self.ground_share:
            blended = self._spans(_blended_speed_kn(conditions, self.ground_share)) @ exponents
            parts["current_along_kn"] = blended - parts["speed_kn"]
        for name, centre in self.centres.items():
            term = HULL_TERMS[name]
            shape = np.clip(term.shape(conditions), *self.limits.get(name, (-np.inf, np.inf)))
            parts[term.predictor] += self.coefficients[name] * (shape - centre)
        return dict(parts)

    def weather_parts(self, conditions: Conditions) -> Parts:
        """The kW that each predictor adds to calm-water power.

        Speed takes the drag of still air; a wind's or a sea's size takes its cost averaged over
        all directions; and its angle takes the rest.
        """
        rows = len(conditions["speed_kn"])
        parts: Parts = defaultdict(lambda: np.zeros(rows))
        for name in self.coefficients:
            if (term := WEATHER_TERMS.get(name)) and term.angle:
                still = {term.predictor: np.zeros(rows), term.angle: np.zeros(rows)}
                still_kw = self._weather_kw(name, {**conditions, **still})
                any_kw = self._weather_kw(name, {**conditions, term.angle: np.full(rows, np.nan)})
                parts["speed_kn"] += still_kw
                parts[term.predictor] += any_kw - still_kw
                parts[term.angle] += self._weather_kw(name, conditions) - any_kw
        return dict(parts)

    def _weather_kw(self, name: str, conditions: Conditions) -> np.ndarray:
        return self.coefficients[name] * weather_kw(TERMS[name], conditions, self.kw_per_kn3)

    def _spans(self, speed_kn: np.ndarray) -> np.ndarray:
        """How much of the way from typical speed, in logarithms, lies between each two knots."""
        edges = np.concatenate([[-np.inf], np.log(self.knots_kn), [np.inf]])
        reached = np.clip(np.log(speed_kn)[:, None], edges[:-1], edges[1:])
        return reached - np.clip(np.log(self.typical["speed_kn"]), edges[:-1], edges[1:])


def _blended_speed_kn(conditions: Conditions, ground_share: float) -> np.ndarray:
    blended_kn = conditions["speed_kn"] + ground_share * conditions["current_along_kn"]
    return np.maximum(blended_kn, _LEAST_SPEED_KN)
