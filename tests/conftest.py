import gc
import os
from pathlib import Path

import pytest

from orchestration.core.memory import GC_THRESHOLDS
from tests.postgres_server import PostgresServer

TESTS = Path(__file__).parent
KINDS = ("unit", "sql", "e2e")
_SERVER = pytest.StashKey[PostgresServer]()

gc.set_threshold(*GC_THRESHOLDS)


def pytest_addoption(parser):
    parser.addoption(
        "--keep-sites",
        type=Path,
        metavar="FOLDER",
        help="Keep shared sites and parsed dbt projects here, and use any that are here already. "
        "Empty the folder when the code that builds them changes.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for kind in KINDS:
            if item.path.is_relative_to(TESTS / kind):
                item.add_marker(kind)


@pytest.fixture(scope="session")
def session_folder(request, tmp_path_factory):
    """A folder that all of xdist's workers share."""
    if kept := request.config.getoption("--keep-sites"):
        return kept.resolve()
    base = tmp_path_factory.getbasetemp()
    return (base.parent if hasattr(request.config, "workerinput") else base) / "shared"


@pytest.fixture(scope="session", autouse=True)
def shared_manifests(session_folder):
    """Parsing the dbt project takes longer than a run, so all sites share the result."""
    os.environ.setdefault("WARDCAST_CACHE", str(session_folder / "cache"))


@pytest.fixture(scope="session")
def postgres(request):
    server = request.config.stash[_SERVER] = PostgresServer()
    yield server
    server.remove()


def _databases(config):
    return set(config.stash[_SERVER].databases) if _SERVER in config.stash else set()


def _drop_unused(config, databases):
    """Drop those of these databases that no site object is using, so that their names are free."""
    if databases:
        from tests.sites import SiteUnderTest

        used = {name for site in list(SiteUnderTest.alive) for name in site.databases()}
        for name in databases - used:
            config.stash[_SERVER].drop(name)


@pytest.fixture(scope="module", autouse=True)
def made_by_tests(request):
    """The databases that this module's tests have made. Those of earlier modules are dropped."""
    _drop_unused(request.config, _databases(request.config))
    return set()


@pytest.fixture(autouse=True)
def drop_earlier_tests_databases(request, made_by_tests):
    # Not at a test's end, when pytest still holds its fixtures.
    _drop_unused(request.config, made_by_tests & _databases(request.config))
    before = _databases(request.config)
    made_by_tests &= before
    yield
    made_by_tests |= _databases(request.config) - before


@pytest.fixture(scope="session", params=["duckdb", "postgres"])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def new_warehouse(engine, request):
    """Gives the URL of an empty warehouse on the engine under test; None means DuckDB."""
    if engine == "duckdb":
        return lambda: None
    return request.getfixturevalue("postgres").new_database


@pytest.fixture(scope="session")
def duckdb_sites(session_folder, tmp_path_factory):
    # Imported late, so that unit tests start without Dagster and dbt.
    from tests.shared_sites import Sites

    return Sites(session_folder, tmp_path_factory)


@pytest.fixture(scope="session")
def postgres_sites(session_folder, tmp_path_factory, postgres):
    from tests.shared_sites import Sites

    return Sites(session_folder, tmp_path_factory, postgres)


@pytest.fixture(scope="session")
def sites(engine, request):
    """Makes and copies sites on the engine under test: see tests/shared_sites.py."""
    return request.getfixturevalue(f"{engine}_sites")


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("WARDCAST_PUBLIC_DATA")
    if not folder:
        pytest.skip("WARDCAST_PUBLIC_DATA does not name the public data sets")
    return Path(folder).resolve()
