"""Whether each vessel is fresh, waiting or failed, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.planner import Request, due_steps, next_work, plan
from shaftpower_assets.incremental.records import Failure
from shaftpower_assets.incremental.state import FleetState, State, VesselState
from shaftpower_assets.intake.inventory import KEPT_AFTER_REMOVAL, Refusal, VesselIntake, today
from shaftpower_assets.messages import Message, say
from shaftpower_assets.reporting.notices import STALE_AFTER

Freshness = Literal["fresh", "waiting", "failed"]


@dataclass(frozen=True)
class VesselStatus:
    vessel: str
    state: Freshness
    voyages_fresh: int
    voyages_waiting: int
    voyages_failed: int
    reasons: list[str]
    out_of_date: list[str]  # the vessel's own assets that the next full run would build


def freshness(failures: object, delays: object) -> Freshness:
    """Failed outranks waiting."""
    if failures:
        return "failed"
    return "waiting" if delays else "fresh"


def vessel_status(vessel: VesselState, count_refusals: bool = True) -> VesselStatus:
    """A model that awaits its nightly refit still counts as fresh."""
    failures: list[object] = [*(vessel.problems if count_refusals else vessel.failures)]
    delays = _waits(vessel)
    notes = []
    if work := next_work(vessel, Request()):
        failures += [vessel.interruption.message] if vessel.interruption else []
        counts = {"waiting": len(vessel.waiting), "voyages": len(vessel.voyages)}
        delays.append(say(f"status.{work.stage}_due", step=work.steps[0], **counts))
        if retried := [f.message for f in vessel.ledger.failures.values() if not f.is_final]:
            delays.append(say("status.last_attempt", cause=retried[0]))
    elif vessel.model_is_behind:
        notes.append(say("status.model_behind"))
    elif vessel.manifest and not vessel.model and not failures:
        notes.append(vessel.why_no_model)
    return VesselStatus(
        vessel=vessel.name,
        state=freshness(failures, delays),
        voyages_fresh=len(vessel.ready),
        voyages_waiting=len(vessel.waiting),
        voyages_failed=len(vessel.failed),
        reasons=list(dict.fromkeys(map(str, [*failures, *delays, *notes]))),
        out_of_date=[graph.VESSEL_MODEL] * vessel.model_is_behind + due_steps(vessel, refit=False),
    )


def reasons_for(fleet: FleetState, request: Request) -> list[Message]:
    """Why there is work to do: the files that changed, or else each vessel's next step."""
    reasons = list(fleet.changes)
    for vessel in request.vessels_of(fleet):
        reasons += vessel.changes
        if (work := next_work(vessel, request)) and not (vessel.changes or fleet.changes):
            code = "run.retry_due" if vessel.ledger.failures else "run.step_due"
            reasons.append(say(code, vessel=vessel.name, step=work.steps[0]))
    if not reasons:
        reasons = [say("run.fleet_due", step=work.steps[0]) for work in plan(fleet, request)]
    return list(dict.fromkeys(reasons))


def waits(fleet: FleetState, copying: Iterable[str]) -> list[Message]:
    """The files that are waited for: those being copied, and reports that are open elsewhere."""
    own = (wait for state in fleet.states.values() for wait in _waits(state))
    return [*(say("status.copying", file=name) for name in sorted(copying)), *own]


def _waits(state: State) -> list[Message]:
    place = state.key and f"{state.key}/"
    waiting = (refusal for refusal in state.refusals if refusal.is_waiting)
    return [
        *(say("status.about", subject=one.file, text=one.message) for one in waiting),
        *(say("status.open_elsewhere", file=place + name) for name in state.ledger.pending),
    ]


def remarks(fleet: FleetState) -> list[Message]:
    """What is worth knowing, but is no failure."""
    kept = (removal_notice(vessel) for vessel in fleet.removed if not vessel.ledger.has_expired)
    losses = ((v.name, loss.message) for v in fleet.vessels for loss in v.intake.weather.lost)
    lost = (say("status.about", subject=name, text=loss) for name, loss in losses)
    return [] if fleet.emptied else [*fleet.shared.warnings, *kept, *lost]


def removal_notice(vessel: VesselState) -> Message:
    since = vessel.ledger.removed_on or today()
    return say("status.removed", vessel=vessel.name, since=since, until=since + KEPT_AFTER_REMOVAL)


def silence_notice(last_day: date) -> Message:
    return say("status.silent", last_day=last_day, days=STALE_AFTER.days)


def page_notices(
    vessel: VesselState, silent_after: date | None, shared_failure: Failure | None = None
) -> tuple[Message, ...]:
    """What the vessel's page is missing, and since when.

    Only the whole fleet shows whether the ship has fallen silent after its last day.
    """
    failures = map(vessel.final_failure, reversed(graph.VESSEL_STEPS))
    unread = vessel.ledger.failures.get(graph.VESSEL_INBOX)
    stops = filter(None, [shared_failure if vessel.manifest else None, *failures, unread])
    last_day = vessel.last_day
    notices = [silence_notice(last_day)] if last_day and last_day == silent_after else []
    notices += [_notice("stopped_by_file" if stop.file else "stopped", stop) for stop in stops]
    notices += refusal_notices(vessel.intake)
    notices += [_notice("voyage_missing", why, voyage=v.name) for v, why in vessel.failed.items()]
    return tuple(dict.fromkeys(notices))


def refusal_notices(intake: VesselIntake) -> list[Message]:
    refusals = (*intake.refusals, *intake.shared_refusals)
    lost = (loss.message for loss in intake.weather.lost)
    return [*(_notice("left_out", refusal) for refusal in refusals), *lost]


def _notice(key: str, cause: Failure | Refusal, **values: str) -> Message:
    since = cause.since or today()
    return say(f"status.{key}", file=cause.file, since=since, cause=cause.message, **values)
