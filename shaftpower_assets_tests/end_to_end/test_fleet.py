"""Several machines: PostgreSQL, Redis, a bucket and two workers that share no folder."""

import os
import re
import subprocess

import pytest
from upath import UPath

from shaftpower_assets_tests.end_to_end.folders import Folder, tables_in
from shaftpower_assets_tests.end_to_end.live import kill_group, live_dagster, wait_for
from shaftpower_assets_tests.end_to_end.servers import BUCKET, fleet_servers, program, worker

pytestmark = pytest.mark.fleet


def test_a_fleet_that_loses_a_worker_ends_with_one_machines_tables(tmp_path, monkeypatch):
    alone = Folder(tmp_path / "alone").put_voyages(1, 2, 3, vessel="north")
    assert alone.put_voyages(1, 2, 3, vessel="south", seed=1).run().status == 0
    head = Folder(tmp_path / "head")

    with fleet_servers(tmp_path / "servers", bucket=True) as (environment, password):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        bucket = UPath(f"s3://{BUCKET}", use_listings_cache=False)
        for path in (alone.path / "inbox").rglob("*.csv"):
            (bucket / path.relative_to(alone.path).as_posix()).write_bytes(path.read_bytes())

        def process_groups_of(run):
            events = """query($id: ID!) { logsForRun(runId: $id)
                { ... on EventConnection { events { ... on MessageEvent { message } } } } }"""
            log = str(dagster.ask(events, id=run["id"]))
            return {os.getpgid(int(pid)) for pid in re.findall(r"pid: (\d+)", log)}

        with (
            live_dagster(head) as dagster,
            worker(tmp_path / "first", tmp_path / "first.log", environment) as first,
            worker(tmp_path / "second", tmp_path / "second.log", environment) as second,
        ):

            def busy_worker():
                for run in dagster.runs():
                    if run["status"] == "STARTED" and run["jobName"] == "build_vessel":
                        return next(
                            (w for w in (first, second) if w.pid in process_groups_of(run)), None
                        )
                return None

            kill_group(wait_for("a worker in mid-run", busy_worker))
            wait_for("the fleet", lambda: dagster.is_idle() and head.status()[0] == 0)
            assert [run["status"] for run in dagster.runs()].count("FAILURE") == 1

        assert tables_in(bucket / "reports") == alone.tables()
        assert head.run().materialized == []

        url = environment["SHAFTPOWER_POSTGRES_URL"]
        history = subprocess.run([program("pg_dump"), url], capture_output=True, check=True).stdout
        written = [*tmp_path.glob("*.log"), *head.path.rglob("*"), *bucket.rglob("*")]
        assert b"vessel_rank_table" in history
        for content in [history, *(path.read_bytes() for path in written if path.is_file())]:
            assert password.encode() not in content
