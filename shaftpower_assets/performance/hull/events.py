"""What each dry dock, cleaning, polish, coating and retrofit was worth."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shaftpower_assets.intake.inventory import Event
from shaftpower_assets.messages import say
from shaftpower_assets.models.law.level import LevelShift
from shaftpower_assets.models.law.state_space import HULL_WORK
from shaftpower_assets.performance.hull.track import FEWEST_DAYS_NEARBY, MONTH_DAYS, HullTrack
from shaftpower_assets.schemas.hull import HULL_EVENTS


def events_table(events: Sequence[Event], track: HullTrack | None) -> pd.DataFrame:
    """Every logged event, with its effect if it has one that could be measured."""
    rows = [
        {"date": event.day, "event": event.kind, "cost": event.cost}
        | (_effect(event, track) if track else {})
        for event in sorted(set(events), key=lambda event: (event.day, event.kind))
    ]
    return HULL_EVENTS.arranged(pd.DataFrame(rows))


def _effect(event: Event, track: HullTrack) -> dict[str, object]:
    """Work with no sailing day between shares one figure, and the largest job carries the money."""
    law = track.law
    day = track.law.history.day_of(event.day)
    if event.kind == "sensor_calibration":
        before, after = law.states.meter.at(day + np.array([-8, 8]))
        return {"note": str(say("hull.calibration", step_pct=100 * np.expm1(after - before)))}
    if event.kind not in HULL_WORK:
        return {}
    step = next((s for s in law.states.hull.steps if s.after_day < day <= s.first_day), None)
    place = np.searchsorted(track.judged, day)
    if not step or min(place, len(track.judged) - place) < FEWEST_DAYS_NEARBY:
        return {"note": str(say("hull.event_at_edge", needed=FEWEST_DAYS_NEARBY))}

    speed, power = track.effects_pct(step.size, step.sd)
    columns = "speed_change_pct low_pct high_pct power_change_pct power_low_pct power_high_pct"
    effect = dict(zip(columns.split(), [*speed, *power], strict=True))
    work = [other for other in law.history.events if other.kind in HULL_WORK]
    together = [w for w in work if step.after_day < law.history.day_of(w.day) <= step.first_day]
    chief = max(together, key=lambda other: HULL_WORK[other.kind])
    if event != chief:
        note = say("hull.shared_effect", event=chief.kind.replace("_", " "), day=chief.day)
        return effect | {"note": str(note)}
    if effect["power_low_pct"] > 0:
        return effect | {"note": str(say("hull.event_slowed"))}
    if effect["power_high_pct"] >= 0 or not track.fuel.sfoc_g_per_kwh:
        return effect
    return effect | _savings(track, step, chief.kind, sum(other.cost or 0 for other in together))


def _savings(track: HullTrack, step: LevelShift, kind: str, cost: float) -> dict[str, float]:
    """Against a hull that stayed as it was before the work.

    A gain shrinks as the hull fouls again, and ends with the next job that is at least as large.
    A retrofit's lasts.
    """
    hull = track.law.states.hull
    fuel_t = track.daily["fuel_t"].loc[step.first_day :]
    gain = np.full(len(fuel_t), -step.size)
    if kind != "retrofit":
        renewing = {other for other in HULL_WORK if HULL_WORK[other] >= HULL_WORK[kind]}
        later = (s for s in hull.steps if s.first_day > step.first_day and renewing & {*s.events})
        fuel_t = fuel_t.loc[: next((s.after_day for s in later), np.inf)]
        lost = np.maximum.accumulate(hull.at(fuel_t.index.to_numpy()) - hull.at(step.first_day))
        gain = (-step.size - lost.clip(0)).clip(0)
    saved_t = (fuel_t * np.expm1(gain)).cumsum()
    months = (saved_t.index.to_numpy() - step.first_day + 1) / MONTH_DAYS
    first_year = min(months[-1], 12)
    monthly_t = np.interp(first_year, months, saved_t) / first_year
    savings = {"fuel_t_saved": saved_t.iloc[-1], "monthly_fuel_t_saved": monthly_t}
    if price := track.fuel.price_per_tonne:
        savings |= {name.replace("fuel_t", "cost"): price * t for name, t in savings.items()}
        if cost:
            at_that_rate = max(cost / price / monthly_t, months[-1])
            savings["payback_months"] = np.interp(cost / price, saved_t, months, right=at_that_rate)
    return savings
