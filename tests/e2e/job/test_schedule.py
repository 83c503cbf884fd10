"""The schedule across clock changes and downtime, and a daemon that loses a run."""

import logging
import os
import shutil
import signal
import subprocess
import time
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.test_utils import (
    InProcessTestWorkspaceLoadTarget,
    create_test_daemon_workspace_context,
)
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._scheduler.scheduler import launch_scheduled_runs
from dagster._utils.schedules import schedule_execution_time_iterator

from orchestration.defs.instance import open_instance
from orchestration.defs.names import Namespace
from orchestration.defs.triggers import daily_schedule
from tests.e2e.alerts.receivers import Webhook
from tests.e2e.job.serving import (
    deliver_recent_patient,
    kill_with_descendants,
    serving,
    wait_for,
)
from tests.postgres_server import ROOT
from tests.sites import SiteUnderTest

# For 01:30 in London: times at which the daemon is up, and the run that each starts, in UTC.
MOMENTS = {
    "03-27 12:00": None,
    # 01:30 is skipped, so the job runs as the clocks change.
    "03-28 01:00": "03-28 01:00",
    "03-28 01:30": None,
    # Seven months of downtime are made up with one run.
    "10-30 12:00": "10-30 00:30",
    # 01:30 comes twice, and the job runs at the second.
    "10-31 00:30": None,
    "10-31 01:30": "10-31 01:30",
}


def utc(text):
    return datetime.fromisoformat(f"2027-{text}").replace(tzinfo=UTC)


@pytest.fixture
def site(tmp_path):
    # The false clock jumps seven months, after which Dagster's earlier runs would be deleted.
    sections = {"schedule": {"at": "01:30"}, "retention": {"log_days": 400}}
    return SiteUnderTest.create(tmp_path, None, "Europe/London", **sections)


@pytest.fixture
def instance(site):
    (home := site.folder / "state" / "dagster").mkdir(parents=True)
    with open_instance(home) as opened:
        yield opened


def scheduled_times(instance):
    return [
        datetime.fromisoformat(run.tags[".dagster/scheduled_execution_time"]).astimezone(UTC)
        for run in instance.get_runs(ascending=True)
        if "dagster/schedule_name" in run.tags and not run.parent_run_id
    ]


def test_dagsters_scheduler_starts_one_run_a_day_and_one_after_downtime(
    site, instance, monkeypatch
):
    monkeypatch.setenv("WARDCAST_SITE", str(site.folder))
    origin = LoadableTargetOrigin(module_name="orchestration.defs.definitions", attribute="served")
    target = InProcessTestWorkspaceLoadTarget(InProcessCodeLocationOrigin(origin))
    expected = []
    with create_test_daemon_workspace_context(target, instance) as workspace:
        for moment, run in MOMENTS.items():
            clock = utc(moment) + timedelta(seconds=1)
            assert not any(launch_scheduled_runs(workspace, logging.getLogger(), clock, {}))
            expected += [utc(run)] if run else []
            assert scheduled_times(instance) == expected, moment


@pytest.mark.parametrize(
    ("zone", "at", "restarted", "expected"),
    [
        # Each restart is in the first of two repeated hours, and the job runs in the second.
        ("Africa/Cairo", "23:30", "10-28 20:40", ["10-28 21:30", "10-29 21:30"]),
        ("America/Havana", "00:30", "11-07 04:40", ["11-07 05:30", "11-08 05:30"]),
        ("America/Santiago", "23:30", "04-04 02:40", ["04-04 03:30", "04-05 03:30"]),
        ("Africa/Cairo", "23:30", "10-28 21:10", ["10-28 21:30", "10-29 21:30"]),
        ("America/Havana", "00:30", "11-07 05:10", ["11-07 05:30", "11-08 05:30"]),
        ("UTC", "00:00", "01-15 12:00", ["01-16 00:00", "01-17 00:00"]),
    ],
)
def test_the_schedule_goes_on_where_the_clocks_change_at_midnight(
    tmp_path, zone, at, restarted, expected
):
    schedule = daily_schedule(
        SiteUnderTest.create(tmp_path, None, zone, schedule={"at": at}).site, Namespace()
    )
    times = schedule_execution_time_iterator(
        utc(restarted).timestamp(), schedule.cron_schedule, schedule.execution_timezone
    )
    assert [next(times).astimezone(UTC) for _ in expected] == list(map(utc, expected))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("faketime"), reason="faketime is not installed")
def test_a_real_daemon_does_the_same(site, instance):
    library = subprocess.check_output(["faketime", "now", "printenv", "LD_PRELOAD"], text=True)
    # Under libfaketime 0.9.10, Python's own sleep raises an error.
    (site.folder / "sitecustomize.py").write_text(
        "import select, time\ntime.sleep = lambda seconds: select.select([], [], [], seconds)\n"
    )

    def has_looked_since(moment):
        return any(
            (state.instigator_data.last_iteration_timestamp or 0) >= moment.timestamp()
            for state in instance.all_instigator_state()
            if state.instigator_name == "every_day"
        )

    expected = []
    for moment, run in MOMENTS.items():
        clock = {
            "LD_PRELOAD": library.strip(),
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "PYTHONPATH": f"{site.folder}:{ROOT}",
            # Early enough to be up when the moment comes.
            "FAKETIME": f"{utc(moment).timestamp() - 40 - time.time():+.0f}",
            "DAGSTER_SCHEDULE_CHECKPOINT_INTERVAL_SECONDS": "0",
            "DAGSTER_SCHEDULE_CHECKPOINT_JITTER_SECONDS": "0",
        }
        expected += [utc(run)] if run else []
        with serving(site, "--only", "daemon", **clock):
            wait_for(lambda: has_looked_since(utc(moment)))  # noqa: B023
            wait_for(lambda: all(each.is_finished for each in instance.get_runs()))
        assert scheduled_times(instance) == expected, moment
    # There is no input, so each run fails, and none is started again.
    assert site.value("select count(*) from runs") == len(instance.get_runs()) == 3


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["run", "machine"])
def test_a_killed_run_is_alerted_and_started_again(site, instance, victim):
    site.edit_settings("settle_seconds = 0", "settle_seconds = 5")
    site.edit_settings("webhook = false", "webhook = true")
    deliver_recent_patient(site)
    with Webhook() as hook:

        def await_recovery():
            wait_for(lambda: ["recovered"] in hook.reasons)

        with serving(site, "--only", "daemon", WARDCAST_WEBHOOK_URL=hook.url) as server:
            pid = int(wait_for((site.folder / "state" / "running.pid").read_text, pause=0.1))
            if victim == "run":
                os.kill(pid, signal.SIGKILL)
                await_recovery()
            else:
                kill_with_descendants(server.pid)
        if victim == "machine":
            with serving(site, "--only", "daemon", WARDCAST_WEBHOOK_URL=hook.url):
                await_recovery()
    assert sum(reasons[0] in ("interrupted", "failed") for reasons in hook.reasons) == 1
    assert [run.status for run in instance.get_runs(ascending=True)] == [
        dg.DagsterRunStatus.FAILURE,
        dg.DagsterRunStatus.SUCCESS,
    ]


@pytest.mark.slow
@pytest.mark.parametrize("has_timed_out", [False, True])
def test_a_terminated_run_stops(site, instance, has_timed_out):
    site.edit_settings("settle_seconds = 0", "settle_seconds = 5")
    deliver_recent_patient(site)
    mark = site.folder / "state" / "running.pid"
    with serving(site, "--only", "daemon"):
        wait_for(mark.read_text, pause=0.1)
        (run,) = instance.get_runs()
        assert instance.run_launcher.terminate(run.run_id)
        if has_timed_out:
            instance.report_run_failed(run)
        wait_for(lambda: site.rows("select 1 from runs where run_id = 1 and status = 'failed'"))
    assert "stopped" in site.value("select message from runs where run_id = 1")
