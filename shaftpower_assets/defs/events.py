"""Dagster's event log as a view of the store's ledgers, which alone decide what is up to date.

One run builds many partitions of many assets, which a run of Dagster's asset jobs cannot. So it
reports each result itself, with the provenance tags from which Dagster works out Unsynced.
"""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import dagster as dg
from dagster._core import events

from shaftpower_assets.defs import metadata, partitions
from shaftpower_assets.defs.checks import CHECKS
from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.building import Builder, Outcome
from shaftpower_assets.incremental.planner import Request
from shaftpower_assets.incremental.state import FleetState, VesselState
from shaftpower_assets.storage.folder import FLEET
from shaftpower_assets.storage.keys import vessel_of

Event = dg.DagsterEventType
DATA_VERSION_TAG = "dagster/data_version"
CANCEL_POLL_S = 1.0
_NO_RUN = dg.DagsterRun(job_name="", run_id="")


@dataclass
class EventLog:
    """Reads the asset events, and writes those of one run, or those that belong to none."""

    instance: dg.DagsterInstance
    run: dg.DagsterRun = _NO_RUN
    step_key: str | None = None  # the op that they are shown under
    _next_poll_s: float = 0

    def report(self, builder: Builder, outcome: Outcome) -> None:
        """The builder's observer."""
        step = outcome.step
        partition = outcome.partition
        if step == graph.VESSEL_INBOX:
            self.sync_partitions(builder.vessel(partition).state)
        elif step in (graph.VESSEL_MODEL, graph.VESSEL_SHAP):
            self._observe_vessel(builder.vessel(partition).state)
        if outcome.failure:
            # Dagster shows as failed what a failed run had planned and did not materialize.
            planned = events.AssetMaterializationPlannedData(dg.AssetKey(step), partition or None)
            self._write(Event.ASSET_MATERIALIZATION_PLANNED, planned, step, partition)
        else:
            self.materialized(builder, step, partition)
        # The run of a command has no process of its own for Dagster to interrupt.
        if time.monotonic() > self._next_poll_s:
            self._next_poll_s = time.monotonic() + CANCEL_POLL_S
            if self.instance.all_logs(self.run.run_id, Event.RUN_CANCELING):
                raise dg.DagsterExecutionInterruptedError

    def materialized(self, builder: Builder, step: str, partition: str) -> None:
        tags = {
            DATA_VERSION_TAG: metadata.data_version(builder.state(partition), step),
            f"{DATA_VERSION_TAG}_is_user_provided": "true",
            "dagster/code_version": str(graph.CODE_VERSIONS[step]),
        }
        # An input counts as changed once it has another data version in an event after this one.
        # Dagster compares the input's version itself only where that has no partitions.
        last_event = str(self.instance.event_log_storage.get_maximum_record_id())
        for name in (*graph.STEPS[step].inputs, *partitions.source_of(step)):
            tags[f"dagster/input_event_pointer/{name}"] = last_event
            tags[f"dagster/input_data_version/{name}"] = metadata.SHARED_VERSION
        described = metadata.describe(builder, step, partition)
        event = dg.AssetMaterialization(step, None, described, partition or None, tags)
        data = events.StepMaterializationData(event)
        self._write(Event.ASSET_MATERIALIZATION, data, step, partition)
        for check in (check for check in CHECKS if check.step == step):
            evaluation = check.evaluate(self.instance, builder, partition)
            self._write(Event.ASSET_CHECK_EVALUATION, evaluation, check.name, partition)

    def reconcile(self, builder: Builder, fleet: FleetState, request: Request) -> None:
        """Report, from the store, the results that the event log lacks. Nothing is rebuilt."""
        builder.reset(fleet)
        for vessel in request.vessels_of(fleet):
            self.sync_partitions(vessel)
        # Vessel by vessel, so that each is read once; the fleet's page rests on them all.
        missed = list(self.unreported(fleet, request))
        missed.sort(key=lambda one: (one[0] == graph.FLEET_REPORT, vessel_of(one[1])))
        for step, partition in missed:
            with suppress(ShaftpowerError):  # it is damaged or superseded, and so will be rebuilt
                self.materialized(builder, step, partition)

    def show_refusals_last(self, builder: Builder, fleet: FleetState) -> None:
        """An asset shows its last event, so a clean ship's must not follow a refused file's."""
        refusing = [vessel.key for vessel in fleet.vessels if vessel.refusals]
        last = self.instance.get_latest_materialization_event(dg.AssetKey(graph.VESSEL_INBOX))
        if refusing and last and last.get_dagster_event().partition not in refusing:
            self.materialized(builder, graph.VESSEL_INBOX, refusing[0])

    def _write(self, kind: Event, data: Any, name: str, partition: str) -> None:
        event = dg.DagsterEvent(
            kind.value,
            self.run.job_name,
            event_specific_data=data,
            message=f"{name} {partition}".strip(),
            step_key=self.step_key,
            pid=os.getpid(),
        )
        self.instance.report_dagster_event(event, self.run.run_id)

    def sync_partitions(self, vessel: VesselState) -> None:
        """Give Dagster the vessel's partitions, and what each should be built from."""
        self.instance.add_dynamic_partitions(partitions.VESSEL, [vessel.key])
        self.instance.add_dynamic_partitions(partitions.VOYAGE, list(vessel.partitions))
        self._observe(partitions.VOYAGE_ROWS, {v.partition: v.fingerprint for v in vessel.voyages})
        self._observe_vessel(vessel)

    def _observe_vessel(self, vessel: VesselState) -> None:
        self._observe(partitions.VESSEL_VOYAGES, {vessel.key: vessel.wanted[graph.VESSEL_MODEL]})

    def _observe(self, source: str, versions: Mapping[str, str]) -> None:
        observed = self._data_versions(source, Event.ASSET_OBSERVATION, list(versions))
        for key, version in versions.items():
            if observed.get(key) != version:
                event = dg.AssetObservation(source, partition=key, tags={DATA_VERSION_TAG: version})
                self.instance.report_runless_asset_event(event)

    def _data_versions(self, asset: str, kind: Event, keys: list[str]) -> dict[str, str]:
        latest_tags = self.instance.event_log_storage.get_latest_tags_by_partition
        latest = latest_tags(dg.AssetKey(asset), kind, [DATA_VERSION_TAG], keys)
        return {partition: tags[DATA_VERSION_TAG] for partition, tags in latest.items()}

    def unreported(self, fleet: FleetState, request: Request) -> Iterator[tuple[str, str]]:
        """The steps and partitions that are done, but are shown as failed, missing or old."""
        vessels = [vessel for vessel in request.vessels_of(fleet) if vessel.manifest]
        present = partitions.registered(self.instance) | {FLEET}
        storage_ids = self.instance.get_latest_storage_id_by_partition
        observed = storage_ids(dg.AssetKey(partitions.VOYAGE_ROWS), Event.ASSET_OBSERVATION)
        missed: set[str] = set()  # what follows a late report would show as Unsynced
        for step in graph.ORDER:
            asset = dg.AssetKey(step)
            done = _done(fleet, vessels, step)
            event = self.instance.get_latest_materialization_event(asset)
            last = event.asset_materialization if event else None
            if last and last.partition:
                made = storage_ids(asset, Event.ASSET_MATERIALIZATION)
                planned = storage_ids(asset, Event.ASSET_MATERIALIZATION_PLANNED)
                shown = self._data_versions(step, Event.ASSET_MATERIALIZATION, list(done))
                for key, state in done.items():
                    is_old = made.get(key, -1) < max(planned.get(key, 0), observed.get(key, 0))
                    if is_old or shown.get(key) != metadata.data_version(state, step):
                        missed.add(key)
            elif not last or missed:
                missed.update(done)
            # An asset's page opens on its last materialization, whatever became of that partition.
            hidden = list(done)[-1:] if last and (last.partition or FLEET) not in present else []
            yield from ((step, key) for key in done if key in missed or key in hidden)


def _done(fleet: FleetState, vessels: list[VesselState], step: str) -> Mapping[str, Any]:
    """The partitions for which the step is done, each with its fleet's or vessel's state."""
    match graph.STEPS[step].stage:
        case "shared":
            return {FLEET: fleet} if fleet.manifest and step not in fleet.ledger.failures else {}
        case "fleet":
            return {FLEET: fleet} if fleet.is_done(step) else {}
        case "inbox":
            return {v.key: v for v in vessels if step not in v.ledger.failures and not v.namesake}
        case "voyage":
            return {voyage.partition: v for v in vessels for voyage in v.ready.values()}
    return {vessel.key: vessel for vessel in vessels if vessel.is_done(step)}
