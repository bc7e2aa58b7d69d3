"""Two single-thread workers against one. Needs postgres and redis-server on PATH."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.processes import PAPER_ROWS, PAPER_VOYAGES, simulated_inbox
from benchmarks.timing import print_header, print_row
from shaftpower_assets_tests.end_to_end.folders import Folder
from shaftpower_assets_tests.end_to_end.live import live_dagster, wait_for
from shaftpower_assets_tests.end_to_end.servers import fleet_servers, worker

VESSELS = 4


def fleet_s(home: Path, workers: int) -> float:
    """From the first run's start to the last one's end, on a shared folder."""
    data = home / "data"
    simulated_inbox(data, PAPER_VOYAGES, PAPER_ROWS, vessels=VESSELS)
    with ExitStack() as stack:
        environment, _ = stack.enter_context(fleet_servers(home / "servers", bucket=False))
        dagster = stack.enter_context(live_dagster(Folder(data), **environment))
        for number in range(workers):
            stack.enter_context(worker(data, home / f"worker-{number}.log", environment))
        wait_for("the fleet's page", (data / "reports/index.html").exists, timeout_s=3600)
        wait_for("the last run", dagster.is_idle)
        runs = dagster.runs()
    assert {run["status"] for run in runs} == {"SUCCESS"}
    return max(run["endTime"] for run in runs) - min(run["startTime"] for run in runs)


def main() -> None:
    times = []
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as home:
            times.append(fleet_s(Path(home), workers))
    print_header("Work", "One worker", "Two workers", "Throughput", "Target")
    work = f"First run of {VESSELS} simulated paper-size ships"
    print_row(work, *(f"{s:.0f} s" for s in times), f"{times[0] / times[1]:.2f}×", "at least 1.7×")


if __name__ == "__main__":
    main()
