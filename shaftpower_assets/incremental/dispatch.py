"""Which vessels each trigger updates, and which of them share a run. FLEET stands for the rest."""

from collections.abc import Set

from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.planner import Request, next_work, plan
from shaftpower_assets.incremental.records import INTERRUPTED, Failure, editing_ledger
from shaftpower_assets.incremental.state import FleetState, VesselState
from shaftpower_assets.storage.folder import FLEET, DataFolder


def on_arrival(fleet: FleetState, is_fleet_wide: bool) -> set[str]:
    """Who has files to read. With the shared files go the ships whose rows they may change."""
    unread = (v for v in fleet.vessels if v.changed or graph.VESSEL_INBOX in v.ledger.failures)
    due = {v.key for v in unread if next_work(v, Request(through=graph.VESSEL_INBOX))}
    work = plan(fleet, Request(frozenset())) if is_fleet_wide and not fleet.interruption else []
    if work:
        if work[0].stage == "shared":
            due |= {v.key for v in fleet.vessels if v.name in fleet.shared.ships and _is_quick(v)}
        due = due or {FLEET}  # any update reads the shared files, and writes the fleet's page
    return due - {vessel.key for vessel in fleet.vessels if vessel.interruption}


def left_over(fleet: FleetState, *, with_page: bool) -> set[str]:
    """Who has work to do, besides reading what the file sensor is there to notice."""
    left_alone = {key for key, state in fleet.states.items() if state.interruption}
    no_failures = {key for key, state in fleet.states.items() if not state.ledger.failures}
    # A folder that has never been read is the file sensor's; a ship of the shared files is not.
    unread = {v.key for v in fleet.vessels if not (v.manifest or v.name in fleet.shared.ships)}
    left_alone |= unread & no_failures
    with_page = with_page and not on_arrival(fleet, is_fleet_wide=False)  # that run writes it
    through = graph.FLEET_REPORT if with_page else graph.VESSEL_REPORT
    request = Request(frozenset(fleet.states.keys() - left_alone), through)
    return {work.vessel for work in plan(fleet, request, just_read=no_failures)} - left_alone


def at_night(fleet: FleetState) -> set[str]:
    due = (v for v in fleet.vessels if next_work(v, Request(refit=True)) or _has_crashed(v))
    return {vessel.key for vessel in (fleet.vessels if fleet.changed else due)}


def runs_for(fleet: FleetState, due: Set[str]) -> list[list[str]]:
    """The vessels of each run. Those that take less time than starting a process share one."""
    together = sorted(v.key for v in fleet.vessels if v.key in due and _is_quick(v))
    alone = [[key] for key in sorted(due - {FLEET, *together})]
    return [together, *alone] if together or (due and not alone) else alone


def _is_quick(vessel: VesselState) -> bool:
    """A ship that may have crashed a run goes alone, so that it cannot stop the others again."""
    is_built = graph.VESSEL_REPORT in vessel.ledger.done
    return vessel.is_small and is_built and not _has_crashed(vessel)


def _has_crashed(vessel: VesselState) -> bool:
    return any(failure.transient for failure in vessel.ledger.failures.values())


def count_interruption(
    folder: DataFolder, fleet: FleetState, keys: Set[str], run_id: str, cancelled: bool
) -> bool:
    """Note a run that was cancelled, or failed with no step to blame. False if it must wait."""
    states = fleet.states
    failures = (failure for state in states.values() for failure in state.ledger.failures.values())
    if not cancelled and any(run_id in failure.run_ids for failure in failures):
        return True
    blamed = keys & states.keys()
    with folder.locks.hold(*blamed, wait=False) as held:
        for key in blamed if held else ():
            failure = Failure.crash(states[key].inbox_fingerprint, run_id, cancelled=cancelled)
            with editing_ledger(folder.paths(key)) as ledger:
                ledger.fail(INTERRUPTED, failure)
    return held
