import itertools

import pytest

from orchestration.warehouse import connect
from tests.sql.ingest.folders import Hospital, new_site

PREFIXES = (f"site{number}_" for number in itertools.count())


@pytest.fixture(scope="module")
def url(new_warehouse):
    return new_warehouse()


@pytest.fixture
def hospital(tmp_path, url, request):
    settings = getattr(request, "param", {})
    site = new_site(tmp_path, {"url": url, "schema_prefix": next(PREFIXES)}, **settings)
    with connect(site) as warehouse:
        yield Hospital(site, warehouse)
