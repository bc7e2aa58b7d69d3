import re

import pytest

from shaftpower_assets.cli.init import init_vessel
from shaftpower_assets.errors import InputError, ShaftpowerError
from shaftpower_assets.intake.vessel import read_rows
from shaftpower_assets.settings.loading import load_settings

NOON = "Ship,Time,HORSE_POWER,SOG,WIND_DIRECTION\na,07/09/2019 12:00,5000,14,90\n"


def draft(folder, text, vessel="a"):
    (folder / "noon.csv").write_text(text, encoding="utf-8")
    return init_vessel(folder / "inbox", vessel, [folder / "noon.csv"])


def test_taking_each_first_choice_makes_a_refused_file_readable(tmp_path):
    assert draft(tmp_path, NOON) == 0
    toml = (tmp_path / "inbox/a/vessel.toml").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="HORSE_POWER"):
        read_rows(tmp_path / "noon.csv", load_settings(("draft", toml.encode())))
    decided, count = re.subn(r"# DECIDE: .*\n# ", "", toml)
    settings = load_settings(("draft", re.sub(r'\|[^"\n]*"', '"', decided).encode()))
    row = read_rows(tmp_path / "noon.csv", settings).iloc[0]
    assert (count, row["time"].month, row["shaft_power_kw"], row["wind_from_deg"]) == (
        3,
        9,
        5000,
        90,
    )


def test_a_mislabelled_speed_is_noticed_and_the_right_column_offered(tmp_path, capsys):
    lines = [f"2021-03-01 0{hour}:00,5000,12.2,6.1,12" for hour in range(5)]
    draft(tmp_path, "\n".join(["UTC,Power,Angle [°],SOG,STW", *lines]))
    assert '"Angle [°]" agrees with the speed through water' in capsys.readouterr().out


def test_a_file_of_several_ships_is_described_at_the_top_of_the_inbox(tmp_path):
    draft(tmp_path, NOON + "b,25/09/2019 12:00,5000,14,90\n")
    assert [path.name for path in (tmp_path / "inbox").iterdir()] == ["vessel.toml"]


def test_an_existing_file_is_never_replaced(tmp_path):
    target = tmp_path / "inbox/a/vessel.toml"
    target.parent.mkdir(parents=True)
    target.write_text("mine")
    with pytest.raises(ShaftpowerError, match="left as it is"):
        draft(tmp_path, NOON)
    assert target.read_text() == "mine"


@pytest.mark.parametrize("vessel", ["../x", "..", "", "a/b", "a\\b", "C:x"])
def test_nothing_is_written_outside_the_inbox(tmp_path, vessel):
    with pytest.raises(ShaftpowerError, match="cannot be the name"):
        draft(tmp_path, NOON, vessel)
    assert [path.name for path in tmp_path.iterdir()] == ["noon.csv"]


def test_a_header_cannot_become_a_setting(tmp_path):
    draft(tmp_path, 'Time,Power,SOG,"x\nsimulated = true"\n2021-03-01,5000,14,1\n')
    assert not load_settings(("draft", (tmp_path / "inbox/a/vessel.toml").read_bytes())).simulated
