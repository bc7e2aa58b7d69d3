"""The asset checks. Each judges what is in the store for one partition."""

from collections.abc import Callable
from dataclasses import dataclass

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)

from shaftpower_assets.defs import metadata
from shaftpower_assets.errors import Unavailable
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.building import Builder

Verdict = tuple[bool, metadata.Metadata]
DAILY_CHECKS = "daily_checks"
WARN, ERROR = dg.AssetCheckSeverity.WARN, dg.AssetCheckSeverity.ERROR


@dataclass(frozen=True)
class Check:
    step: str
    name: str
    severity: dg.AssetCheckSeverity
    judge: Callable[[Builder, str], Verdict]  # of a partition; its docstring describes the check

    def evaluate(
        self, instance: dg.DagsterInstance, builder: Builder, partition: str
    ) -> dg.AssetCheckEvaluation:
        """It points to the partition's last materialization, or Dagster would not show it."""
        asset = dg.AssetKey(self.step)
        own = dg.AssetRecordsFilter(asset, asset_partitions=[partition] if partition else None)
        last = instance.fetch_materializations(own, limit=1).records
        targets = (
            Target(storage_id=r.storage_id, run_id=r.run_id, timestamp=r.timestamp) for r in last
        )
        try:
            verdict = (True, {}) if builder.has_left(partition) else self.judge(builder, partition)
        except Exception as error:  # it fails this check, and stops no other ship
            verdict = False, {"not described": repr(error)}
        outcome = (*verdict, next(targets, None), self.severity)
        return dg.AssetCheckEvaluation(asset, self.name, *outcome, partition=partition or None)


def shared_files_readable(builder: Builder, partition: str) -> Verdict:
    """Every file was read, and names only known ships. A refused file blocks no other."""
    details = metadata.refused(builder.fleet.refusals)
    if warnings := builder.fleet.shared.warnings:
        details["unknown ships"] = "\n".join(map(str, warnings))
    return not details, details


def files_readable(builder: Builder, partition: str) -> Verdict:
    """Every file was read. A refused file blocks no other."""
    refused = metadata.refused_of(builder, partition)
    return not refused, refused


def schema(builder: Builder, partition: str) -> Verdict:
    """Every value received lay within the schema's range. Those that did not were set aside."""
    return data_quality(builder, partition, only_rule="out of range")


def data_quality(builder: Builder, partition: str, only_rule: str | None = None) -> Verdict:
    """No value had to be set aside, and no sensor or gap looks suspect."""
    findings = builder.load(graph.VALIDATED_REPORTS, partition, "findings")
    if only_rule:
        findings = findings[findings["rule"] == only_rule]
    if findings.empty:
        return True, {}
    # data_findings.csv lists them all.
    kinds = findings.drop_duplicates(["rule", "field"])[["rule", "field", "time", "value"]]
    return False, {"findings": len(findings), "first of each kind": metadata.table(kinds)}


def row_accounting(builder: Builder, partition: str) -> Verdict:
    """The rows used and the rows dropped add up to the rows received."""
    accounting = builder.load(graph.ENGINEERED_FEATURES, partition, "accounting")
    received = builder.vessel(partition).state.partitions[partition].stored.rows
    accounted = int(accounting["rows"].sum())
    return accounted == received, {"received": received, "accounted": accounted}


def additivity(builder: Builder, partition: str) -> Verdict:
    """Each row's SHAP values and base value sum to its prediction."""
    from shaftpower_assets.steps.voyage import additivity_gap_kw, is_additive

    step, field = (graph.SHAP_VALUES, None) if "/" in partition else (graph.VESSEL_SHAP, "shap")
    shap = builder.load(step, partition, field)
    if isinstance(shap, Unavailable) or shap.empty:
        return True, {"rows": 0}
    return is_additive(shap), {"rows": len(shap), "largest_gap_kw": additivity_gap_kw(shap)}


def latest_report(builder: Builder, partition: str) -> Verdict:
    """The latest day's reports agree with themselves, and with what the ship should have done."""
    result = builder.load(DAILY_CHECKS, partition)
    if isinstance(result, Unavailable) or result.exceptions.empty:
        return True, {}
    shown = result.exceptions[["time", "verdict", "field", "reason"]]
    return False, {"exceptions": metadata.table(shown)}


CHECKS = (
    Check(graph.SHARED_INBOX, "files_readable", WARN, shared_files_readable),
    Check(graph.VESSEL_INBOX, "files_readable", WARN, files_readable),
    Check(graph.FLEET_REPORT, "files_readable", WARN, files_readable),
    Check(graph.VALIDATED_REPORTS, "schema", WARN, schema),
    Check(graph.VALIDATED_REPORTS, "data_quality", WARN, data_quality),
    Check(graph.ENGINEERED_FEATURES, "row_accounting", ERROR, row_accounting),
    Check(graph.SHAP_VALUES, "additivity", ERROR, additivity),
    Check(graph.VESSEL_SHAP, "additivity", ERROR, additivity),
    Check(DAILY_CHECKS, "latest_report", WARN, latest_report),
)
