import pytest

from tests.trino_cluster import TrinoCluster


@pytest.fixture(scope="session")
def cluster():
    started = TrinoCluster()
    yield started
    started.remove()
