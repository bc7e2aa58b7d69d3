import csv

from shaftpower_assets.cli.check import check_file
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets_tests.intake.inbox import log


def check(folder, table, as_csv=False):
    table.to_csv(folder / "log.csv", index=False)
    return check_file(folder / "log.csv", VesselSettings(), as_csv)


def test_check_shows_mapping_voyages_and_what_would_be_dropped(tmp_path, capsys):
    table = log(VOYAGE="[red]x\x1b[2J", REMARK="fine")
    table.loc[3, "ME1_SHAFT_POWER"] = 249_491
    assert check(tmp_path, table) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "ME1_SHAFT_POWER shaft_power_kw kW the paper's layout 5000 to 249491 kW" in shown
    assert "Ignored: REMARK" in shown
    assert "[red]x" in shown
    assert "\x1b" not in shown
    assert "row 5: shaft_power_kw 249491" in shown
    assert "24 rows read; 23 would go on" in shown


def test_csv_has_every_row_in_file_order_with_text_kept_as_text(tmp_path, capsys):
    assert check(tmp_path, log(rows=3, VOYAGE=["001", "=1+1", "2E3"])[::-1], as_csv=True) == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [row["voyage"] for row in rows] == ["2E3", "'=1+1", "001"]
    assert rows[0]["time"] == "2021-03-01T02:00:00Z"


def test_faults_that_need_a_setting_fail_the_check(tmp_path, capsys):
    assert check(tmp_path, log(SPEED_LW=28)) == 1
    assert "wrong column or unit" in capsys.readouterr().err
    assert check(tmp_path, log().drop(columns="ME1_SHAFT_POWER")) == 1
    assert "no power column" in capsys.readouterr().err
