"""A site with shifted dates, in a folder with an unusual name, whose run is stopped by hand."""

import os
import signal
from datetime import timedelta

import pytest

from orchestration.core.errors import ConfigurationError, StoppedError
from orchestration.warehouse import connect
from tests.e2e.job.wards import NORMAL, admission, day, rounds
from tests.sites import SiteUnderTest

WITHOUT_OXYGEN = {code: value for code, value in NORMAL.items() if code != "oxygen_device"}


def deliver_stays_without_oxygen(site, names):
    """They end a year before the site's first oxygen entry."""
    stay = {"admitted_at": day(-366), "discharged_at": day(-363), "outcome": "alive"}
    site.deliver(
        admissions=[admission(name, **stay) for name in names],
        observations=rounds(-365, -364, names, WITHOUT_OXYGEN),
    )


def statuses(site, name):
    query = """select status from scores
        where admission_id = :name and kind = 'landmark' and model != 'dynamic_stay'"""
    return {row["status"] for row in site.rows(query, name=name)}


@pytest.fixture(scope="module")
def site(new_warehouse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites") / "St Mary's 🏥 [é] 100%"
    site = SiteUnderTest.create(folder, new_warehouse(), input={"shifted_dates": True})
    site.deliver(admissions=[admission("now")], observations=rounds(0, 1, ["now"]))
    deliver_stays_without_oxygen(site, ["earliest"])
    site.run(day(1))
    return site


def test_with_shifted_dates_only_many_stays_without_oxygen_show_a_missing_feed(site):
    assert statuses(site, "earliest") == {"scored", "rank_only", "missing_inputs"}
    deliver_stays_without_oxygen(site, [f"early{number}" for number in range(9)])
    site.run(day(1))
    assert statuses(site, "earliest") == {"withheld"}


@pytest.mark.parametrize("moment", ["Building the marts: step", "Checking the data"])
def test_ctrl_c_is_reported_as_a_stop(site, moment):
    def press_ctrl_c(text):
        if text.startswith(moment):
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(StoppedError):
        site.run(day(1) + timedelta(hours=1), say=press_ctrl_c)
    last = site.row("select status, message from runs order by run_id desc limit 1")
    assert last == {"status": "failed", "message": "The run was stopped before it published."}
    assert site.value("select max(as_of) from ward_board") == day(1)


@pytest.mark.parametrize("name", ["ward #2", "new?", "{{ site }}"])
def test_a_path_that_duckdb_cannot_use_is_refused(tmp_path, name):
    with pytest.raises(ConfigurationError, match="Rename that folder"):
        connect(SiteUnderTest.create(tmp_path / name, None).site)
