from pathlib import Path

import pytest

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.settings.deployment import load_deployment


def test_the_option_beats_the_environment_which_beats_the_default(monkeypatch):
    monkeypatch.delenv("SHAFTPOWER_DATA", raising=False)
    assert load_deployment().data == Path("data").absolute()
    monkeypatch.setenv("SHAFTPOWER_DATA", "/srv/ships")
    assert load_deployment().data == Path("/srv/ships")
    assert load_deployment(Path("/srv/other")).data == Path("/srv/other")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("STORE", "s3://key:hunter2@bucket"),
        ("REDIS_URL", "redis://:hunter2@host"),
        ("CORES", "hunter2"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(monkeypatch, name, value):
    monkeypatch.setenv(f"SHAFTPOWER_{name}", value)
    with pytest.raises(ShaftpowerError, match=f"SHAFTPOWER_{name}") as refusal:
        load_deployment()
    assert "hunter2" not in str(refusal.value)
