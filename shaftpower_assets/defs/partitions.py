"""The partitions and the two sources, kept in step with the store.

Dagster compares data versions along an edge's partition mapping, and has no mapping from a vessel
to its own voyages. So those edges carry lineage alone, and what a partition was built from is
observed on a source of the same partitions. That makes Unsynced mean out of date.
"""

import dagster as dg
from dagster._core.execution.backfill import BulkActionStatus

from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.state import FleetState
from shaftpower_assets.storage.keys import vessel_of

PARTITION_TAG = "dagster/partition"
RANGE_TAGS = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")
VESSEL, VOYAGE = "vessel", "voyage"
VESSELS = dg.DynamicPartitionsDefinition(name=VESSEL)
# One key, `vessel/voyage`: multi-partitions would pair every vessel with every voyage.
VOYAGES = dg.DynamicPartitionsDefinition(name=VOYAGE)
VOYAGE_ROWS, VESSEL_VOYAGES = "voyage_rows", "vessel_voyages"


def of_step(step: str) -> dg.DynamicPartitionsDefinition | None:
    return {"inbox": VESSELS, "voyage": VOYAGES, "vessel": VESSELS}.get(graph.STEPS[step].stage)


def source_of(step: str) -> list[str]:
    """The source whose observations show when this step is out of date, if it needs one."""
    if step in graph.VOYAGE_STEPS:
        return [VOYAGE_ROWS]
    rests_on_voyages = step in (graph.VESSEL_MODEL, graph.VESSEL_SHAP, graph.VESSEL_RANKS)
    return [VESSEL_VOYAGES] if rests_on_voyages else []


def registered(instance: dg.DagsterInstance) -> set[str]:
    return {key for name in (VESSEL, VOYAGE) for key in instance.get_dynamic_partitions(name)}


def is_backfilling(instance: dg.DagsterInstance) -> bool:
    return bool(instance.get_backfills(status=BulkActionStatus.REQUESTED, limit=1))


def drop_departed(instance: dg.DagsterInstance, fleet: FleetState) -> bool:
    """Delete the partitions of voyages and vessels that have left the inbox. True if any went."""
    read = {vessel.key: vessel for vessel in fleet.vessels if vessel.manifest}
    present = {*fleet.keys, *(key for vessel in read.values() for key in vessel.partitions)}
    unread = fleet.keys - read.keys()  # whose voyages are not known here
    departed = [key for key in registered(instance) - present if vessel_of(key) not in unread]
    # A backfill fails as a whole if one of its partitions goes.
    if not departed or fleet.emptied or is_backfilling(instance):
        return False
    for key in departed:
        instance.delete_dynamic_partition(VOYAGE if "/" in key else VESSEL, key)
    return True


def of_run(instance: dg.DagsterInstance, run: dg.DagsterRun) -> list[str]:
    """The partitions that a run of assets is for."""
    if PARTITION_TAG in run.tags:
        return [run.tags[PARTITION_TAG]]
    first, last = (run.tags.get(tag, "") for tag in RANGE_TAGS)
    keys = list(instance.get_dynamic_partitions(VOYAGE if "/" in first else VESSEL))
    return keys[keys.index(first) : keys.index(last) + 1] if {first, last} <= {*keys} else []
