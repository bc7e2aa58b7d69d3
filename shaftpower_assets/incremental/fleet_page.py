"""The last step: the fleet's page, and what each vessel's page must say about itself."""

from datetime import date
from itertools import accumulate

from shaftpower_assets.incremental import graph, status
from shaftpower_assets.incremental.publishing import post_notices, write_reports
from shaftpower_assets.incremental.records import Done, Ledger, editing_ledger
from shaftpower_assets.incremental.results import StoredVessel
from shaftpower_assets.incremental.state import FleetState, VesselState
from shaftpower_assets.intake.inventory import Refusal, VesselIntake, today
from shaftpower_assets.messages import Message, say
from shaftpower_assets.reporting.fleet_report import FleetShip, render_fleet
from shaftpower_assets.reporting.notices import STALE_AFTER
from shaftpower_assets.storage.folder import FLEET, DataFolder

_CLOCK_ROWS = 5


def write_fleet_page(folder: DataFolder, fleet: FleetState, ledger: Ledger) -> None:
    """Call with the fleet's lock held."""
    failure = fleet.final_failure(graph.SHARED_INBOX)
    clock = max(map(_sailing_until, fleet.vessels), default=date.min)
    ships = []
    for vessel in fleet.vessels:
        silent_after = vessel.last_day if clock - (vessel.last_day or clock) > STALE_AFTER else None
        ship = _ship(folder, vessel, silent_after)
        ships.append(ship)
        notices = status.page_notices(vessel, silent_after, failure)
        if ship.state == "stale" and not notices:
            notices = (say("fleet.outdated", reason=ship.reason),)
        _mark(folder, vessel, notices, silent_after=silent_after)
    for vessel in fleet.removed:
        removed_on = vessel.ledger.removed_on or today()
        _mark(folder, vessel, (status.removal_notice(vessel),), removed_on=removed_on)
    refusals = [Refusal(file=p.file or "inbox", message=p.message) for p in fleet.shared_problems]
    files = render_fleet(ships, refusals, status.remarks(fleet))
    write_reports(folder.paths(FLEET), ledger, graph.FLEET_REPORT, files)
    ledger.done[graph.FLEET_REPORT] = Done(fingerprint=fleet.wanted[graph.FLEET_REPORT])


def _mark(
    folder: DataFolder,
    vessel: VesselState,
    notices: tuple[Message, ...],
    removed_on: date | None = None,
    silent_after: date | None = None,
) -> None:
    marked = vessel.ledger.notices, vessel.ledger.removed_on, vessel.ledger.silent_after
    if (notices, removed_on, silent_after) != marked:
        # A vessel that is busy is about to change, and so to bring on another fleet's page.
        with folder.locks.hold(vessel.key, wait=False) as held:
            if held:
                paths = folder.paths(vessel.key)
                with editing_ledger(paths) as ledger:
                    post_notices(paths, ledger, notices)
                    ledger.removed_on = removed_on
                    ledger.silent_after = silent_after


def _ship(folder: DataFolder, vessel: VesselState, silent_after: date | None) -> FleetShip:
    """A refused file is told apart from a failure: the report is built without it."""
    found = status.vessel_status(vessel, count_refusals=False)
    summary = StoredVessel(folder, vessel).summary
    # A table that is open in Excel keeps the ship waiting, but its page is up to date.
    is_current = vessel.is_done(graph.VESSEL_REPORT)
    is_behind = vessel.changed or not is_current or any(r.is_waiting for r in vessel.refusals)
    state = "stale" if found.state == "waiting" and summary and is_behind else found.state
    reason = "" if state == "fresh" else " ".join(found.reasons[:3])
    if state == "fresh" and silent_after:
        state, reason = "stale", str(status.silence_notice(silent_after))
    if (file := _refused_latest(vessel.intake)) and state != "failed":
        state, reason = "stale", str(say("fleet.latest_refused", file=file))
    refusals = [refusal for refusal in vessel.refusals if not refusal.is_waiting]
    return FleetShip(vessel.name, vessel.key, state, reason, summary, refusals, bool(silent_after))


def _refused_latest(intake: VesselIntake) -> str | None:
    """The file that the newest rows came in, if it is refused now: so updates have stopped."""
    present = (received for received in intake.received if not received.removed_on)
    latest = max(present, key=lambda received: received.extract.span[1], default=None)
    refused = {r.file for r in (*intake.refusals, *intake.shared_refusals) if not r.is_waiting}
    return latest.file if latest and latest.file in refused else None


def _sailing_until(vessel: VesselState) -> date:
    """The start of the voyage with its fifth-latest row, which a few mistyped dates cannot move."""
    latest_first = vessel.intake.voyages[::-1]
    counted = zip(latest_first, accumulate(voyage.rows for voyage in latest_first), strict=True)
    starts = (voyage.start.date() for voyage, rows in counted if rows >= _CLOCK_ROWS)
    return min(next(starts, date.min), today())
