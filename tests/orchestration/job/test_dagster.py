"""The definitions, the schedule and the sensor, and a real daemon."""

import gzip
import json
import signal
import subprocess
import sys
import time
import urllib.request
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
import pytest

from orchestration.errors import NothingYetError
from orchestration.job.definitions import site_definitions
from orchestration.job.triggers import extract_sensor
from tests.orchestration.job.wards import admission, day, observation, open_ward, rounds
from tests.postgres_server import free_port
from tests.sites import SiteUnderTest


@pytest.fixture
def site(tmp_path):
    return SiteUnderTest.create(tmp_path, None, "Europe/London", schedule={"at": "07:15"})


def test_lineage_runs_from_the_load_through_dbt_and_blocking_checks_to_reporting(site):
    definitions = site_definitions(site.site)
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()
    upstream = graph.get_ancestor_asset_keys(dg.AssetKey(["reporting", "ward_board"]))
    assert {"raw/observations", "staging/stg_observations", "marts/landmark_features"} <= {
        key.to_user_string() for key in upstream
    }
    blocking = {
        (key.asset_key.path[-1], key.name)
        for key in graph.asset_check_keys
        if graph.get_check_spec(key).blocking and key.asset_key in upstream
    }
    assert ("run_profile", "vital_signs_fresh") in blocking
    assert any(model == "landmark_features" for model, _ in blocking)
    schedule = definitions.resolve_schedule_def("every_day")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("15 7 * * *", "Europe/London")


def test_the_sensor_waits_for_a_whole_extract_and_runs_it_once(site):
    sensor = extract_sensor(site.site)
    context = dg.build_sensor_context(instance=dg.DagsterInstance.ephemeral())

    def requests():
        return sum(isinstance(sensor(context), dg.RunRequest) for _ in range(3))

    assert requests() == 0
    open_ward(site, last_day=0)
    assert requests() == 1
    site.deliver(admissions=[admission("late")])
    assert requests() == 0
    whole = gzip.compress((site.input / "observations_001.csv").read_bytes())
    (site.input / "observations_002.csv.gz").write_bytes(whole[:-40])
    assert requests() == 0
    (site.input / "observations_002.csv.gz").write_bytes(whole)
    assert requests() == 1
    site.deliver(observations=rounds(1, 1))
    assert requests() == 1
    site.deliver(admissions=[admission("later than its observations")])
    assert requests() == 1

    site.edit_settings("settle_seconds = 0", "settle_seconds = 600")
    sensor = extract_sensor(site.site)
    site.deliver(observations=rounds(1, 1))
    assert requests() == 0


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := condition():
                return found
        except (OSError, NothingYetError):
            pass
        time.sleep(1)
    raise TimeoutError


def test_serve_shows_the_job_and_runs_an_extract_that_arrives(site):
    site.edit_settings("settle_seconds = 0", "settle_seconds = 5")
    port = free_port()
    command = [Path(sys.executable).with_name("wardcast"), "--site", site.folder, "serve"]
    query = "{ repositoriesOrError { ... on RepositoryConnection { nodes { jobs { name } } } } }"
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/graphql",
        json.dumps({"query": query}).encode(),
        {"Content-Type": "application/json"},
    )
    with subprocess.Popen([*command, "--port", str(port)]) as server:
        try:
            recently = datetime.now(UTC) - timedelta(hours=1)
            site.deliver(
                admissions=[admission("a", admitted_at=day(0))],
                observations=[observation("a", "heart_rate", 80, recently.isoformat())],
            )
            assert wait_for(lambda: b'"daily"' in urllib.request.urlopen(request).read())
            run = wait_for(lambda: site.rows("select * from runs"))[0]
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
    assert (run["status"], run["census"]) == ("published", 1)
