import numpy as np
import pandas as pd
import pytest

from shaftpower_assets.performance.rank_shifts import rank_shifts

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
    return list(rank_shifts(ranks, TABLE)["finding"])


def test_names_the_condition_that_differed():
    assert findings("wind", (4, 4, 4, 100), (1, 1, 2, 700)) == [
        "Wind rose from rank 4 to 1: true wind speed averaged 16.0 m/s, against 7.0 m/s usually."
    ]


@pytest.mark.parametrize("voyage", [(3, 3, 3, 150), (2, 1, 4, 150)])
def test_a_swap_or_a_doubtful_move_is_no_shift(voyage):
    assert findings("wind", (4, 4, 4, 100), voyage) == []


@pytest.mark.parametrize(
    ("factor", "voyage", "cause"),
    [
        ("speed", (6, 6, 6, 99), "but others mattered more"),
        ("depth", (6, 6, 6, 10), "no readings"),
        ("hull", (1, 1, 1, 400), "more fouled than"),
        ("speed", (1, 1, 1, 400), "no single condition"),
    ],
)
def test_claims_no_cause_that_the_rows_do_not_show(factor, voyage, cause):
    (finding,) = findings(factor, (4, 4, 4, 100), voyage)
    assert cause in finding
