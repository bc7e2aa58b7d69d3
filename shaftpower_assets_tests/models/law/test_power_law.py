import numpy as np
import pandas as pd
import pytest

from shaftpower_assets.features import physics
from shaftpower_assets.features.derived import add_features
from shaftpower_assets.models.law.terms import weather_kw_per_kn
from shaftpower_assets_tests.models.ships import (
    cubic,
    engineered,
    law_of,
    power_at,
    reports,
    simulated,
    simulated_model,
)


def test_power_never_falls_as_speed_rises_whatever_is_held_fixed():
    """Sweeps the raw speeds, so that true wind and current are derived afresh at each."""
    law, speeds_kn = simulated_model().law, np.linspace(4, 30, 53)
    sample = simulated().rows.query("shaft_power_kw > 0").dropna().sample(40, random_state=0)
    rows = sample.loc[sample.index.repeat(len(speeds_kn))].reset_index(drop=True)
    ground, water = "speed_over_ground_kn", "speed_through_water_kn"
    anemometer = "apparent_wind_speed_ms"
    for absent in ([], ["wind_speed_ms"], ["heading_deg"], [anemometer], [water], [ground]):
        faster = rows.assign(**dict.fromkeys([ground, water], np.tile(speeds_kn, len(sample))))
        power_kw = law.power_kw(add_features(faster.drop(columns=absent)))
        assert np.diff(power_kw.reshape(len(sample), -1)).min() > -1e-5


def test_speed_at_a_power_undoes_power_at_a_speed():
    law, table = simulated_model().law, engineered(simulated().rows)
    np.testing.assert_allclose(law.speed_kn(table, law.power_kw(table)), table["speed_kn"], 1e-4)
    speeds_kn = np.linspace(4, 25, 22)
    np.testing.assert_allclose(law.average_speed_kn(law.average_power_kw(speeds_kn)), speeds_kn)


def test_the_prior_for_waves_grows_with_the_ship_as_stawave_does():
    """A ship twice as long and wide has four times the wetted area, and so of calm-water power."""
    sea = {"wave_height_m": 2, "wave_off_bow_deg": 0}
    small, large = (weather_kw_per_kn(["head_waves"], sea, size)["head_waves"] for size in (1, 4))
    expected = physics.wave_resistance_n(2, 60, 80) / physics.wave_resistance_n(2, 30, 40)
    assert large / small == pytest.approx(expected)


def test_a_log_that_jumps_far_from_ground_speed_is_mostly_disbelieved():
    rows = reports(cubic)
    law = law_of(rows.assign(speed_through_water_kn=rows["speed_over_ground_kn"]))
    power_kw = power_at(law, speed_kn=[14], speed_through_water_kn=20, current_along_kn=-6).item()
    assert 1.5 * 14**3 < power_kw < 1.5 * 17**3


def test_head_seas_and_head_wind_cost_more_than_following_ones():
    angles = {"wind_off_bow_deg": [0, 180, 0], "wave_off_bow_deg": [0, 0, 180]}
    law = simulated_model().law
    both, waves, wind = power_at(law, speed_kn=15, wind_speed_ms=12, wave_height_m=3, **angles)
    assert both > 1.05 * max(waves, wind)


def test_a_scaled_hull_changes_calm_water_power_and_not_the_weathers():
    law = simulated_model().law
    rows = {"speed_kn": 15, "wind_speed_ms": [0, 12], "wave_height_m": [0, 3]}
    fouled, cleaned = power_at(law, **rows), power_at(law.scaled(0.9), **rows)
    assert fouled - cleaned == pytest.approx([0.1 * fouled[0]] * 2)


def test_no_rows_give_no_figures():
    assert len(simulated_model().law.power_kw(pd.DataFrame({"speed_kn": []}))) == 0
