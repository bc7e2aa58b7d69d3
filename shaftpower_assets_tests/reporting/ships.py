"""Results for simulated ships, as `analyse` makes them."""

import io

import pandas as pd

import shaftpower_assets as sp
from shaftpower_assets.performance.analyses import run_analyses
from shaftpower_assets.reporting.vessel_report import render_vessel

AWKWARD_NAMES = ["<script>alert(1)</script>", "=1+1", r"$\x$", "../x", '"><img src=x>', "航海"]

PRICED = {
    "simulated": True,
    "fuel": {"sfoc_g_per_kwh": 175, "type": "HFO", "price_per_tonne": 550},
    "hull": {"cleaning_cost": 25_000},
}


def results_of(rows, events=(), settings=PRICED, trials=None):
    tables = {"log": rows}
    if len(events):
        tables["events"] = pd.DataFrame(events, columns=["date", "event"])
    if trials is not None:
        tables["speed_trials"] = trials
    return sp.analyse(tables, settings, vessel="Test ship", threads=1)._results


def report_of(results, figure_cache, **options):
    return render_vessel(results, figure_cache, run_analyses(results), **options)


def read_csv(files, name):
    return pd.read_csv(io.BytesIO(files[name]), dtype={"voyage": str})
