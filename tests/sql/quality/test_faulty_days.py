"""Whole runs through days of faults: what is withheld, what is said, and how it is put right."""

import html
import json
import re
from dataclasses import dataclass

import pandas as pd
import pytest

from orchestration.core.errors import BlockedError
from orchestration.steps.forecasting.marts import read_census
from orchestration.steps.quality.history import read_findings
from orchestration.warehouse import connect
from scoring.feeds.findings import start_of
from tests.e2e.alerts.receivers import Webhook
from tests.sites import SiteUnderTest
from tests.sql.quality import faults
from tests.sql.quality.hospitals import deliver, hospital, hour, morning, new_site
from tests.unit.scoring import invented_releases

HOSPITAL = hospital(60, 24, seed=102)
ODD_NAME = "<b>St Mary's</b> $ward: {raw}"
FAILURES = "select * from quality_results where not passed and run_id = :run"
HISTORY = "select * from score_history order by revision_id"
USE_CRP = {"isaric_4c", "day_4"}


def next_day(site, days_back, *spoilers):
    def spoil(tables):
        tables["ward_stays"]["ward"] = tables["ward_stays"]["ward"].replace(
            "Northfield Respiratory", ODD_NAME
        )
        for spoiler in spoilers:
            tables["observations"] = spoiler(tables["observations"], tables)
        return tables

    since = morning(days_back + 1) if days_back < 4 else None
    deliver(site, HOSPITAL, morning(days_back), since, spoil)


def silent_ward(site):
    """Drops the vital signs of those in the oddly named ward, by the last board and the moves."""

    def spoil(rows, tables):
        there = site.frame("select admission_id, ward from ward_board")
        stays = pd.concat([there, tables["ward_stays"]])
        names = stays.loc[stays["ward"] == ODD_NAME, "admission_id"]
        return rows[~(rows["admission_id"].isin(names) & rows["available_at"].isna())]

    return spoil


@dataclass
class Story:
    site: SiteUnderTest
    before: SiteUnderTest
    history: list


@pytest.fixture(scope="module")
def story(new_warehouse, postgres, tmp_path_factory):
    """Run 1 is sound. CRP shifts from run 2 on, when a ward is silent for a day."""
    site = new_site(tmp_path_factory.mktemp("story"), new_warehouse())
    site.promote(invented_releases.day_4(), invented_releases.carm_n())
    next_day(site, 4)
    site.run(morning(4))
    before = site.copy(tmp_path_factory.mktemp("before") / "site", postgres)
    next_day(site, 3, faults.scaled("crp", 0.1), silent_ward(site))
    site.run(morning(3))
    history = site.rows(HISTORY)
    for days_back in (2, 1, 0):
        next_day(site, days_back, faults.scaled("crp", 0.1))
    site.run(morning(0))
    return Story(site, before, history)


@pytest.fixture
def sound(story, engine, tmp_path):
    if engine != "duckdb":
        pytest.skip("one engine is enough, since the same code judges the same profile")
    return story.before.copy(tmp_path / "site")


def failures(site, run):
    return {(row["check_name"], row["subject"]): row for row in site.rows(FAILURES, run=run)}


def test_each_finding_says_what_since_when_and_what_to_do(story):
    assert not failures(story.site, 1)
    found = failures(story.site, 2)
    crp, ward = found["levels_steady", "crp"], found["wards_reporting", "vital_signs"]
    assert (crp["severity"], crp["category"]) == ("withhold", "plausibility")
    assert abs(crp["since"] - start_of(hour(morning(4)))) < pd.Timedelta(hours=18)
    assert re.match(r"Values of crp moved to 0\.[01]\d* times .*, since 2025-05-2", crp["message"])
    assert f"wardcast quality accept {crp['finding']}" in crp["message"]
    assert f" in {ODD_NAME}, " in ward["message"]
    assert crp["finding"] in story.site.cli("status").out
    assert f"{crp['finding']} (going on)" in story.site.cli("quality", "list").out


def test_a_shifted_test_withholds_the_scores_that_use_it_and_no_others(story):
    scores = story.site.frame(
        "select scores.*, features.isaric_crp, features.admitted_at from scores"
        " inner join marts.admission_features as features using (admission_id)"
    )
    shifted = scores[scores["reason"].str.contains("crp had shifted", na=False)]
    assert set(shifted["model"]) == USE_CRP
    assert set(shifted["status"]) == {"withheld"}
    assert shifted[["risk", "points", "linear_predictor"]].isna().all(axis=None)
    since = failures(story.site, 3)["levels_steady", "crp"]["since"]
    assert (shifted["prediction_time"] >= since - pd.Timedelta(hours=24)).all()

    late = scores[scores["model"].isin(USE_CRP) & (scores["prediction_time"] > morning(4))]
    assert "scored" not in set(late.loc[late["isaric_crp"].notna(), "status"])
    assert not story.site.rows(
        "select 1 from score_inputs where revision_id in"
        " (select revision_id from scores where status = 'withheld')"
    )


def test_a_silent_ward_withholds_its_own_patients_until_their_windows_are_whole(story):
    boards = story.site.frame("select * from ward_board_history")
    silent, later = (boards[boards["run_id"] == run] for run in (2, 3))
    there = silent[silent["ward"] == ODD_NAME]
    assert len(there) > 5
    assert set(there["news2_status"]) == {"withheld"}
    elsewhere = silent[silent["hospital"] == faults.SMALLER_HOSPITAL]
    assert "withheld" not in {*elsewhere["news2_status"], *elsewhere["dynamic_48h_status"]}
    assert "withheld" not in {*later["news2_status"], *later["dynamic_48h_status"]}

    last = story.site.frame(
        "select model, max(prediction_time) as time from scores"
        " where kind = 'landmark' and status = 'withheld' group by model"
    ).set_index("model")["time"]
    hours = (last - start_of(hour(morning(3)))) / pd.Timedelta(hours=1)
    assert 0 < hours["news2"] < 13 + 4
    assert 24 < hours["dynamic_48h"] < 49 + 4


def test_a_fault_rescores_few_and_rewrites_nothing(story):
    assert story.site.rows(HISTORY)[: len(story.history)] == story.history
    scored = story.site.frame("select admissions_scored from runs order by run_id")
    assert scored["admissions_scored"][1] < 0.7 * scored["admissions_scored"][0]


def test_an_accepted_change_gives_the_scores_back_and_one_build_agrees(story, postgres, tmp_path):
    site = story.site.copy(tmp_path / "site", postgres)
    name = failures(site, 3)["levels_steady", "crp"]["finding"]
    assert site.cli("quality", "accept", name, "--reason", " ").status == 2
    assert site.cli("quality", "accept", name, "crp", "--reason", "New assay").status == 2
    assert not site.rows("select * from quality_acceptances")
    assert site.cli("quality", "accept", name, "--reason", "New assay").status == 0
    assert "already" in site.cli("quality", "accept", name, "--reason", "Again").err
    site.run(morning(0))

    assert ("levels_steady", "crp") not in failures(site, 4)
    assert not site.rows("select 1 from scores where reason like '%crp had shifted%'")
    assert site.rows("select 1 from scores where run_id = 4 and status = 'scored' and revision > 1")
    assert site.rows("select 1 from scores where kind = 'landmark' and status = 'withheld'")
    assert site.value("select reason from quality_acceptances") == "New assay"
    assert "New assay" in site.cli("quality", "list").out

    assert site.run(morning(0), full_refresh=True).counts["revisions_added"] == 0
    with connect(site.site) as warehouse:
        daily, accepted, whole = (read_findings(warehouse, run) for run in (3, 4, 5))
    assert accepted == whole
    wards = [finding for finding in whole if finding.feed != "crp"]
    assert wards
    assert wards == [finding for finding in daily if finding.feed != "crp"]


def test_data_docs_hold_the_findings_as_text_and_nothing_else(story):
    folder = story.site.folder / "data_docs"
    page = (folder / "run-2.html").read_text(encoding="utf-8")
    for failure in failures(story.site, 2).values():
        assert html.unescape(page).count(failure["message"]) == 2
    assert "<b>St Mary" not in page
    assert not re.search(r"https?:|<script|\b[AP]\d{7}\b", page)
    assert (folder / "index.html").read_bytes() == (folder / "run-3.html").read_bytes()


def test_a_missing_test_is_not_scored_as_not_recorded_and_comes_back_when_sent(sound):
    next_day(sound, 3, faults.dropped("wcc"))
    sound.run(morning(3))
    board = sound.frame("select * from ward_board where dynamic_48h_status != 'not_eligible'")
    assert set(board["dynamic_48h_reason"]) == {"wcc was missing from the feed"}
    assert "withheld" not in set(board["news2_status"])

    next_day(sound, 3)
    sound.run(morning(3))
    assert not failures(sound, 3)
    assert not sound.rows("select 1 from scores where status = 'withheld'")


def test_half_a_file_blocks_the_run_until_it_is_accepted(sound):
    next_day(sound, 3, faults.first_half("arrived"))
    with pytest.raises(BlockedError, match="Vital signs fell to"):
        sound.run(morning(3))
    name = failures(sound, 2)["vital_signs_complete", "vital_signs"]["finding"]
    assert sound.cli("quality", "accept", name, "--reason", "Paper charts overnight").status == 0
    sound.run(morning(3))
    assert sound.value("select run_id from runs where is_shown") == 3


def test_bad_rows_are_reported_by_kind_and_a_lost_row_blocks_the_run(sound):
    def spoil(rows, tables):
        tenth = rows.reset_index(drop=True).index % 10
        return rows.assign(
            patient_id=rows["patient_id"].mask(tenth == 0),
            admission_id=rows["admission_id"].mask(tenth == 1, "unknown"),
            observed_at=rows["observed_at"].mask(tenth == 2, pd.Timestamp("2162-01-01")),
            code=rows["code"].mask(tenth == 3, "new"),
        )

    next_day(sound, 3, spoil)
    with connect(sound.site) as warehouse:
        warehouse.execute("delete from {raw}.wards where _line = 3")
    with pytest.raises(BlockedError, match="account of wards has 1 rows fewer than were read"):
        sound.run(morning(3))
    found = failures(sound, 2)
    for check, reason in {
        "keys_valid": "missing_id",
        "references_found": "admission_not_found",
        "times_in_order": "future_time",
        "values_readable": "unknown_code",
    }.items():
        assert f"mostly for {reason}" in found[check, "observations"]["message"]
        assert found[check, "observations"]["observed"] == pytest.approx(0.1, abs=0.02)


def test_withheld_scores_fail_the_check(story):
    document = json.loads(story.site.cli("status", "--json").out)
    assert "withheld" in document["problems"]
    patients = story.site.value(
        "select count(*) from ward_board where 'withheld' in (dynamic_48h_status, carm_n_status,"
        " carm_nb_status, day_4_status, news2_status, isaric_4c_status)"
    )
    assert f"Problem: Scores are withheld for {patients} of " in story.site.cli("status").out


def test_withheld_scores_are_alerted_once_for_each_cause_and_so_is_their_return(sound, monkeypatch):
    sound.edit_settings("webhook = false", "webhook = true")
    with Webhook() as hook:
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", hook.url)

        def alerts_of_run(days_back):
            assert sound.cli("run", "--as-of", morning(days_back)).status == 0
            assert sound.cli("alerts", "check").status == 0
            reasons, hook.received = [each for sent in hook.reasons for each in sent], []
            return [each for each in reasons if each.startswith("withheld")]

        next_day(sound, 3, faults.scaled("spo2", 0.01))
        assert alerts_of_run(3) == ["withheld"]
        assert sound.cli("alerts", "acknowledge", "withheld").status == 0
        assert "Acknowledged: Scores are withheld" in sound.cli("status").out
        assert "withheld" not in sound.cli("status", "--check").out

        next_day(sound, 2, faults.scaled("spo2", 0.01), faults.scaled("wcc", 10))
        assert alerts_of_run(2) == ["withheld"]
        assert "scores are withheld" in sound.cli("status", "--check").out

        for path in sound.input.iterdir():
            path.unlink()
        deliver(sound, HOSPITAL, morning(2), morning(4))
        assert alerts_of_run(2) == ["withheld_cleared"]


@pytest.mark.parametrize("hours", [-5, 5])
def test_a_shifted_clock_withholds_the_scores_that_it_makes_wrong(sound, hours):
    next_day(sound, 3, faults.shifted(hours, "observed_at", "available_at"))
    sound.run(morning(3))
    found = failures(sound, 2)["clocks_steady", "vital_sign_times"]
    assert (found["severity"], f"{hours:+} hours" in found["message"]) == ("withhold", True)
    board = sound.frame("select * from ward_board where news2_status != 'not_eligible'")
    assert set(board["news2_status"]) == {"withheld"}
    assert set(board["dynamic_48h_status"]) - {"not_eligible"} == {"withheld"}
    assert "low" not in set(board["priority"])
    earlier = "select status from scores where prediction_time < :time"
    assert {"status": "withheld"} not in sound.rows(earlier, time=morning(5))


def test_shifted_sampling_times_leave_news2_alone(sound):
    next_day(sound, 3, faults.sampled_early)
    sound.run(morning(3))
    board = sound.frame("select * from ward_board where dynamic_48h_status != 'not_eligible'")
    assert board["dynamic_48h_reason"].str.startswith("sampling_times had shifted").all()
    assert "withheld" not in set(board["news2_status"])


def test_the_forecast_reads_no_withheld_value(sound):
    next_day(sound, 3, faults.scaled("spo2", 0.01))
    sound.run(morning(3))
    with connect(sound.site) as warehouse:
        states = read_census(sound.site, warehouse, 2, start_of(hour(morning(3))), days=0)[0].states
    landmarks = sound.frame(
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


def test_a_suspension_is_alerted_once_without_its_reason(sound, monkeypatch):
    sound.edit_settings("webhook = false", "webhook = true")
    with Webhook() as hook:
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", hook.url)

        def alerts():
            assert sound.cli("alerts", "check").status == 0
            assert "Jane" not in str(hook.received)
            reasons, hook.received = [each for sent in hook.reasons for each in sent], []
            return [each for each in reasons if each not in ("late", "overdue")]

        assert sound.cli("suspend", "news2", "--reason", "Wrong for Jane Doe").status == 0
        assert (alerts(), alerts()) == (["suspended"], [])
        document = sound.cli("status", "--json").out
        assert "suspended" in json.loads(document)["problems"]
        assert "Jane" not in document
        assert "Wrong for Jane Doe" in sound.cli("status").out
        next_day(sound, 3)
        sound.run(morning(3))
        assert [each for each in alerts() if each != "recovered"] == []
        assert sound.cli("resume").status == 0
        assert alerts() == ["suspended_cleared"]
        assert sound.cli("loads", "withdraw", 2, "--reason", "Jane's file").status == 0
        assert alerts() == ["taken_down"]
