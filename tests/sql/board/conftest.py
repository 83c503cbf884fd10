import pytest

from tests.sql.board import story


@pytest.fixture(scope="session")
def week(sites):
    return sites.shared(story.week)


@pytest.fixture(scope="session")
def blocked_week(sites):
    return sites.shared(story.blocked_week)


@pytest.fixture
def week_to_change(sites):
    return sites.copy(story.week)
