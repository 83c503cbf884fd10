"""Whole runs through days of faults: what is withheld, what is said, and how it is put right."""

import html
import json
import re

import pandas as pd
import pytest

from orchestration.core.errors import BlockedError
from orchestration.steps.forecasting.marts import read_census
from orchestration.steps.quality.history import read_findings
from orchestration.warehouse import connect
from scoring.feeds.findings import start_of
from tests.e2e.alerts.receivers import Webhook
from tests.sql.quality import days, faults
from tests.sql.quality.days import HISTORY, HOSPITAL, ODD_NAME, failures, next_day
from tests.sql.quality.hospitals import deliver, hour, morning

USE_CRP = {"isaric_4c", "day_4"}


@pytest.fixture
def story(sites):
    return sites.shared(days.three_runs)


@pytest.fixture
def sound(duckdb_sites):
    """One engine is enough, since the same code judges the same profile."""
    return duckdb_sites.copy(days.sound)


def test_each_finding_says_what_since_when_and_what_to_do(story):
    assert not failures(story, 1)
    found = failures(story, 2)
    crp, ward = found["levels_steady", "crp"], found["wards_reporting", "vital_signs"]
    assert (crp["severity"], crp["category"]) == ("withhold", "plausibility")
    assert abs(crp["since"] - start_of(hour(morning(4)))) < pd.Timedelta(hours=18)
    assert re.match(r"Values of crp moved to 0\.[01]\d* times .*, since 2025-05-2", crp["message"])
    assert f"wardcast quality accept {crp['finding']}" in crp["message"]
    assert f" in {ODD_NAME}, " in ward["message"]
    assert crp["finding"] in story.cli("status").out
    report = (story.folder / "reports/morning.html").read_text(encoding="utf-8")
    assert report.count(crp["finding"]) == 1
    assert f"{crp['finding']} (going on)" in story.cli("quality", "list").out


def test_a_shifted_test_withholds_the_scores_that_use_it_and_no_others(story):
    scores = story.frame(
        "select scores.*, features.isaric_crp, features.admitted_at from scores"
        " inner join marts.admission_features as features using (admission_id)"
    )
    shifted = scores[scores["reason"].str.contains("crp had shifted", na=False)]
    assert set(shifted["model"]) == USE_CRP
    assert set(shifted["status"]) == {"withheld"}
    assert shifted[["risk", "points", "linear_predictor"]].isna().all(axis=None)
    since = failures(story, 3)["levels_steady", "crp"]["since"]
    assert (shifted["prediction_time"] >= since - pd.Timedelta(hours=24)).all()

    late = scores[scores["model"].isin(USE_CRP) & (scores["prediction_time"] > morning(4))]
    assert "scored" not in set(late.loc[late["isaric_crp"].notna(), "status"])
    assert not story.rows(
        "select 1 from score_inputs where revision_id in"
        " (select revision_id from scores where status = 'withheld')"
    )


def test_a_silent_ward_withholds_its_own_patients_until_their_windows_are_whole(story):
    boards = story.frame("select * from ward_board_history")
    silent, later = (boards[boards["run_id"] == run] for run in (2, 3))
    there = silent[silent["ward"] == ODD_NAME]
    assert len(there) > 5
    assert set(there["news2_status"]) == {"withheld"}
    elsewhere = silent[silent["hospital"] == faults.SMALLER_HOSPITAL]
    assert "withheld" not in {*elsewhere["news2_status"], *elsewhere["dynamic_48h_status"]}
    assert "withheld" not in {*later["news2_status"], *later["dynamic_48h_status"]}

    last = story.frame(
        "select model, max(prediction_time) as time from scores"
        " where kind = 'landmark' and status = 'withheld' group by model"
    ).set_index("model")["time"]
    hours = (last - start_of(hour(morning(3)))) / pd.Timedelta(hours=1)
    assert 0 < hours["news2"] < 13 + 4
    assert 24 < hours["dynamic_48h"] < 49 + 4


def test_a_fault_rescores_few_and_rewrites_nothing(story):
    assert story.rows(HISTORY)[: len(story.history)] == story.history
    scored = story.frame("select admissions_scored from runs order by run_id")
    assert scored["admissions_scored"][1] < 0.7 * scored["admissions_scored"][0]


def test_an_accepted_change_gives_the_scores_back_and_one_build_agrees(sites, story):
    site = sites.copy(days.third_build)
    name = failures(site, 2)["levels_steady", "crp"]["finding"]
    assert site.cli("quality", "accept", name, "--reason", " ").status == 2
    assert site.cli("quality", "accept", name, "crp", "--reason", "New assay").status == 2
    assert not site.rows("select * from quality_acceptances")
    assert site.cli("quality", "accept", name, "--reason", "New assay").status == 0
    assert "already" in site.cli("quality", "accept", name, "--reason", "Again").err
    site.run_steps(first="check")

    assert ("levels_steady", "crp") not in failures(site, 3)
    assert not site.rows("select 1 from scores where reason like '%crp had shifted%'")
    assert site.rows("select 1 from scores where run_id = 3 and status = 'scored' and revision > 1")
    assert site.rows("select 1 from scores where kind = 'landmark' and status = 'withheld'")
    assert site.value("select reason from quality_acceptances") == "New assay"
    assert "New assay" in site.cli("quality", "list").out

    site.run_steps(morning(0), full_refresh=True)
    assert site.value("select revisions_added from runs where run_id = 4") == 0
    with connect(site.site) as warehouse:
        accepted, whole = (read_findings(warehouse, run) for run in (3, 4))
    with connect(story.site) as warehouse:
        daily = read_findings(warehouse, 3)
    assert accepted == whole
    wards = [finding for finding in whole if finding.feed != "crp"]
    assert wards
    assert wards == [finding for finding in daily if finding.feed != "crp"]


def test_data_docs_hold_the_findings_as_text_and_nothing_else(story):
    folder = story.folder / "data_docs"
    page = (folder / "run-2.html").read_text(encoding="utf-8")
    found = failures(story, 2)
    for key in [("levels_steady", "crp"), ("wards_reporting", "vital_signs")]:
        assert html.unescape(page).count(found[key]["message"].partition(". ")[0]) == 1
    assert all(failure["finding"] in page for failure in found.values())
    assert "<b>St Mary" not in page
    assert not re.search(r"https?:|<script|\b[AP]\d{7}\b", page)
    assert (folder / "index.html").read_bytes() == (folder / "run-3.html").read_bytes()


def test_a_missing_test_is_not_scored_as_not_recorded_and_comes_back_when_sent(sound):
    """Shifted sampling times share the day. Neither fault touches NEWS2."""
    next_day(sound, 3, faults.dropped("wcc"), faults.sampled_early)
    sound.run_steps(morning(3))
    board = sound.frame("select * from ward_board where dynamic_48h_status != 'not_eligible'")
    assert set(board["dynamic_48h_reason"]) == {
        "sampling_times had shifted by hours, as with a wrong clock; wcc was missing from the feed"
    }
    assert "withheld" not in set(board["news2_status"])

    assert sound.cli("loads", "withdraw", 2, "--reason", "Wrong times").status == 0
    next_day(sound, 3)
    sound.run_steps(morning(3))
    assert not failures(sound, 3)
    assert not sound.rows("select 1 from scores where status = 'withheld'")


def test_an_outage_is_told_once_and_accepted_by_one_name(sound):
    for days_back in (3, 2):
        next_day(sound, days_back, lambda rows, tables: rows[:0])
    with pytest.raises(BlockedError) as blocked:
        sound.run_steps(morning(2))
    findings = set(sound.frame("select finding from quality_results")["finding"].dropna())
    assert len(findings) > 10
    assert ("vital_signs_fresh", "observations") in failures(sound, 2)
    page = (sound.folder / "data_docs/index.html").read_text(encoding="utf-8")
    assert page.count("<li>") == 1
    for text in (str(blocked.value), sound.cli("status").out, page):
        assert text.count("wardcast quality accept") == text.count("Vital signs are stale") == 1
        assert "heart_rate" in text and "sodium" in text

    (group,) = re.findall(r"accept (group-\w+)", page)
    listing = sound.cli("quality", "list").out
    assert all(name in listing for name in {group, *findings})
    assert sound.cli("quality", "accept", min(findings), group, "--reason", "Closed").status == 0
    assert sorted(sound.frame("select * from quality_acceptances")["finding"]) == sorted(findings)
    assert "already" in sound.cli("quality", "accept", group, "--reason", "Again").err


def half_a_bad_file(sites):
    def spoil(rows, tables):
        tenth = rows.reset_index(drop=True).index % 10
        return rows.assign(
            patient_id=rows["patient_id"].mask(tenth == 0),
            admission_id=rows["admission_id"].mask(tenth == 1, "unknown"),
            observed_at=rows["observed_at"].mask(tenth == 2, pd.Timestamp("2162-01-01")),
            code=rows["code"].mask(tenth == 3, "new"),
        )

    site = sites.copy(days.sound)
    next_day(site, 3, faults.first_half("arrived"), spoil)
    site.run_steps(morning(3), last="build")
    return site


def test_half_a_file_blocks_the_run_until_it_is_accepted(duckdb_sites):
    site = duckdb_sites.copy(half_a_bad_file)
    with pytest.raises(BlockedError, match="Vital signs fell to"):
        site.run_steps(first="check")
    name = failures(site, 2)["vital_signs_complete", "vital_signs"]["finding"]
    assert site.cli("quality", "accept", name, "--reason", "Paper charts overnight").status == 0
    site.run_steps(first="check")
    assert site.value("select run_id from runs where is_shown") == 2


def test_bad_rows_are_reported_by_kind_and_a_lost_row_blocks_the_run(duckdb_sites):
    site = duckdb_sites.copy(half_a_bad_file)
    with connect(site.site) as warehouse:
        warehouse.execute(
            "update {marts}.row_counts set row_count = row_count - 1"
            " where table_name = 'wards' and disposition = 'used'"
        )
    with pytest.raises(BlockedError, match="account of wards has 1 rows fewer than were read"):
        site.run_steps(first="check")
    found = failures(site, 2)
    for check, reason in {
        "keys_valid": "missing_id",
        "references_found": "admission_not_found",
        "times_in_order": "future_time",
        "values_readable": "unknown_code",
    }.items():
        assert f"mostly for {reason}" in found[check, "observations"]["message"]
        assert found[check, "observations"]["observed"] == pytest.approx(0.1, abs=0.02)


def test_withheld_scores_fail_the_check(story):
    document = json.loads(story.cli("status", "--json").out)
    assert "withheld" in document["problems"]
    patients = story.value(
        "select count(*) from ward_board where 'withheld' in (dynamic_48h_status, carm_n_status,"
        " carm_nb_status, day_4_status, news2_status, isaric_4c_status)"
    )
    assert f"Problem: Scores are withheld for {patients} of " in story.cli("status").out


def test_withheld_scores_are_alerted_once_for_each_cause_and_so_is_their_return(
    duckdb_sites, monkeypatch
):
    site = duckdb_sites.copy(days.spo2_as_fraction)
    site.edit_settings("webhook = false", "webhook = true")
    with Webhook() as hook:
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", hook.url)

        def alerts():
            assert [site.cli("alerts", "check").status for _ in range(2)] == [0, 0]
            reasons, hook.received = [each for sent in hook.reasons for each in sent], []
            return [each for each in reasons if each.startswith("withheld")]

        assert alerts() == ["withheld"]
        assert site.cli("alerts", "acknowledge", "withheld").status == 0
        assert "Acknowledged: Scores are withheld" in site.cli("status").out
        assert "withheld" not in site.cli("status", "--check").out

        next_day(site, 2, faults.scaled("spo2", 0.01), faults.scaled("wcc", 10))
        site.run_steps(morning(2))
        assert alerts() == ["withheld"]
        assert "scores are withheld" in site.cli("status", "--check").out

        for path in site.input.iterdir():
            path.unlink()
        deliver(site, HOSPITAL, morning(2), morning(4))
        site.run_steps(morning(2))
        assert alerts() == ["withheld_cleared"]


@pytest.mark.parametrize("hours", [-5, pytest.param(5, marks=pytest.mark.slow)])
def test_a_shifted_clock_withholds_the_scores_that_it_makes_wrong(sound, hours):
    next_day(sound, 3, faults.shifted(hours, "observed_at", "available_at"))
    sound.run_steps(morning(3))
    found = failures(sound, 2)["clocks_steady", "vital_sign_times"]
    assert (found["severity"], f"{hours:+} hours" in found["message"]) == ("withhold", True)
    board = sound.frame("select * from ward_board where news2_status != 'not_eligible'")
    assert set(board["news2_status"]) == {"withheld"}
    assert set(board["dynamic_48h_status"]) - {"not_eligible"} == {"withheld"}
    assert "low" not in set(board["priority"])
    earlier = "select status from scores where prediction_time < :time"
    assert {"status": "withheld"} not in sound.rows(earlier, time=morning(5))


def test_the_forecast_reads_no_withheld_value(duckdb_sites):
    site = duckdb_sites.shared(days.spo2_as_fraction)
    with connect(site.site) as warehouse:
        states = read_census(site.site, warehouse, 2, start_of(hour(morning(3))), days=0)[0].states
    landmarks = site.frame(
        "select admission_id, prediction_time, status, news2 as charted from scores"
        " inner join marts.landmark_features using (admission_id, kind, prediction_time)"
        " where model = 'news2' and kind = 'landmark' order by prediction_time"
    )
    is_sound = landmarks["status"] != "withheld"
    last_sound = landmarks[is_sound].drop_duplicates("admission_id", keep="last")
    read = landmarks[~is_sound].merge(states)
    expected = read["admission_id"].map(last_sound.set_index("admission_id")["charted"])
    assert (read["charted"] > expected).sum() > 20
    assert read["news2"].fillna(-1).tolist() == expected.fillna(-1).tolist()


def test_a_suspension_is_alerted_once_without_its_reason(duckdb_sites, monkeypatch):
    site = duckdb_sites.copy(days.third_build)
    site.edit_settings("webhook = false", "webhook = true")
    with Webhook() as hook:
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", hook.url)

        def alerts():
            assert site.cli("alerts", "check").status == 0
            assert "Jane" not in str(hook.received)
            reasons, hook.received = [each for sent in hook.reasons for each in sent], []
            return [each for each in reasons if each not in ("late", "overdue", "withheld")]

        assert site.cli("suspend", "news2", "--reason", "Wrong for Jane Doe").status == 0
        assert (alerts(), alerts()) == (["suspended"], [])
        document = site.cli("status", "--json").out
        assert "suspended" in json.loads(document)["problems"]
        assert "Jane" not in document
        assert "Wrong for Jane Doe" in site.cli("status").out
        site.run_steps(first="check")
        assert [each for each in alerts() if each != "recovered"] == []
        assert site.cli("resume").status == 0
        assert alerts() == ["suspended_cleared"]
        assert site.cli("loads", "withdraw", 2, "--reason", "Jane's file").status == 0
        assert alerts() == ["taken_down"]
