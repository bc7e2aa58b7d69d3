"""Small ships for the standard method's tests."""

from functools import cache

import numpy as np
import pandas as pd

from shaftpower_assets.features.engineering import engineer
from shaftpower_assets.models import standard
from shaftpower_assets.models.law.fitting import fit_ship_law
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.simulation.ship import simulate

SETTINGS = VesselSettings()


def engineered(rows):
    tables = [engineer(voyage, SETTINGS).table for _, voyage in rows.groupby("voyage")]
    return pd.concat(tables).sort_values("time", ignore_index=True)


def model_of(rows, events=(), sisters=None):
    return standard.run_forward(
        engineered(rows), events, sisters or {}, (), seed=0, threads=1
    ).model


def law_of(rows, events=(), trials=()):
    return fit_ship_law(standard.record_of(engineered(rows), events, trials))[0]


def power_at(law, **conditions):
    return law.power_kw(pd.DataFrame(conditions, dtype=float))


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


def held_power(count=300, power_kw=6000, speed_kn=12, exponent=3, swell=0.15):
    """A hull that makes `speed_kn` on 6,000 kW, less what swell that nobody logs takes."""
    random = np.random.default_rng(0)
    rows = reports(lambda _: power_kw, count, voyages=count // 20, noise=0.015)
    share = power_kw / 6000 * np.exp(random.normal(0, swell, count))
    return rows.assign(speed_over_ground_kn=speed_kn * share ** (1 / exponent))


def gale():
    """At one power, voyage 6 meets a head gale and loses 2.5 kn."""
    rows = held_power(count=240, speed_kn=12.5, swell=0.04)
    wind_ms = np.random.default_rng(1).choice([2.45, 4.35, 6.65], len(rows))
    wind_ms[rows["voyage"] == "6"] = 18.9
    speed_kn = rows["speed_over_ground_kn"] - 2.5 * (wind_ms / 18.9) ** 2
    return rows.assign(speed_over_ground_kn=speed_kn, wind_speed_ms=wind_ms, wind_angle_deg=0.0)


def cubic(rows):
    return 1.5 * rows["speed_over_ground_kn"] ** 3
