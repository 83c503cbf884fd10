import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """Threads only slow small matrices down, and badly so on a busy machine."""
    with threadpool_limits(1):
        yield
