"""One hospital is fitted to, stays the same for ten weeks, and then grows deadlier."""

import json
from datetime import UTC, date, datetime, timedelta
from unittest import mock

import pandas as pd
import pytest

from orchestration.admin.fitting import studies
from orchestration.defs.definitions import site_definitions
from orchestration.defs.names import JOB_NAME
from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.pages.reports.morning import write_morning_report
from orchestration.steps.access import writing
from orchestration.steps.monitoring import monitor, verdicts
from orchestration.steps.monitoring.live_scores import read_scores
from orchestration.steps.scores import revisions
from orchestration.synthetic import Drift, Hospital, write_codes, write_extract
from orchestration.warehouse import connect
from scoring.fitting.options import RecalibrationOptions
from tests.e2e.alerts.receivers import Webhook
from tests.sites import SiteUnderTest
from tests.unit.scoring.invented_releases import carm_n

END = datetime(2026, 3, 20, 7, tzinfo=UTC)
FITTED, DRIFTS = END - timedelta(days=150), END - timedelta(days=75)
HOSPITAL = Hospital(2400, seed=5, end=END, days=240, drift=Drift(DRIFTS, 5))
MODELS = ("dynamic_48h", "carm_n")


def run_job(site, since, until):
    write_extract(HOSPITAL, site.input, since=since, until=until, format="parquet")
    job = site_definitions(site.folder).resolve_job_def(JOB_NAME)
    config = {
        "ops": {"load": {"config": {"as_of": until.isoformat()}}},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    checks = job.execute_in_process(config).get_asset_check_evaluations()
    return {
        "check": next(each for each in checks if each.check_name == "no_sustained_miscalibration"),
        "verdicts": site.frame("select * from calibration_status").set_index("model"),
        "ranking": site.frame("select * from discrimination_status").set_index("model"),
        "status": site.cli("status").out,
        "problems": json.loads(site.cli("status", "--json").out)["problems"],
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = SiteUnderTest.create(tmp_path_factory.mktemp("site"), None, HOSPITAL.timezone)
    write_codes(site.site.codes_file)
    site.promote(carm_n())
    site.untrained = run_job(site, None, FITTED)
    options = RecalibrationOptions(slope=True, quick=True, hold_out_from=FITTED.date())
    site.releases = [
        studies.recalibrate(site.site, model, options, lambda _: None).findings.release
        for model in MODELS
    ]
    site.promote(*site.releases)
    # No score looks ahead, so one run makes the scores of 75 daily ones. Only the flag differs.
    with mock.patch.object(revisions, "LIVE_WITHIN", pd.Timedelta(days=75)):
        site.stable = run_job(site, FITTED, DRIFTS)
        site.drifted = run_job(site, DRIFTS, END)
    return site


def test_backfilled_scores_and_mere_ranks_are_not_judged(site):
    verdicts = site.untrained["verdicts"]
    assert verdicts.loc["dynamic_48h", "state"] == "no_risks"
    assert verdicts.loc["carm_n", ["state", "observed_deaths"]].tolist() == ["too_little_data", 0]


def test_a_stable_hospital_is_left_alone(site):
    assert site.stable["verdicts"].loc[list(MODELS), "state"].tolist() == ["no_alarm"] * 2
    assert site.stable["check"].passed
    assert "The risks of" not in site.stable["status"]
    assert "fallen" not in set(site.stable["ranking"]["state"])
    assert not {"miscalibrated", "discrimination_fell"} & set(site.stable["problems"])


def test_drift_is_caught_and_the_run_still_publishes(site):
    verdicts, check = site.drifted["verdicts"].loc[list(MODELS)], site.drifted["check"]
    assert verdicts["is_miscalibrated"].all()
    assert (check.passed, check.severity.value) == (False, "WARN")
    assert site.value("select last_run_status from data_status") == "published"
    report = write_morning_report(site.site).read_text(encoding="utf-8")
    for model, message in verdicts["message"].items():
        assert f"The risks of {model} have been too low" in message
        assert message in check.description
        assert message in site.drifted["status"]
        assert message in report


def test_a_deadlier_hospital_whose_patients_rank_as_before_is_no_fall_in_discrimination(site):
    assert site.drifted["ranking"].loc["dynamic_48h", "state"] == "no_alarm"
    assert "discrimination_fell" not in site.drifted["problems"]


def test_each_alarm_fails_the_check_and_is_alerted_once_and_so_is_its_end(
    site, tmp_path, monkeypatch
):
    release = site.releases[1].release_id
    site = site.copy(tmp_path / "site")
    site.edit_settings("webhook = false", "webhook = true")

    def judge_again(change):
        with writing(site.site) as warehouse:
            for table in verdicts.VERDICT_TABLES:
                warehouse.execute(f"delete from {{ledger}}.{table} where run_id = 3")
            change(warehouse)
            refresh_reader_file(site.site, warehouse, afresh=True)

    def promoted_on(auroc):
        def change(warehouse):
            warehouse.execute(
                "update {ledger}.promotions set assessment_id = 99 where release_id = :id",
                id=release,
            )
            warehouse.execute("delete from {ledger}.assessment_figures where assessment_id = 99")
            figure = {"value": auroc, "low": auroc - 0.001, "high": auroc + 0.001}
            warehouse.insert(
                "{ledger}.assessment_figures",
                assessment_id=99,
                sample="held_out",
                measure="auroc",
                **figure,
            )
            verdicts.record_verdicts(site.site, warehouse, 3, END.replace(tzinfo=None))

        return change

    with Webhook() as hook:
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", hook.url)

        def alerts():
            assert site.cli("alerts", "check").status == site.cli("alerts", "check").status == 0
            reasons, hook.received = [each for sent in hook.reasons for each in sent], []
            return [each for each in reasons if each not in ("late", "overdue")]

        assert alerts() == ["miscalibrated"]
        judge_again(promoted_on(0.99))
        assert alerts() == ["discrimination_fell"]
        assert "The AUROC of carm_n has fallen from 0.99" in site.cli("status").out
        problems = json.loads(site.cli("status", "--json").out)["problems"]
        assert problems[-2:] == ["miscalibrated", "discrimination_fell"]
        # A failure of monitoring is no recovery of the models.
        judge_again(lambda warehouse: verdicts.record_no_verdicts(warehouse, 3, "It failed."))
        assert alerts() == ["unmonitored"]
        judge_again(promoted_on(0.6))
        assert alerts() == ["discrimination_fell_cleared", "unmonitored_cleared"]


def test_the_months_show_when_it_began(site):
    months = site.frame(
        "select * from model_performance where model = 'dynamic_48h' and is_active and is_everyone"
    ).set_index("period_start")
    before, after = months.loc[date(2025, 11, 1)], months.loc[date(2026, 2, 1)]
    assert before["observed_over_expected_low"] < 1 < before["observed_over_expected_high"]
    assert after["observed_over_expected_low"] > 1.25
    assert 0.5 < after["auroc_low"] < after["auroc"] < after["auroc_high"]


def test_a_month_that_cannot_change_is_not_worked_out_again(site):
    query = "select distinct run_id from model_performance where period_start = :month"
    assert site.value(query, month=date(2025, 10, 1)) == 2
    assert site.value(query, month=date(2025, 12, 1)) == 3


def test_months_kept_from_earlier_runs_equal_a_fresh_calculation(site):
    query = "select * exclude (run_id) from {reporting}.model_performance order by performance_key"
    with connect(site.site) as warehouse:
        kept = warehouse.read(query).to_pandas()
        warehouse.execute("begin")
        for table in monitor.TABLES:
            warehouse.execute(f"delete from {{ledger}}.{table}")
        monitor.record_monitoring(site.site, warehouse, 3, END.replace(tzinfo=None))
        fresh = warehouse.read(query).to_pandas()
        warehouse.execute("rollback")
    pd.testing.assert_frame_equal(kept, fresh)


def test_stays_from_the_training_window_are_left_out(site):
    release, period = site.releases[0], (FITTED.date(), END.date(), END.replace(tzinfo=None))
    longer = {"start": release.training_window.start, "end": date(2025, 12, 31)}
    refitted = mock.Mock(
        release_id=release.release_id, horizon_hours=48, training_window=mock.Mock(**longer)
    )
    with connect(site.site) as warehouse:
        every, unseen = (
            read_scores(site.site, warehouse, each, *period) for each in (release, refitted)
        )
    later = site.frame("select admission_id from admissions where admitted_at >= '2026-01-01'")
    wanted = every[every["admission_id"].isin(later["admission_id"])]
    assert len(every) > len(unseen) == len(wanted) > 0


def test_inputs_are_compared_with_the_first_full_month(site):
    rows = site.frame(
        "select * from input_drift where model = 'carm_n' and term = 'age' order by period_start"
    )
    rows = rows[rows["release_id"] == site.releases[1].release_id]
    baseline, last = rows[rows["admissions_recorded"] >= 100].iloc[0], rows.iloc[-1]
    assert last["baseline_period_start"] == baseline["period_start"]
    assert last["shift"] == pytest.approx(
        (last["mean_value"] - baseline["mean_value"]) / baseline["standard_deviation"]
    )
    assert not rows["has_drifted"].any()
