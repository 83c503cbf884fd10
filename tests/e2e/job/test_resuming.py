"""A run goes on from any step, in any process, and only ever publishes what passed its checks."""

import re

import dagster as dg
import pytest

from orchestration.core.errors import OutOfTurnError, WardcastError
from orchestration.defs.definitions import site_definitions
from orchestration.steps.access import lock_site
from orchestration.steps.build import build
from orchestration.steps.running import marked_running, unfinished_run
from orchestration.steps.state import STEPS
from tests.e2e.job import failing
from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.recipes import (
    next_day_built,
    next_day_delivered,
    next_day_published,
    published_ward,
)
from tests.e2e.job.wards import day
from tests.postgres_server import ROOT
from tests.unit.scoring import invented_releases

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
OPS = {"batch": "score.batch", "score": "score.worker_1", "board": "score.board"}
HISTORY = "select admission_id, model, kind, prediction_time, revision, status from score_history"


@pytest.fixture
def instance(tmp_path):
    with dg.DagsterInstance.local_temp(str(tmp_path), {"telemetry": {"enabled": False}}) as made:
        yield made


@pytest.mark.parametrize("is_multiprocess", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_run_resumes_from_each_step(sites, instance, is_multiprocess):
    """Each step does its work and fails, and the run is re-executed from that failure."""
    site, expected = sites.copy(next_day_delivered), sites.shared(next_day_published)
    job = dg.build_reconstructable_job(
        failing.__name__,
        "job",
        reconstructable_kwargs={
            "folder": str(site.folder),
            "is_multiprocess": is_multiprocess,
        },
        reconstructor_working_directory=str(ROOT),
    )
    config = QUIET | {"ops": {"load": {"config": {"as_of": str(day(3))}}}}
    resumed, passed = None, []
    with failing.failing(site.folder):
        for step in (*STEPS, ""):
            (site.folder / failing.FAILING_STEP).write_text(step)
            with dg.execute_job(job, instance, config, reexecution_options=resumed) as result:
                passed += [event.step_key for event in result.get_step_success_events()]
                failures = result.get_step_failure_events()
            if step:
                (failure,) = failures
                assert failure.step_key == OPS.get(step, step)
                assert "Free some disk space" in failure.step_failure_data.error.message
                assert site.row("select state, as_of from data_status") == {
                    "state": "failed",
                    "as_of": day(2),
                }
                resumed = dg.ReexecutionOptions.from_failure(result.run_id, instance)

    assert result.success and passed == [OPS.get(step, step) for step in STEPS]
    assert_same(contents(site), contents(expected))
    assert sorted(map(str, site.rows(HISTORY))) == sorted(map(str, expected.rows(HISTORY)))
    # A load begins a run, so the first failure is a run of its own.
    runs = site.rows("select status, message from runs order by run_id")
    assert [run["status"] for run in runs] == ["published", "failed", "published"]
    causes = re.findall(r"Resumed after: The (\w+) step failed", runs[2]["message"])
    assert causes == ["publish", "analyse", "score", "check", "build"]

    def count(*path, name="dagster/row_count"):
        event = instance.get_latest_materialization_event(dg.AssetKey(path))
        return event.asset_materialization.metadata[name].value

    assert count("raw", "admissions") == 31
    assert count("marts", "admission_features") == 30
    assert (
        count("marts", "inpatients") == count("reporting", "ward_board", name="rows_of_run") == 29
    )
    assert count("ledger", "scores", name="rows_of_run") == site.value(
        "select count(*) from score_history where run_id = 3"
    )
    assert count("reporting", "promotions") == site.value("select count(*) from promotions")
    with pytest.raises(KeyError):
        count("reporting", "patient_timeline")


def materialise(site, *keys):
    job = site_definitions(site.folder).resolve_implicit_global_asset_job_def()
    selection = [dg.AssetKey.from_user_string(key) for key in keys]
    return job.execute_in_process(QUIET, asset_selection=selection, raise_on_error=False)


def test_one_asset_is_materialised_alone_in_its_turn(sites):
    site = sites.copy(next_day_built)
    (refusal,) = materialise(site, "reporting/ward_board").get_step_failure_events()
    assert "its check step has not passed" in refusal.step_failure_data.error.message
    assert site.value("select max(as_of) from ward_board") == day(2)

    site.run_steps(first="check", last="check")
    for key in ("ledger/scores", "ledger/bed_forecast", "reporting/ward_board"):
        assert materialise(site, key).success, key
    assert_same(contents(site), contents(sites.shared(next_day_published)))

    # What is published is not made again.
    history = site.rows("select * from score_history order by revision_id")
    assert materialise(site, "ledger/scores").success
    assert site.rows("select * from score_history order by revision_id") == history
    (built,) = materialise(site, "marts/ward_beds").get_asset_materialization_events()
    assert built.asset_key.path == ["marts", "ward_beds"]
    assert site.rows("select * from score_history order by revision_id") == history


def test_a_change_between_steps_sends_the_run_back(sites):
    site = sites.copy(next_day_built)
    site.run_steps(first="check", last="analyse")
    site.promote(invented_releases.carm_n())
    with pytest.raises(OutOfTurnError, match="its check step has not passed"):
        site.run_steps(first="publish")
    site.run_steps(first="check", last="analyse")
    site.edit_settings('population = "all_adults"', 'population = "covid"')
    with pytest.raises(OutOfTurnError, match="its build step has not passed"):
        site.run_steps(first="publish")
    site.edit_settings('population = "covid"', 'population = "all_adults"')
    assert site.cli("loads", "withdraw", 2, "--reason", "a test system's").status == 0
    with pytest.raises(OutOfTurnError, match="its build step has not passed"):
        site.run_steps(first="check")
    assert site.value("select run_id from runs where is_shown") == 1


def test_only_the_newest_run_may_go_on(sites):
    site = sites.copy(published_ward)
    first, _ = (site.run_steps(day(2), last="load") for _ in range(2))
    with pytest.raises(WardcastError, match="Another run has started"):
        build(site.site, first, print)


def test_workers_keep_every_other_writer_out(duckdb_sites):
    site = duckdb_sites.copy(published_ward)
    with lock_site(site.site, is_shared=True), marked_running(site.site):
        with lock_site(site.site, is_shared=True), marked_running(site.site):
            pass
        assert "Another wardcast command" in site.cli("suspend", "--reason", "now").err
        assert unfinished_run(site.site).is_alive
    assert unfinished_run(site.site) is None


def test_a_run_that_is_terminated_between_steps_is_shown_as_failed(duckdb_sites, instance):
    site = duckdb_sites.copy(published_ward)
    definitions = site_definitions(site.folder)
    loaded = definitions.resolve_job_def("daily").execute_in_process(
        QUIET, instance, asset_selection=[dg.AssetKey(["raw", "files"])]
    )
    assert site.value("select last_run_status from data_status") == "published"
    event = dg.DagsterEvent("PIPELINE_CANCELED", "daily")
    context = dg.build_run_status_sensor_context(
        "run_cancelled", event, instance, loaded.dagster_run
    )
    definitions.resolve_sensor_def("run_cancelled")(context)
    assert site.value("select last_run_status from data_status") == "failed"
