import numpy as np
import pytest

from shaftpower_assets_tests.performance.fuel.ships import YEARS, analysed, noon, plain_ship

RISE = 1 + 0.14 * YEARS


def test_totals_are_the_reports_with_port_days():
    reports, totals = noon(), plain_ship().tables["fuel_totals.csv"]
    sums = totals.groupby(["consumer", "grade"])[["fuel_t", "co2_t", "cost"]].sum()
    engine_t, auxiliary_t = reports["ME VLSFO"].sum(), 380 * 2 + 20 * 5
    assert list(sums.loc["main_engine", "VLSFO"]) == pytest.approx(
        engine_t * np.array([1, 3.114, 500])
    )
    assert list(sums.loc["auxiliary", "MGO"]) == pytest.approx(
        auxiliary_t * np.array([1, 3.206, 800])
    )


def test_the_ships_own_curve_outranks_the_setting_and_a_typing_error():
    def true(power_kw):
        return 175 * (1 + 0.4 * (power_kw / 10_000 - 0.8) ** 2)

    reports = noon(sfoc=true)
    reports.loc[390, "ME VLSFO"] *= 1.5
    curve = analysed(reports).tables["sfoc_curve.csv"]
    np.testing.assert_allclose(curve["sfoc_g_per_kwh"], true(curve["shaft_power_kw"]), rtol=0.015)


@pytest.mark.parametrize(
    ("fault", "advice", "code"),
    [
        ({"fouling": RISE}, "steady", "engine.steady"),
        ({"meter": RISE}, "check meters", "hull.meter_drift"),
        ({"meter": 1 / RISE}, "check meters", "hull.meter_drift"),
        ({"sfoc": lambda _: 180 * RISE}, "check engine", "engine.worn"),
        ({"meter": 1.341}, "check meters", "engine.too_good"),
        ({"meter": 2.0}, "check meters", "engine.impossible"),
    ],
)
def test_engine_meter_and_hull_are_told_apart(fault, advice, code):
    verdict = analysed(noon(**fault)).analyses["fuel_use"].verdict
    assert (verdict.advice, verdict.reason.code) == (advice, code)


def test_a_change_of_grade_is_no_change_in_the_engine():
    reports = noon()
    reports["ME methanol"] = (reports["ME VLSFO"] * 40.2 / 19.9).where(YEARS > 0.7, 0)
    reports["ME VLSFO"] *= YEARS <= 0.7
    use = analysed(reports).analyses["fuel_use"]
    assert (use.verdict.advice, use.consumption.grade) == ("steady", "Methanol")
    assert use.consumption.sfoc_g_per_kwh(6000) == pytest.approx(180 * 40.2 / 19.9, rel=0.01)


def test_a_fuel_figure_that_doubles_is_the_meters():
    reports = noon(sfoc=lambda _: np.where(YEARS < 0.95, 180, 390))
    assert analysed(reports).analyses["fuel_use"].verdict.advice == "check meters"


def test_a_month_of_high_readings_flatters_neither_the_sfoc_nor_the_proven_power():
    gain = np.where((YEARS > 0.85) & (YEARS < 0.92), 1.15, 1)
    found, true = (
        ship.analyses["fuel_use"].consumption for ship in (analysed(noon(meter=gain)), plain_ship())
    )
    assert found.sfoc_g_per_kwh(8000) == pytest.approx(true.sfoc_g_per_kwh(8000), rel=0.004)
    assert found.highest_kw == pytest.approx(true.highest_kw, rel=0.03)
