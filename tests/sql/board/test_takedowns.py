"""A suspension, a rollback and a withdrawn load each reach readers at once, with no run."""

import pytest

from orchestration.core.errors import BlockedError
from orchestration.pages.reports.morning import REPORT_FILE
from orchestration.steps.publish import record_failure
from tests.e2e.job.wards import observation
from tests.sql.board import story
from tests.sql.board.story import SCRIPT, october

HISTORY = "select * from score_history order by revision_id"
BOARD = "select * from ward_board_history where run_id = 3 order by admission_id"
TOTALS = "select * from ward_summary where is_shown order by ward_name"


@pytest.fixture
def site(week_to_change):
    return week_to_change


def board(site):
    return {row["admission_id"]: row for row in site.rows("select * from ward_board")}


def report(site):
    return (site.folder / REPORT_FILE).read_text(encoding="utf-8")


def test_a_suspension_takes_one_model_down_and_resuming_puts_all_back(site, week):
    assert site.cli("suspend", "dynamic_48h", "--reason", " ").status == 2
    assert site.cli("suspend", "dynamic_48h", "--reason", SCRIPT).status == 0
    assert "already suspended" in site.cli("suspend", "dynamic_48h", "--reason", "Again").err

    rows = board(site)
    gone = ["risk", "linear_predictor", "rank", "trend", "risk_change", "drivers"]
    assert {row[f"dynamic_48h_{name}"] for row in rows.values() for name in gone} == {None}
    assert rows["A1001"]["doubts"] == "48-hour risk withheld: the model is suspended"
    assert (rows["A1001"]["priority"], rows["A1001"]["is_getting_sicker"]) == (
        "partly_scored",
        False,
    )
    assert (rows["news2_high"]["priority"], rows["news2_high"]["sort_order"]) == ("high", 1)
    assert rows["fit"]["admission_risk"] == board(week)["fit"]["admission_risk"] > 0
    assert "low" not in {row["priority"] for row in rows.values()}
    assert not site.rows("select * from discharge_review")
    assert site.row(
        "select high_priority, risk_rising, risk_low from ward_summary"
        " where is_shown and ward = 'Ash'"
    ) == {"high_priority": None, "risk_rising": None, "risk_low": 0}
    assert "taken down" in site.value("select warning from data_status")
    page = report(site)
    assert "48-hour risk: suspended" in page and "&lt;script&gt;" in page
    assert "13.8%" not in page and "13.8%" in report(week)
    assert "13.7" not in site.cli("explain", "A1001").out
    assert site.rows(HISTORY) == week.rows(HISTORY)

    assert "not suspended" in site.cli("resume", "day_4").err
    assert site.cli("resume").status == 0
    assert (site.rows(BOARD), site.rows(TOTALS)) == (week.rows(BOARD), week.rows(TOTALS))
    assert "13.8%" in report(site) and "taken down" not in report(site)
    record = site.rows("select action, reason, is_in_force from suspensions order by suspension_id")
    assert [tuple(row.values()) for row in record] == [
        *(("suspend", SCRIPT, False), ("resume", None, False))
    ]


def test_a_suspension_of_everything_outlasts_a_run(sites):
    site = sites.copy(story.built_again)
    assert site.cli("suspend", "--reason", "Wrong hospital's extract").status == 0
    site.run_steps(first="check")
    rows = board(site)
    assert {row["run_id"] for row in rows.values()} == {4}
    figures = ["dynamic_48h_risk", "admission_risk", "day_4_risk", "news2_points", "news2_shown"]
    assert {row[name] for row in rows.values() for name in figures} == {None}
    assert {row["priority"] for row in rows.values()} == {"no_scores", "end_of_life", "not_covered"}
    assert "Every score: suspended" in report(site) and "Last 7 days" not in report(site)

    assert site.cli("resume", "news2").status == 0
    row = board(site)["news2_high"]
    assert (row["news2_shown"], row["priority"], row["dynamic_48h_risk"]) == (8, "high", None)


def test_a_rollback_takes_its_releases_risks_off_the_board(sites, week):
    site = sites.copy(story.built_again)
    assert site.cli("releases", "rollback", "day_4", "--reason", "Poor in March").status == 0
    # At once, and after a run at the same as-of time, which the release still covers.
    for run_id in (3, 4):
        if run_id == 4:
            site.run_steps(first="check")
        assert site.value("select run_id from takedowns") == run_id
        rows = board(site)
        assert {row["day_4_risk"] for row in rows.values()} == {None}
        assert (rows["fit"]["priority"], rows["fit"]["review_status"]) == ("low", "unranked")
        assert rows["fit"]["review_reason"] == "its release was rolled back"
        assert "Day-4 risk: the model was rolled back" in report(site)
        assert site.rows(HISTORY) == week.rows(HISTORY)
    assert site.cli("releases", "promote", story.DAY_4.release_id, "--accept", "A slip").status == 0
    assert board(site)["fit"]["review_rank"] == 1
    assert not site.rows("select * from takedowns")


def test_withdrawn_beds_and_end_of_life_care_leave_the_board(site):
    tables = ["--table", "wards", "--table", "interventions"]
    assert site.cli("loads", "withdraw", 1, *tables, "--reason", "Last year's").status == 0
    rows = board(site)
    assert (rows["dying"]["priority"], rows["fit"]["priority"]) == ("no_scores", "low")
    assert site.value("select count(free_beds) from ward_summary where is_shown") == 0


def test_a_withdrawn_load_takes_down_the_scores_made_from_it(site):
    noon, wrong = october(26, 12), story.risk(30)
    site.deliver(observations=[observation("fit", "urea", 30, october(26, 11), unit="mmol/L")])
    site.run_steps(noon)
    before, history = board(site), site.rows(HISTORY)
    assert before["fit"]["dynamic_48h_risk"] == pytest.approx(wrong)

    # The next run stops, and is resumed from its build after the withdrawal.
    next_run = site.run_steps(october(26, 13), last="load")
    assert site.cli("loads", "withdraw", 4, "--reason", "Another patient's result").status == 0
    record_failure(site.site, next_run, BlockedError("Stale."))
    rows = board(site)
    assert (rows["fit"]["priority"], rows["fit"]["dynamic_48h_risk"]) == ("no_scores", None)
    assert "a load with this patient's data was withdrawn" in rows["fit"]["doubts"]
    assert rows["A1001"]["dynamic_48h_risk"] == before["A1001"]["dynamic_48h_risk"] > 0
    assert {
        row["status"] for row in site.rows("select status from bed_forecast where is_shown")
    } == {"withheld"}
    assert f"{wrong:.1%}" not in report(site) and "Input was withdrawn" in report(site)
    assert site.rows(HISTORY) == history

    site.run_steps(first="build")
    assert board(site)["fit"]["dynamic_48h_risk"] == pytest.approx(story.risk(5))
    assert not site.rows("select * from takedowns")
    marked = site.rows(
        "select kind, prediction_time, reason, risk from scores"
        " where admission_id = 'fit' and model = 'dynamic_48h' and status != 'scored'"
        " and prediction_time > '2025-10-26'"
    )
    assert [tuple(row.values()) for row in marked] == [
        ("current", noon.replace(tzinfo=None), "made from a load that has been withdrawn", None)
    ]


def test_behind_a_sites_own_sql_a_withdrawal_takes_down_every_patient(site):
    """Its joins may carry a row to patients whom the row does not name."""
    (site.folder / "models").mkdir()
    (site.folder / "models/site__observations.sql").write_text("select 1")
    withdrawn = site.cli("loads", "withdraw", 3, "--reason", "A test system's")
    assert withdrawn.status == 0, withdrawn.err
    assert site.value("select count(news2_points) from ward_board") == 0
