from dataclasses import replace

import pandas as pd
import pytest

from shaftpower_assets_tests.reporting.ships import report_of


def repeated(results, times):
    """The same voyages again and again, under new names, each with ranks on both bases."""
    laps = range(times)
    lap_time = results.table["time"].max() - results.table["time"].min() + pd.Timedelta(days=9)

    def again(table):
        is_overall = table["voyage"] == "all"
        own = table[~is_overall]
        copies = [own.assign(voyage=own["voyage"] + f"/{lap}") for lap in laps]
        if "time" in table:
            copies = [
                copy.assign(time=copy["time"] + lap * lap_time) for lap, copy in enumerate(copies)
            ]
        return pd.concat([table[is_overall], *copies], ignore_index=True)

    def on_both_bases(ranks):
        ranks = ranks[ranks["basis"] == "vessel_model"]
        return again(
            pd.concat([ranks, ranks.query("voyage != 'all'").assign(basis="voyage_model")])
        )

    voyages = [
        voyage.model_copy(update={"name": f"{voyage.name}/{lap}"})
        for lap in laps
        for voyage in results.intake.voyages
    ]
    tables = ("raw", "table", "accounting", "findings", "metrics", "held_out")
    return replace(
        results,
        intake=results.intake.model_copy(update={"voyages": voyages}),
        shap=pd.concat([results.shap] * times, ignore_index=True),
        feature_ranks=on_both_bases(results.feature_ranks),
        factor_ranks=on_both_bases(results.factor_ranks),
        **{name: again(getattr(results, name)) for name in tables},
    )


@pytest.mark.slow
def test_ten_times_the_rows_and_voyages_at_most_double_the_page(results, rendered, figure_cache):
    large = report_of(repeated(results, 10), figure_cache)
    assert large.summary.modelled_voyages == 240
    assert len(large.files["report.html"]) <= 2 * len(rendered.files["report.html"]) < 8e6
