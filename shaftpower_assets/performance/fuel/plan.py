"""Legs at a given speed or power, or at the cheapest speeds, as hours, fuel, CO₂ and money."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from shaftpower_assets.columns import POWER
from shaftpower_assets.errors import NotEnoughData, ShaftpowerError
from shaftpower_assets.features.derived import add_features, values
from shaftpower_assets.intake.arrays import positive
from shaftpower_assets.messages import Message, say
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.models.prediction import row_notes
from shaftpower_assets.performance.emissions.pricing import CarbonCosts, carbon_costs
from shaftpower_assets.performance.fuel.consumption import Consumption
from shaftpower_assets.performance.fuel.costing import STEERAGE_KN, Costing, physics_model
from shaftpower_assets.performance.fuel.speeds import cheapest_speeds_kn, steady_speeds_kn
from shaftpower_assets.settings.vessel import VesselSettings

_COMPARED = ("hours", "fuel_t", "total_fuel_t", "total_co2_t", "total_cost")
_TOLERANCE = 1.0001


@dataclass(frozen=True)
class Plan:
    legs: pd.DataFrame  # docs/plans.md lists the columns
    notes: list[Message]  # about the whole voyage


def plan_legs(
    model: PowerModel,
    consumption: Consumption,
    settings: VesselSettings,
    legs: pd.DataFrame,
    hours: float | None = None,
    notes: Sequence[Message] = (),
) -> Plan:
    """A row for each leg. Those with no speed or power get the cheapest speeds.

    Args:
        legs: In the vocabulary of columns.py: `distance_nm`, any speed or `shaft_power_kw`, and any
            conditions. Without a draft, `loading` picks the usual one.
        hours: The time allowed for all the legs.
        notes: What the reader had to say. Every leg's `note` repeats those of the whole plan.
    """
    if hours is not None and not 0 < hours < np.inf:
        raise ShaftpowerError(say("plan.bad_hours", hours=str(hours)))
    rows = add_features(legs.select_dtypes("number"))
    usual_m = legs.reindex(columns=["loading"])["loading"].astype(object).map(consumption.drafts_m)
    rows["draft_m"] = pd.Series(values(rows, "draft_m"), rows.index).fillna(usual_m.astype(float))
    carbon, carbon_notes = _carbon(legs, consumption, settings)
    costing = Costing(physics_model(model), consumption, settings, rows, carbon)
    speed_kn = values(rows, "speed_kn")
    given_kw = values(rows, POWER)
    if (by_power := np.isnan(speed_kn) & ~np.isnan(given_kw)).any():
        speed_kn = np.where(by_power, costing.speed_kn(given_kw), speed_kn)
    is_free = np.isnan(speed_kn)
    others_kn = {}
    if is_free.any():
        speed_kn, others_kn["steady"] = _chosen_speeds_kn(costing, speed_kn, hours)
    others_kn |= {"knot_less": speed_kn - 1, "knot_more": speed_kn + 1}

    distance_nm = values(rows, "distance_nm")
    sailed = rows.assign(speed_kn=speed_kn)
    powers = model.predict_interval(sailed)
    plan = costing.amounts(distance_nm, speed_kn)
    plan |= _intervals(plan, powers, by_power, costing)
    mcr_kw = settings.ship.mcr_kw or np.inf
    proven_kw = consumption.proven_kw(settings.ship)
    for name, other_kn in others_kn.items():
        other = costing.amounts(distance_nm, other_kn)
        is_possible = (other["predicted_kw"] <= _TOLERANCE * mcr_kw) | (other_kn <= speed_kn)
        is_possible &= other_kn >= np.fmin(STEERAGE_KN, speed_kn)
        plan |= {f"{name}_{n}": np.where(is_possible, other[n], np.nan) for n in _COMPARED}
    if is_free.any():
        plan["steady_speed_kn"] = np.where(is_free, others_kn["steady"], np.nan)
        plan["saved_fuel_t"] = plan["steady_total_fuel_t"] - plan["total_fuel_t"]
        plan["saved_cost"] = plan["steady_total_cost"] - plan["total_cost"]
    if carbon:
        plan |= {"ets_share": carbon.ets_share, "fueleu_share": carbon.fueleu_share}

    notes = [*notes, *carbon_notes]
    power_kw = plan["predicted_kw"] / _TOLERANCE
    if hours and plan["hours"].sum() > _TOLERANCE * hours:
        notes.insert(0, say("plan.late", allowed_h=hours, earliest_h=plan["hours"].sum()))
    faults = {
        say("plan.beyond_mcr"): power_kw > mcr_kw,
        say("plan.beyond_proven", power_kw=proven_kw): power_kw > proven_kw,
        say("plan.stopped"): speed_kn <= 0,
    }
    plan["in_range"] = powers["in_range"].to_numpy() & ~np.any(list(faults.values()), axis=0)
    remarks = faults | _assumptions(model, sailed, by_power)
    plan["note"] = row_notes(remarks, lambda said: " ".join(map(str, [*notes, *said])))
    return Plan(rows[["distance_nm", "draft_m"]].join(pd.DataFrame(plan, rows.index)), notes)


def total_fuel_interval_t(plan: pd.DataFrame, consumption: Consumption) -> np.ndarray:
    """The 90% interval of the main engine's fuel over all the legs, in which some errors cancel."""
    hours = plan["hours"].to_numpy()
    fuel_t = plan["fuel_t"].to_numpy()
    ends_t = plan[["low_fuel_t", "high_fuel_t"]].to_numpy().T - fuel_t
    daily_t = (ends_t / consumption.uncertainty.share_after(hours)).sum(axis=1)
    return fuel_t.sum() + daily_t * consumption.uncertainty.share_after(hours.sum())


def _carbon(
    legs: pd.DataFrame, consumption: Consumption, settings: VesselSettings
) -> tuple[CarbonCosts | None, Sequence[Message]]:
    """The EU's costs, if the legs name ports and the fuels' factors are known; and the notes."""
    origins, destinations = (legs.get(f"{end}_port", legs.get(end)) for end in ("from", "to"))
    if (carbon := carbon_costs(settings, origins, destinations, date.today().year)) is None:
        return None, ()
    try:
        carbon.per_t(consumption.grade)
        for grade in consumption.auxiliary_t_per_day:
            carbon.per_t(grade, "auxiliary")
    except NotEnoughData as lack:
        return None, (say("plan.no_carbon"), lack.message)
    return carbon, carbon.notes


def _chosen_speeds_kn(
    costing: Costing, given_kn: np.ndarray, hours: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """The speeds with their gaps filled: for least cost, and at one speed in the same time."""
    distance_nm = values(costing.rows, "distance_nm")
    is_free = np.isnan(given_kn)
    if hours is None and not costing.has_economic_speed:
        raise ShaftpowerError(say("plan.needs_hours"))
    free_h = (hours or np.inf) - np.nansum(distance_nm / positive(given_kn))
    low_kn, high_kn = costing.speed_bounds_kn()
    free_nm = distance_nm * is_free
    cheapest_kn = cheapest_speeds_kn(free_nm, costing.cost_per_nm, low_kn, high_kn, free_h)
    steady_kn = steady_speeds_kn(free_nm, high_kn, (free_nm / cheapest_kn).sum())
    return np.where(is_free, cheapest_kn, given_kn), np.where(is_free, steady_kn, given_kn)


def _intervals(
    plan: dict[str, np.ndarray], powers: pd.DataFrame, by_power: np.ndarray, costing: Costing
) -> dict[str, np.ndarray]:
    """At a given speed the uncertainty is in the power, and at a given power it is in the hours."""
    uncertainty, curve = costing.consumption.uncertainty, costing.consumption.curve
    has_wind = ~np.isnan(values(costing.rows, "wind_speed_ms"))
    margins = np.abs(powers[["low_kw", "high_kw"]].to_numpy().T / plan["predicted_kw"] - 1)
    margins *= np.where(has_wind, uncertainty.scale_given_wind, uncertainty.scale_without_wind)
    time_margins = margins * by_power / costing.law.exponent
    fuel_margins = np.hypot(np.where(by_power, time_margins, margins), curve.margin if curve else 0)
    spans = np.array([[-1], [1]]) * uncertainty.share_after(plan["hours"])
    ends = {}
    for name, shares in (("hours", time_margins), ("fuel_t", fuel_margins)):
        ends[f"low_{name}"], ends[f"high_{name}"] = plan[name] * (1 + spans * shares).clip(min=0)
    return ends


def _assumptions(
    model: PowerModel, rows: pd.DataFrame, by_power: np.ndarray
) -> dict[Message, np.ndarray]:
    """The legs on which something is unfamiliar, assumed or ignored."""
    reported = physics_model(model).usual.reported
    unfamiliar = model.metadata.envelope.unfamiliar(rows)
    no_draft, no_wind = (np.isnan(values(rows, name)) for name in ("draft_m", "wind_speed_ms"))
    return {say("plan.unfamiliar", condition=name): legs for name, legs in unfamiliar.items()} | {
        say("plan.usual_draft"): no_draft & ("draft_m" in reported),
        say("plan.usual_weather"): no_wind & ("wind_speed_ms" in reported),
        say("plan.power_ignored"): ~by_power & (values(rows, POWER) > 0),
        say("plan.draft_ignored"): ~no_draft & ("draft_m" not in reported),
    }
