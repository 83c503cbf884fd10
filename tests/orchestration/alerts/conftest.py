import pytest

from tests.orchestration.alerts.receivers import Webhook


@pytest.fixture
def hook(monkeypatch):
    with Webhook() as server:
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", server.url)
        yield server
