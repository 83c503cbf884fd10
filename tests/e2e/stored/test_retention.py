"""Old logs and reports go, and nothing else does."""

import os
import time

import dagster as dg
import pytest
from dagster._core.definitions.run_request import InstigatorType
from dagster._core.remote_origin import (
    RegisteredCodeLocationOrigin,
    RemoteInstigatorOrigin,
    RemoteRepositoryOrigin,
)
from dagster._core.scheduler import instigation

from orchestration.admin import retention
from orchestration.steps.access import writing
from orchestration.transform.dbt import DbtProject
from tests.sites import SiteUnderTest

DAY = 86400


def aged(path, days, text="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.write_text(text)
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def test_reports_go_by_their_age_and_evidence_stays(tmp_path):
    site = SiteUnderTest.create(tmp_path, None, retention={"report_days": 30})
    with writing(site.site):
        pass
    reports, docs = tmp_path / "reports", tmp_path / "data_docs"
    site.cli("report")
    page = (reports / "morning.html").read_text()
    old = [aged(docs / "run-1.html", 31), aged(reports / "2024" / "monday.html", 31, page)]
    kept = [
        aged(docs / "run-2.html", 29),
        aged(docs / "index.html", 31),
        aged(reports / "tuesday.html", 29, page),
        aged(reports / "morning.html", 31),
        aged(reports / "0001-fit-carm_n-0123456789ab.html", 999, "<title>carm_n</title>"),
    ]
    site.edit_settings("report_days = 30", 'report_days = "forever"')
    retention.prune(site.site)
    assert all(path.exists() for path in old)
    site.edit_settings('report_days = "forever"', "report_days = 30")
    retention.prune(site.site)
    assert [path for path in old + kept if path.exists()] == kept


def test_an_old_cache_goes_unless_it_is_in_use(tmp_path, monkeypatch):
    site = SiteUnderTest.create(tmp_path, None).site
    in_use = DbtProject(site).manifest_file().parent.name
    monkeypatch.delenv("WARDCAST_CACHE")
    for name, days in {in_use: 200, "old": 91, "recent": 89}.items():
        aged(aged(site.state_folder / "dbt" / name / "manifest.json", 0).parent, days)
    retention.prune(site)
    assert {path.name for path in site.state_folder.glob("dbt/*")} == {in_use, "recent"}


def test_dagster_forgets_finished_runs_with_their_logs_checks_and_ticks(tmp_path, monkeypatch):
    check = dg.AssetCheckSpec("is_heard", asset="speak")

    @dg.asset(check_specs=[check])
    def speak():
        print("A line for the compute log")
        return dg.MaterializeResult(check_results=[dg.AssetCheckResult(passed=True)])

    job = dg.Definitions([speak], jobs=[dg.define_asset_job("job")]).resolve_job_def("job")

    site = SiteUnderTest.create(tmp_path / "site", None).site
    other_site = SiteUnderTest.create(tmp_path / "other", None).site
    (home := site.state_folder / "dagster").mkdir(parents=True)
    with dg.DagsterInstance.local_temp(str(home), {"telemetry": {"enabled": False}}) as instance:
        finished = job.execute_in_process(instance=instance).run_id
        waiting = instance.create_run_for_job(job).run_id
        place = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("site"), "repository")
        state = instance.add_instigator_state(
            instigation.InstigatorState(
                RemoteInstigatorOrigin(place, "sensor"),
                InstigatorType.SENSOR,
                instigation.InstigatorStatus.RUNNING,
            )
        )
        ids = state.instigator_origin_id, state.selector_id
        status = instigation.TickStatus.SKIPPED
        instance.create_tick(
            instigation.TickData(
                ids[0], "sensor", InstigatorType.SENSOR, status, time.time(), selector_id=ids[1]
            )
        )

        def prune_after(days, site=site):
            later = time.time() + days * DAY
            with monkeypatch.context() as patch:
                patch.setattr(retention.time, "time", lambda: later)
                retention.prune(site, instance)
            files = {path.parent.name for path in home.rglob(f"{finished}*")}
            checks = instance.event_log_storage.get_asset_check_execution_history(check.key, 10)
            runs = set(instance.get_run_ids())
            assert {each.run_id for each in checks} == runs
            return runs, files, len(instance.get_ticks(*ids))

        assert prune_after(89) == ({finished, waiting}, {"runs", "storage"}, 1)
        assert prune_after(91, other_site) == prune_after(89)
        assert prune_after(91) == ({waiting}, set(), 0)


@pytest.mark.parametrize("days", ["0", "6", "7.5", "true", '"never"', "99999999999"])
def test_a_wrong_period_is_explained(tmp_path, days):
    site = SiteUnderTest.create(tmp_path, None)
    site.edit_settings("log_days = 90", f"log_days = {days}")
    outcome = site.cli("status")
    assert outcome.status == 2 and "retention.log_days: give whole days from 7" in outcome.err
