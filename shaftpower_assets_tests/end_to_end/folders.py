"""A data folder as a user handles it: files go in, commands run, tables come out."""

import itertools
import json
import os
import shutil
import signal
import sys
import threading
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import pandas as pd
from typer.testing import CliRunner

from shaftpower_assets.cli.app import app
from shaftpower_assets.simulation.files import paper_layout
from shaftpower_assets.simulation.ship import simulate

SHAFTPOWER = [sys.executable, "-m", "shaftpower_assets"]
VOYAGE_CHAIN = [
    "raw_reports",
    "validated_reports",
    "engineered_features",
    "tuned_models",
    "shap_values",
    "voyage_rank_table",
]
VESSEL_CHAIN = ["vessel_model", "vessel_shap_values", "vessel_rank_table", "vessel_report"]
# A few columns keep the models and the figures quick.
HEADERS = ["TIME_STAMP", "VOYAGE", "ME1_SHAFT_POWER", "SPEED_VG", "DRAFT_FORE", "DRAFT_AFT"]


@cache
def voyage_log(voyage, seed=0):
    """One of a simulated ship's four voyages, as CSV text."""
    log = paper_layout(simulate(voyages=4, rows=1600, seed=seed).rows)
    return log.loc[log["VOYAGE"] == str(voyage), [*HEADERS, "WIND_SPEED"]].to_csv(index=False)


def corrected(log):
    """The same times, with 10% more power."""
    lines = [line.split(",") for line in log.splitlines()]
    for line in lines[1:]:
        line[2] = f"{float(line[2]) * 1.1:.1f}"
    return "\n".join(map(",".join, lines))


def tables_in(reports):
    return {
        str(path).removeprefix(f"{reports}/"): path.read_text(encoding="utf-8")
        for path in sorted(reports.rglob("*.csv"))
    }


@dataclass(frozen=True)
class Ran:
    status: int
    materialized: list
    failed: list

    def assets(self, partition):
        return [made["asset"] for made in self.materialized if made["partition"] == partition]

    @property
    def partitions(self):
        return {made["partition"] for made in self.materialized}


@dataclass(frozen=True)
class Folder:
    path: Path

    def copy_to(self, path):
        return Folder(shutil.copytree(self.path, path))

    def put(self, name, text):
        """Add a file that has finished being copied, so that no run has to wait for it."""
        draft, file = self.path / "draft", self.path / "inbox" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8")
        a_minute_ago = draft.stat().st_mtime - 60
        os.utime(draft, (a_minute_ago, a_minute_ago))
        return draft.replace(file)

    def put_voyages(self, *voyages, vessel="ship", seed=0):
        for voyage in voyages:
            self.put(f"{vessel}/{voyage}.csv", voyage_log(voyage, seed))
        return self

    def command(self, *arguments):
        """Run a command in this process, which spares each test the imports."""
        with mock.patch.dict(os.environ):
            options = [*map(str, arguments), "--data", str(self.path)]
            return CliRunner().invoke(app, options, catch_exceptions=False)

    def run(self, *options):
        result = self.command("run", "--json", *options)
        return Ran(result.exit_code, **json.loads(result.stdout))

    def run_until_killed(self, write, delay_s):
        """Run, and SIGKILL this process `delay_s` after its nth write has begun."""
        writes, flush = itertools.count(1), os.fsync

        def flush_or_die(descriptor):
            if next(writes) == write:
                threading.Timer(delay_s, os.kill, [os.getpid(), signal.SIGKILL]).start()
            flush(descriptor)

        os.fsync = flush_or_die
        self.run()
        time.sleep(delay_s + 1)

    def status(self):
        result = self.command("status", "--json")
        return result.exit_code, json.loads(result.stdout)

    def tables(self):
        return tables_in(self.path / "reports")

    def table(self, name, vessel="ship"):
        return pd.read_csv(self.path / "reports" / vessel / f"{name}.csv", dtype={"voyage": str})

    def ranked_voyages(self, vessel="ship"):
        return set(self.table("voyage_rank_table", vessel)["voyage"])
