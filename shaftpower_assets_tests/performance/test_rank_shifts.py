from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from shaftpower_assets.performance.rank_shifts import find_rank_shifts

TABLE = pd.DataFrame(
    {
        "voyage": ["calm"] * 6 + ["gale"] * 2,
        "speed_kn": 15.0,
        "wind_speed_ms": [3.0, 5.0] * 3 + [15.0, 17.0],
        "wind_off_bow_deg": [30.0, 150.0] * 4,
        "water_depth_m": [50.0, 70.0] * 3 + [np.nan] * 2,
    }
)


def findings(factor, usual, voyage):
    """`usual` and `voyage` are each a rank, its two limits, and the mean |SHAP|."""
    columns = ["rank", "rank_low", "rank_high", "mean_abs_shap_kw"]
    ranks = pd.DataFrame([usual, voyage], columns=columns).assign(
        voyage=["all", "gale"], factor=factor, basis="vessel_model", mean_shap_kw=[0, 50]
    )
    results = SimpleNamespace(factor_ranks=ranks, table=TABLE)
    return find_rank_shifts(results).rows.to_dict("records")


def test_names_the_condition_that_differed():
    (shift,) = findings("wind", (4, 4, 4, 100), (1, 1, 2, 700))
    assert (shift["cause"], shift["condition"]) == ("of_mean", "True wind speed")
    assert (shift["voyage_mean"], shift["usual_mean"]) == (16, 7)


@pytest.mark.parametrize("voyage", [(3, 3, 3, 150), (2, 1, 4, 150)])
def test_a_swap_or_a_doubtful_move_is_no_shift(voyage):
    assert findings("wind", (4, 4, 4, 100), voyage) == []


@pytest.mark.parametrize(
    ("factor", "voyage", "cause"),
    [
        ("speed", (6, 6, 6, 99), "of_others"),
        ("depth", (6, 6, 6, 10), "no_readings"),
        ("hull", (1, 1, 1, 400), "hull_fouled"),
        ("speed", (1, 1, 1, 400), "unexplained"),
    ],
)
def test_claims_no_cause_that_the_rows_do_not_show(factor, voyage, cause):
    (finding,) = findings(factor, (4, 4, 4, 100), voyage)
    assert finding["cause"] == cause
