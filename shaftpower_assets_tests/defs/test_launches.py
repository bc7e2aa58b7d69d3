"""Assets and jobs launched by hand, and what Dagster then shows of them."""

import shutil
from contextlib import contextmanager
from unittest import mock

import dagster as dg
import pytest
from dagster._core.execution.backfill import BulkActionStatus

from shaftpower_assets.defs import history, triggers
from shaftpower_assets.defs.checks import CHECKS
from shaftpower_assets.defs.events import EventLog
from shaftpower_assets.defs.history import BACKFILL_TAG
from shaftpower_assets.defs.partitions import PARTITION_TAG, RANGE_TAGS, VESSELS
from shaftpower_assets.incremental.building import Builder
from shaftpower_assets.messages import say
from shaftpower_assets.models import methods
from shaftpower_assets.settings.deployment import load_deployment
from shaftpower_assets.storage.folder import DataFolder
from shaftpower_assets_tests.end_to_end.folders import (
    VESSEL_CHAIN,
    VOYAGE_CHAIN,
    Folder,
    corrected,
    voyage_log,
)
from shaftpower_assets_tests.end_to_end.noon import noon_reports

ALL_THREE = dict(zip(RANGE_TAGS, ["ship/1", "ship/3"], strict=True))


def materialize(folder, assets, partition=None, tags=None):
    with folder.instance() as instance:
        return (
            folder.definitions()
            .resolve_implicit_global_asset_job_def()
            .execute_in_process(
                instance=instance,
                asset_selection=list(map(dg.AssetKey, assets)),
                tags=tags or ({PARTITION_TAG: partition} if partition else {}),
                raise_on_error=False,
            )
        )


@contextmanager
def follow_up(folder):
    """Ticks of the follow-up sensor, each giving the vessels that it would update."""
    deployment, cursors = load_deployment(folder.path), [None]

    def tick():
        result = triggers.on_runs(DataFolder.of(deployment), instance, cursors[-1])
        cursors.append(result.cursor)
        return [request.tags.get("shaftpower/vessel") for request in result.run_requests]

    with folder.instance() as instance:
        tick()
        yield instance, tick


@pytest.fixture
def pair(built_by, tmp_path):
    def build(folder):
        for ship in ("north", "south"):
            folder.put(f"{ship}/noon.csv", noon_reports(40, days_a_voyage=10))
        assert folder.run().status == 0

    return built_by("north-and-south", build).copy_to(tmp_path / "data")


def test_a_new_report_is_one_run_with_its_reason_and_numbers_to_plot(pair):
    pair.put("north/noon.csv", noon_reports(41, days_a_voyage=10))
    ran = pair.run("--no-refit")
    with pair.instance() as instance:
        run, _first = instance.get_runs()
        events = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION)
        checks = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    checked = [event.dagster_event.event_specific_data for event in checks]
    made = [event.asset_materialization for event in events]
    assert run.tags["reason"] == str(say("run.file_changed", file="north/noon.csv"))
    assert [(one.asset_key.to_user_string(), one.partition) for one in made] == [
        (one["asset"], one["partition"]) for one in ran.materialized
    ]
    assert not [one.asset_key for one in made if "not described" in one.metadata]
    assert len(checked) == len(CHECKS) - 1  # all but the shared files'
    assert not [one.check_name for one in checked if "not described" in one.metadata]
    [scores, *_] = pair.table("metrics", "south").to_dict("records")
    assert pair.metadata("vessel_model")["mape_pct"].value == round(scores["mape_pct"], 3)


@pytest.mark.slow
def test_an_asset_of_the_users_is_handed_a_stored_result(pair):
    @dg.asset(partitions_def=VESSELS, io_manager_key="memory")
    def voyages_ranked(vessel_rank_table):
        return set(vessel_rank_table.factors["voyage"])

    own = dg.Definitions([voyages_ranked], resources={"memory": dg.InMemoryIOManager()})
    job = dg.Definitions.merge(pair.definitions(), own).resolve_implicit_global_asset_job_def()
    with pair.instance() as instance:
        result = job.execute_in_process(
            instance=instance, asset_selection=[voyages_ranked.key], partition_key="north"
        )
    assert result.output_for_node("voyages_ranked") == pair.ranked_voyages("north")


@pytest.mark.parametrize(("status", "pauses"), [("FAILING", False), ("CANCELING", True)])
def test_a_backfills_cancelled_run_pauses_its_ship_only_if_a_person_cancelled_it(status, pauses):
    run = dg.DagsterRun("job", status=dg.DagsterRunStatus.CANCELED, tags={BACKFILL_TAG: "id"})
    instance = mock.Mock(**{"get_backfill.return_value.status": BulkActionStatus[status]})
    assert history.was_cancelled_by_a_person(instance, run) == pauses


@pytest.mark.slow
def test_unsynced_means_out_of_date(pair):
    assert pair.shown_wrongly() == {}
    pair.put("north/vessel.toml", "[fuel]\nprice_per_tonne = 700\n")
    assert materialize(pair, ["vessel_inbox"], "north").success
    [north, south] = pair.status()[1]["vessels"]
    assert pair.shown_wrongly() == {(asset, "north"): "STALE" for asset in north["out_of_date"]}
    assert ("vessel_report" in north["out_of_date"], south["out_of_date"]) == (True, [])

    pair.put("north/noon.csv", noon_reports(39, days_a_voyage=10))
    assert materialize(pair, ["vessel_inbox"], "north").success
    assert set(pair.shown_wrongly()) == {
        *((asset, "north/4") for asset in VOYAGE_CHAIN),
        *((asset, "north") for asset in VESSEL_CHAIN),
    }
    pair.run("--no-refit")
    assert pair.shown_wrongly() == {("vessel_model", "north"): "STALE"}
    assert pair.status()[1]["vessels"][0]["out_of_date"] == ["vessel_model"]
    pair.run()
    assert materialize(pair, ["raw_reports"], "north/2").success
    assert pair.shown_wrongly() == {}


@pytest.mark.slow
def test_a_vessels_assets_build_its_corrected_voyage_first(folder):
    before = folder.table("voyage_rank_table")
    folder.put("ship/2.csv", corrected(voyage_log(2)))
    assert materialize(folder, [*VESSEL_CHAIN, "fleet_report"], "ship").success
    assert folder.ranked_voyages() == {"all", "1", "2", "3"}
    assert not folder.table("voyage_rank_table").equals(before)
    assert (folder.status()[0], folder.shown_wrongly()) == (0, {})


@pytest.mark.slow
def test_a_voyages_asset_builds_its_earlier_ones_first(folder):
    folder.put("ship/2.csv", corrected(voyage_log(2)))
    assert materialize(folder, ["tuned_models"], "ship/2").success
    assert folder.run().assets("ship/2") == VOYAGE_CHAIN[-2:]


@pytest.mark.slow
def test_with_nothing_read_yet_the_unpartitioned_assets_alone_give_ranks(tmp_path):
    folder = Folder(tmp_path)
    folder.put("ship/noon.csv", noon_reports(40, days_a_voyage=10))
    assert materialize(folder, ["shared_inbox", "fleet_report"]).success
    assert folder.ranked_voyages() == {"all", "1", "2", "3", "4"}
    assert folder.shown_wrongly() == {}


@pytest.mark.slow
def test_in_a_backfills_run_one_voyage_that_fails_holds_up_no_other(folder, monkeypatch):
    def fit_voyage(table, *arguments, fit=methods.fit_voyage):
        return 1 / 0 if table["voyage"].iloc[0] == "2" else fit(table, *arguments)

    monkeypatch.setattr(methods, "fit_voyage", fit_voyage)
    assert not materialize(folder, VOYAGE_CHAIN, tags=ALL_THREE).success
    of_voyages = {key: state for key, state in folder.shown_wrongly().items() if "/" in key[1]}
    assert of_voyages == {(asset, "ship/2"): "FAILED" for asset in VOYAGE_CHAIN[3:]}
    assert [failure["partition"] for failure in folder.run().failed] == ["ship/2"]
    monkeypatch.undo()
    assert folder.run("--retry-failed").status == 0
    assert folder.shown_wrongly() == {}


@pytest.mark.slow
def test_short_voyages_ranks_can_be_read_and_a_removed_ones_cannot(pair):
    pair.put("south/noon.csv", noon_reports(33, days_a_voyage=11))
    pair.put("south/last.csv", noon_reports(3, "2021-05-01", VOYAGE=9))
    pair.run()
    assert "9" in [
        row["voyage"] for row in pair.shown("vessel_rank_table", "factor ranks by voyage")
    ]
    (pair.path / "inbox/south/last.csv").unlink()
    pair.run()
    grid = pair.shown("vessel_rank_table", "factor ranks by voyage")
    assert [(row["voyage"], row["speed"]) for row in grid] == [("3", 1), ("2", 1), ("1", 1)]
    with pair.instance() as instance:
        latest = instance.get_latest_materialization_events(list(map(dg.AssetKey, VOYAGE_CHAIN)))
    assert "south/9" not in {event.asset_materialization.partition for event in latest.values()}


@pytest.mark.slow
def test_a_refused_file_stays_in_sight_until_it_is_mended(pair):
    pair.put("north/log.csv", "TIME_STAMP,SPEED_VG\n2020-01-01 00:00,12\n")
    [failure] = pair.run().failed
    [row] = pair.shown("vessel_inbox", "refused files")
    assert row == {"file": "north/log.csv", "cause and fix": failure["reason"]}
    pair.put("south/noon.csv", noon_reports(41, days_a_voyage=10))
    pair.run("--no-refit")
    assert pair.shown("vessel_inbox", "refused files") == [row]
    assert pair.shown("fleet_report", "refused files") == [row]
    (pair.path / "inbox/north/log.csv").unlink()
    pair.run("--no-refit")
    assert "refused files" not in pair.metadata("vessel_inbox")


def test_a_deleted_history_is_written_again_from_the_store_with_nothing_rebuilt(pair, monkeypatch):
    monkeypatch.setattr(Builder, "run", None)
    before = pair.tables()
    shutil.rmtree(pair.path / "dagster")
    with follow_up(pair):
        pass
    with pair.instance() as instance:
        assert (
            pair.definitions()
            .resolve_job_def("update")
            .execute_in_process(instance=instance)
            .success
        )
    assert (pair.shown_wrongly(), pair.tables()) == ({}, before)


@pytest.mark.slow
def test_a_result_that_was_stored_but_never_reported_leaves_nothing_unsynced(pair, monkeypatch):
    def report(log, builder, outcome, report=EventLog.report):
        if outcome.step != "hull_condition":
            report(log, builder, outcome)

    monkeypatch.setattr(EventLog, "report", report)
    pair.put("north/noon.csv", noon_reports(41, days_a_voyage=10))
    assert (pair.run().status, pair.shown_wrongly()) == (0, {})


def test_a_preview_of_the_schedule_changes_nothing(pair):
    pair.put("north/noon.csv", noon_reports(41, days_a_voyage=10))
    before, schedule = pair.files(), pair.definitions().resolve_schedule_def("nightly_refit")
    requests = schedule.evaluate_tick(dg.build_schedule_context()).run_requests
    assert [request.tags.get("shaftpower/vessel") for request in requests] == ["north", None]
    assert pair.files() == before


@pytest.mark.slow
@pytest.mark.parametrize(("cancelled", "attempts"), [(True, 1), (False, 3)])
def test_a_cancelled_update_waits_for_the_night_and_a_dying_one_gets_three_attempts(
    pair, monkeypatch, cancelled, attempts
):
    monkeypatch.setattr(history, "SILENCE_S", -1)
    status = dg.DagsterRunStatus.CANCELING if cancelled else dg.DagsterRunStatus.STARTED
    tags = {"shaftpower/job": "update", "shaftpower/vessel": "north"}
    config = {"ops": {"bring_up_to_date": {"config": {"vessels": ["north"]}}}}
    with follow_up(pair) as (instance, tick):
        pair.put("north/noon.csv", noon_reports(41, days_a_voyage=10))
        for attempt in range(1, attempts + 1):
            job = pair.definitions().resolve_job_def("update")
            instance.create_run_for_job(job, status=status, tags=tags, run_config=config)
            assert ("north" in tick()) == (attempt < attempts)
    assert pair.status()[0] == 1
    assert pair.run().status == pair.status()[0] == 0
