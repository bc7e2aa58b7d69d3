from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from shaftpower_assets.models.methods import fit_voyage
from shaftpower_assets.performance.voyage_cost import cost_voyages, hours_per_nm
from shaftpower_assets_tests.intake.said import refused
from shaftpower_assets_tests.models.ships import (
    cubic,
    engineered,
    gale,
    model_of,
    reports,
    simulated,
    simulated_model,
)
from shaftpower_assets_tests.performance.ships import results_of

FUEL = {"sfoc_g_per_kwh": 175, "type": "HFO", "price_per_tonne": 500}
UNJUDGED = SimpleNamespace(series=pd.DataFrame(), advice="not enough data")


def cost_of(rows, model=None, **fuel):
    results = results_of(rows, model=model or model_of(rows), fuel=fuel)
    return cost_voyages(results, UNJUDGED).lines.set_index(["voyage", "line"])


def test_a_gale_at_one_power_costs_time_and_a_quarter_more_a_mile():
    voyage = cost_of(gale(), **FUEL).loc["6"]
    shares = voyage["kwh_per_nm"] / voyage.loc["reference", "kwh_per_nm"]
    assert shares["measured"] == pytest.approx(1.23, abs=0.02)
    assert shares["wind"] == pytest.approx(0.23, abs=0.05)
    assert abs(shares["engine_setting"]) < 0.01
    # 480 hours at 6,000 kW are 2,880 MWh.
    measured = voyage.loc["measured", ["hours", "costed_fuel_t", "engine_co2_t", "cost"]]
    assert list(measured) == pytest.approx([480, 504, 1569.5, 252_000], rel=0.01)
    assert voyage.loc["wind", "hours"] == pytest.approx(90, abs=20)


def test_slowing_down_saves_the_square_and_costs_hours():
    rows = reports(cubic, noise=0.002, speed_over_ground_kn=(13, 15), voyages=20)
    slow = rows["voyage"] == "10"
    rows.loc[slow, ["speed_over_ground_kn", "shaft_power_kw"]] = 12.0, 1.5 * 12**3
    voyage = cost_of(rows).loc["10"]
    usual = rows["shaft_power_kw"].sum() / rows["speed_over_ground_kn"].sum()
    assert voyage.loc["engine_setting", "kwh_per_nm"] == pytest.approx(
        1.5 * 12**2 - usual, rel=0.03
    )
    hours = 240 * (1 - 12 / rows["speed_over_ground_kn"].mean())
    assert voyage.loc["engine_setting", "hours"] == pytest.approx(hours, rel=0.05)
    assert voyage[["fuel_t", "costed_fuel_t", "cost"]].isna().all(axis=None)


def test_lines_sum_to_what_was_measured_and_lost_speed_is_never_a_saving():
    rows = simulated().rows.copy()
    rows.loc[::97, "shaft_power_kw"] /= 300
    lines = cost_of(rows, simulated_model(), **FUEL).drop(columns=["compared_nm", "fuel_basis"])
    assert lines.pop("fuel_t").isna().all()  # none is reported
    parts = lines.drop("measured", level="line")
    np.testing.assert_allclose(parts.groupby("voyage").sum(), lines.xs("measured", level="line"))
    factors = parts.drop(["reference", "engine_setting", "unexplained"], level="line")
    assert (np.sign(factors["hours"]) == np.sign(factors["cost"])).all()


def test_a_current_costs_the_time_that_it_should():
    table = engineered(simulated().rows)
    pace = hours_per_nm(simulated_model(), table)
    np.testing.assert_allclose(pace.sum(axis=1), 1 / table["speed_kn"])
    expected = 1 / table["speed_kn"] - 1 / table["speed_through_water_kn"]
    assert np.polyfit(expected, pace["current"], 1)[0] == pytest.approx(0.9, abs=0.2)


def test_the_papers_forest_gives_no_costs():
    results = results_of(reports(cubic, count=100, voyages=1), method="paper")
    with refused("trade.needs_standard"):
        cost_voyages(
            results_of(results.raw, model=fit_voyage(results.table, results.settings).model),
            UNJUDGED,
        )


def test_heavy_running_at_one_rpm_is_the_weathers_and_no_higher_setting():
    rows = gale()
    is_stormy = rows["voyage"] == "6"
    rows.loc[is_stormy, "shaft_power_kw"] *= 1.1
    without_rpm = cost_of(rows).loc["6", "kwh_per_nm"]
    with_rpm = cost_of(rows.assign(shaft_speed_rpm=90.0)).loc["6", "kwh_per_nm"]
    assert without_rpm["engine_setting"] > 0.05 * without_rpm["reference"]
    assert with_rpm["engine_setting"] == pytest.approx(0, abs=1e-6)
    moved = without_rpm["engine_setting"] + without_rpm["wind"]
    assert with_rpm["wind"] == pytest.approx(moved, rel=0.1)
