"""What Dagster's instance knows of this package's runs. It may hold other people's too."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import dagster as dg

from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.driver import Update
from shaftpower_assets.incremental.records import editing_ledger
from shaftpower_assets.incremental.state import FleetState
from shaftpower_assets.intake.inventory import today
from shaftpower_assets.messages import say
from shaftpower_assets.storage.folder import FLEET
from shaftpower_assets.storage.locks import FileLocks, Locks

BACKFILL_TAG = "dagster/backfill"
JOB_TAG = "shaftpower/job"  # on every run of this package's jobs
UPDATE_TAGS = {JOB_TAG: "update"}
COMMAND = "shaftpower run"  # the trigger of a command's run, as a sensor's name is of its runs

Status = dg.DagsterRunStatus
ENDED = [Status.SUCCESS, Status.FAILURE, Status.CANCELED]
UNDER_WAY = [Status.QUEUED, Status.NOT_STARTED, Status.STARTING, Status.STARTED, Status.CANCELING]
SILENCE_S = 20  # far longer than a live run goes without its lock, at its start and its end
UPDATE_OP = "bring_up_to_date"
PAGE = 1000


def is_ours(run: dg.DagsterRun) -> bool:
    """A run of one of our jobs, or of none but our assets picked in the UI."""
    picked = {key.to_user_string() for key in run.asset_selection or ()}
    is_picked = run.job_name.startswith("__ASSET_JOB") and bool(picked)
    return JOB_TAG in run.tags or (is_picked and picked <= graph.STEPS.keys())


def is_update(run: dg.DagsterRun) -> bool:
    return run.tags.items() >= UPDATE_TAGS.items()


def is_command(run: dg.DagsterRun) -> bool:
    return run.tags.get("trigger") == COMMAND


def updating(runs: Sequence[dg.DagsterRun], fleet: FleetState) -> set[str]:
    """The vessels of the updates among these runs. One that names none is the fleet's."""
    keys: set[str] = set()
    for run in filter(is_update, runs):
        ops: Any = run.run_config.get("ops", {})
        vessels = ops.get(UPDATE_OP, {}).get("config", {}).get("vessels")
        keys.update(fleet.states if vessels is None else vessels or [FLEET])
    return keys


def was_cancelled_by_a_person(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """A backfill that fails cancels its own runs."""
    backfill = instance.get_backfill(run.tags[BACKFILL_TAG]) if BACKFILL_TAG in run.tags else None
    has_failed = backfill is not None and backfill.status.name in ("FAILING", "FAILED")
    return run.status == Status.CANCELED and not has_failed


def lock_of(run: dg.DagsterRun) -> str:
    """Held for as long as the run lives, whatever it builds."""
    return f":{run.run_id}"


def steps_of(run: dg.DagsterRun) -> list[str]:
    """Those of our assets that it materializes, in order."""
    return [step for step in graph.ORDER if dg.AssetKey(step) in (run.asset_selection or ())]


def under_way(instance: dg.DagsterInstance, *statuses: Status) -> list[dg.DagsterRun]:
    """Our runs that have not ended, or only those of these `statuses`."""
    wanted = list(statuses) or UNDER_WAY
    return list(filter(is_ours, instance.get_runs(dg.RunsFilter(statuses=wanted))))


def newly_ended(instance: dg.DagsterInstance, seen: dict[str, int]) -> list[dg.DagsterRun]:
    """The runs that have ended since the events in `seen`, which is moved past them."""
    ended = []
    for status in ENDED:
        event_type: Any = dg.DagsterEventType[f"RUN_{status.name}"]
        since = dg.RunStatusChangeRecordsFilter(event_type, after_storage_id=seen.get(status.name))
        for record in instance.fetch_run_status_changes(since, PAGE, ascending=True).records:
            seen[status.name] = record.storage_id
            # The event is stored a moment before the run's own status.
            if (run := instance.get_run_by_id(record.run_id)) and is_ours(run):
                ended.append(run.with_status(status))
    return ended


def end_dead_runs(instance: dg.DagsterInstance, locks: Locks) -> None:
    """End the runs whose process or machine has died, which Dagster would wait on for ever."""
    for run in under_way(instance, Status.NOT_STARTED, Status.STARTED, Status.CANCELING):
        awaits_launch = run.status == Status.NOT_STARTED and not is_command(run)
        if awaits_launch or locks.is_held(lock_of(run)):
            continue
        last = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
        silent = not last or time.time() - last[0].timestamp > SILENCE_S
        current = instance.get_run_by_id(run.run_id)
        if silent and current and current.status == Status.CANCELING:
            instance.report_run_canceled(current)
        elif silent and current and not current.is_finished:
            instance.report_run_failed(current, str(say("run.died")))


def prune_runs(instance: dg.DagsterInstance, update: Update) -> bool:
    """Delete our old runs, once a day. True if any went."""
    locks = update.folder.locks
    with locks.hold(FLEET, wait=False) as held:
        if not held or update.fleet.ledger.pruned_on == today():
            return False
        with editing_ledger(update.folder.paths(FLEET)) as ledger:
            ledger.pruned_on = today()
    limit = datetime.now(UTC) - timedelta(days=update.deployment.keep_runs_days)
    ended = dg.RunsFilter(statuses=ENDED, created_before=limit)
    old = list(filter(is_ours, instance.get_runs(ended)))
    for run in old:
        instance.delete_run(run.run_id)
        if isinstance(locks, FileLocks):
            locks.path(lock_of(run)).unlink(missing_ok=True)
    return bool(old)
