"""The definitions, the schedule and the sensor, and a real daemon."""

import gzip
from queue import SimpleQueue

import dagster as dg
import pandas as pd
import pytest
from dagster._core.test_utils import create_run_for_test

from orchestration.core.errors import ConfigurationError
from orchestration.defs.alerts import failure_sensor
from orchestration.defs.definitions import site_definitions
from orchestration.defs.instance import fail_abandoned_runs, open_instance, process_lock
from orchestration.defs.names import Namespace
from orchestration.defs.triggers import extract_sensor
from tests.browser import chromium, new_page
from tests.e2e.alerts.receivers import Webhook
from tests.e2e.job.recipes import next_day_delivered
from tests.e2e.job.serving import deliver_recent_patient, serving, wait_for
from tests.e2e.job.wards import admission, day, open_ward, rounds
from tests.postgres_server import ROOT, free_port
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
    sensor = extract_sensor(site.site, Namespace())
    context = dg.build_sensor_context(instance=dg.DagsterInstance.ephemeral())

    def requests():
        return sum(isinstance(sensor(context), dg.RunRequest) for _ in range(3))

    assert requests() == 0
    open_ward(site, last_day=0)
    assert requests() == 1
    site.deliver(admissions=[admission("late")])
    assert requests() == 0
    pd.DataFrame(rounds(0, 0)).astype(str).to_parquet(
        parquet := site.input / "observations_2.parquet"
    )
    whole = parquet.read_bytes()
    parquet.write_bytes(whole[:-40])
    assert requests() == 0
    parquet.write_bytes(whole)
    assert requests() == 1
    site.deliver(observations=rounds(1, 1))
    assert requests() == 1
    site.deliver(admissions=[admission("later than its observations")])
    assert requests() == 1

    site.edit_settings("settle_seconds = 0", "settle_seconds = 600")
    sensor = extract_sensor(site.site, Namespace())
    site.deliver(observations=rounds(1, 1))
    assert requests() == 0


def test_the_sensor_reads_no_more_of_a_fhir_export_than_each_files_ends(tmp_path, monkeypatch):
    site = SiteUnderTest.create(tmp_path, None, input={"source": "fhir"})
    sensor = extract_sensor(site.site, Namespace())
    context = dg.build_sensor_context(instance=dg.DagsterInstance.ephemeral())
    monkeypatch.setattr(gzip, "open", None)

    def deliver(resource, count):
        for number in range(count):
            # No parser would accept these.
            (site.input / f"{resource}.{number}.ndjson.gz").write_bytes(b"not gzip, nor JSON")
        return [sensor(context) for _ in range(2)][-1]

    assert "observation" in deliver("Encounter", 10).skip_message.lower()
    deliver("Patient", 10)
    assert isinstance(deliver("Observation", 300), dg.RunRequest)


def test_each_view_has_its_own_parents_and_description(site):
    graph = site_definitions(site.folder).resolve_asset_graph()

    def parents(name):
        node = graph.get(dg.AssetKey(["reporting", name]))
        return {key.to_user_string() for key in node.parent_keys}

    assert parents("discharge_review") == {"reporting/ward_board"}
    assert parents("score_inputs") == {"ledger/scores"}
    assert parents("quality_results") == {"marts/run_profile"}
    assert "ledger/bed_forecast" in parents("bed_forecast")
    assert "ledger/scores" in parents("ward_board_history") & parents("ward_summary")
    assert parents("promotions") == set()
    own = [node for node in graph.asset_nodes if node.key.path[0] in ("raw", "ledger", "reporting")]
    descriptions = [node.description for node in own]
    assert all(descriptions) and len(set(descriptions)) == len(descriptions)


def test_a_site_joins_a_hospitals_own_definitions_as_the_manual_says(duckdb_sites):
    site = duckdb_sites.copy(next_day_delivered)
    page = (ROOT / "docs/dagster.md").read_text(encoding="utf-8")
    example = page.split("```python")[2].partition("```")[0]
    names = {}
    exec(example.replace("/var/lib/wardcast", str(site.folder)), names)
    definitions, instance = names["defs"], dg.DagsterInstance.ephemeral()
    dg.Definitions.validate_loadable(definitions)
    daily = definitions.resolve_job_def("wardcast_daily")
    assert {key.path[0] for key in daily.asset_layer.executable_asset_keys} == {"wardcast"}
    assert not definitions.schedules
    upstream = definitions.resolve_asset_graph().get_ancestor_asset_keys(dg.AssetKey("bed_meeting"))
    assert {dg.AssetKey("ehr_extract"), dg.AssetKey(["wardcast", "ledger", "scores"])} <= upstream

    sensor = definitions.resolve_sensor_def("wardcast_extract_materialised")
    context = dg.build_sensor_context(instance=instance)
    assert sensor(context).skip_message == "Waiting for ehr_extract."
    dg.materialize([names["ehr_extract"]], instance=instance)
    assert [isinstance(sensor(context), dg.RunRequest) for _ in range(2)] == [True, False]
    config = {"ops": {"wardcast_load": {"config": {"as_of": str(day(3))}}}}
    assert daily.execute_in_process(config, instance=instance).success
    assert site.value("select max(as_of) from ward_board") == day(3)


def test_serve_runs_an_extract_and_a_blocked_run_is_resumed_from_the_ui(site):
    site.edit_settings("settle_seconds = 0", "settle_seconds = 3")
    site.edit_settings("webhook = false", "webhook = true")
    port, left = free_port(), ["b", "c", "d"]
    ended = {"discharged_at": day(1), "outcome": "alive"}

    def has_run(number, status):
        return site.rows("select * from runs where run_id = :n and status = :s", n=number, s=status)

    with Webhook() as hook, serving(site, "--port", port, WARDCAST_WEBHOOK_URL=hook.url) as server:
        site.deliver(admissions=[admission(name, **ended) for name in left])
        deliver_recent_patient(site)
        assert wait_for(lambda: has_run(1, "published"))[0]["census"] == 1
        assert "already being served" in site.cli("serve", "--only", "daemon").err
        assert "is in use" in site.cli("serve", "--port", port).err

        site.deliver(admissions=[admission(name) for name in left])
        deliver_recent_patient(site)
        (blocked,) = wait_for(lambda: has_run(2, "blocked"))
        with chromium() as browser, new_page(browser) as page:
            page.set_default_timeout(120_000)
            page.goto(f"http://127.0.0.1:{port}/runs/{blocked['dagster_run_id']}")
            page.get_by_placeholder("Filter…").fill("type:STEP_FAILURE")
            cause = page.get_by_text("would reopen 3 ended stays").last
            assert "wardcast quality accept" in cause.inner_text()
            accept = ("quality", "accept", "reversals-load-2", "--reason", "entered in error")
            wait_for(lambda: site.cli(*accept).status == 0)
            page.get_by_role("button", name="Re-execute all").locator("..").locator(
                ".."
            ).get_by_role("button").last.click()
            page.get_by_role("menuitem", name="From failure").first.click()
            (resumed,) = wait_for(lambda: has_run(2, "published"))
    assert server.returncode == 0
    assert resumed["census"] == 4 and "The run was blocked" in resumed["message"]
    assert site.value("select count(*) from runs") == 2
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
            failure_sensor(site.folder, Namespace())(context.for_run_failure())
            assert hook.reasons == expected
    assert result.run_id in site.cli("status").out


def test_only_a_run_whose_process_has_gone_is_taken_as_abandoned(tmp_path):
    with open_instance(tmp_path) as instance:
        up, _ = (
            create_run_for_test(instance, job_name=name, status=dg.DagsterRunStatus.STARTED)
            for name in ("up", "gone")
        )
        with process_lock(instance, up.run_id):
            fail_abandoned_runs(instance)
        found = {run.job_name: run.status.name for run in instance.get_runs()}
    assert found == {"up": "STARTED", "gone": "FAILURE"}


def test_the_live_log_gets_events_while_their_writer_is_connected(tmp_path):
    seen = SimpleQueue()
    with open_instance(tmp_path) as writer, open_instance(tmp_path) as web_server:
        run = create_run_for_test(writer)
        writer.report_engine_event("first", run)
        web_server.watch_event_logs(run.run_id, None, lambda event, _: seen.put(event.message))
        writer.report_engine_event("second", run)
        assert [seen.get(timeout=60) for _ in range(2)] == ["first", "second"]


def test_runs_that_dagsters_own_event_log_stored_are_still_shown(tmp_path):
    with dg.DagsterInstance.local_temp(str(tmp_path)) as earlier:
        run = create_run_for_test(earlier)
        earlier.report_engine_event("kept", run)
    with open_instance(tmp_path) as instance:
        assert [event.message for event in instance.all_logs(run.run_id)] == ["kept"]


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
