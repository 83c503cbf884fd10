"""A refresh under `serve`, with an hour's new rows, against a daily run from a cold start."""

import statistics
from datetime import UTC, datetime, timedelta

import dagster as dg

from orchestration.defs.instance import open_instance
from orchestration.synthetic import Hospital, write_extract
from tests.benchmarks.harness import report, wardcast
from tests.e2e.job.serving import serving, wait_for

REFRESHES = 4
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def refreshes(bench, engine):
    # The sensor's runs need recent data.
    end = datetime.now(UTC).replace(second=0, microsecond=0)
    hospital = Hospital(bench.sizes[1], bench.seed, end, days=64)
    # Long enough for the waiting process to be ready, as it is after an hour.
    site = bench.new_site(engine, "refresh", schedule={"settle_seconds": 15})
    morning = end - REFRESHES * HOUR
    for since, until in [(None, morning - 2 * DAY), (morning - 2 * DAY, morning - DAY)]:
        write_extract(hospital, site.input, since=since, until=until)
        wardcast(site, "run", "--as-of", "latest")
    write_extract(hospital, site.input, since=morning - DAY, until=morning)
    cold = wardcast(site, "run", "--as-of", "latest").seconds
    home = site.site.state_folder / "dagster"
    home.mkdir()
    with open_instance(home) as instance, serving(site, "--only", "daemon"):
        for number in range(1, REFRESHES + 1):
            until = morning + number * HOUR
            write_extract(hospital, site.input, since=until - HOUR, until=until)
            wait_for(lambda count=number: sum(r.is_finished for r in instance.get_runs()) >= count)
        seconds = [_launch_to_end(instance, run) for run in instance.get_runs(ascending=True)]
    # The first has no process waiting for it.
    warm = statistics.median(seconds[1:])
    inpatients = site.value("select count(*) from ward_board")
    report(f"{engine}, refresh of {inpatients:,} inpatients / cold daily run", warm, cold, 1 / 3)
    report(f"{engine}, that refresh / serve's first", warm, seconds[0])


def _launch_to_end(instance, run):
    kinds = {dg.DagsterEventType.RUN_STARTING, dg.DagsterEventType.RUN_SUCCESS}
    launched, succeeded = instance.all_logs(run.run_id, of_type=kinds)
    return succeeded.timestamp - launched.timestamp
