import pytest

from orchestration.core.errors import BlockedError
from tests.sites import SiteUnderTest
from tests.sql.board import story


@pytest.fixture(scope="session")
def week(new_warehouse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("week")
    site = SiteUnderTest.create(folder, new_warehouse(), "Europe/London", demo=True)
    story.live_the_week(site)
    return site


@pytest.fixture(scope="session")
def blocked_week(week, postgres, tmp_path_factory):
    """Two days on, with no new vital signs."""
    site = week.copy(tmp_path_factory.mktemp("blocked") / "site", postgres)
    with pytest.raises(BlockedError):
        site.run(story.october(28, 7))
    return site
