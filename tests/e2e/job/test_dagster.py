"""The definitions, the schedule and the sensor, and a real daemon."""

import gzip
import json
import socket
import urllib.request

import dagster as dg
import pytest
from dagster._core.storage.tags import GRPC_INFO_TAG
from dagster._core.test_utils import create_run_for_test

from orchestration.core.errors import ConfigurationError
from orchestration.defs.alerts import failure_sensor
from orchestration.defs.definitions import site_definitions
from orchestration.defs.instance import fail_abandoned_runs, open_instance
from orchestration.defs.triggers import extract_sensor
from tests.e2e.alerts.receivers import Webhook
from tests.e2e.job.serving import deliver_recent_patient, serving, wait_for
from tests.e2e.job.wards import admission, open_ward, rounds
from tests.postgres_server import free_port
from tests.sites import SiteUnderTest


@pytest.fixture
def site(tmp_path):
    return SiteUnderTest.create(tmp_path, None, "Europe/London", schedule={"at": "07:15"})


def test_lineage_runs_from_the_load_through_dbt_and_blocking_checks_to_reporting(site):
    definitions = site_definitions(site.folder)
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


def test_serve_shows_the_job_runs_an_extract_that_arrives_and_watches_the_deadline(site):
    site.edit_settings("settle_seconds = 0", "settle_seconds = 5")
    site.edit_settings("webhook = false", "webhook = true")
    port = free_port()
    query = "{ repositoriesOrError { ... on RepositoryConnection { nodes { jobs { name } } } } }"
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/graphql",
        json.dumps({"query": query}).encode(),
        {"Content-Type": "application/json"},
    )
    with Webhook() as hook, serving(site, "--port", port, WARDCAST_WEBHOOK_URL=hook.url) as server:
        deliver_recent_patient(site)
        assert wait_for(lambda: b'"daily"' in urllib.request.urlopen(request).read())
        run = wait_for(lambda: site.rows("select * from runs"))[0]
        assert "already being served" in site.cli("serve", "--only", "daemon").err
        assert "is in use" in site.cli("serve", "--port", port).err
    assert server.returncode == 0
    assert (run["status"], run["census"]) == ("published", 1)
    assert hook.reasons[0] == ["overdue"]


def test_a_failed_daily_run_alerts_though_it_never_reached_the_warehouse(site, monkeypatch):
    site.edit_settings("webhook = false", "webhook = true")
    instance = dg.DagsterInstance.ephemeral()

    @dg.op
    def fail():
        raise dg.Failure

    with Webhook() as hook:
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", hook.url)
        for name, expected in {"fit": [], "daily": [["failed", "overdue"]]}.items():
            job = dg.GraphDefinition(name, node_defs=[fail]).to_job()
            result = job.execute_in_process(instance=instance, raise_on_error=False)
            context = dg.build_run_status_sensor_context(
                "run_failed", result.get_run_failure_event(), instance, result.dagster_run
            )
            failure_sensor(site.site)(context.for_run_failure())
            assert hook.reasons == expected
    assert result.run_id in site.cli("status").out


def test_only_a_run_whose_launcher_has_gone_is_taken_as_abandoned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    with open_instance(folder) as instance, socket.socket(socket.AF_UNIX) as launcher:
        launcher.bind(str(folder / "up"))
        launcher.listen()
        for name in ("up", "gone"):
            tags = {GRPC_INFO_TAG: json.dumps({"socket": str(folder / name)})}
            create_run_for_test(
                instance, job_name=name, status=dg.DagsterRunStatus.STARTED, tags=tags
            )
        fail_abandoned_runs(instance)
        found = {run.job_name: run.status.name for run in instance.get_runs()}
    assert found == {"up": "STARTED", "gone": "FAILURE"}


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://dagster:s3cret@127.0.0.1/dagster", "holds a password"),
        ("sqlite:///s3cret", "cannot be read"),
    ],
)
def test_a_wrong_url_for_dagsters_state_is_refused(tmp_path, monkeypatch, url, cause):
    monkeypatch.setenv("WARDCAST_DAGSTER_URL", url)
    with pytest.raises(ConfigurationError, match=cause) as refusal:
        open_instance(tmp_path)
    assert "s3cret" not in str(refusal.value)
