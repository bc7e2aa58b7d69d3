"""Building several small ships at once, for `shaftpower run`.

A ship of noon reports is mostly Python's own work, which threads cannot share. A long log fills
the cores by itself and needs more memory, so those ships stay in one process, one at a time.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from multiprocessing import get_context, parent_process

from shaftpower_assets.cli.progress_bars import with_progress
from shaftpower_assets.defs.updating import build_for_command
from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental.building import Builder, Outcome
from shaftpower_assets.incremental.graph import VESSEL_MODEL
from shaftpower_assets.incremental.planner import Work
from shaftpower_assets.incremental.state import FleetState
from shaftpower_assets.memory import collect_less_often
from shaftpower_assets.messages import say

# What repays another process's imports: ships to fit, or ships that only have new rows.
FITS_FOR_A_PROCESS = 2
UPDATES_FOR_A_PROCESS = 20


class SideBySide(ExitStack):
    """An `Executor`. This process works from a batch's front, and other processes from its end."""

    _processes: ProcessPoolExecutor | None = None

    def __call__(
        self, builder: Builder, batch: Sequence[Work], fleet: FleetState
    ) -> Iterator[list[Outcome]]:
        small = {vessel.key: vessel for vessel in fleet.vessels if vessel.is_small}
        shared = [w for w in batch if w.vessel in small and w.stage in ("voyage", "vessel")]
        fits = sum(VESSEL_MODEL in w.steps or not small[w.vessel].ready for w in shared)
        repaid = max(fits // FITS_FOR_A_PROCESS, len(shared) // UPDATES_FOR_A_PROCESS)
        others = min(builder.deployment.runs_at_once, builder.deployment.cores, repaid) - 1
        if others > 0 and not self._processes:
            pool = ProcessPoolExecutor(others, get_context("spawn"), _prepare)
            self._processes = self.enter_context(pool)
        # A process pool claims work ahead of time, so a thread feeds each process.
        feeders = ThreadPoolExecutor(max(others, 1))
        self.callback(feeders.shutdown, cancel_futures=True)
        last_first = shared[::-1] if others > 0 else []
        offered = {work: feeders.submit(self._elsewhere, builder, work) for work in last_first}

        def outcomes_of(work: Work) -> list[Outcome]:
            is_ours = work not in offered or offered[work].cancel()
            return builder.run(work) if is_ours else offered[work].result()

        labels = [say(f"command.{work.stage}_stage", vessel=work.vessel) for work in batch]
        return with_progress(map(outcomes_of, batch), labels)

    def _elsewhere(self, builder: Builder, work: Work) -> list[Outcome]:
        assert self._processes
        arguments = (builder.deployment, builder.run_id, work)
        try:
            return self._processes.submit(build_for_command, *arguments).result()
        except BrokenProcessPool:
            raise ShaftpowerError(say("run.helper_died", vessel=work.vessel)) from None


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends once its part in hand is done
    sys.stdout = sys.stderr
    collect_less_often()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or a killed command would leave processes behind, holding ships' locks."""
    if parent := parent_process():
        parent.join()
    os._exit(1)
