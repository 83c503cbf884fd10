"""A schedule of several runs a day."""

import os
import time
from datetime import UTC, datetime
from itertools import islice

import pytest
from dagster._utils.schedules import schedule_execution_time_iterator

from orchestration.admin.new_site import create_site
from orchestration.admin.retention import prune
from orchestration.core.errors import ConfigurationError
from orchestration.core.schedule import next_run_at
from orchestration.defs.names import Namespace
from orchestration.defs.triggers import daily_schedule

TWICE, HOURLY = {"at": ["13:00", "06:30"]}, {"every_minutes": 60}


@pytest.fixture
def site_with(tmp_path):
    document = {"timezone": "Europe/London", "population": "covid", "input": {"path": "input"}}
    return lambda schedule: create_site(tmp_path, document | {"schedule": schedule})


@pytest.mark.parametrize(
    ("schedule", "ticks"),
    [
        (TWICE, ["31 06:30", "31 13:00", "01 06:30"]),
        # The clocks go back at 01:00 UTC, and no hour is lost.
        (HOURLY, ["30 23:30", "31 00:30", "31 01:30", "31 02:30"]),
        ({"at": "06:05", "every_minutes": 15}, ["30 23:05", "30 23:20", "30 23:35"]),
    ],
)
def test_dagster_ticks_at_each_time(site_with, schedule, ticks):
    defined = daily_schedule(site_with(schedule), Namespace())
    start = datetime(2027, 10, 30, 23, tzinfo=UTC).timestamp()
    found = schedule_execution_time_iterator(start, defined.cron_schedule, "Europe/London")
    assert [f"{each.astimezone(UTC):%d %H:%M}" for each in islice(found, len(ticks))] == ticks


@pytest.mark.parametrize(
    ("schedule", "clock", "due"),
    [
        ({}, "01-10 06:32", None),
        (TWICE, "01-10 06:32", "01-10 13:00"),
        (TWICE, "07-10 12:02", "07-11 05:30"),
        (TWICE, "01-10 12:55", "01-11 06:30"),
        (HOURLY, "01-10 23:33", "01-11 00:30"),
    ],
)
def test_the_next_run_in_utc(site_with, schedule, clock, due):
    found = next_run_at(site_with(schedule).settings, datetime.fromisoformat(f"2027-{clock}"))
    assert (found and f"{found:%m-%d %H:%M}") == due


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ({"every_minutes": 10}, "15 or more"),
        ({"every_minutes": 50}, "divide a day"),
        ({"at": ["23:55", "00:05"]}, "apart"),
        (TWICE | HOURLY, "one time"),
        ({"at": []}, "at least 1"),
    ],
)
def test_a_wrong_schedule_is_refused(site_with, schedule, message):
    with pytest.raises(ConfigurationError, match=message):
        site_with(schedule)


@pytest.mark.parametrize(("schedule", "kept"), [(HOURLY, [2, 3, 4, 5]), ({}, [1, 2, 3, 4, 5])])
def test_old_data_docs_of_frequent_runs_are_thinned_to_one_a_day(site_with, schedule, kept):
    site = site_with(schedule)
    (folder := site.folder / "data_docs").mkdir()
    noon = time.time() // 86400 * 86400 + 12 * 3600
    for run_id, hours_ago in enumerate([241, 240, 216, 49, 48], start=1):
        (page := folder / f"run-{run_id}.html").touch()
        os.utime(page, (noon - 3600 * hours_ago,) * 2)
    prune(site)
    assert sorted(int(page.stem[4:]) for page in folder.iterdir()) == kept
