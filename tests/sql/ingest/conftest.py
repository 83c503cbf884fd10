import pytest

from orchestration.warehouse import connect
from tests.sql.ingest.hospitals import Hospital, empty_site


@pytest.fixture
def hospital(sites, request):
    site = empty_site(sites, **getattr(request, "param", {}))
    with connect(site) as warehouse:
        yield Hospital(site, warehouse)
