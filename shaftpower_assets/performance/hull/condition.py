"""The hull's condition in the manner of ISO 19030: speed lost against a reference, and advice."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from shaftpower_assets.errors import NotEnoughData, Unavailable
from shaftpower_assets.features.catalogue import PREDICTORS, available
from shaftpower_assets.messages import Message, say
from shaftpower_assets.models.law.history import CLEANINGS
from shaftpower_assets.models.law.level import Z_90
from shaftpower_assets.models.standard import record_of
from shaftpower_assets.performance.emissions.bills import EuEmissions
from shaftpower_assets.performance.hull.decision import INSPECT, CleaningCase
from shaftpower_assets.performance.hull.events import events_table
from shaftpower_assets.performance.hull.instruments import Fault, find_faults, power_source
from shaftpower_assets.performance.hull.reference import Reference, find_reference, of_trials
from shaftpower_assets.performance.hull.results import Advice, Estimate, HullCondition, interval
from shaftpower_assets.performance.hull.track import FEWEST_DAYS_NEARBY, RECENT_DAYS, HullTrack
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.schemas.hull import HULL_CONDITION, HULL_DECISION

_ADVICE: tuple[Advice, ...] = ("fine", "watch", "clean")  # for waiting, inspecting and cleaning
_CORRECTIONS = ("draft_m", "wind_speed_ms", "wave_height_m", "water_depth_m")
_MOSTLY_FOULING = 0.75
_NOTABLE_METER_ERROR = 0.06


def assess_hull(results: VesselResults, eu: EuEmissions | Unavailable) -> HullCondition:
    """The hull's condition, from the same level that ranks, plans and predictions use."""
    intake = results.intake
    law = track = None
    try:
        # No advice rests on a refused log of events.
        if logs := [r.file for r in (*intake.refusals, *intake.shared_refusals) if r.is_event_log]:
            raise NotEnoughData(say("hull.events_unread", file=logs[0]))
        law = results.current_law
        record = record_of(results.table, intake.events)
        carbon_cost_per_t = 0 if isinstance(eu, Unavailable) else eu.engine_cost_per_t
        judged = HullTrack(law, record, results.main_engine_fuel, carbon_cost_per_t)
        hull = _judged(judged, results)
        track = judged
    except NotEnoughData as lack:
        series = HULL_CONDITION.arranged(None)
        hull = HullCondition(advice="not enough data", finding=lack.message, series=series)
    hull = _with_faults(hull, list(find_faults(results, law)))
    tables = {"events": events_table(intake.events, track), "decision": _as_row(hull)}
    return replace(hull, updated_law=law if results.model_is_stale else None, **tables)


def _judged(track: HullTrack, results: VesselResults) -> HullCondition:
    law = track.law
    reference = find_reference(track, results.settings.hull)
    period = [] if reference.days is None else list(map(law.history.date_of, reference.days))
    shown = {
        "series": _series(track, reference),
        "reference": reference.kind,
        "reference_start": min(period, default=None),
        "reference_end": max(period, default=None),
        "notes": _notes(track, reference, results),
    }
    end = law.history.day_of(law.history.end.date())
    since = law.history.days_of(*CLEANINGS).max(initial=end - RECENT_DAYS)
    if (count := (track.judged >= since).sum()) < FEWEST_DAYS_NEARBY:
        counts = {"needed": FEWEST_DAYS_NEARBY, "days": count}
        finding = say("hull.out_of_date", day=law.history.date_of(since), **counts)
        return HullCondition(advice="not enough data", finding=finding, **shown)

    loss, sd = reference.loss_today(track)
    speed, extra = (Estimate(*effect) for effect in track.effects_pct(loss, sd))
    code = "hull.slower" if loss > 0 else "hull.faster"
    than = say(f"hull.than_{reference.kind}")
    hull = HullCondition(
        advice="fine",
        finding=say(code, speed_pct=abs(speed.value), margin_pct=speed.margin, reference=than),
        speed_loss_pct=speed,
        extra_power_pct=extra,
        **shown,
    )
    if trials := of_trials(track):
        against_trials, _ = track.effects_pct(*trials.loss_today(track))
        hull = replace(hull, against_trials_pct=Estimate(*against_trials))
    if (load := law.states.load) and reference.days is not None:
        rise = load.at(track.judged[-1]) - load.at(reference.days).mean()
        hull = replace(hull, propeller_load_pct=100 * np.expm1(rise))
    if extra.low > 0 and track.fuel.sfoc_g_per_kwh:
        wasted_t = -np.expm1(-loss) * track.monthly_fuel_t
        price = track.fuel.price_per_tonne
        hull = replace(hull, monthly_fuel_t=wasted_t, monthly_cost=price and price * wasted_t)
    return _decided(hull, track, reference, results)


def _decided(
    hull: HullCondition, track: HullTrack, reference: Reference, results: VesselResults
) -> HullCondition:
    """A loss that divers cannot remove is still worth their looking at."""
    states = track.law.states
    case = CleaningCase.of(track, reference, results.settings.hull)
    whole, whole_sd = reference.loss_today(track)
    loss, sd = reference.cleanable_loss(track)
    for_cleanable = case.standing_action(states.hull, loss, sd)
    choice = max(for_cleanable, min(case.standing_action(states.hull, whole, whole_sd), INSPECT))
    gain = -np.expm1(-interval(*case.gain(loss, sd)))
    saving_t = gain * case.fuel_at_stake_t
    cost_per_t = track.cost_per_t
    advice = _ADVICE[choice]
    hull = replace(hull, advice=advice, cleaning_gain_pct=Estimate(*100 * gain))
    worth = say("hull.gain_in_power", **asdict(Estimate(*100 * gain)))
    if track.fuel.sfoc_g_per_kwh:
        hull = replace(hull, saving_t=Estimate(*saving_t))
        worth = say("hull.gain_in_fuel", **asdict(Estimate(*saving_t)))
    if cost_per_t:
        net = Estimate(*(saving_t - case.cleaning_t) * cost_per_t)
        payback = case.cleaning_t / gain[0] / case.monthly_fuel_t if net.value > 0 else None
        hull = replace(hull, net_saving=net, payback_months=payback)
        code = "hull.gain_in_money" if advice == "clean" else "hull.range_in_money"
        worth = say(code, currency=track.fuel.currency, **asdict(net))
    is_certain = whole > Z_90 * whole_sd
    is_out_of_reach = is_certain and choice > for_cleanable and loss < _MOSTLY_FOULING * whole
    why = say("hull.why_not_fouling" if is_out_of_reach else f"hull.why_{advice}")
    basis = [say("hull.gain_basis", cleanings=case.past_cleanings)]
    basis += [say("hull.with_carbon")] * bool(cost_per_t and track.carbon_cost_per_t)
    if cost_per_t and not results.settings.hull.cleaning_cost:
        cost = case.cleaning_t * cost_per_t
        basis.append(say("hull.usual_cost", cost=cost, currency=track.fuel.currency))
    reasons = [worth, why] if choice and not is_out_of_reach else [why]
    if is_out_of_reach and hull.monthly_cost:
        reasons.insert(0, say("hull.costs", cost=hull.monthly_cost, currency=track.fuel.currency))
    if abs(error := states.meter_error.values[-1]) > _NOTABLE_METER_ERROR:
        sensor = say(f"hull.{power_source(results)}")
        reasons.append(say("hull.meter_spell", sensor=sensor, error_pct=100 * np.expm1(error)))
    return replace(hull, action=say(f"hull.{advice}"), reasons=reasons, notes=basis + hull.notes)


def _with_faults(hull: HullCondition, faults: list[Fault]) -> HullCondition:
    """The figures allow for these, so a case for cleaning stands, and names the instrument."""
    if not faults:
        return hull
    (first, task), *others = faults
    if hull.advice == "clean":
        return replace(hull, reasons=[*hull.reasons, *(said for f in faults for said in f)])
    reasons = [first, *(said for fault in others for said in fault)]
    doubted: dict = dict.fromkeys(["cleaning_gain_pct", "saving_t", "net_saving", "payback_months"])
    return replace(hull, advice="check sensor", action=task, reasons=reasons, **doubted)


def _notes(track: HullTrack, reference: Reference, results: VesselResults) -> list[Message]:
    law = track.law
    notes = []
    if reference.kind == "best_period":
        notes.append(say("hull.never_clean"))
    if unknown := [n for n in _CORRECTIONS if n not in law.usual.reported]:
        notes.append(say("hull.uncorrected", names=[PREDICTORS[n].label.lower() for n in unknown]))
    if not available(results.table, ["speed_through_water_kn"]):
        notes.append(say("hull.no_speed_log"))
    elif not available(results.table, ["speed_over_ground_kn"]):
        notes.append(say("hull.no_ground_speed"))
    if not (law.states.load or law.states.fuel):
        notes.append(say("hull.no_witness", sensor=say(f"hull.{power_source(results)}")))
    for step in (step for step in law.states.hull.steps if not step.events):
        code = "hull.unlogged_loss" if step.size > 0 else "hull.unlogged_gain"
        day = law.history.date_of(step.first_day)
        speed_pct = abs(track.as_speed_pct(step.size))
        notes.append(say(code, day=day, speed_pct=speed_pct))
    return notes


def _series(track: HullTrack, reference: Reference) -> pd.DataFrame:
    judged, states = track.judged, track.law.states
    loss, sd = reference.loss(states, judged)
    columns = [
        [track.law.history.date_of(day) for day in judged],
        *np.concatenate(track.effects_pct(loss, sd)),
        track.as_speed_pct(loss + track.daily.loc[judged, "residual"].to_numpy()),
        np.searchsorted([step.first_day for step in states.hull.steps], judged, side="right"),
    ]
    return pd.DataFrame(dict(zip(HULL_CONDITION.required, columns, strict=True)))


def _as_row(hull: HullCondition) -> pd.DataFrame:
    row = vars(hull) | {"action": hull.action and str(hull.action)}
    for name, figure in vars(hull).items():
        if isinstance(figure, Estimate):
            row |= {name: figure.value, f"low_{name}": figure.low, f"high_{name}": figure.high}
    row["speed_loss_margin_pct"] = hull.speed_loss_pct and hull.speed_loss_pct.margin
    for said in hull.reasons:
        if "error_pct" in said.values and "sensor_error_pct" not in row:
            row |= {f"sensor_{name}": said.values.get(name) for name in ("error_pct", "margin_pct")}
    return pd.DataFrame([row], columns=HULL_DECISION.required)
