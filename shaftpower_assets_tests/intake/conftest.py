import pytest

from shaftpower_assets_tests.intake.inbox import Inbox


@pytest.fixture
def inbox(tmp_path):
    return Inbox(tmp_path)
