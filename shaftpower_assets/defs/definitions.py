"""All that Dagster loads, for one deployment."""

import warnings

import dagster as dg

from shaftpower_assets.defs import assets, triggers, updating
from shaftpower_assets.defs.checks import CHECKS
from shaftpower_assets.defs.resources import BuildResource, StoreIOManager
from shaftpower_assets.digest.fleet import send_digests
from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental.graph import STEPS
from shaftpower_assets.messages import say
from shaftpower_assets.settings.deployment import PREFIX, Deployment
from shaftpower_assets.storage.folder import DataFolder

TICK_S = 5  # the daemon asks no sensor more often
MAIL_TICK_S = 900


def all_definitions(deployment: Deployment) -> dg.Definitions:
    # For the whole process, since Dagster repeats them whenever it copies a definition.
    warnings.filterwarnings("ignore", ".*partitions_def on an AssetCheckSpec", dg.PreviewWarning)
    warnings.filterwarnings("ignore", ".*`(backfill_policy|owners)`", dg.BetaWarning)
    folder = DataFolder.of(deployment)
    running = dg.DefaultSensorStatus.RUNNING

    @dg.sensor(job=updating.update, minimum_interval_seconds=TICK_S, default_status=running)
    def file_arrival(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Updates the vessels whose files are new, changed or removed, once they stop changing."""
        return triggers.on_files(folder, context.instance, context.cursor)

    @dg.sensor(job=updating.update, minimum_interval_seconds=TICK_S, default_status=running)
    def follow_up(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Does what other runs leave to do, and retries crashes. Keep this one on."""
        return triggers.on_runs(folder, context.instance, context.cursor)

    @dg.sensor(minimum_interval_seconds=MAIL_TICK_S, default_status=running)
    def mail_digest() -> dg.SkipReason:
        """Sends what a mail server that was down has missed, and tells of overdue reports."""
        unsent = send_digests(deployment) or [say("run.nothing_unsent")]
        return dg.SkipReason(" ".join(map(str, unsent)))

    try:

        @dg.schedule(
            cron_schedule=deployment.nightly_cron,
            execution_timezone="UTC",
            job=updating.nightly,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
        def nightly_refit() -> list[dg.RunRequest]:
            """Refits the vessels whose data changed, and repairs gaps."""
            return triggers.nightly(folder)
    except dg.DagsterInvalidDefinitionError as error:
        fault = say("run.bad_setting", names=[f"{PREFIX}NIGHTLY_CRON"], cause=str(error))
        raise ShaftpowerError(fault) from None

    steps = [assets.step_asset(step, deployment.reports_url) for step in STEPS.values()]
    return dg.Definitions(
        assets=[*assets.sources(), *steps],
        asset_checks=list(map(assets.asset_check, CHECKS)),
        jobs=[updating.update, updating.nightly],
        sensors=[file_arrival, follow_up, *([mail_digest] if deployment.smtp_host else [])],
        schedules=[nightly_refit],
        resources={
            "deployment": dg.ResourceDefinition.hardcoded_resource(deployment),
            "build": BuildResource(deployment=deployment),
            "store": StoreIOManager(deployment=deployment),
        },
        # A process for each step would spend most of its time importing libraries.
        executor=dg.in_process_executor,
    )
