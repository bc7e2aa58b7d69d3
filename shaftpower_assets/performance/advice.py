"""From the hull's figures to one word of advice, and the reason for it."""

from dataclasses import dataclass
from datetime import date

from shaftpower_assets.performance.results import Advice, Estimate

# Speed loss in percent. Each point costs about 3% of power.
CLEAN_AT = -3.0
WATCH_AT = -1.5
IMPLAUSIBLE_GAIN = 3.0
LOG_DRIFT = 1.5
LONGEST_PAYBACK_MONTHS = 12


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The state on the last day that could be judged."""

    day: date
    loss: Estimate  # against the reference period
    extra_power_pct: float
    log_drift: Estimate | None  # of the speed log against satellite speed, since the reference
    last_cleaning: date | None  # since the reference
    since_cleaning: Estimate  # the loss that a cleaning should win back
    since_cleaning_by_satellite: Estimate
    was_serviced: bool  # any event since the reference that could explain a gain
    frozen_sensor: str | None
    payback_months: float | None


def advise(seen: Evidence) -> tuple[Advice, str]:
    """Cleaning is advised only if the speed log and the satellite speed both call for it."""
    state = _state(seen)
    if seen.frozen_sensor:
        return "check sensor", (
            f"The {seen.frozen_sensor} reading was frozen for much of the last weeks, so the "
            "hull cannot be judged until it is repaired."
        )
    is_fouled = _is_fouled(seen.since_cleaning) and _is_fouled(seen.since_cleaning_by_satellite)
    if not is_fouled and seen.log_drift and _has_drifted(seen.log_drift):
        return "check sensor", (
            f"{state}, but the speed log now reads {_amount(seen.log_drift, 'higher', 'lower')} "
            "against ground speed than it did then. Calibrate it before judging the hull."
        )
    if seen.loss.low > IMPLAUSIBLE_GAIN and not seen.was_serviced:
        return "check sensor", (
            f"{state}, and no event explains it. Check the power meter, or add the cleaning to "
            "events.csv."
        )
    if seen.last_cleaning:
        change = _amount(seen.since_cleaning, "faster", "slower")
        state += f", and {change} than just after the cleaning on {seen.last_cleaning}"
    if is_fouled and (seen.payback_months or 0) > LONGEST_PAYBACK_MONTHS:
        return "watch", f"{state}. A cleaning would take over a year to pay back."
    if is_fouled:
        return "clean", f"{state}. Inspect the hull and propeller, and plan a cleaning."
    if _is_slower(seen.since_cleaning):
        return "watch", f"{state}. That is not yet a clear case for cleaning."
    if _is_slower(seen.loss):
        return "watch", f"{state}. That cleaning did not restore her, so inspect the coating."
    if seen.since_cleaning.low < CLEAN_AT:
        return "not enough data", f"{state}. The days scatter too much to rule out fouling."
    return "fine", f"{state}."


def _is_fouled(loss: Estimate) -> bool:
    return loss.value <= CLEAN_AT and loss.high <= WATCH_AT


def _is_slower(loss: Estimate) -> bool:
    return loss.value <= WATCH_AT and loss.high < 0


def _has_drifted(drift: Estimate) -> bool:
    return abs(drift.value) >= LOG_DRIFT and not drift.low <= 0 <= drift.high


def _state(seen: Evidence) -> str:
    more = "more" if seen.extra_power_pct >= 0 else "less"
    return (
        f"On {seen.day} the ship was {_amount(seen.loss, 'faster', 'slower')} at the same power "
        f"than in the reference period ({abs(seen.extra_power_pct):.0f}% {more} power at the "
        "same speed)"
    )


def _amount(change: Estimate, up: str, down: str) -> str:
    margin = (change.high - change.low) / 2
    return f"{abs(change.value):.1f} ± {margin:.1f}% {up if change.value > 0 else down}"
