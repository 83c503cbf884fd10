import gc
import os
import re
from pathlib import Path

import pytest

from orchestration.cli import GC_THRESHOLDS
from tests.postgres_server import PostgresServer

gc.set_threshold(*GC_THRESHOLDS)

# To keep `make test` short, these are left to `make test-all`. Most repeat a test that stays, on
# the second engine or with a second seed.
_SECOND_ENGINE = (
    "physionet|what_was_known|dashboards|mapped|omop|fhir|native_withdrawal|analyses_in_a_run"
    "|faulty_days|morning_report|analysts"
)
_ALSO_SLOW = re.compile(
    rf"test_({_SECOND_ENGINE})\.py::.*\[postgres"
    r"|test_incremental\.py::(.*[-\[]2\]|test_two_workers)"
    r"|test_no_look_ahead\.py::.*covid"
    r"|test_a_full_disk\[postgres"
    r"|test_demo\.py"
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _ALSO_SLOW.search(item.nodeid) or "mimic_sites" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def shared_manifests(tmp_path_factory):
    """Parsing the dbt project takes longer than a run, so all sites share the result."""
    os.environ.setdefault("WARDCAST_CACHE", str(tmp_path_factory.mktemp("cache")))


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
def public_data():
    folder = os.environ.get("WARDCAST_PUBLIC_DATA")
    if not folder:
        pytest.skip("WARDCAST_PUBLIC_DATA does not name the public data sets")
    return Path(folder).resolve()
