import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shaftpower_assets as sp
from shaftpower_assets.reporting.exports import csv_bytes
from shaftpower_assets_tests.end_to_end.folders import Folder, tables_in, voyage_log
from shaftpower_assets_tests.end_to_end.noon import correction, noon_reports

LIBRARY_PAGE = Path(__file__).parents[2] / "docs/library.md"


@pytest.fixture(scope="module")
def built(built_once):
    return built_once(1, 2, 3)


@pytest.fixture(scope="module")
def ship(built):
    return sp.analyse(str(built.path / "inbox/ship"))


def test_analyse_and_load_give_the_pipelines_tables(built, ship):
    published = {name: (built.path / "reports/ship" / name).read_bytes() for name in ship.tables}
    for same in (ship, sp.load("ship", data=str(built.path))):
        assert {name: csv_bytes(table) for name, table in same.tables.items()} == published
        pd.testing.assert_frame_equal(same.rows, ship.rows)
    assert len(ship.ranks) and len(ship.bridge) and len(ship.speed_power) and len(ship.metrics)


def test_the_written_report_is_the_pipelines(built, ship, tmp_path):
    page = ship.write_report(str(tmp_path))
    piped = built.path / "reports/ship"
    way_back = '<a class="back" href="../index.html" hidden>← Fleet</a>'.encode()
    assert page.read_bytes() == (piped / "report.html").read_bytes().replace(way_back, b"")
    assert (tmp_path / "ship.xlsx").read_bytes() == (piped / "ship.xlsx").read_bytes()
    assert tables_in(tmp_path) == tables_in(built.path / "reports/ship")


def test_a_dataframe_gives_what_its_file_does(ship):
    frames = [
        pd.read_csv(io.StringIO(voyage_log(n)), parse_dates=["TIME_STAMP"]) for n in (1, 2, 3)
    ]
    for table in (pd.concat(frames), pd.concat(frames).set_index("TIME_STAMP"), ship.rows):
        pd.testing.assert_frame_equal(sp.analyse(table).ranks, ship.ranks)


def test_predict_is_the_commands_and_needs_only_a_speed(built, ship):
    file = built.path / "inbox/ship/2.csv"
    assert csv_bytes(ship.predict(str(file))) == built.command("predict", "ship", file).stdout_bytes
    asked = pd.DataFrame({"speed_through_water_kn": [13, 16]}, index=["slow", "fast"])
    predicted_kw = ship.predict(asked)["predicted_kw"]
    assert 1.3 < predicted_kw["fast"] / predicted_kw["slow"] < 2.8
    timed = ship.predict(asked.assign(time=["2031-05-01 06:00", "2031-05-02 07:00"]))
    assert timed["time"].dt.hour.tolist() == [6, 7]


def test_shap_is_an_explanation_of_the_rows_used(ship):
    explanation = ship.shap
    sizes_kw = dict(zip(explanation.feature_names, np.abs(explanation.values).mean(0), strict=True))
    overall = ship.ranks.query("voyage == 'all'")
    assert sizes_kw == pytest.approx(dict(overall[["feature", "mean_abs_shap_kw"]].to_numpy()))
    assert explanation.data.shape == explanation.values.shape


def test_a_later_table_corrects_an_earlier_and_settings_may_be_a_dict():
    columns = {"shaft_power_kw": {"header": "ME1_SHAFT_POWER", "unit": "PS"}}
    ship = sp.analyse([noon_reports(), correction()], {"sources": {"noon": {"columns": columns}}})
    assert ship.rows["shaft_power_kw"][3] == pytest.approx(9999 * 0.7355, rel=1e-4)
    assert ship.ranks.empty
    with pytest.raises(sp.ShaftpowerError, match="Not enough data"):
        ship.predict(noon_reports())


def test_one_ship_is_picked_from_a_fleets_files():
    events = pd.DataFrame(
        {"vessel": ["a", "b"], "date": "2021-03-04", "event": ["dry_dock", "inspection"]}
    )
    data = {
        "noon": pd.concat([noon_reports(4, VESSEL="a"), noon_reports(6, VESSEL="b")]),
        "events": events,
    }
    ship = sp.analyse(data, vessel="B")
    assert (len(ship.rows), list(ship.tables["hull_events.csv"]["event"])) == (6, ["inspection"])
    with pytest.raises(sp.ShaftpowerError, match="pass vessel="):
        sp.analyse(data)
    with pytest.raises(sp.ShaftpowerError, match="does not hold c, but a, b"):
        sp.analyse(data, vessel="c")


def test_bad_input_is_named(tmp_path, built):
    with pytest.raises(sp.ShaftpowerError, match="no such file"):
        sp.analyse(tmp_path / "nothing")
    with pytest.raises(sp.ShaftpowerError, match="nearest valid key is method"):
        sp.analyse(noon_reports(), {"methd": "paper"})
    with pytest.raises(sp.ShaftpowerError, match="Did you mean ship"):
        sp.load("shop", built.path)
    with pytest.warns(UserWarning, match="notes"):
        ship = sp.analyse({"noon": noon_reports(), "notes": pd.DataFrame({"a": [1]})})
    assert list(ship.left_out["file_or_voyage"]) == ["ship/notes"]


@pytest.mark.slow
def test_the_library_leaves_the_callers_process_and_folder_alone(built, tmp_path):
    script = f"""
import gc, logging, os, sys, warnings
import pandas
def state():
    # scikit-learn sets two KMP_ variables wherever it is imported.
    variables = {{k: v for k, v in os.environ.items() if not k.startswith("KMP_")}}
    return gc.get_threshold(), variables, list(warnings.filters), list(logging.root.handlers)
before = state()
import shaftpower_assets as sp
sp.analyse({str(built.path / "inbox/ship")!r}).shap
sp.load("ship", {str(built.path)!r}).ranks
assert state() == before and "dagster" not in sys.modules
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    page = LIBRARY_PAGE.read_text()
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert Folder(tmp_path / "data").command(*line.split()[1:]).exit_code == 0
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert len(names["ship"].ranks)
