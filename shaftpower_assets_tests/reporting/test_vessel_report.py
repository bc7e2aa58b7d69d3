import html
import re
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

from shaftpower_assets.errors import Unavailable
from shaftpower_assets.intake.inventory import Refusal, VesselIntake
from shaftpower_assets.messages import say
from shaftpower_assets.models import paper
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.figures import gallery
from shaftpower_assets.reporting.notices import with_notices
from shaftpower_assets.reporting.parts.accuracy import caution
from shaftpower_assets.reporting.parts.data import data_part, left_out
from shaftpower_assets.reporting.parts.waterfall import rounded_to_sum
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.simulation.resistance import KNOT_MS, Conditions, shaft_power_kw
from shaftpower_assets.simulation.route import usual_trim_m
from shaftpower_assets.simulation.scenario import Scenario
from shaftpower_assets.simulation.ship import simulate
from shaftpower_assets_tests.reporting.ships import read_csv, report_of, results_of

PROMISED_COLUMNS = {
    "metrics.csv": "voyage model split rows r2 rmse_kw mae_kw mape_pct",
    "row_accounting.csv": "voyage outcome rows",
    "voyage_bridge.csv": "voyage line mean_kw",
    "voyage_cost.csv": "voyage line kwh_per_nm hours fuel_t cost",
    "hull_condition.csv": "date speed_loss_pct low_pct high_pct",
    "speed_power_table.csv": "speed_kn draft_m beaufort predicted_kw low_kw high_kw in_range",
    "data_findings.csv": "voyage file row time field value rule action",
}
PAPER_FIGURES = {"beeswarm", "mean_abs_shap", "waterfall", "ranks_by_voyage_voyage_model", "route"}
PAPER_FIGURES |= {
    f"{kind}_{place}"
    for kind in ("dependence", "partial_dependence", "interaction")
    for place in (1, 2, 3)
}
NO_MODEL = {"model": None, "shap": None, "no_model_reason": "The model needs 30 rows"} | {
    name: pd.DataFrame()
    for name in ("metrics", "search", "held_out", "feature_ranks", "factor_ranks")
}


def words(report):
    """The page's text, checked for what a missing value must never look like."""
    body = re.search("<body>(.*)<footer>", report.files["report.html"].decode(), re.DOTALL)[1]
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())
    assert not re.search(r"\b(nan|NaN|NaT|None|inf)\b|`", text)
    return text


def assert_promised_columns(report):
    for name, columns in PROMISED_COLUMNS.items():
        assert list(read_csv(report.files, name))[: len(columns.split())] == columns.split()


def assert_has_the_papers_outputs(report):
    assert {f"figures/{name}.png" for name in PAPER_FIGURES} <= report.files.keys()
    for number in (3, 4, 5, 7, 8, 9):
        (name,) = [name for name in report.files if name.startswith(f"table_{number}_")]
        assert len(read_csv(report.files, name))


def test_every_promised_file_is_there_and_every_link_leads_to_one(rendered):
    assert_promised_columns(rendered)
    assert_has_the_papers_outputs(rendered)
    page = rendered.files["report.html"].decode()
    named = set(map(unquote, re.findall('<a data-file="([^"]+)"', page)))
    assert named <= rendered.files.keys()
    tables = [name for name in rendered.files if name.endswith(".csv")]
    assert {name for name in tables if len(read_csv(rendered.files, name))} <= named
    assert set(re.findall('href="#([^"]+)"', page)) <= set(re.findall('id="([^"]+)"', page))


def test_the_ranks_come_first_then_decisions_the_papers_figures_and_the_evidence(rendered):
    sections = re.findall('<section id="([^"]+)"', rendered.files["report.html"].decode())
    marks = ["summary", "factors", "hull", "cost", "carbon", "effects", "accuracy", "data"]
    assert [name for name in sections if name in marks] == marks


def test_a_message_for_the_terminal_shows_its_command_as_code(results, figure_cache):
    noted = replace(results, notes=["Add `speed = <b>` to vessel.toml"])
    report = report_of(noted, figure_cache)
    assert b"Add <code>speed = &lt;b&gt;</code> to" in report.files["report.html"]
    assert b"<code>run</code>" in with_notices(report.files["report.html"], ["Try `run`."])
    words(report)


def test_table_8_marks_the_chosen_model(rendered):
    scores = read_csv(rendered.files, "table_8_models.csv")
    assert set(scores.loc[scores["chosen"], "model"]) == {"standard"}
    assert words(rendered).count("Physics model (chosen)") == scores["chosen"].sum()


def test_the_summary_tells_the_simulated_ships_story(rendered, results):
    summary, text = rendered.summary, words(rendered)
    assert summary.top_factors[0] == "speed"
    assert summary.speed_loss_pct == pytest.approx(-5.4, abs=1.5)  # the simulator's truth
    assert (summary.rows_received, summary.rows_used) == (len(results.raw), len(results.table))
    predicted_kw, measured_kw = (
        results.held_out[name] for name in ("predicted_kw", "shaft_power_kw")
    )
    assert f"{100 * abs(predicted_kw - measured_kw).sum() / measured_kw.sum():.1f}%" in text
    assert "Simulated ship" in text
    assert "Standard method" in text
    assert "rough guide" not in text


def test_the_papers_data_tables_hold_the_right_figures(rendered, results):
    def figures(name):
        return read_csv(rendered.files, name).set_index("field").loc["water_depth_m"]

    raw, used = (rows["water_depth_m"].to_numpy() for rows in (results.raw, results.table))
    assert figures("table_3_rows_received.csv")["mean"] == pytest.approx(np.nanmean(raw))
    assert figures("table_4_missing_values.csv")["missing_rows"] == np.isnan(raw).sum() > 0
    assert figures("table_5_rows_used.csv")["std"] == pytest.approx(np.nanstd(used, ddof=1))


def test_the_bridge_sums_in_its_csv(rendered):
    lines = read_csv(rendered.files, "voyage_bridge.csv")
    kw = lines.pivot(index="voyage", columns="line", values="mean_kw")
    assert "'=1+1" in kw.index
    np.testing.assert_allclose(kw.drop(columns="measured").sum(axis=1), kw["measured"], atol=1e-5)


def test_rounding_keeps_a_column_summing():
    *terms, total = rounded_to_sum(np.array([100.3, 0.45, 0.4, -0.1]), 0)
    assert (terms, total) == ([100, 1, 0, 0], 101)


def speed_trials(ship):
    """The clean hull's calm-water curves, as in speed_trials.csv."""
    axes = {"draft_m": (6.0, 9.0), "speed_kn": (12.0, 14.0, 16.0, 17.0, 18.0)}
    points = pd.MultiIndex.from_product(axes.values(), names=axes).to_frame(index=False)
    draft_m, speed_kn = points.to_numpy().T
    at = Conditions(speed_kn * KNOT_MS, draft_m=draft_m, trim_m=usual_trim_m(draft_m))
    return points.assign(shaft_power_kw=shaft_power_kw(ship.design, at).round())


@pytest.mark.slow
def test_trials_are_drawn_and_a_step_in_the_meter_is_a_finding(figure_cache):
    ship = simulate(6, 2880, scenario=Scenario(meter_gain=0.001, change_day=80))
    report = report_of(results_of(ship.rows, trials=speed_trials(ship)), figure_cache)
    words(report)
    assert "step in the power meter" in set(read_csv(report.files, "data_findings.csv")["rule"])
    curves = read_csv(report.files, "calm_water_curves.csv")
    extra = curves["service_kw"] / curves["trial_kw"] - 1
    assert list(extra) == pytest.approx([report.summary.extra_power_pct / 100] * 50, abs=0.005)


def test_only_changed_figures_are_redrawn(rendered, results, figure_cache, monkeypatch):
    drawn, to_png = [], gallery.to_png

    def counted(draw, *arguments, **plotted):
        drawn.append(draw.__name__)
        return to_png(draw, *arguments, **plotted)

    monkeypatch.setattr(gallery, "to_png", counted)
    assert report_of(results, figure_cache, in_fleet=True).files == rendered.files
    assert drawn == []

    moved = results.table.assign(latitude_deg=results.table["latitude_deg"] + 1)
    report = report_of(replace(results, table=moved), figure_cache)
    assert drawn == ["route"]
    assert len(report.blob_names - rendered.blob_names) == 1


def test_a_new_report_redraws_none_of_the_papers_figures_until_the_refit(
    rendered, results, figure_cache
):
    def with_a_row_more(table):
        return pd.concat([table, table.tail(1)], ignore_index=True)

    table = with_a_row_more(results.table)
    table.loc[len(table) - 1, "time"] += pd.Timedelta(days=1)
    shap = with_a_row_more(results.shap)
    shap.iloc[0] = np.nextafter(shap.iloc[0], np.inf)  # as when its voyage is explained again
    later = replace(results, table=table, shap=shap, model_is_stale=True)
    assert report_of(later, figure_cache).blob_names == rendered.blob_names


@pytest.mark.slow
def test_the_papers_method_gets_the_same_outputs_and_both_scores(figure_cache, monkeypatch):
    monkeypatch.setattr(paper, "GRIDS", {"random_forest": {"n_estimators": [10]}})
    results = results_of(simulate(3, 1200).rows, settings={"method": "paper"})
    report = report_of(results, figure_cache)
    assert_has_the_papers_outputs(report)
    text = words(report)
    assert re.search(r"on later voyages, against [\d.]+% on the paper's random rows", text)
    assert "The paper's method" in text
    assert "Random forest (chosen)" in text
    assert "Simulated" not in text
    page = report.files["report.html"].decode()
    assert re.findall(r'(?s)<details class="fold" open>.*?<section id="(\w+)"', page) == [
        "factors",
        "effects",
    ]
    assert '<section id="cost" class="absent">' in page
    assert report.summary.hull_advice == "fine"


def test_a_ship_with_only_time_power_and_speed(figure_cache):
    bare = ["time", "voyage", "period_h", "shaft_power_kw", "speed_over_ground_kn"]
    report = report_of(results_of(simulate(1, 300).rows[bare]), figure_cache)
    assert_promised_columns(report)
    text = words(report)
    assert "There is no route map" in text
    assert "rough guide" in text
    assert report.summary.later_voyages_mape_pct is None


def test_without_a_model_the_hull_is_still_judged(results, figure_cache, rendered):
    report = report_of(replace(results, **NO_MODEL), figure_cache)
    assert_promised_columns(report)
    assert report.summary.speed_loss_pct == pytest.approx(rendered.summary.speed_loss_pct, abs=0.1)
    assert report.summary.top_factors == ()
    assert "The model needs 30 rows." in words(report)
    assert b'<section id="bridge" class="absent">' in report.files["report.html"]


def test_a_ship_whose_every_file_was_refused(figure_cache):
    intake = VesselIntake(refusals=[Refusal(file="ship/log.csv", reason="It has no power")])
    empty = dict.fromkeys(["raw", "table", "accounting", "findings"], pd.DataFrame())
    results = VesselResults(vessel="ship", settings=VesselSettings(), intake=intake, **empty)
    report = report_of(results, figure_cache)
    assert_promised_columns(report)
    assert "ship/log.csv: It has no power." in words(report)
    assert "No file could be used" in words(report)[:200]
    assert "not enough data" not in words(report).lower()
    assert report.summary.left_out == 1


def test_a_voyage_with_no_usable_row_is_listed_with_its_reason(results):
    rows = [("1", "used", 9), ("2", "used", 0), ("2", "speeds disagree", 9), ("2", "duplicate", 1)]
    accounting = pd.DataFrame(
        [*rows, ("", "unreadable time", 1)], columns=["voyage", "outcome", "rows"]
    )
    ((name, reason),) = left_out(replace(results, accounting=accounting))
    assert name == "Voyage 2"
    assert "speeds disagree" in reason


def test_a_note_names_its_voyages_unless_it_holds_for_all(results, figure_cache):
    notes = {"7": ["Log speed.", "No waves."], "8": ["Log speed."], "9": []}
    reasons = {"8": "Too short. It has 3 rows.", "9": "Too short. It has no rows."}
    noted = replace(results, voyage_notes=notes, voyages_without_model=reasons)
    everywhere, *others = data_part(noted, Unavailable(""), gallery.Gallery(figure_cache)).shown[
        "notes"
    ]
    assert everywhere == "Log speed."
    assert others == [
        say("page.note_on_voyages", note="No waves.", voyages=["7"]),
        say("page.short_voyages", voyages=2),
    ]


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"r2": 0.22}, say("page.low_r2", r2=0.22, tested="later voyages")),
        ({"r2": -3.0}, say("page.low_r2", r2=0, tested="later voyages")),
        ({"error_pct": 31.0}, say("page.large_error", error_pct=31, tested="later voyages")),
        ({"coverage_pct": 55.0}, say("page.low_coverage", coverage_pct=55)),
        ({"rows": 12}, say("page.few_test_rows", rows=12)),
        ({"split": "later_block"}, say("page.untested")),
    ],
)
def test_a_weak_model_gets_a_warning(change, warning):
    good = {"split": "later_voyages", "rows": 500, "r2": 0.9, "error_pct": 4.0, "model": "catboost"}
    assert caution(pd.Series(good)) is None
    assert caution(pd.Series(good | change)) == say("page.caution", doubt=warning)
