import pytest

from shaftpower_assets.simulation.ship import simulate
from shaftpower_assets.storage.blobs import Blobs
from shaftpower_assets_tests.reporting.ships import AWKWARD_NAMES, report_of, results_of


@pytest.fixture(scope="session")
def results():
    """Sixteen months with one cleaning. The first voyages' names look like code."""
    ship = simulate(voyages=24, rows=11_500)
    names = dict(zip(ship.rows["voyage"].unique(), AWKWARD_NAMES, strict=False))
    rows = ship.rows.replace({"voyage": names}).iloc[::2]
    return results_of(
        rows.assign(period_h=2 * rows["period_h"]), ship.events[["date", "event"]].to_numpy()
    )


@pytest.fixture(scope="session")
def figure_cache(tmp_path_factory):
    return Blobs(tmp_path_factory.mktemp("figures"))


@pytest.fixture(scope="session")
def rendered(results, figure_cache):
    return report_of(results, figure_cache, in_fleet=True)
