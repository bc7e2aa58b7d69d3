from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from shaftpower_assets.attribution.ranks import block_sums, rank_table
from shaftpower_assets.models.evaluation.envelope import Envelope
from shaftpower_assets.models.power_model import ModelMetadata, PowerModel
from shaftpower_assets.performance.bridge import bridge_voyages
from shaftpower_assets_tests.intake.said import refused
from shaftpower_assets_tests.models.ships import cubic, held_power, model_of, reports, simulated
from shaftpower_assets_tests.performance.ships import results_of

TABLE = pd.DataFrame(
    {"voyage": ["9", "9", "10"], "period_h": [24.0, 6, 10], "shaft_power_kw": [6000.0, 3000, 5000]}
)
SHAP = pd.DataFrame({"speed_kn": [800.0, -2000, -400], "draft_m": 60.0, "trim_m": [40.0, 40, -50]})


def bridge_of(rows):
    lines = bridge_voyages(results_of(rows, model=model_of(rows))).lines
    return lines.pivot(index="voyage", columns="line", values="mean_kw")


def test_lines_worked_by_hand():
    facts = ModelMetadata(family="", predictors=(), envelope=Envelope(ranges={}, cells=()))
    model = PowerModel(facts, None).zeroed_on(TABLE)
    bridge = bridge_voyages(SimpleNamespace(model=model, table=TABLE, shap=SHAP))
    voyage = bridge.lines.query("voyage == '9'")
    assert list(voyage["line"]) == ["reference", "speed", "loading", "unexplained", "measured"]
    assert list(voyage["mean_kw"]) == pytest.approx([5300, 240, 100, -240, 5400])
    assert voyage["steady_energy_mwh"].iloc[-1] == pytest.approx(162)
    assert "hull" in bridge.unmodelled


def test_ranks_bridge_and_attributions_have_one_zero():
    rows = simulated().noon
    results = results_of(rows, model=model_of(rows))
    table, blocks = results.table, block_sums(results.table, results.shap)
    lines = bridge_voyages(results).lines.set_index(["voyage", "line"])["mean_kw"]
    ranks = rank_table(blocks, "factor", each_voyage=True).set_index(["voyage", "factor"])
    np.testing.assert_allclose(lines[ranks.index], ranks["mean_shap_kw"], atol=1e-6)
    np.testing.assert_allclose(rank_table(blocks, "feature")["mean_shap_kw"], 0, atol=1e-6)
    average_kw = np.average(table["shaft_power_kw"], weights=table["period_h"])
    assert lines["1", "reference"] == pytest.approx(average_kw)
    assert results.shap["base_kw"].iloc[0] == pytest.approx(average_kw)


def test_two_voyages_at_one_power_are_not_both_above_the_average():
    rows = held_power(count=120).assign(shaft_power_kw=6000.0, voyage=["A"] * 30 + ["B"] * 90)
    rows.loc[30:, "speed_over_ground_kn"] *= 0.85
    bridge = bridge_of(rows)
    np.testing.assert_allclose(bridge["measured"], bridge["reference"])


def test_a_step_in_the_meter_has_its_own_line():
    bridge = bridge_of(reports(lambda r: cubic(r) * np.where(r.index < 150, 1, 2)))
    assert list(bridge["meter"] / bridge["measured"]) == pytest.approx([0, 0, 0, 0.5], abs=0.02)
    assert bridge[["hull", "unexplained"]].abs().max(axis=None) < 100


def test_no_model_is_said_plainly():
    with refused("trade.no_model"):
        bridge_voyages(results_of(reports(cubic)))
