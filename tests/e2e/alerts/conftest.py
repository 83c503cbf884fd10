import pytest

from tests.e2e.alerts.receivers import Webhook


@pytest.fixture
def hook(monkeypatch):
    with Webhook() as server:
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", server.url)
        yield server
