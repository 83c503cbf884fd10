import gc
import os
from pathlib import Path

import pytest

from orchestration.cli import GC_THRESHOLDS
from tests.postgres_server import PostgresServer

TESTS = Path(__file__).parent
KINDS = ("unit", "sql", "e2e")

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
def postgres():
    server = PostgresServer()
    yield server
    server.remove()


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
