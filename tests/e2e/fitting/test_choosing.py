"""Shadow releases, the as-of scores in a validation, and `wardcast thresholds`."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from sklearn.metrics import roc_auc_score

from orchestration.ledger.views import reporting_views
from orchestration.steps.access import writing
from orchestration.synthetic import Hospital, write_codes, write_extract
from tests.unit.scoring import invented_releases as invented

HOSPITAL = Hospital(2500, seed=5, end=datetime(2025, 3, 1, 6, tzinfo=UTC), days=30)
AS_OF = [HOSPITAL.end - timedelta(days=days) for days in (12, 9, 6, 3)]
IN_USE, CANDIDATE = invented.dynamic_48h(), invented.trees("dynamic_48h")
ADMISSION = invented.carm_n()


def imported(site, release):
    (file := site.folder / "release.json").write_text(release.to_json())
    assert site.cli("releases", "import", file).status == 0
    file.unlink()
    return release.release_id


def shadowed(sites):
    site = sites.new(timezone=HOSPITAL.timezone)
    write_codes(site.site.codes_file)
    write_extract(HOSPITAL, site.input, until=HOSPITAL.end, format="parquet")
    site.promote(IN_USE, ADMISSION)
    assert "is in shadow" in site.cli("releases", "shadow", imported(site, CANDIDATE)).out
    for as_of in AS_OF:
        site.run_steps(as_of)
    return site


@pytest.fixture
def site(sites):
    return sites.shared(shadowed)


def test_no_other_view_shows_a_shadow_score(site):
    assert site.value("select count(risk) from shadow_scores") > 1000
    for view in reporting_views():
        columns = site.frame(f"select * from {view.name} limit 0").columns
        for column in columns[columns.str.endswith("release_id")]:
            query = f"select count(*) from {view.name} where {column} = :id"
            is_named = site.value(query, id=CANDIDATE.release_id) > 0
            assert is_named == (view.name == "releases" or view.name.startswith("shadow_"))
    added = site.value("select sum(revisions_added) from runs")
    assert added == site.value("select count(*) from score_history")


def test_the_table_of_band_changes_is_what_a_promotion_then_does(sites):
    site = sites.copy(shadowed)
    site.run_steps(HOSPITAL.end - timedelta(days=2))
    foreseen = site.frame("select * from shadow_board order by admission_id")
    printed = site.cli("releases", "shadow", CANDIDATE.release_id).out
    assert f"{foreseen['changes_band'].sum()} of {len(foreseen)} inpatients would change" in printed
    assert 0 < foreseen["changes_band"].mean() < 1

    site = sites.copy(shadowed)
    assert site.cli("releases", "promote", CANDIDATE.release_id, "--accept", "A test").status == 0
    assert site.cli("releases", "shadow", CANDIDATE.release_id).status == 1
    before = site.value("select count(*) from shadow_scores")
    site.run_steps(HOSPITAL.end - timedelta(days=2))
    assert site.value("select count(*) from shadow_scores") == before
    rows = foreseen.merge(site.frame("select * from ward_board"), on="admission_id")
    rows = rows.dropna(subset="shadow_risk")
    assert len(rows) > 100
    assert list(rows["shadow_risk"]) == list(rows["dynamic_48h_risk"])
    assert list(rows["shadow_band"]) == list(rows["dynamic_48h_band"])
    assert list(rows["changes_band"]) == list(rows["band_in_use"] != rows["dynamic_48h_band"])


def test_a_repeated_run_adds_nothing_and_stopping_keeps_what_there_is(sites):
    site = sites.copy(shadowed)
    query = "select revision_id from shadow_scores order by 1"
    before = site.rows(query)
    site.run_steps(AS_OF[-1])
    assert site.rows(query) == before
    stop = ("releases", "shadow", CANDIDATE.release_id, "--stop")
    assert [site.cli(*stop).status for _ in range(2)] == [0, 1]
    assert (site.rows(query), site.rows("select * from shadow_board")) == (before, [])


def test_a_forgotten_patients_shadow_scores_go_too(sites):
    site = sites.copy(shadowed)
    patient = site.value("select min(patient_id) from shadow_scores")
    assert site.cli("forget", patient, "--even-if-inpatient", "--yes").status == 0
    with writing(site.site) as warehouse:
        query = "select count(*) from {ledger}.score_revisions where patient_id = :id"
        assert warehouse.value(query, id=patient) == 0


def test_shadow_scores_are_monitored(site):
    judged = site.row(
        "select count(*) as scores, sum(shadow.risk) as expected from shadow_scores as shadow"
        " inner join score_outcomes as shown using (admission_id, model, kind, prediction_time)"
        " where shadow.is_live and kind = 'landmark' and died is not null"
        " and shadow.risk is not null"
    )
    found = site.row(
        "select sum(scores_judged) as scores, sum(expected_deaths) as expected"
        " from shadow_performance where is_everyone"
    )
    # A few live scores have since been revised, and monitoring judges them as first made.
    assert float(found["scores"]) == pytest.approx(judged["scores"], rel=0.05)
    assert found["expected"] == pytest.approx(judged["expected"], rel=0.05)


@pytest.mark.parametrize(("release", "view"), [(IN_USE, "scores"), (CANDIDATE, "shadow_scores")])
def test_a_validation_judges_the_as_of_scores_too(sites, release, view):
    site = sites.copy(shadowed)
    assert site.cli("validate", release.release_id).status == 0
    rows = site.frame(
        f"select own.risk, died from {view} as own"
        " inner join score_outcomes as shown using (admission_id, model, kind, prediction_time)"
        " where model = 'dynamic_48h' and kind = 'current' and died is not null"
        " and own.risk is not null"
    )
    figures = site.frame("select * from assessment_figures where sample = 'as_of'")
    own = figures[figures["comparator"].isna()].set_index("measure")["value"]
    assert own["auroc"] == pytest.approx(roc_auc_score(rows["died"], rows["risk"]), abs=0.002)
    assert set(figures["comparator"].dropna()) == {"news2_and_age"}


def test_thresholds_replays_the_boards_own_rule(site):
    outcome = site.cli("thresholds", "--per-day", "100")
    assert outcome.status == 0, outcome.err
    high, raised = (float(share) for share in re.findall(r"\(now\) +([\d.]+)%", outcome.out))
    # The board is a sample of the same hospital's patient-days, under the rule itself.
    priorities = site.frame(
        "select priority from ward_board_history where dynamic_48h_status != 'not_eligible'"
    )["priority"]
    assert high == pytest.approx(100 * (priorities == "high").mean(), abs=2.5)
    assert raised == pytest.approx(100 * priorities.isin(["high", "raised"]).mean(), abs=4)
    flagged = re.search(r"set high_risk = [\d.]+ under \[board\], to flag ([\d.]+)", outcome.out)
    assert 90 < float(flagged[1]) <= 100
    assert "no setting can lower" in site.cli("thresholds", "--per-day", "1").out


def test_the_board_bands_the_admission_risk_by_the_releases_cut_offs(site):
    board = site.frame("select * from ward_board where admission_risk is not null")
    names = ["low", "raised", "high", "very_high"]
    expected = [
        names[sum(risk >= cut for cut in (0.09, 0.11, 0.14))] for risk in board["admission_risk"]
    ]
    assert list(board["admission_risk_band"]) == expected
    assert set(expected) == set(names)
