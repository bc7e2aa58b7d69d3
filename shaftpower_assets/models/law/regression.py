"""The physics model as a function of its parameters for fixed rows, as the solver takes it.

Speed is endogenous. Weather that no column records shows in the power of a ship that holds its
speed, and in the speed of one that holds its power, where ordinary least squares comes out too
flat. So the Jacobian is evaluated at the residual-corrected speed

    v* = v · exp(speed_share · residual ÷ (∂ ln P ÷ ∂ ln v))

which serves as an instrumental variable for the speed v that was made.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shaftpower_assets.models.law import terms
from shaftpower_assets.models.law.calm_water import CalmWater, Slope, spans
from shaftpower_assets.models.law.conditions import Usual, currents_kn
from shaftpower_assets.models.law.noise import noise_scales, robust_sd
from shaftpower_assets.models.law.power_law import MOST_HELP
from shaftpower_assets.models.law.robust_fit import JointPrior, Linearised
from shaftpower_assets.models.law.terms import USUAL_EXPONENT, Conditions, Prior

# How well the share of a residual that falls on speed is known.
SPEED_SHARE_SD = 0.3
_WILD_SIGMAS = 4
# Weights for the spans of speed, and their mean exponent with its sd.
MeasuredExponent = tuple[np.ndarray, float, float]


@dataclass(frozen=True)
class Regression:
    """Arrays have an entry for each row; dicts, an array for each term."""

    usual: Usual
    curve: CalmWater  # the trials, or else a cubic whose exponents are to be fitted
    log_power: np.ndarray
    conditions: Conditions
    calm: dict[str, np.ndarray]
    weather_kw_per_kn: dict[str, np.ndarray]
    # Columns that add to ln(power) in the fit, with their priors, and are no part of the model.
    nuisances: list[tuple[np.ndarray, Prior]]
    roughness: np.ndarray  # how far each row is from a whole day of known, calm and deep water
    speed_share: float  # of a residual: 0 if the ship holds its speed, 1 if its power
    # A report of part of a day is often of two speeds, so it says nothing of the slope.
    shows_slope: np.ndarray
    orders: MeasuredExponent | None  # from changes of engine order

    @property
    def _spans(self) -> int:
        return 0 if self.curve.is_from_trials else len(self.curve.knots_kn) - 1

    @property
    def prior(self) -> JointPrior:
        prior = JointPrior.independent(
            [
                *terms.EXPONENTS[: self._spans],
                *terms.FALSE_CURRENT_SHARES.values(),
                *(terms.TERMS[name].prior for name in (*self.calm, *self.weather_kw_per_kn)),
                *(prior for _, prior in self.nuisances),
            ]
        )
        mean = prior.mean[: self._spans]
        covariance = prior.covariance[: self._spans, : self._spans]
        covariance += terms.EXPONENTS_COVARIANCE * (1 - np.eye(self._spans))
        if self.orders:
            weights, exponent, sd = self.orders
            shared = covariance @ weights
            gains = shared / (weights @ shared + sd**2)
            mean += gains * (exponent - weights @ mean)
            covariance -= np.outer(gains, shared)
        return prior

    def slope(self, parameters: np.ndarray, covariance: np.ndarray) -> Slope:
        """Physics supplies the slope if the rows add less to it than physics does."""
        if self.curve.is_from_trials:
            return Slope(sd=0.0, source="trials")
        if covariance[1, 1] > USUAL_EXPONENT.sd**2 / 2:
            return Slope(sd=USUAL_EXPONENT.sd, source="physics")
        if not USUAL_EXPONENT.lowest + 1e-6 < parameters[1] < USUAL_EXPONENT.highest - 1e-6:
            return Slope(sd=USUAL_EXPONENT.sd, source="limit")
        return Slope(sd=np.sqrt(covariance[1, 1]), source="rows")

    @property
    def prior_near_physics(self) -> JointPrior:
        """For rows that say less of the slope than physics does, and so should move it little.

        So weak an instrument errs with heavy tails.
        """
        prior = self.prior
        reach = USUAL_EXPONENT.sd / np.sqrt(2)
        ends = prior.mean[1] + np.array([-reach, reach])
        prior.lowest[1], prior.highest[1] = ends.clip(prior.lowest[1], prior.highest[1])
        return prior

    def weather_shares(self, of_weather: np.ndarray) -> np.ndarray:
        """Roughly what each row's weather adds to calm-water power at the usual speed."""
        calm_kw_per_kn = self.usual.kw_per_kn3 * self.usual.values["speed_kn"] ** 2
        return np.maximum(self._matrices[1] @ of_weather / calm_kw_per_kn, -MOST_HELP)

    def split(self, parameters: np.ndarray) -> list[np.ndarray]:
        """Exponents, false shares of currents, calm and weather coefficients, and nuisances."""
        sizes = [self._spans, len(terms.FALSE_CURRENT_SHARES), len(self.calm)]
        return np.split(parameters, np.cumsum([*sizes, len(self.weather_kw_per_kn)]))

    def curve_with(self, exponents: np.ndarray) -> CalmWater:
        if self.curve.is_from_trials:
            return self.curve
        bends = self._span_shares(np.array(self.curve.knots_kn)) @ (exponents - terms.CUBIC)
        return self.curve.model_copy(update={"log_kw": (tuple(self.curve.log_kw[0] + bends),)})

    def linearised(self, parameters: np.ndarray, level: np.ndarray) -> Linearised:
        exponents, false_shares, of_calm, of_weather, of_nuisances = self.split(parameters)
        calm, weather, nuisances, currents = self._matrices
        draft_m = self.conditions["draft_m"]
        curve = self.curve_with(exponents)
        factors = np.exp(calm @ of_calm + level)
        kw_per_kn = weather @ of_weather

        def at(speed_kn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            calm_kw = np.exp(curve.log_power(speed_kn, draft_m)) * factors
            return calm_kw, calm_kw + np.maximum(kw_per_kn * speed_kn, -MOST_HELP * calm_kw)

        water_kn = np.maximum(self.conditions["speed_kn"] - currents @ (1 - false_shares), 1.0)
        calm_kw, total_kw = at(water_kn)
        residuals = self.log_power - np.log(total_kw) - nuisances @ of_nuisances
        limit = _WILD_SIGMAS * robust_sd(residuals)
        slopes = 1 + (curve.exponent(water_kn, draft_m) - 1) * calm_kw / total_kw
        lost_log_kn = residuals.clip(-limit, limit) / slopes
        undisturbed_kn = water_kn * np.exp(self.speed_share * lost_log_kn)

        calm_kw, total_kw = at(undisturbed_kn)
        calm_shares = (calm_kw / total_kw)[:, None]
        by_spans, further = (
            self._span_shares(speed_kn) * calm_shares * self.shows_slope[:, None]
            for speed_kn in (undisturbed_kn, undisturbed_kn * np.exp(SPEED_SHARE_SD * lost_log_kn))
        )
        jacobian = np.column_stack(
            [
                by_spans,
                currents * (slopes / undisturbed_kn)[:, None],
                calm * calm_shares,
                weather * (undisturbed_kn / total_kw)[:, None],
                nuisances,
            ]
        )
        scales = noise_scales(undisturbed_kn / self.usual.values["speed_kn"], self.roughness)
        return Linearised(residuals, jacobian, calm_shares.ravel(), scales, further - by_spans)

    def _span_shares(self, speed_kn: np.ndarray) -> np.ndarray:
        knots_kn = self.curve.knots_kn[: self._spans + 1]
        return spans(knots_kn, self.usual.values["speed_kn"], speed_kn)

    @cached_property
    def _matrices(self) -> list[np.ndarray]:
        nuisances = [column for column, _ in self.nuisances]
        groups = [*self.calm.values()], [*self.weather_kw_per_kn.values()], nuisances
        columns = (np.reshape(group, (len(group), len(self.log_power))).T for group in groups)
        return [*columns, currents_kn(self.conditions)]
