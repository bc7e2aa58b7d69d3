"""An asset for each step and an asset check for each check, as a person launches them."""

from collections.abc import Iterator
from datetime import timedelta
from inspect import getdoc

import dagster as dg

from shaftpower_assets.defs import metadata, partitions
from shaftpower_assets.defs.checks import Check
from shaftpower_assets.defs.resources import Build
from shaftpower_assets.incremental import graph
from shaftpower_assets.storage.folder import FLEET

VOYAGES_IN_A_RUN = 200  # of a backfill: a run's start costs more than a short voyage's work
# The nightly schedule renews the page even when nothing changed, so an old one means an outage.
_FRESHNESS = dg.FreshnessPolicy.time_window(timedelta(hours=54), warn_window=timedelta(hours=30))
_LINEAGE_ONLY = dg.SpecificPartitionsPartitionMapping([])


def step_asset(step: graph.Step, reports_url: str | None) -> dg.AssetsDefinition:
    keys = partitions.of_step(step.name)
    in_a_run = VOYAGES_IN_A_RUN if step.stage == "voyage" else 1
    shown = metadata.schemas_of(step.name)
    if reports_url and step.stage in ("vessel", "fleet"):
        shown["all reports"] = dg.MetadataValue.url(reports_url.rstrip("/") + "/")

    @dg.asset(
        name=step.name,
        description=step.description,
        group_name="inbox" if step.stage == "shared" else step.stage,
        deps=[*(_dependency(step, name) for name in step.inputs), *partitions.source_of(step.name)],
        partitions_def=keys,
        backfill_policy=dg.BackfillPolicy.multi_run(in_a_run) if keys else None,
        freshness_policy=_FRESHNESS if step.stage == "fleet" else None,
        io_manager_key="store",
        code_version=str(graph.CODE_VERSIONS[step.name]),
        metadata=shown,
    )
    def rebuild(context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]) -> dg.Output:
        chosen = context.partition_keys if keys else [FLEET]
        build.rebuild(step.name, chosen)
        for key in chosen:
            described = metadata.describe(build.builder, step.name, key)
            context.add_asset_metadata(described, partition_key=key or None)
        version = metadata.data_version(build.builder.state(chosen[-1]), step.name)
        context.set_data_version(context.asset_key, dg.DataVersion(version))
        return dg.Output(None)

    return rebuild


def _dependency(step: graph.Step, name: str) -> dg.AssetDep:
    is_mapped = (step.stage == "voyage") == (name in graph.VOYAGE_STEPS)
    return dg.AssetDep(name, partition_mapping=None if is_mapped else _LINEAGE_ONLY)


def sources() -> list[dg.AssetSpec]:
    def source(name: str, keys: dg.DynamicPartitionsDefinition, text: str) -> dg.AssetSpec:
        spec = dg.AssetSpec(name, description=text, group_name=keys.name, partitions_def=keys)
        inbox = dg.AssetDep(graph.VESSEL_INBOX, partition_mapping=_LINEAGE_ONLY)
        return spec.replace_attributes(deps=[inbox])

    rows = "A voyage's rows and settings as last read. Observed when they change."
    voyages = "What a vessel's model rests on. Observed when that changes."
    return [
        source(partitions.VOYAGE_ROWS, partitions.VOYAGES, rows),
        source(partitions.VESSEL_VOYAGES, partitions.VESSELS, voyages),
    ]


def asset_check(check: Check) -> dg.AssetChecksDefinition:
    # Without partitions on a check, one voyage's pass would hide another's failure.
    keys = partitions.of_step(check.step)
    spec = dg.AssetCheckSpec(
        check.name, asset=check.step, description=getdoc(check.judge), partitions_def=keys
    )

    @dg.multi_asset_check(name=spec.get_python_identifier(), specs=[spec], can_subset=True)
    def evaluate(
        context: dg.AssetCheckExecutionContext, build: dg.ResourceParam[Build]
    ) -> Iterator[dg.AssetCheckEvaluation | dg.Output]:
        # An `AssetCheckResult` cannot say which of a run's partitions it is about.
        for key in context.op_execution_context.partition_keys if keys else [FLEET]:
            yield check.evaluate(context.instance, build.builder, key)
        yield dg.Output(None, spec.get_python_identifier())

    return evaluate
