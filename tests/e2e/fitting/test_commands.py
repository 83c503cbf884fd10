"""Fitting and promoting through the command line and Dagster, on a small synthetic hospital."""

import getpass
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from orchestration.admin.fitting import studies
from orchestration.admin.fitting.marts import read_history, settled_marts
from orchestration.core.errors import BlockedError, ConfigurationError
from orchestration.defs.definitions import site_definitions
from orchestration.steps.access import lock_site, writing
from orchestration.synthetic import Hospital, write_codes, write_extract
from scoring.fitting.candidates import find_candidates, placeholder
from scoring.fitting.eligibility import eligible, hold_out_for, split
from scoring.fitting.options import FitOptions, Scope
from scoring.fitting.study import procedure_for
from scoring.registry import RISK_MODELS
from scoring.release import Release
from tests.browser import PHONE, chromium, new_page
from tests.unit.scoring import invented_releases
from tests.unit.scoring.fitting.histories import quiet

HOSPITAL = Hospital(1000, seed=3, end=datetime(2025, 3, 1, 6, tzinfo=UTC))
QUICK = FitOptions(quick=True)


def delivered(sites):
    site = sites.new(timezone=HOSPITAL.timezone)
    write_codes(site.site.codes_file)
    write_extract(HOSPITAL, site.input, until=HOSPITAL.end, format="parquet")
    return site


def fitted(sites):
    site = delivered(sites)
    site.run_steps("latest")
    site.outcome = site.cli("fit", "all", "--quick")
    assert site.outcome.status == 0, site.outcome.out + site.outcome.err
    site.fitted = dict(zip(RISK_MODELS, site.outcome.out.split()[-len(RISK_MODELS) :], strict=True))
    return site


def scored_by(sites, *documents):
    site = delivered(sites)
    site.promote(*map(Release.from_json, documents))
    site.run_steps("latest")
    return site


def made_by(site, *arguments):
    outcome = site.cli(*arguments)
    assert outcome.status == 0, outcome.err
    return outcome.out.split()[-1]


def release_of(site, name):
    return Release.from_json(
        site.value("select document from releases where release_id = :id", id=name)
    )


def history_of(site, scope=QUICK):
    with settled_marts(site.site) as warehouse:
        wanted = [placeholder(model, FitOptions()) for model in RISK_MODELS]
        return read_history(site.site, warehouse, wanted, scope, quiet)


@pytest.fixture
def embedded(duckdb_sites):
    return duckdb_sites.shared(fitted)


@pytest.fixture
def served(embedded, postgres_sites):
    """The same hospital on PostgreSQL, with the fitted releases in use from the start."""
    documents = (release_of(embedded, name).to_json() for name in embedded.fitted.values())
    return postgres_sites.copy(scored_by, *documents)


@pytest.fixture
def site(duckdb_sites):
    return duckdb_sites.copy(fitted)


def test_fit_all_shows_progress_and_leaves_candidates_reports_and_figures(embedded):
    assert "cross-validation, fold 1 of 5" in embedded.outcome.err
    rows = embedded.rows(
        "select * from assessments join releases using (release_id) order by assessment_id"
    )
    assert [row["release_id"] for row in rows] == list(embedded.fitted.values())
    for row in rows:
        assert (row["origin"], row["is_active"]) == ("fitted", False)
        auroc = embedded.value(
            "select value from assessment_figures where assessment_id = :id and measure = 'auroc'"
            " and sample = 'resampled'",
            id=row["assessment_id"],
        )
        assert f">{auroc:.3f}</td>" in (embedded.folder / row["report_file"]).read_text()
        assert row["report_file"] in embedded.cli("releases", "show", row["release_id"]).out


# A4, less Chromium's default margins.
@pytest.mark.parametrize(("medium", "width"), [("screen", PHONE["width"]), ("print", 718)])
def test_no_table_of_a_report_is_cut_off(embedded, medium, width):
    right_edge = (
        "Math.max(...[...document.querySelectorAll('td')]"
        ".map(each => each.getBoundingClientRect().right))"
    )
    reports = list((embedded.folder / "reports").glob("*-fit-*"))
    assert reports
    with chromium() as browser, new_page(browser, PHONE | {"width": width}) as page:
        page.emulate_media(media=medium)
        for report in reports:
            page.goto(report.as_uri())
            assert page.evaluate(right_edge) <= width, report.name


@pytest.mark.parametrize("model", RISK_MODELS)
def test_the_daily_jobs_risks_equal_the_fits_own_predictions(embedded, served, model):
    cohort = eligible(history_of(embedded), model, QUICK, QUICK.horizon_of(model))
    development, _ = split(cohort, hold_out_for(cohort, QUICK))
    candidates = find_candidates(development, QUICK)
    own = procedure_for(candidates, QUICK, True, quiet).for_release(
        np.arange(len(candidates.cohort))
    )
    keys = ["admission_id", *["prediction_time"] * RISK_MODELS[model].at_landmarks]
    published = served.frame(f"select * from scores where model = '{model}' and kind != 'current'")
    rows = pd.concat(candidates.cohort.features())[keys].merge(published, "left", keys)
    assert len(rows) > 100
    assert set(rows["release_id"]) == {embedded.fitted[model]}
    # A release fitted almost wholly to COVID-19 only ranks the few others.
    has_risk = (rows["status"] != "rank_only").to_numpy()
    assert has_risk.mean() > 0.85
    assert rows["risk"].to_numpy()[has_risk] == pytest.approx(own.risk[has_risk], rel=1e-6)


def test_the_commands_give_the_same_figures_on_postgresql(embedded, served):
    assert served.rows("select distinct state from calibration_status") == [
        {"state": "too_little_data"}
    ]
    refit = made_by(served, "fit", "carm_nb", "--quick")
    expected = release_of(embedded, embedded.fitted["carm_nb"])
    assert dict(release_of(served, refit).terms) == pytest.approx(dict(expected.terms), rel=1e-6)
    published = served.value("select release_id from releases where origin = 'published'")
    options = ("--release", published, "--slope", "--quick")
    updated = made_by(served, "recalibrate", "dynamic_48h", *options)
    assert release_of(served, updated).parent_release_id == published
    assert made_by(served, "validate", embedded.fitted["carm_n"]) == embedded.fitted["carm_n"]
    assert served.value("select count(distinct assessment_id) from assessment_figures") == 3
    assert "too small" in served.cli("releases", "promote", updated).err
    assert served.cli("releases", "promote", updated, "--accept", "A trial").status == 0


def test_a_refusal_gives_its_reasons_and_an_override_is_recorded(site, embedded):
    name = embedded.fitted["carm_n"]
    refused = site.cli("releases", "promote", name, "--reason", "It looks fine")
    assert refused.status == 1
    assert "Riley's minimum" in refused.err
    assert site.cli("releases", "promote", name, "--accept", " ").status == 2
    assert not site.rows("select 1 from promotions where release_id = :id", id=name)

    assert site.cli("releases", "promote", name, "--accept", "Shadow use only").status == 0
    row = site.row("select * from promotions where release_id = :id", id=name)
    assert (row["reason"], row["made_by"], row["assessment_id"]) == (
        "Shadow use only",
        getpass.getuser(),
        3,
    )
    assert all(line in refused.err for line in row["overridden"].splitlines())


def test_validation_leaves_out_the_rows_trained_on_even_for_an_edited_copy(
    site, embedded, tmp_path
):
    original = release_of(site, embedded.fitted["carm_n"])
    file = tmp_path / "copy.json"
    file.write_text(json.dumps(json.loads(original.to_json()) | {"notes": ["Edited."]}))
    copy = made_by(site, "releases", "import", file)
    for name in (original.release_id, copy):
        made_by(site, "validate", name)
    tested = site.rows(
        "select admissions, value from assessment_figures where model = 'carm_n'"
        " and measure = 'auroc' and sample = 'held_out' and subgroup is null and comparator is null"
    )
    assert tested == [tested[0]] * 3
    assert "Riley" in site.cli("releases", "promote", original.release_id).err


@pytest.mark.parametrize("model", ["carm_n", "dynamic_stay"])
def test_validation_writes_the_scores_of_a_random_hold_out(site, tmp_path, model):
    name = made_by(site, "fit", model, "--quick", "--hold-out-share", "0.4")
    made_by(site, "validate", name, "--scores", file := tmp_path / "scores.csv")
    rows = pd.read_csv(file, dtype={"admission_id": "str"})
    assert list(rows) == ["admission_id", "prediction_time", "risk", "outcome"]
    fit, validation = site.rows(
        "select value, admissions from assessment_figures where release_id = :id and measure ="
        " 'auroc' and sample = 'held_out' and subgroup is null and comparator is null",
        id=name,
    )
    assert fit == validation
    assert roc_auc_score(rows["outcome"], rows["risk"]) == pytest.approx(fit["value"])
    stays = site.frame("select admission_id, outcome = 'died' as died from admission_outcomes")
    joined = rows.merge(stays)
    assert joined["outcome"].tolist() == joined["died"].tolist()


def test_only_evidence_from_this_site_counts(site, tmp_path):
    claimed = invented_releases.dynamic_48h(origin="published").model_dump(mode="json")
    claimed["evidence"] = {"held_out": {"auroc": 0.99, "deaths": 5000}, "passed": True}
    (file := tmp_path / "paper.json").write_text(json.dumps(claimed))
    name = made_by(site, "releases", "import", file)
    refused = site.cli("releases", "promote", name)
    assert refused.status == 1
    assert f"wardcast validate {name}" in refused.err
    assert "--accept REASON" in refused.err


def test_evidence_must_compare_with_the_release_now_in_use(site, embedded):
    site.promote(comparator := invented_releases.carm_n())
    name = embedded.fitted["carm_n"]
    stale = f"not been compared with {comparator.release_id}"
    assert stale in site.cli("releases", "promote", name).err
    made_by(site, "validate", name)
    assert stale not in site.cli("releases", "promote", name).err


def test_a_test_of_part_of_the_site_clears_no_refusal(site, embedded):
    site.promote(invented_releases.carm_n())
    name = embedded.fitted["carm_n"]
    made_by(site, "validate", name, "--seed", "2")
    assert "not been compared" in site.cli("releases", "promote", name).err
    early = made_by(
        site, "fit", "dynamic_48h", "--quick", "--first-landmarks", "5", "--variant", "no-labs"
    )
    window = made_by(site, "fit", "carm_n", "--quick", "--until", "2025-02-01")
    for name in (early, window):
        assert "only part of this site" in site.cli("releases", "promote", name).err


def test_an_imported_fit_is_not_validated_on_its_training_window(embedded, served):
    name = embedded.fitted["carm_n"]
    made_by(served, "validate", name)
    query = (
        "select max(admissions) from assessment_figures where release_id = :id"
        " and sample = 'held_out' and subgroup is null"
    )
    assert served.value(query, id=name) == embedded.value(query, id=name)


def test_a_real_site_cannot_become_a_demo(site):
    site.edit_settings("population =", "demo = true\npopulation =")
    with pytest.raises(ConfigurationError, match="cannot be a demo"):
        site.promote(invented_releases.carm_n(origin="demo"))


def test_marts_of_a_run_that_did_not_publish_are_refused(site):
    with pytest.raises(BlockedError):
        site.run_steps(HOSPITAL.end + timedelta(days=3))
    outcome = site.cli("fit", "carm_n")
    assert (outcome.status, outcome.out) == (1, "")
    assert "Run 2 did not publish" in outcome.err


def test_marts_of_an_interrupted_run_or_of_none_are_refused(site, duckdb_sites):
    with writing(site.site) as warehouse:
        warehouse.insert(
            "{ledger}.run_starts",
            run_id=2,
            started_at=datetime(2025, 3, 2),
            fingerprint="",
            rebuilds_everyone=False,
        )
    assert "Run 2 did not publish" in site.cli("recalibrate", "dynamic_48h").err
    assert "has not run yet" in duckdb_sites.new().cli("fit", "all").err


def test_the_site_is_free_while_a_fit_computes_and_the_result_waits_for_it(site):
    held, said = [], []

    def say(text):
        said.append(text)
        if "fitting to" in text:
            held.append(lock_site(site.site))
            # Another process could not do this while the fit had the file open.
            opens = f"import duckdb; duckdb.connect({str(site.site.duckdb_file)!r})"
            subprocess.run([sys.executable, "-c", opens], check=True)
        elif text.startswith("Waiting to record"):
            held.pop().close()

    [result] = studies.fit(site.site, "carm_n", QUICK, say)
    assert said[-1].startswith("Waiting to record")
    assert result.report.exists()


def test_a_large_site_is_sampled_by_whole_patients_in_batches(embedded, monkeypatch):
    everyone = history_of(embedded)
    monkeypatch.setattr("orchestration.steps.scores.batches.BATCH_ADMISSIONS", 300)
    sample = history_of(embedded, Scope(max_patients=200))
    patients = sample.admissions["patient_id"].unique()
    assert len(patients) == 200
    assert len(sample.admissions) + sample.unsampled_admissions == 1000
    for mart in ("admissions", "landmarks"):
        whole = getattr(everyone, mart)
        expected = whole[whole["patient_id"].isin(patients)].reset_index(drop=True)
        pd.testing.assert_frame_equal(getattr(sample, mart), expected, check_dtype=False)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("fit carm_n --variant crp", 2, "Only dynamic_48h has the option variant"),
        ("fit carm_n --without albumen", 2, "'albumen' is not a predictor of carm_n"),
        ("fit all --since 1/2/2025", 2, "since should be a valid date"),
        ("fit all --since 2025-02-01 --until 2025-01-01", 2, "ends before it starts"),
        ("fit carm_n --hold-out-hospital Nowhere", 2, "There is no hospital 'Nowhere'"),
        ("recalibrate day_4", 1, "No release of day_4 is in use"),
        ("recalibrate day_4 --release carm_nb", 2, "is not a release of day_4"),
        ("fit carm_n --hold-out-share 1", 2, "less than 1"),
        ("fit carm_n --hold-out-share 0.2 --hold-out-from 2025-01-01", 2, "a held-out share"),
        ("validate carm_n --scores /nowhere/scores.csv", 2, "There is no folder"),
        ("validate nothing", 2, "There is no release"),
    ],
)
def test_wrong_requests_say_why(embedded, arguments, status, message):
    outcome = embedded.cli(*arguments.split())
    assert outcome.status == status
    assert message in outcome.err


def test_fits_are_dagster_jobs(site):
    def launch(name, **config):
        job = site_definitions(site.folder).resolve_job_def(name)
        run_config = {"ops": {f"{name}_model": {"config": config}}}
        return job.execute_in_process(run_config, raise_on_error=False)

    variant = {"variant": "no-labs", "horizon_hours": 72, "first_landmarks": 28, "quick": True}
    [event] = launch("fit", model="dynamic_48h", **variant).get_asset_materialization_events()
    name = event.materialization.metadata["release_id"].value
    assert release_of(site, name).horizon_hours == 72
    assert launch("validate", release=name).success
    assert not launch("recalibrate", model="dynamic_48h", since="2030-01-01").success
    assert site.rows(
        "select kind from assessments where assessment_id > 5 order by assessment_id"
    ) == [{"kind": kind} for kind in ("fit", "validation", "recalibration")]
