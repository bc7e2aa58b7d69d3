"""Exact Shapley values of the physics model.

The model is a sum of products, in which each input i has one term gᵢ (see `products`):

    power = Σₖ Πᵢ gₖᵢ                                                            [kW]

The value function is interventional [1], with the ship's own hours as the background. The inputs
in a coalition S keep the row's terms. The others take theirs together from one hour b:

    v(S) = Σₖ (Π_{i ∈ S} gₖᵢ(row)) · mean_b (Π_{i ∉ S} gₖᵢ(b))                    [kW]

The means do not depend on the row, so they are stored with the model and nothing is sampled.
Shapley values are linear in the game, so each product of n terms is solved alone [2]:

    φᵢ = Σ_{S ∌ i} |S|! (n − |S| − 1)! / n! · (v(S ∪ {i}) − v(S))                 [kW]

The base value v(∅) is the mean prediction over the background, and each φᵢ averages zero there.
A product of n terms stores 2ⁿ means. That of calm water has about ten terms.

[1] Lundberg and Lee, "A Unified Approach to Interpreting Model Predictions", NeurIPS 2017.
[2] Shapley, "A Value for n-Person Games", Contributions to the Theory of Games II, 1953.
"""

from collections.abc import Iterator, Sequence
from math import comb

import numpy as np
import pandas as pd

from shaftpower_assets.features.catalogue import PREDICTORS
from shaftpower_assets.features.derived import values
from shaftpower_assets.models.law.power_law import MOST_HELP, ByPredictor, PowerLaw
from shaftpower_assets.models.law.terms import WEATHER_TERMS

# For each product and each coalition S, the mean of Π_{i ∈ S} gᵢ. Bit i of S stands for term i.
Background = tuple[tuple[float, ...], ...]

SPEED = "speed_kn"
CURRENT = "current_along_kn"
WIND = "wind_speed_ms"
_SIZE_OF_ANGLE = {term.angle: term.predictor for term in WEATHER_TERMS.values()}


def products(law: PowerLaw, table: pd.DataFrame) -> list[ByPredictor]:
    """Each product's terms, row by row. Speed's term is the first wherever there is one."""
    conditions = law.conditions(table)
    water_kn = conditions["water_speed_kn"]
    current_kn = conditions[SPEED] - water_kn
    # Near rest, a current is no longer a fraction of the speed, and its ratio would have no bound.
    ground_kn = np.maximum(conditions[SPEED], law.usual.values[SPEED] / 2)
    through_kn = ground_kn - current_kn

    current_log = law.log_curve(through_kn) - law.log_curve(ground_kn)
    logs = {SPEED: law.log_curve(water_kn) - current_log, CURRENT: current_log}
    logs |= law.calm_logs(conditions)
    found = [{name: np.exp(log) for name, log in logs.items()}]

    speeds = {SPEED: water_kn * ground_kn / through_kn, CURRENT: through_kn / ground_kn}
    weather = law.weather_by_predictor(conditions)
    for name, kw_per_kn in weather.items():
        if size := _SIZE_OF_ANGLE.get(name):
            # What a direction adds grows with a wind's speed, and with a sea's squared height.
            scale = conditions[size] ** (1 if size == WIND else 2)
            exposure = np.divide(kw_per_kn, scale, out=np.zeros(len(scale)), where=scale > 0)
            found.append(speeds | {size: scale, name: exposure})
        else:
            found.append(speeds | {name: kw_per_kn})
    if WIND in weather:
        most_help_kw = MOST_HELP * np.exp(sum(logs.values()))
        help_kw = -water_kn * sum(weather.values())
        found.append({"wind_off_bow_deg": np.maximum(help_kw - most_help_kw, 0)})
    return found


def with_terms(law: PowerLaw, table: pd.DataFrame, predictors: Sequence[str]) -> tuple[str, ...]:
    """Those of `predictors` that the model uses. The others are neither explained nor ranked."""
    used = {name for product in products(law, table[:1]) for name in product}
    unused_angles = _SIZE_OF_ANGLE.keys() & law.reversed_directions
    return tuple(name for name in predictors if name in used - unused_angles)


def background_of(law: PowerLaw, predictors: Sequence[str], table: pd.DataFrame) -> Background:
    """The means that the value function needs, over the table's hours."""
    hours = values(table, "period_h") + 1e-9
    means = []
    for product in reported_products(law, predictors, table):
        low, high = _coalition_products(np.array(list(product.values())))
        means.append(tuple((high * (hours / hours.sum()) @ low.T).ravel().tolist()))
    return tuple(means)


def base_value_kw(background: Background) -> float:
    return sum(means[-1] for means in background)


def shapley_kw(
    law: PowerLaw,
    predictors: Sequence[str],
    background: Background,
    table: pd.DataFrame,
    *,
    at_own_speed: bool = False,
) -> ByPredictor:
    """Each predictor's Shapley values. With `base_value_kw` they sum to the model's power.

    `at_own_speed` puts speed in every coalition. It then earns nothing, and the others' values
    sum to the power less v({speed}): what the row's speed would take in the ship's other hours.
    """
    found = {name: np.zeros(len(table)) for name in predictors}
    for product, means in zip(reported_products(law, predictors, table), background, strict=True):
        names = list(product)
        terms = np.array(list(product.values()))
        others = np.array(means[::-1])  # by coalition, the mean product of the terms outside it
        if at_own_speed and names[0] == SPEED:
            names = names[1:]
            earned = terms[0] * _solve_product(terms[1:], others[1::2])
        else:
            earned = _solve_product(terms, others)
        for name, kw in zip(names, earned, strict=True):
            found[name] += kw
    return found


def reported_products(
    law: PowerLaw, predictors: Sequence[str], table: pd.DataFrame
) -> Iterator[ByPredictor]:
    """`products`, with one term for each of the ship's own predictors."""
    for product in products(law, table):
        merged: ByPredictor = {}
        for name, term in product.items():
            owner = _nearest_reported(name, predictors)
            merged[owner] = merged.get(owner, 1) * term
        yield merged


def _nearest_reported(name: str, predictors: Sequence[str]) -> str:
    """The predictor that takes a term. A sea that is estimated from the wind is that wind's."""
    if name in predictors:
        return name
    if name.startswith("wave_") and "wave_height_m" not in predictors:
        of_wind = WIND if name == "wave_height_m" else "wind_off_bow_deg"
        return _nearest_reported(of_wind, predictors)
    same_factor = [n for n in predictors if PREDICTORS[n].factor == PREDICTORS[name].factor]
    return next(n for n in (_SIZE_OF_ANGLE.get(name, name), *same_factor, SPEED) if n in predictors)


def _solve_product(terms: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The Shapley values, as terms by rows, of the game v(S) = Π_{i ∈ S} terms[i] · others[S].

    With w(s) = s! (n − s − 1)! / n!, and w(−1) = w(n) = 0, Shapley's sum is also

        φᵢ = Σ_{S ∋ i} (w(|S| − 1) + w(|S|)) · v(S) − Σ_S w(|S|) · v(S).
    """
    n = len(terms)
    low, high = _coalition_products(terms)
    sizes = _members(n).sum(axis=0).reshape(len(high), len(low))
    w = np.array([1 / (n * comb(n - 1, size)) for size in range(n)] + [0])
    others = others.reshape(sizes.shape)
    if_member, always = (w[sizes - 1] + w[sizes]) * others, w[sizes] * others
    of_low = _members(n // 2) @ (low * (if_member.T @ high))
    of_high = _members(n - n // 2) @ (high * (if_member @ low))
    return np.vstack([of_low, of_high]) - np.einsum("sr,sr->r", high, always @ low)


def _coalition_products(terms: np.ndarray) -> Iterator[np.ndarray]:
    """Π_{i ∈ S} terms[i] as coalitions by rows, for the first half of the terms and the second.

    Any coalition joins one of each, so sums over all 2ⁿ become products of small matrices.
    """
    for half in np.split(terms, [len(terms) // 2]):
        known = np.empty((2 ** len(half), terms.shape[1]))
        known[0] = 1
        for i, term in enumerate(half):
            np.multiply(known[: 2**i], term, out=known[2**i : 2 ** (i + 1)])
        yield known


def _members(players: int) -> np.ndarray:
    """Players by coalitions: 1 where the player is a member."""
    return (np.arange(2**players) >> np.arange(players)[:, None]) & 1
