"""The sensors and the schedule: each asks the planner, and requests updates.

The sensors use no run keys. A key is spent for good, so it would block a retry and an edit that is
undone; the planner already leaves out whatever is done.
"""

import json
from collections.abc import Iterator, Set

import dagster as dg
from pydantic import BaseModel

from shaftpower_assets.defs import history, partitions
from shaftpower_assets.defs.events import EventLog
from shaftpower_assets.defs.updating import run_request
from shaftpower_assets.incremental import dispatch
from shaftpower_assets.incremental.arrivals import Inbox, look_at_inbox
from shaftpower_assets.incremental.driver import tidy
from shaftpower_assets.incremental.planner import Request
from shaftpower_assets.incremental.snapshot import snapshot
from shaftpower_assets.incremental.state import FleetState
from shaftpower_assets.incremental.status import reasons_for
from shaftpower_assets.messages import say
from shaftpower_assets.storage.folder import FLEET, DataFolder
from shaftpower_assets.storage.keys import safe_key, vessel_of
from shaftpower_assets.storage.locks import COMMAND_LOCK

COMMAND_AT_WORK = dg.SensorResult(skip_reason=str(say("run.command_at_work")))


class Cursor(BaseModel):
    """What the follow-up sensor remembers between ticks."""

    seen: dict[str, int] = {}  # the last event of each way in which runs end
    uncounted: list[str] = []  # runs that ended badly, and are not in the store's records yet
    is_unsettled: bool = True  # there may be more to do
    may_lag: bool = True  # the event log may have missed results


def on_files(
    folder: DataFolder, instance: dg.DagsterInstance, cursor: str | None
) -> dg.SensorResult:
    """List and stat. Files are opened only by runs, unless one was merely touched."""
    known = json.loads(cursor or "{}")  # the fingerprint of each folder that has been dealt with
    # The run goes on watching a file while it starts up, so the wait here can be short.
    inbox = look_at_inbox(folder, wait=False)
    now = {safe_key(name) if name else FLEET: inbox.fingerprint(name) for name in inbox.folders}
    changed = {key for key in now | known if now.get(key) != known.get(key)}
    if not changed:
        return dg.SensorResult(skip_reason=str(say("run.no_change")))
    if folder.locks.is_held(COMMAND_LOCK):
        return COMMAND_AT_WORK
    running = history.under_way(instance)
    # The top of the inbox concerns every vessel, and one that comes or goes concerns the fleet.
    is_fleet_wide = FLEET in changed or now.keys() != known.keys()
    fleet = _snapshot(folder, inbox, None if is_fleet_wide else changed)
    if fleet.emptied:
        return dg.SensorResult(skip_reason=str(fleet.emptied))
    due = dispatch.on_arrival(fleet, is_fleet_wide)
    busy = history.updating(running, fleet)
    requests = _requests("file_arrival", fleet, due - busy, refit=False, reconcile=False)
    look_again = dict.fromkeys(due & busy, "")
    return dg.SensorResult(list(requests), cursor=json.dumps(now | look_again))


def on_runs(
    folder: DataFolder, instance: dg.DagsterInstance, cursor: str | None
) -> dg.SensorResult:
    """Carry on after runs that crashed, were launched by hand, or found new ships."""
    if folder.locks.is_held(COMMAND_LOCK):
        return COMMAND_AT_WORK
    progress = Cursor.model_validate_json(cursor or "{}")
    history.end_dead_runs(instance, folder.locks)
    running = history.under_way(instance)
    ended = history.newly_ended(instance, progress.seen)
    # On the first tick, what has ended is history.
    failed = [run for run in ended if cursor and not run.is_success]
    failed += filter(None, map(instance.get_run_by_id, progress.uncounted))
    progress.is_unsettled |= bool(ended)
    progress.may_lag |= bool(failed)
    # A backfill's runs come one after another, and build their own prerequisites.
    is_backfill = progress.is_unsettled and partitions.is_backfilling(instance)
    is_by_hand = is_backfill or not all(map(history.is_update, running))
    requests: list[dg.RunRequest] = []
    if failed or (not is_by_hand and (ended or (progress.is_unsettled and not running))):
        inbox = look_at_inbox(folder, wait=False)
        fleet = _snapshot(folder, inbox, None)
        progress.uncounted = [r.run_id for r in failed if not _count(folder, instance, fleet, r)]
        fleet = _snapshot(folder, inbox, None) if failed else fleet
        if not (is_by_hand or progress.uncounted or fleet.emptied):
            requests += _follow_up(instance, fleet, running, progress)
    return dg.SensorResult(requests, cursor=progress.model_dump_json())


def nightly(folder: DataFolder) -> list[dg.RunRequest]:
    """Changes nothing, so that it can be previewed. The last run renews the fleet's page."""
    fleet = snapshot(folder, look_at_inbox(folder, wait=False))
    requests = _requests("nightly_refit", fleet, dispatch.at_night(fleet), refit=True)
    page = run_request([], "nightly_refit", [say("run.nightly")], renew_page=True)
    # A schedule's run keys need only differ within one tick.
    return [one.with_replaced_attrs(run_key=str(n)) for n, one in enumerate([*requests, page])]


def _count(
    folder: DataFolder, instance: dg.DagsterInstance, fleet: FleetState, run: dg.DagsterRun
) -> bool:
    cancelled = history.was_cancelled_by_a_person(instance, run)
    if history.is_update(run):
        keys = history.updating([run], fleet)
    else:  # a run of assets is tried again only by whoever launched it
        keys = set(map(vessel_of, partitions.of_run(instance, run) if cancelled else ()))
    return dispatch.count_interruption(folder, fleet, keys, run.run_id, cancelled)


def _snapshot(folder: DataFolder, inbox: Inbox, only: set[str] | None) -> FleetState:
    folder.check_store()
    fleet = snapshot(folder, inbox, only)
    return snapshot(folder, inbox, only) if tidy(folder, inbox, fleet) else fleet


def _follow_up(
    instance: dg.DagsterInstance, fleet: FleetState, busy: list[dg.DagsterRun], progress: Cursor
) -> Iterator[dg.RunRequest]:
    due = dispatch.left_over(fleet, with_page=not busy)
    yield from _requests("follow_up", fleet, due - history.updating(busy, fleet), refit=False)
    if not (due or busy):
        progress.may_lag |= partitions.drop_departed(instance, fleet)
        missed = EventLog(instance).unreported(fleet, Request()) if progress.may_lag else ()
        if keys := {vessel_of(partition) for _, partition in missed}:
            reasons = [say("run.history_behind")]
            paused = {vessel.key for vessel in fleet.vessels if vessel.interruption}
            yield run_request(sorted(keys - paused - {FLEET}), "follow_up", reasons, refit=False)
        progress.may_lag = False
        progress.is_unsettled = any(state.ledger.pending for state in fleet.states.values())


def _requests(
    trigger: str, fleet: FleetState, due: Set[str], **config: bool
) -> Iterator[dg.RunRequest]:
    for keys in dispatch.runs_for(fleet, due):
        reasons = reasons_for(fleet, Request(frozenset(keys), refit=config["refit"]))
        yield run_request(keys, trigger, reasons, **config)
