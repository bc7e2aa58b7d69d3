"""Small ships for the standard method's tests."""

from functools import cache

import numpy as np
import pandas as pd

from shaftpower_assets.features.engineering import engineer
from shaftpower_assets.models import standard
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.simulation.ship import simulate

SETTINGS = VesselSettings()


def engineered(rows):
    tables = [engineer(voyage, SETTINGS).table for _, voyage in rows.groupby("voyage")]
    return pd.concat(tables).sort_values("time", ignore_index=True)


def model_of(rows, events=(), sisters=None):
    return standard.select(engineered(rows), events, sisters or {}, seed=0, threads=1).model


@cache
def simulated():
    return simulate(voyages=4, rows=1600, seed=3)


@cache
def simulated_model():
    return model_of(simulated().rows)


def reports(power, count=200, voyages=4, seed=0, noise=0.02, **ranges):
    """Daily rows with each column drawn from its range, and `power(rows)` kW plus noise."""
    random = np.random.default_rng(seed)
    ranges = {"speed_over_ground_kn": (11, 17)} | ranges
    rows = pd.DataFrame({name: random.uniform(*span, count) for name, span in ranges.items()})
    rows["time"] = pd.date_range("2024-01-01 12:00", periods=count, freq="D", tz="UTC")
    rows["voyage"] = (rows.index * voyages // count).astype(str)
    rows["period_h"] = 24.0
    return rows.assign(shaft_power_kw=power(rows) * np.exp(random.normal(0, noise, count)))


def cubic(rows):
    return 1.5 * rows["speed_over_ground_kn"] ** 3
