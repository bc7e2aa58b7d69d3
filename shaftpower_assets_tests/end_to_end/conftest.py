import pytest
from filelock import FileLock

from shaftpower_assets_tests.end_to_end.folders import Folder


@pytest.fixture(scope="session")
def built_once(tmp_path_factory, worker_id):
    """Builds a named folder from nothing, once for all of pytest's workers."""
    shared = tmp_path_factory.getbasetemp()
    if worker_id != "master":
        shared = shared.parent

    def build(*voyages):
        path = shared / f"voyages-{'-'.join(map(str, voyages))}"
        with FileLock(f"{path}.lock"):
            if not path.exists():
                assert Folder(path).put_voyages(*voyages).run().status == 0
        return Folder(path)

    return build


@pytest.fixture
def folder(built_once, tmp_path):
    """A ship of three voyages, up to date."""
    return built_once(1, 2, 3).copy_to(tmp_path / "data")


@pytest.fixture(scope="session")
def four_voyage_tables(built_once):
    """What an undisturbed first run makes of the same ship with a fourth voyage."""
    return built_once(1, 2, 3, 4).tables()
