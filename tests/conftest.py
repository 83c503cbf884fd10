import gc
import os
from pathlib import Path

import pytest

from orchestration.cli import GC_THRESHOLDS
from tests.postgres_server import PostgresServer

gc.set_threshold(*GC_THRESHOLDS)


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
