from datetime import date

import numpy as np
import pytest

from shaftpower_assets.intake.inventory import Event
from shaftpower_assets.simulation.scenario import Scenario
from shaftpower_assets.simulation.ship import simulate
from shaftpower_assets_tests.models.ships import cubic, held_power, law_of, power_at, reports

DAY = np.arange(200)


def stepped(gains):
    return reports(lambda rows: cubic(rows) * gains, noise=0.04)


@pytest.mark.parametrize("gain", [1.341, 2, 0.5, 0.001])
def test_a_step_in_the_meter_is_found_and_does_not_spoil_the_law(gain):
    law = law_of(stepped(np.where(DAY < 120, 1, gain)))
    (step,) = law.states.meter.steps
    assert law.history.date_of(step.first_day) == date(2024, 4, 30)
    assert np.exp(step.size) == pytest.approx(gain, rel=0.06)
    assert power_at(law, speed_kn=[12, 16]) == pytest.approx([2592, 6144], rel=0.05)


@pytest.mark.parametrize(
    "gains",
    [
        np.where(DAY < 120, 0.001, 1),
        np.where(DAY // 40 == 2, 2, 1),
        np.where(DAY // 8 == 9, 1e-3, 1),
        np.where(DAY < 28, 2, 1),
    ],
    ids=["MW at first", "two shafts for a while", "MW for a week", "a wrong first month"],
)
def test_the_stretch_in_kilowatts_is_taken_as_true(gains):
    assert power_at(law_of(stepped(gains)), speed_kn=[14]) == pytest.approx(4116, rel=0.05)


def test_a_small_early_step_does_not_make_horsepower_the_true_level():
    gains = np.select([np.arange(490) < 75, np.arange(490) < 270], [1, 0.95], 0.95 * 1.341)
    law = law_of(with_rpm(reports(cubic, count=490, noise=0.005), gains))
    assert len(law.states.meter.steps) == 2
    assert power_at(law, speed_kn=[14]) == pytest.approx(4116, rel=0.06)


@pytest.mark.parametrize(("days_since", "true_gain"), [(300, 1), (900, 1.4)])
def test_a_step_that_has_stood_for_years_is_the_true_level(days_since, true_gain):
    gains = np.where(np.arange(1000 + days_since) < 1000, 1, 1.4)
    law = law_of(reports(lambda rows: cubic(rows) * gains, len(gains), noise=0.04))
    assert power_at(law, speed_kn=[14]) == pytest.approx(true_gain * 4116, rel=0.05)


@pytest.mark.parametrize("logged_day", [date(2024, 4, 30), date(2024, 5, 3)])
def test_the_meter_is_true_after_a_logged_calibration(logged_day):
    law = law_of(
        stepped(np.where(DAY < 120, 1, 1.15)), [Event(day=logged_day, kind="sensor_calibration")]
    )
    assert [step.is_logged for step in law.states.meter.steps] == [True]
    assert power_at(law, speed_kn=[14]) == pytest.approx(1.15 * 4116, rel=0.03)


def test_a_step_in_a_log_is_placed_to_the_hour():
    ship = simulate(6, 5760, scenario=Scenario(meter_gain=2, change_day=60.4))
    assert law_of(ship.rows).states.meter.steps[0].first_day == pytest.approx(60.4, abs=0.1)


def test_a_few_slips_at_the_records_end_are_no_step():
    assert law_of(stepped(np.where(DAY < 197, 1, 0.3))).states.meter.steps == ()


def with_rpm(rows, gains):
    rpm = 5 * np.cbrt(cubic(rows))
    return rows.assign(shaft_speed_rpm=rpm, shaft_power_kw=rows["shaft_power_kw"] * gains)


def test_a_small_step_counts_only_if_it_lasts():
    rows, day = reports(cubic, count=400), np.arange(400)
    assert len(law_of(with_rpm(rows, np.where(day < 200, 1, 1.18))).states.meter.steps) == 1
    assert law_of(with_rpm(rows, np.where(day // 40 == 5, 0.85, 1))).states.meter.steps == ()


def test_two_months_in_horsepower_are_found_by_the_propellers_load():
    law = law_of(with_rpm(reports(cubic), np.where(DAY // 63 == 1, 1.341, 1)))
    assert [step.first_day // 1 for step in law.states.meter.steps] == [63, 126]
    assert power_at(law, speed_kn=[14]) == pytest.approx(4116, rel=0.02)


def test_the_end_of_slow_steaming_is_no_step_in_the_meter():
    # At a third of the power, the propeller is lighter than the cube law says.
    rows = reports(cubic, speed_over_ground_kn=(13, 17))
    rows.loc[:99, ["speed_over_ground_kn", "shaft_power_kw"]] *= [0.7, 0.7**3]
    lighter = np.interp(rows["speed_over_ground_kn"], [11, 13.5], [0.82, 1])
    assert law_of(with_rpm(rows, lighter)).states.meter.steps == ()


def test_a_long_gale_at_one_power_is_no_step_in_the_meter():
    rows = held_power(swell=0.03)
    rows.loc[100:125, "speed_over_ground_kn"] *= 0.8
    assert law_of(rows).states.meter.steps == ()


def test_a_cleaning_that_nobody_logged_is_no_step_in_the_meter():
    law = law_of(stepped(np.where(DAY < 120, 1, 0.75)))
    assert law.states.meter.steps == ()
    assert [step.first_day for step in law.states.hull.steps] == pytest.approx([120], abs=7)


@pytest.mark.parametrize(
    ("column", "found"),
    [
        (None, ()),
        ("wave_from_deg", ("wave_off_bow_deg",)),
        ("wind_from_deg", ("wind_off_bow_deg",)),
        ("current_towards_deg", ("current_along_kn",)),
    ],
)
def test_a_direction_in_the_other_convention_is_named_and_not_used(column, found):
    rows = simulate(24, 11_800, seed=1).rows
    rows = rows.drop(columns=["apparent_wind_speed_ms", "speed_through_water_kn"])
    law = law_of(rows.assign(**{column: (rows[column] + 180) % 360}) if column else rows)
    assert law.reversed_directions == found
    head, following = power_at(law, speed_kn=15, wave_height_m=3, wave_off_bow_deg=[0, 180])
    assert (head == following) == (column == "wave_from_deg")


def test_a_month_of_doubled_readings_is_not_taken_for_sea_margin():
    # They are 14% of the record's energy.
    law = law_of(with_rpm(reports(cubic, noise=0.04), np.where(DAY // 28 == 4, 2, 1)))
    assert power_at(law, speed_kn=[14]) == pytest.approx(4116, rel=0.07)
