"""From the hull's figures to one word of advice, and the reason for it."""

from shaftpower_assets.performance.evidence import Evidence
from shaftpower_assets.performance.results import Advice, Estimate

# Speed changes in percent. Each point costs about 3% of power.
CLEAN_AT = -3.0
WATCH_AT = -1.5
IMPLAUSIBLE_GAIN = 3.0
LOG_DRIFT = 1.5
QUICK_PAYBACK_MONTHS = 3
LONGEST_PAYBACK_MONTHS = 12


def log_has_drifted(seen: Evidence) -> bool:
    """Currents can mimic a slight drift, so that counts only where it could mislead."""
    drift = seen.log_drift
    if drift is None or abs(drift.value) < LOG_DRIFT or drift.low <= 0 <= drift.high:
        return False
    is_certain = min(abs(drift.low), abs(drift.high)) >= LOG_DRIFT
    losses = seen.loss, seen.recoverable, seen.recoverable_over_ground
    return is_certain or any(map(_is_slower, losses))


def advise(seen: Evidence, payback_months: float | None) -> tuple[Advice, str]:
    """Cleaning is advised only if the speed log and the ground speed both call for it."""
    state = _state(seen)
    pays_soon = payback_months is not None and payback_months <= QUICK_PAYBACK_MONTHS
    is_fouled = all(
        loss.high <= WATCH_AT and (loss.value <= CLEAN_AT or pays_soon)
        for loss in (seen.recoverable, seen.recoverable_over_ground)
    )
    if seen.log_drift and log_has_drifted(seen):
        state += (
            f" Her speed log reads {_amount(seen.log_drift, 'higher', 'lower')} against ground "
            "speed than in the reference period."
        )
        if not is_fouled:
            return "check sensor", f"{state} Calibrate it before judging the hull."
    if is_fouled and seen.recoverable.high + (seen.depth_doubt_pct or 0) > 0:
        return "watch", f"{state} She has moved to shallower water, which could explain that."
    if is_fouled and (payback_months or 0) > LONGEST_PAYBACK_MONTHS:
        return "watch", f"{state} A cleaning would take over a year to pay back."
    if is_fouled and seen.depth_doubt_pct is None:
        return "clean", (
            f"{state} Depth is not reported: unless she has moved to shallow water, inspect the "
            "hull and propeller, and plan a cleaning."
        )
    if is_fouled:
        return "clean", f"{state} Inspect the hull and propeller, and plan a cleaning."
    if _is_slower(seen.recoverable) and pays_soon:
        return "watch", (
            f"{state} A cleaning would soon pay for itself, but the loss is not yet sure to "
            f"exceed {-WATCH_AT}%: have the hull inspected first."
        )
    if _is_slower(seen.recoverable):
        return "watch", f"{state} The loss is still too small or too uncertain to act on."
    if _is_slower(seen.loss):
        return "watch", f"{state} That cleaning left some of the loss, so inspect the coating."
    if seen.loss.low > IMPLAUSIBLE_GAIN and not seen.was_serviced:
        return "check sensor", (
            f"{state} No event explains the gain: check the power meter, or add the missing "
            "cleaning to events.csv."
        )
    if min(seen.recoverable.low, -seen.scatter_pct) < CLEAN_AT:
        return "not enough data", f"{state} The days scatter too much to rule out fouling."
    return "fine", state


def _is_slower(loss: Estimate) -> bool:
    return loss.value <= WATCH_AT and loss.high < 0


def _state(seen: Evidence) -> str:
    state = (
        f"On {seen.day} the ship was {_amount(seen.loss, 'faster', 'slower')} at the same power "
        f"than in the reference period, or took {abs(seen.extra_power_pct):.0f}% "
        f"{'more' if seen.extra_power_pct >= 0 else 'less'} power at the same speed."
    )
    if seen.last_cleaning:
        change = _amount(seen.recoverable, "faster", "slower")
        state += f" She was {change} than just after the cleaning on {seen.last_cleaning}."
    return state


def _amount(change: Estimate, up: str, down: str) -> str:
    margin = (change.high - change.low) / 2
    return f"{abs(change.value):.1f} ± {margin:.1f}% {up if change.value > 0 else down}"
