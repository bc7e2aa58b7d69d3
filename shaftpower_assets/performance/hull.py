"""ISO 19030-style hull condition: speed loss against a fixed reference period, and advice."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.features.catalogue import PREDICTORS, available
from shaftpower_assets.intake.records import Event
from shaftpower_assets.performance.advice import Evidence, advise
from shaftpower_assets.performance.costs import per_mwh
from shaftpower_assets.performance.hull_days import daily_means, outside_limits
from shaftpower_assets.performance.hull_track import (
    JUMP_SDS,
    HullTrack,
    day_numbers,
    fit_log_error,
    fit_track,
    jumps,
)
from shaftpower_assets.performance.results import Estimate, EventEffect, HullCondition
from shaftpower_assets.settings.ship import Hull
from shaftpower_assets.settings.vessel import VesselSettings

REFERENCE_DAYS = 30  # that can be judged; the default reference period is the first of them
FEWEST_DAYS = 10  # in the reference period, and after it
FEWEST_DAYS_NEARBY = 5  # on each side of an event, and at the end of the record
NEARBY_DAYS = 90
FROZEN_SHARE = 0.25  # of the last month's sailing rows
MONTH_DAYS = 365.25 / 12
CLEANINGS = ("dry_dock", "hull_cleaning")
SERIES = [
    "date",
    "speed_loss_pct",
    "low_pct",
    "high_pct",
    "extra_power_pct",
    "measured_pct",
    "stretch",
]


def hull_condition(
    table: pd.DataFrame, events: Sequence[Event], settings: VesselSettings, findings: pd.DataFrame
) -> HullCondition:
    """Judge the hull from either method's engineered rows. No fitted model plays a part."""
    events = sorted(set(events), key=lambda event: (event.day, event.kind))
    try:
        days, notes = _days(table, settings)
        reference = _reference(day_numbers(days.index), events, settings.hull)
    except NotEnoughData as error:
        empty = pd.DataFrame(columns=SERIES)
        return HullCondition(advice="not enough data", reason=str(error), series=empty)

    track = fit_track(days, events)
    judged = day_numbers(days.index)
    today = judged[-1:]
    later = [event for event in events if reference[-1] < day_numbers(event.day) <= today[0]]
    cleaned = max((event.day for event in later if event.kind in CLEANINGS), default=None)
    clean_days = judged[judged >= day_numbers(cleaned)][:FEWEST_DAYS] if cleaned else reference

    loss = track.speed_change_pct(today, reference)[0]
    recoverable = track.speed_change_pct(today, clean_days)[0]
    drift = _log_drift_pct(days, events, reference, clean_days)
    monthly = _monthly_waste(table, float(track.as_power_pct(recoverable[0])), settings)
    cost, monthly_cost = settings.hull.cleaning_cost, monthly.get("cost")
    evidence = Evidence(
        day=_date(today[0]),
        loss=_estimate(loss),
        extra_power_pct=float(track.as_power_pct(loss[0])),
        log_drift=None if drift is None else _estimate(drift[0]),
        last_cleaning=cleaned,
        since_cleaning=_estimate(recoverable),
        since_cleaning_by_satellite=_estimate(recoverable - (0 if drift is None else drift[1][0])),
        was_serviced=any(event.kind in JUMP_SDS for event in later),
        frozen_sensor=_frozen_sensor(table, findings),
        payback_months=cost / monthly_cost if cost and monthly_cost else None,
    )
    advice, reason = advise(evidence)
    if gap := _recent_gap(table, judged, events):
        advice, reason = "not enough data", gap
    if drift is None:
        notes.append("Without both speeds, a drifting speed log would pass for fouling.")
    is_priced = advice in ("clean", "watch")
    return HullCondition(
        advice=advice,
        reason=reason,
        series=_series(track, judged, reference, events),
        reference_start=_date(reference[0]),
        reference_end=_date(reference[-1]),
        speed_loss_pct=evidence.loss,
        extra_power_pct=_estimate(track.as_power_pct(loss)[[0, 2, 1]]),
        recoverable_pct=evidence.since_cleaning,
        effects=tuple(_effect(track, judged, e, events) for e in events if e.kind in JUMP_SDS),
        monthly_fuel_t=monthly.get("fuel_t") if is_priced else None,
        monthly_cost=monthly_cost if is_priced else None,
        payback_months=evidence.payback_months if is_priced else None,
        notes=notes,
    )


def _days(table: pd.DataFrame, settings: VesselSettings) -> tuple[pd.DataFrame, list[str]]:
    if table.empty:
        raise NotEnoughData("There are no rows of steady sailing to judge the hull by.")
    limits = outside_limits(table, settings.ship.beam_m)
    is_outside = np.any(list(limits.values()), axis=0)
    shares = {name: rows.mean() for name, rows in limits.items() if rows.mean() >= 0.005}
    reasons = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
    notes = [f"Sailing rows left out as not comparable: {reasons}."] if shares else []
    days = daily_means(table[~is_outside])
    if len(days) < 2 * FEWEST_DAYS:
        raise NotEnoughData(" ".join([_too_few(len(days)), *notes]))
    corrections = ["draft_m", "wind_speed_ms", "wave_height_m", "water_depth_m"]
    known = available(table, corrections)
    if unknown := [PREDICTORS[name].label.lower() for name in corrections if name not in known]:
        notes.append(f"Not reported, and so not corrected for: {', '.join(unknown)}.")
    return days, notes


def _too_few(days: int) -> str:
    return (
        f"Judging the hull takes {REFERENCE_DAYS + FEWEST_DAYS} days of steady sailing in fair "
        f"weather, and there are {days}."
    )


def _reference(judged: np.ndarray, events: Sequence[Event], hull: Hull) -> np.ndarray:
    """The reference period's days. Later data never moves it."""
    days = judged[judged >= day_numbers(hull.reference_start or date.min)]
    if hull.reference_end:
        days = days[days <= day_numbers(hull.reference_end)]
    else:
        if not hull.reference_start:
            # A period that holds a cleaning is two hulls, and the clean one is the reference.
            for day in day_numbers([event.day for event in events if event.kind in CLEANINGS]):
                if (days < day).sum() < REFERENCE_DAYS:
                    days = days[days >= day]
        if len(days) < REFERENCE_DAYS + FEWEST_DAYS:
            raise NotEnoughData(_too_few(len(days)))
        days = days[:REFERENCE_DAYS]
    if len(days) < FEWEST_DAYS or (judged > days[-1]).sum() < FEWEST_DAYS:
        raise NotEnoughData(
            f"The reference period in vessel.toml needs {FEWEST_DAYS} days of steady sailing in "
            f"fair weather, and {FEWEST_DAYS} more after it. Move its dates."
        )
    return days


def _series(
    track: HullTrack, judged: np.ndarray, reference: np.ndarray, events: Sequence[Event]
) -> pd.DataFrame:
    loss = track.speed_change_pct(judged, reference)
    measured = track.power.change(judged, reference)[:, 0] + track.power.residuals
    columns = [
        judged.astype("datetime64[D]").astype(object),
        *loss.T,
        track.as_power_pct(loss[:, 0]),
        track.as_speed_pct(measured),
        np.searchsorted(sorted(jumps(events)), judged, side="right"),
    ]
    return pd.DataFrame(dict(zip(SERIES, columns, strict=True)))


def _effect(
    track: HullTrack, judged: np.ndarray, event: Event, events: Sequence[Event]
) -> EventEffect:
    """The step from the last day judged before the event to the first day after it."""
    day = day_numbers(event.day)
    nearby = judged[np.abs(judged - day) <= NEARBY_DAYS]
    before, after = nearby[nearby < day], nearby[nearby >= day]
    if min(len(before), len(after)) < FEWEST_DAYS_NEARBY:
        side = "before" if len(before) < len(after) else "after"
        note = f"Fewer than {FEWEST_DAYS_NEARBY} days to judge in the {NEARBY_DAYS} days {side} it."
        return EventEffect(event.day, event.kind, None, note)
    others = [
        f"the {other.kind.replace('_', ' ')} on {other.day}"
        for other in events
        if other != event
        and other.kind in JUMP_SDS
        and before[-1] < day_numbers(other.day) <= after[0]
    ]
    change = _estimate(track.speed_change_pct(after[:1], before[-1:])[0])
    note = f"Together with {' and '.join(others)}." if others else ""
    return EventEffect(event.day, event.kind, change, note)


def _log_drift_pct(
    days: pd.DataFrame, events: Sequence[Event], *periods: np.ndarray
) -> list[np.ndarray] | None:
    """How the speed log's error has changed since each period, if the ship has both speeds."""
    both = days.dropna(subset="log_error")
    if len(both) < 2 * FEWEST_DAYS:
        return None
    trend, today = fit_log_error(both, events), day_numbers(days.index[-1:])
    return [100 * np.expm1(trend.change(today, period)[0]) for period in periods]


def _monthly_waste(
    table: pd.DataFrame, extra_power_pct: float, settings: VesselSettings
) -> dict[str, float]:
    """The fuel and money that the extra power takes in a month like the last three."""
    if extra_power_pct <= 0:
        return {}
    recent = table[table["time"] > table["time"].max() - pd.Timedelta(days=NEARBY_DAYS)]
    days = (recent["time"].max() - recent["time"].min()) / pd.Timedelta(days=1) + 1
    monthly_mwh = (recent["shaft_power_kw"] * recent["period_h"]).sum() / 1000 * MONTH_DAYS / days
    wasted_mwh = float(monthly_mwh * extra_power_pct / (100 + extra_power_pct))
    return {name: wasted_mwh * rate for name, rate in per_mwh(settings.fuel).items()}


def _frozen_sensor(table: pd.DataFrame, findings: pd.DataFrame) -> str | None:
    if findings.empty:
        return None
    since = table["time"].max() - pd.Timedelta(days=MONTH_DAYS)
    frozen = findings[findings["rule"].str.contains("frozen") & (findings["time"] > since)]
    for field, label in (("shaft_power_kw", "power"), ("speed_through_water_kn", "speed log")):
        if (frozen["field"] == field).sum() > FROZEN_SHARE * (table["time"] > since).sum():
            return label
    return None


def _recent_gap(table: pd.DataFrame, judged: np.ndarray, events: Sequence[Event]) -> str | None:
    """Why the last day judged says too little about the hull as it is now, if it does."""
    start = int(day_numbers(table["time"].max().date())) - NEARBY_DAYS
    period = f"in the record's last {NEARBY_DAYS} days"
    for event in events:
        if event.kind in CLEANINGS and day_numbers(event.day) > start:
            start = int(day_numbers(event.day))
            period = f"since the cleaning on {event.day}"
    if (count := (judged >= start).sum()) >= FEWEST_DAYS_NEARBY:
        return None
    return (
        f"Advice takes {FEWEST_DAYS_NEARBY} days of steady sailing in fair weather and deep water "
        f"{period}, and there are {count}."
    )


def _estimate(value_low_high: np.ndarray) -> Estimate:
    return Estimate(*value_low_high.tolist())


def _date(day_number: int) -> date:
    return np.datetime64(int(day_number), "D").item()
