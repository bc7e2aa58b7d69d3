import numpy as np
import pandas as pd
import pytest

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.performance.bridge import voyage_bridge
from shaftpower_assets.settings.vessel import VesselSettings

TABLE = pd.DataFrame(
    {
        "time": pd.date_range("2020-01-01", periods=3, tz="UTC"),
        "voyage": ["9", "9", "10"],
        "period_h": [24.0, 6.0, 10.0],
        "speed_kn": [16.0, 12.0, 14.0],
        "shaft_power_kw": [6000.0, 3000.0, 5000.0],
    }
)
SHAP = pd.DataFrame(
    {
        "base_kw": 5000.0,
        "predicted_kw": [5900.0, 3100.0, 4800.0],
        "speed_kn": [800.0, -2000.0, -400.0],
        "draft_m": [60.0, 60.0, 250.0],
        "trim_m": [40.0, 40.0, -50.0],
    }
)


def lines(**fuel):
    settings = VesselSettings.model_validate({"fuel": fuel})
    return voyage_bridge(TABLE, SHAP, settings).lines.set_index(["voyage", "line"])


def test_lines_worked_by_hand():
    # Over all 40 hours, speed averages +80 kW and loading +125 kW.
    voyage = lines().loc["9"]
    assert list(voyage.index) == ["reference", "speed", "loading", "unexplained", "measured"]
    assert list(voyage["mean_kw"]) == pytest.approx([5205, 160, -25, 60, 5400])
    assert voyage.loc["measured", "energy_mwh"] == pytest.approx(162)


def test_fuel_co2_and_money_worked_by_hand():
    measured = lines(sfoc_g_per_kwh=180, type="HFO", price_per_tonne=500).loc[("10", "measured")]
    assert list(measured[["fuel_t", "co2_t", "cost"]]) == pytest.approx([9, 28.026, 4500])


def test_only_what_the_settings_allow_is_given():
    assert "fuel_t" not in lines(type="HFO", price_per_tonne=500)
    assert {"fuel_t", "co2_t", "cost"} & set(lines(sfoc_g_per_kwh=180)) == {"fuel_t"}
    assert "hull" in voyage_bridge(TABLE, SHAP, VesselSettings()).unmodelled


def test_unexplained_is_the_models_error_whatever_the_rows():
    rng = np.random.default_rng(0)
    table = TABLE.sample(200, replace=True, random_state=0).assign(period_h=rng.uniform(1, 24, 200))
    table["voyage"] = rng.choice(list("abcde"), 200)
    shap = SHAP.loc[table.index]
    table, shap = table.reset_index(drop=True), shap.reset_index(drop=True)
    bridge = voyage_bridge(table, shap, VesselSettings()).lines
    mwh = bridge.pivot(index="voyage", columns="line", values="energy_mwh")
    error_mwh = (table["shaft_power_kw"] - shap["predicted_kw"]) * table["period_h"] / 1000
    np.testing.assert_allclose(mwh["unexplained"], error_mwh.groupby(table["voyage"]).sum())
    np.testing.assert_allclose(mwh.drop(columns="measured").sum(axis=1), mwh["measured"])


def test_no_rows_is_said_plainly():
    with pytest.raises(NotEnoughData, match="steady sailing"):
        voyage_bridge(TABLE[:0], SHAP[:0], VesselSettings())
