import numpy as np
import pandas as pd
import pytest

from shaftpower_assets.reporting.parts.waterfall import voyage_cost_part
from shaftpower_assets_tests.intake.said import said
from shaftpower_assets_tests.performance.fuel.ships import YEARS, analysed, noon


@pytest.fixture(scope="module")
def reports():
    reports = noon(fouling=1 + 0.3 * np.clip(YEARS - 0.4, 0, 1)).astype({"voyage": str})
    reports.loc[reports["voyage"] == "2", "ME VLSFO"] *= 1.1
    reports.loc[79, "ME VLSFO"] = 1.5  # shifting berth, on voyage 3
    reports.loc[reports.index.isin(range(82, 88)) | (reports["voyage"] == "5"), "ME VLSFO"] = np.nan
    reports.loc[140, "voyage"] = "one report"
    return reports


@pytest.fixture(scope="module")
def ship(reports):
    return analysed(reports)


@pytest.fixture(scope="module")
def fuel_t(ship):
    return ship.voyage_cost.pivot(index="voyage", columns="line", values="costed_fuel_t")


def test_measured_fuel_is_what_was_reported_and_the_lines_reach_it(reports, ship, fuel_t):
    lines = ship.voyage_cost.set_index(["line", "voyage"])
    measured, sums_t = (
        lines.loc["measured"].sort_index(),
        reports.groupby("voyage")["ME VLSFO"].sum(),
    )
    assert measured.index[measured["fuel_basis"] != "reported"].tolist() == ["5"]
    np.testing.assert_allclose(measured["fuel_t"].drop("5"), sums_t.drop("5"))
    np.testing.assert_allclose(measured["cost"], 500 * measured["costed_fuel_t"])
    assert measured.loc["5", "costed_fuel_t"] == pytest.approx(
        0.18 * measured.loc["5", "compared_energy_mwh"], 0.01
    )
    parts = (
        lines.drop("measured", level="line")
        .groupby("voyage")[["fuel_t", "costed_fuel_t", "engine_co2_t", "cost"]]
        .sum(min_count=1)
    )
    np.testing.assert_allclose(parts, measured[parts.columns])
    assert fuel_t.loc["2", "engine_efficiency"] == pytest.approx(sums_t["2"] / 11, rel=0.1)
    assert fuel_t.loc["3", "other_running"] == pytest.approx(1.5)


def test_unreported_fuel_is_no_saving(reports, ship, fuel_t):
    def per_nm(rows):
        return rows["ME VLSFO"].sum() / (24 * rows["SOG"].sum())

    known = reports.dropna()
    excess = ship.tables["voyage_excess.csv"].set_index("voyage").loc["4"]
    by_hand = per_nm(known[known["voyage"] == "4"]) / per_nm(known) - 1
    assert excess["extra_pct"] == pytest.approx(100 * by_hand, abs=1.5)
    assert excess["compared_pct"] == pytest.approx(100 * 13 / 19)


def test_every_headline_is_measured_less_reference_and_a_line_of_its_table(ship, fuel_t):
    part = voyage_cost_part(ship._results, ship.analyses["voyage_cost"])
    for drawn in part.shown["waterfalls"]:
        words = said(drawn.finding)
        code = "trade.more_fuel_t" if "trade.more_fuel_t" in words else "trade.less_fuel_t"
        extra_t = words[code]["amount"] * (1 if "more" in code else -1)
        own = fuel_t.loc[words[code]["voyage"]]
        assert extra_t == pytest.approx(own["measured"] - own["reference"])
        shown_t = [float(bar.amounts[0].replace("−", "-")) for bar in drawn.steps]
        assert shown_t[-2] == pytest.approx(round(extra_t, 1)) == sum(shown_t[1:-2])
        assert ("trade.estimated" in words) == (words[code]["voyage"] == "5")


def test_one_report_gives_no_cause(ship, fuel_t):
    own = fuel_t.loc["one report"].drop(["reference", "measured", "engine_efficiency"])
    assert own.index[own != 0].tolist() == ["unexplained"]
    assert pd.isna(ship.tables["voyage_excess.csv"].set_index("voyage").loc["one report", "cause"])


def test_the_hull_counts_from_its_reference_period(ship, fuel_t):
    share = fuel_t["hull"] / fuel_t["reference"]
    assert share["1"] == pytest.approx(0, abs=0.01)
    # A fifth more power at a speed is 6% more time at a power.
    assert share["19"] == pytest.approx(0.06, abs=0.02)


def test_a_wrong_fuel_figure_at_the_usual_rpm_is_no_lower_setting():
    reports = noon().drop(columns="shaft_power_kw")[:200].assign(rpm=100.0)
    reports.loc[reports["voyage"] == 4, "ME VLSFO"] *= 0.8
    lines = analysed(reports).voyage_cost.pivot(index="voyage", columns="line", values="fuel_t")
    np.testing.assert_allclose(lines["engine_setting"], 0, atol=1e-6)
    np.testing.assert_allclose(lines["measured"], reports.groupby("voyage")["ME VLSFO"].sum())
