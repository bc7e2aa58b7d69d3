"""An update as one Dagster run, whether a sensor, the schedule, a person or a command starts it."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

import dagster as dg
from pydantic import Field

from shaftpower_assets.defs import history, partitions
from shaftpower_assets.defs.events import EventLog
from shaftpower_assets.defs.instance import open_instance, plain_errors
from shaftpower_assets.digest.fleet import send_digests
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.building import Builder, Outcome
from shaftpower_assets.incremental.driver import Executor, Update, one_by_one
from shaftpower_assets.incremental.planner import Request, Work
from shaftpower_assets.incremental.records import INTERRUPTED, locked_ledger
from shaftpower_assets.incremental.status import reasons_for
from shaftpower_assets.memory import collect_less_often
from shaftpower_assets.messages import say
from shaftpower_assets.settings.analysis import Method
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.folder import FLEET

MOST_NAMED = 10
QUIET_S = 5.0  # a daemon can afford to wait longer than a command for a copy to end


class Session(ExitStack):
    """A run's builder, with its event log and its text log. It holds the lock of a living run."""

    def __init__(self, context: Any, deployment: Deployment, method: Method | None) -> None:
        """For an op's or a resource's context."""
        super().__init__()
        collect_less_often()
        self.instance: dg.DagsterInstance = context.instance
        self.log = context.log
        op = context.op.name if isinstance(context, dg.OpExecutionContext) else None
        started = history.under_way(self.instance, dg.DagsterRunStatus.STARTED)
        threads = deployment.threads_among(1 if history.is_command(context.run) else len(started))
        self.events = EventLog(self.instance, context.run, op)
        self.builder = Builder(deployment, context.run.run_id, method, threads, self.events.report)
        self.enter_context(self.builder.folder.locks.hold(history.lock_of(context.run)))

    def carry_out(self, update: Update, execute: Executor = one_by_one) -> None:
        """Do what is due, and log it."""
        for reason in reasons_for(update.fleet, update.request):
            self.log.info(str(reason))
        for outcomes in update.run(self.builder, execute):
            self.log_outcomes(outcomes)

    def log_outcomes(self, outcomes: list[Outcome]) -> None:
        if built := [outcome for outcome in outcomes if not outcome.failure]:
            steps = list(dict.fromkeys(outcome.step for outcome in built))
            keys = list(dict.fromkeys(outcome.partition for outcome in built if outcome.partition))
            code = "run.built" if keys else "run.built_shared"
            self.log.info(str(say(code, steps=steps, partitions=keys)))
        for one in outcomes:
            if one.failure:
                self.log.error(f"{one}\n{one.traceback}".strip())

    def finish(self, update: Update, *, reconcile: bool) -> None:
        """Bring Dagster's records in line. The run fails if a step has failed in it for good."""
        fleet = update.fleet
        if fleet.emptied:
            raise dg.Failure(str(fleet.emptied), allow_retries=False)
        is_whole = len(fleet.vessels) == len(fleet.keys)
        is_pruned = is_whole and history.prune_runs(self.instance, update)
        if partitions.drop_departed(self.instance, fleet) or is_pruned or reconcile:
            request = Request() if is_pruned else update.request
            # These events belong to no run, so that they outlast the pruning of runs.
            EventLog(self.instance).reconcile(self.builder, fleet, request)
        self.events.show_refusals_last(self.builder, fleet)
        for problem in fleet.problems[:MOST_NAMED]:
            self.log.warning(str(problem))
        last = {(one.step, one.partition): one for one in update.outcomes}
        fail_if_any(list(last.values()))


def fail_if_any(outcomes: list[Outcome]) -> None:
    if failed := [str(outcome) for outcome in outcomes if outcome.failure]:
        raise dg.Failure(" ".join(failed[:MOST_NAMED]), allow_retries=False)


def run_tags(trigger: str, reasons: Sequence[object]) -> dict[str, str]:
    more = [say("run.more_reasons", count=len(reasons) - 3)] if len(reasons) > 3 else []
    # Without a prefix, so that the list of runs has room for their text.
    return {"trigger": trigger, "reason": ", ".join(map(str, [*reasons[:3], *more]))}


@plain_errors()
def run_for_command(update: Update, execute: Executor) -> None:
    """Carry out the update in this process. The caller reports the steps that failed."""

    @dg.op
    def bring_up_to_date(context: dg.OpExecutionContext) -> None:
        with Session(context, update.deployment, update.request.method) as session:
            is_new = not partitions.registered(context.instance) >= set(update.fleet.keys)
            session.carry_out(update, execute)
            session.finish(update, reconcile=update.request.refit or is_new)

    @dg.job(name="update", run_tags=history.UPDATE_TAGS)
    def job() -> None:
        bring_up_to_date()

    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    tags = run_tags(history.COMMAND, reasons_for(update.fleet, update.request))
    with open_instance(update.deployment) as instance, suppress(dg.Failure):
        history.end_dead_runs(instance, update.folder.locks)
        try:
            # The UI shows a run's `user` as what launched it.
            job.execute_in_process(quiet, instance, tags=tags | {"user": history.COMMAND})
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None


def build_for_command(deployment: Deployment, run_id: str, work: Work) -> list[Outcome]:
    """In another process, do a voyage's or a vessel's steps as a part of a command's run."""
    return _builder_of_run(deployment, run_id).run(work)


@cache
def _builder_of_run(deployment: Deployment, run_id: str) -> Builder:
    instance = open_instance(deployment)
    run = instance.get_run_by_id(run_id)
    assert run
    return Builder(deployment, run_id, observe=EventLog(instance, run, history.UPDATE_OP).report)


class UpdateConfig(dg.Config):
    vessels: list[str] | None = Field(default=None, description="Their partition keys. Unset, all.")
    refit: bool = Field(default=True, description="Refit models, and retry what crashed.")
    retry_failed: bool = Field(default=False, description="Try again what failed on this input.")
    renew_page: bool = Field(default=False, description="Write the fleet's page even if fresh.")
    reconcile: bool = Field(default=True, description="Report results that Dagster has missed.")


@dg.op(name=history.UPDATE_OP)
def bring_up_to_date(
    context: dg.OpExecutionContext, config: UpdateConfig, deployment: dg.ResourceParam[Deployment]
) -> None:
    """Rebuild what new or changed files and settings affect. It fails if one of the steps does."""
    vessels = None if config.vessels is None else frozenset(config.vessels)
    request = Request(vessels, graph.VESSEL_REPORT, config.refit, retry_failed=config.retry_failed)
    with Session(context, deployment, None) as session:
        update = Update(deployment, request, retry_crashed=config.refit, quiet_s=QUIET_S)
        session.carry_out(update)
        for key in update.fleet.states.keys() & {FLEET, *(vessels or ())}:
            with locked_ledger(update.folder, key) as ledger:
                ledger.failures.pop(INTERRUPTED, None)
        queued = history.under_way(context.instance, dg.DagsterRunStatus.QUEUED)
        if config.renew_page or not any(map(history.is_update, queued)):  # else one of those will
            page = Update(deployment, Request(frozenset()), quiet_s=QUIET_S)
            if config.renew_page and not page.fleet.emptied:
                page.due = page.due or [Work(FLEET, (graph.FLEET_REPORT,))]
            session.carry_out(page)
            update.fleet = page.fleet
            update.outcomes += page.outcomes
            for unsent in send_digests(deployment):
                context.log.warning(str(unsent))
        session.finish(update, reconcile=config.reconcile)


@dg.job(run_tags=history.UPDATE_TAGS)
def update() -> None:
    """Does all that `shaftpower run` does: reads changes, then builds what they affect."""
    bring_up_to_date()


@dg.job(run_tags=history.UPDATE_TAGS)
def nightly() -> None:
    """The same as `update`, under its own name for the schedule: it refits, and repairs gaps."""
    bring_up_to_date()


def run_request(
    vessel_keys: Sequence[str], trigger: str, reasons: Sequence[object], **config: bool
) -> dg.RunRequest:
    """For these vessels, the shared files and the fleet's page."""
    ops = {history.UPDATE_OP: UpdateConfig(vessels=list(vessel_keys), **config)}
    named = {"shaftpower/vessel": vessel_keys[0]} if len(vessel_keys) == 1 else {}
    return dg.RunRequest(run_config=dg.RunConfig(ops), tags=run_tags(trigger, reasons) | named)
