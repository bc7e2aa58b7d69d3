"""Ships of one design, compared at one speed, draft and wind."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import product

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shaftpower_assets.features.derived import values, water_speed_kn
from shaftpower_assets.fuels import USUAL_ENERGY_MJ_PER_KG
from shaftpower_assets.intake.names import folded
from shaftpower_assets.messages import say
from shaftpower_assets.models.evaluation.splits import thinned
from shaftpower_assets.models.law.history import CLEANINGS
from shaftpower_assets.models.law.level import Z_90
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.performance.speed_power import steady_rows

BEAUFORT = 4  # the limit of good weather in a charter, and near the middle of most ships' days
DRAFT_STEP_M = 0.5
FEWEST_HOURS = 48  # within a knot and a metre of the common point, to be ranked
_NEAR_KN = 1
_NEAR_M = 1.0
_LEAST_SD = 0.005  # in ln(power), which no number of days averages out
_POINT = ["draft_m", "speed_kn"]


class ServiceCurves(BaseModel, frozen=True):
    """A ship's physics model, at points that all ships share, so that the fleet can compare it."""

    day: date  # on which its hull was as the curves say
    days_since_docking: int | None
    days_since_cleaning: int | None  # a docking is a cleaning too
    margin_pct: float  # half the 90% interval of its level on that day
    # draft_m (0 if not reported), speed_kn, hours, power_kw, and with its own SFOC fuel_t_per_day
    points: dict[str, list[float]]


@dataclass(frozen=True)
class Sister:
    design: str
    pooled_with: tuple[str, ...]  # its `model.sisters`
    curves: ServiceCurves | None


@dataclass(frozen=True)
class Comparison:
    """`schemas.reports` has the tables' columns. Both are empty unless two can be ranked."""

    design: str
    ranking: pd.DataFrame  # SISTERS, the least power first
    curves: pd.DataFrame  # SISTER_CURVES
    unranked: dict[str, str]  # and why


def service_curves(results: VesselResults) -> ServiceCurves | None:
    """Power at each whole knot and half metre near those sailed. None under `paper`."""
    if not results.law or results.table.empty:
        return None
    law = results.current_law
    rows = results.table
    drafts_m = values(rows, "draft_m")
    has_draft = not np.isnan(drafts_m).all()
    nearest_m = np.round(drafts_m / DRAFT_STEP_M) * DRAFT_STEP_M if has_draft else 0.0
    nearest = pd.DataFrame({"draft_m": nearest_m, "speed_kn": water_speed_kn(rows).round()})
    sailed = nearest.assign(hours=values(rows, "period_h")).groupby(_POINT, as_index=False).sum()
    around_m = np.arange(-_NEAR_M, _NEAR_M + 0.01, DRAFT_STEP_M) if has_draft else [0.0]
    steps = np.array(list(product(around_m, range(-_NEAR_KN, _NEAR_KN + 1), [0])))
    spread = pd.DataFrame(np.concatenate(sailed.to_numpy() + steps[:, None]), columns=list(sailed))
    points = spread[spread["speed_kn"] > 0].groupby(_POINT, as_index=False).sum()
    # The physics model takes a draft of zero as its usual one.
    what_if = steady_rows(points["speed_kn"], points["draft_m"], BEAUFORT)
    points = points.assign(power_kw=law.power_kw(what_if)).round(1)
    if results.consumption.is_measured:
        # As heavy fuel oil, because sisters burn different grades.
        as_hfo = results.consumption.mj_per_kg / USUAL_ENERGY_MJ_PER_KG
        t_per_day = as_hfo * results.consumption.t_per_day(points["power_kw"])
        points["fuel_t_per_day"] = t_per_day.round(2)

    last_day = law.history.day_of(law.history.end.date())
    days = law.history.days_on_record(rows.iloc[thinned(len(rows), 500)])
    sd = np.hypot(law.states.hull_sd(np.array([last_day + 1]), days)[0], _LEAST_SD)

    def days_since(*kinds: str) -> int | None:
        ages = last_day - law.history.days_of(*kinds)
        return min((int(age) for age in ages if age >= 0), default=None)

    return ServiceCurves(
        day=law.history.end.date(),
        days_since_docking=days_since("dry_dock"),
        days_since_cleaning=days_since(*CLEANINGS),
        margin_pct=100 * np.expm1(Z_90 * sd),
        points=points.to_dict("list"),
    )


def compare_sisters(ships: Mapping[str, Sister]) -> Iterator[Comparison]:
    """One for each set of ships that share a design, or pool their rows."""
    families = {name: {name} for name in ships}
    named = {folded(name): name for name in ships}
    first_of_design: dict[str, str] = {}
    for name, ship in ships.items():
        linked = [named.get(folded(other), name) for other in ship.pooled_with]
        if design := folded(ship.design):
            linked.append(first_of_design.setdefault(design, name))
        merged = families[name].union(*(families[other] for other in linked))
        families |= dict.fromkeys(merged, merged)
    for family in sorted({tuple(sorted(own)) for own in families.values()}):
        if len(family) > 1:
            design = next(filter(None, (ships[name].design for name in family)), "")
            yield _compare(design, {name: ships[name].curves for name in family})


def _compare(design: str, ships: Mapping[str, ServiceCurves | None]) -> Comparison:
    """At the point that most of them have sailed near, and where the least tried has most hours."""
    known = {name: own for name, own in ships.items() if own}
    unranked = {name: str(say("model.no_physics_model")) for name in ships if name not in known}
    if not known:
        return Comparison(design, pd.DataFrame(), pd.DataFrame(), unranked)
    points = pd.concat(pd.DataFrame(own.points).assign(vessel=n) for n, own in known.items())
    points["fuel_t_per_day"] = points.get("fuel_t_per_day", np.nan)
    tried = points[points["hours"] >= FEWEST_HOURS]
    support = tried.groupby(_POINT)["hours"].agg(["size", "min"]).sort_values(["size", "min"])
    draft_m, speed_kn = support.index[-1] if support["size"].max() > 1 else (np.nan, np.nan)
    curves = tried[tried["draft_m"] == draft_m]
    curves = curves.assign(design=design, beaufort=BEAUFORT, draft_m=draft_m or np.nan)
    ranking = curves[curves["speed_kn"] == speed_kn].sort_values("power_kw", kind="stable")
    ranked = list(ranking["vessel"])
    unranked |= {name: str(say("model.no_common_point")) for name in known if name not in ranked}
    own = pd.DataFrame([known[name].model_dump(exclude={"points"}) for name in ranked])
    ranking = ranking.reset_index(drop=True).join(own)
    ranking["rank"] = ranking.index + 1
    ranking["against_median_pct"] = 100 * (ranking["power_kw"] / ranking["power_kw"].median() - 1)
    return Comparison(design, ranking, curves[curves["vessel"].isin(ranked)], unranked)
