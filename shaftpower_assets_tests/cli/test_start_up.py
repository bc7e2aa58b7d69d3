"""The commands that people wait for at a prompt load none of the slow libraries."""

import subprocess
import sys

import pytest

from shaftpower_assets_tests.end_to_end.folders import Folder
from shaftpower_assets_tests.end_to_end.noon import noon_reports

SLOW = {"numba", "scipy", "sklearn", "shap", "xgboost", "pandera", "matplotlib", "dagster"}
SCRIPT = """
import sys
import numpy as np
from shaftpower_assets.api import loading
from shaftpower_assets.attribution.trees import Nodes, TreeEnsemble
from shaftpower_assets.cli import app, check, lookup, plan, predict
from shaftpower_assets.performance.fuel import engine  # whose result `plan` unpacks

stump = [(1, 2, 0, 0.5, True, 0, 2), (-1, -1, 0, 0, False, 3, 1), (-1, -1, 0, 0, False, 5, 1)]
trees = TreeEnsemble.from_trees("a", [Nodes(*map(np.array, zip(*stump)))], intercept=10)
assert trees.predict([[0], [1], [np.nan]]).tolist() == [13, 15, 13]
print(*sys.modules)
"""


def test_their_modules_and_a_few_rows_of_trees_need_no_slow_library():
    loaded = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split()
    assert not SLOW & set(loaded)


@pytest.mark.slow
def test_a_plan_between_refits_needs_no_slow_library(tmp_path):
    folder = Folder(tmp_path / "data").without_dagster()
    for days, options in ((40, []), (41, ["--no-refit"])):
        folder.put("south/noon.csv", noon_reports(days, days_a_voyage=10))
        assert folder.run(*options).status == 0
    (legs := tmp_path / "legs.csv").write_text("distance_nm,speed_kn\n1000,13\n")
    plan = ["-m", "shaftpower_assets", "plan", "south", legs, "--data", folder.path]
    done = subprocess.run([sys.executable, "-X", "importtime", *plan], capture_output=True)
    loaded = set(done.stderr.decode().split())
    assert done.returncode == 0
    assert "pandas" in loaded
    assert not SLOW & loaded
