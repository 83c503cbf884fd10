import re
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from scoring.apply import score
from scoring.fitting import study
from scoring.fitting.candidates import find_candidates
from scoring.fitting.eligibility import eligible
from scoring.fitting.methods.fine_gray import scad_groups
from scoring.fitting.options import FitOptions, RecalibrationOptions, Scope
from scoring.fitting.procedure import FittedModel
from scoring.fitting.resampling import eliminations, resample
from scoring.registry import RISK_MODELS
from scoring.release import Release, bundled_releases
from tests.unit.scoring.fitting import histories
from tests.unit.scoring.fitting.histories import edited, quiet

QUICK = FitOptions(quick=True)
[PUBLISHED] = bundled_releases()


@pytest.fixture(scope="module")
def admissions():
    return histories.admission_history(10_000)


@pytest.fixture(scope="module")
def fitted(admissions):
    return study.fit(admissions, "carm_n", QUICK, quiet)


@pytest.fixture(scope="module")
def landmarks():
    return histories.dynamic_history(2500)


def developed(history, model, options=QUICK):
    """The procedure on every eligible row, with no resampling or testing."""
    horizon = options.horizon_hours if model == "dynamic_48h" else None
    candidates = find_candidates(eligible(history, model, options, horizon), options)
    procedure = study.procedure_for(candidates, options, False, quiet)
    return procedure.for_release(np.arange(len(candidates.cohort)))


def changed(release, **fields):
    return Release.model_validate(release.model_dump() | fields)


def test_the_admission_fit_recovers_the_truth_and_its_interaction(fitted):
    terms = fitted.release.terms
    assert [name for name in terms if ":" in name] == ["age:covid_19"]
    for name, value in terms.items():
        assert (
            abs(value - histories.ADMISSION_TRUTH.get(name, 0)) < 3 * fitted.standard_errors[name]
        )
    assert fitted.resampled.selection["age:covid_19"] > 0.7
    assert not fitted.refusals


def test_the_release_is_the_model_of_the_development_rows_and_is_tested_on_the_rest(
    fitted, admissions
):
    release, stays = fitted.release, admissions.admissions
    trained = stays["admitted_at"].dt.date <= release.training_window.end
    died, risk = stays["outcome"] == "died", score("carm_n", stays, release).scores["risk"]
    assert risk[trained].sum() == pytest.approx(died[trained].sum())
    measured = fitted.assessment.overall.measures
    assert measured["auroc"].value == pytest.approx(roc_auc_score(died[~trained], risk[~trained]))
    women = ~trained & (stays["male"] == 0)
    assert fitted.assessment.subgroups["Sex"]["female"].measures["brier"].value == pytest.approx(
        ((died - risk)[women] ** 2).mean()
    )
    inputs = stays.loc[~trained, ["news2", "age"]]
    yardstick = LogisticRegression(C=np.inf, tol=1e-10).fit(inputs, died[~trained])
    for name, ranks in {
        "news2": inputs["news2"],
        "news2_and_age": yardstick.decision_function(inputs),
    }.items():
        found = fitted.assessment.comparators[name].measures["comparator_auroc"].value
        assert found == pytest.approx(roc_auc_score(died[~trained], ranks), abs=1e-5)
    news2 = LogisticRegression(C=np.inf, tol=1e-10).fit(
        stays[["news2"]][trained].values, died[trained]
    )
    expected = news2.predict_proba([[4], [5], [6]])[:, 1]
    assert release.parameters.cut_offs == pytest.approx(expected, abs=1e-5)
    assert release.evidence["held_out"]["auroc"] == round(measured["auroc"].value, 4)


def test_a_seed_repeats_a_fit():
    history = histories.admission_history(600)
    first, again, other = (
        study.fit(history, "carm_n", FitOptions(quick=True, seed=seed), quiet) for seed in (5, 5, 6)
    )
    assert first.release.release_id == again.release.release_id
    assert first.resampled == again.resampled != other.resampled


@pytest.mark.parametrize("model", ["carm_n", "day_4", "dynamic_48h"])
def test_resampling_sees_through_a_model_that_memorises_its_rows(model):
    cohort = replace(
        eligible(histories.admission_history(1500), "carm_n", QUICK, None), model=model
    )

    def memorise(rows):
        risk = np.random.default_rng(rows.sum()).uniform(0.3, 0.7, len(cohort))
        risk[rows] = 0.1 + 0.8 * cohort.died[rows]
        return FittedModel({}, None, risk)

    auroc = resample(cohort, memorise, memorise(np.arange(1500)), QUICK, quiet).measures["auroc"]
    # A bootstrap sample misses 1/e of the rows, and a pair with both missed is a coin's toss.
    assert auroc == pytest.approx(1 - np.exp(-2) / 2 if model == "carm_n" else 0.5, abs=0.04)


def test_the_papers_numbers_of_resamples_are_the_defaults():
    assert eliminations(578, FitOptions()) == (1000, 1000)
    cohort = eligible(histories.admission_history(100), "carm_n", QUICK, None)
    model = FittedModel({}, None, np.full(100, 0.5))
    counts = [
        resample(
            replace(cohort, model=name), lambda rows: model, model, FitOptions(), quiet
        ).resamples
        for name in ("carm_n", "day_4", "dynamic_48h")
    ]
    assert counts == [200, 10, 50]


def test_a_rare_level_shares_its_neighbours_coefficient_and_is_not_scored_as_alert():
    history = histories.admission_history(2000)
    history = edited(
        history, range(10, 40), index_alertness="voice", outcome=["died", "alive"] * 15
    )
    history = edited(history, range(3), index_alertness="unresponsive", outcome="died")
    history = edited(history, range(50, 55), index_alertness="baseline_confusion", outcome="alive")
    model = developed(history, "carm_n")
    graver = ("new_confusion", "voice", "pain", "unresponsive")
    [shared] = {model.terms[f"alertness_{level}"] for level in graver}
    assert shared > 1
    assert "alertness_baseline_confusion: no deaths to estimate it from" in model.dropped


@pytest.mark.parametrize(
    ("model", "change", "message"),
    [
        ("carm_n", lambda stays: {"outcome": "alive"}, "it has 0 deaths"),
        ("carm_n", lambda s: {"outcome": np.where(s.index < 3, "died", "alive")}, "<10 deaths"),
        ("carm_n", lambda s: {"male": s["outcome"].eq("died") * 1}, "Separation.*male"),
        ("carm_n", lambda stays: {"outcome": "unknown"}, "No admission is left"),
        ("carm_nb", lambda stays: {"first_albumin": np.nan}, "None of the blood tests"),
    ],
)
def test_a_fit_that_cannot_be_made_says_why(model, change, message):
    history = histories.admission_history(1000)
    history = replace(history, admissions=history.admissions.assign(**change(history.admissions)))
    findings = study.fit(history, model, QUICK, quiet)
    assert findings.release is None
    assert re.search(message, findings.failure)


def test_without_a_rise_in_deaths_with_news2_there_are_no_cut_offs():
    history = histories.admission_history(1000)
    history = edited(history, slice(None), index_news2=20 - history.admissions["news2"])
    release = study.fit(history, "carm_n", QUICK, quiet).release
    assert (release.parameters.cut_offs, release.parameters.bands()) == (None, {})
    assert "does not rise with NEWS2" in release.notes[0]


def test_a_fit_to_covid_patients_alone_gives_others_no_risk():
    history = edited(histories.admission_history(600), slice(5, None), has_covid=1)
    assert study.fit(history, "carm_n", QUICK, quiet).release.population == "covid"


def test_scad_recovers_the_true_terms_and_baseline(landmarks):
    model = developed(landmarks, "dynamic_48h")
    assert set(model.terms) == {*histories.DYNAMIC_TRUTH, "urea_latest_not_recorded"}
    for name, truth in histories.DYNAMIC_TRUTH.items():
        assert model.terms[name] == pytest.approx(truth, rel=0.2)
    typical = {"respiratory_rate_min": 18, "sf_ratio_min": 400, "urea_latest": 7}
    hazard, truth = (
        baseline * np.exp(sum(terms[name] * x for name, x in typical.items()))
        for baseline, terms in (
            (model.parameters.baseline_hazard, model.terms),
            (histories.DYNAMIC_BASELINE, histories.DYNAMIC_TRUTH),
        )
    )
    assert hazard == pytest.approx(truth, rel=0.15)


def test_groups_pair_each_value_with_its_indicator():
    names = [
        *("age_under_45", "age_under_50", "frailty", "frailty_not_recorded", "gcs_under_9"),
        *("gcs_under_12", "crp_latest", "crp_latest_not_recorded", "icu"),
    ]
    groups = scad_groups(RISK_MODELS["dynamic_48h"].terms_named(names))
    assert groups == [[0], [1], [2, 3], [4, 5], [6, 7], [7], [8]]


@pytest.mark.parametrize(
    ("variant", "labs"),
    [
        ("age-frailty", None),
        ("no-labs", []),
        ("crp", ["wcc", "crp"]),
        ("published-terms", ["wcc", "il6"]),
    ],
)
def test_each_variant_fits_its_fixed_terms(landmarks, variant, labs):
    expected = {"age_under_75", "age_under_80", "frailty", "frailty_not_recorded"}
    if labs is not None:
        expected |= {"heart_rate_mean", "respiratory_rate_min", "sf_ratio_min"}
        expected |= {f"{lab}_latest{end}" for lab in labs for end in ("", "_not_recorded")}
    model = developed(landmarks, "dynamic_48h", FitOptions(variant=variant))
    assert set(model.terms) == set(model.standard_errors) == expected


def test_day_4_recovers_the_mixed_model_and_the_true_terms():
    model = developed(histories.day_4_history(1500), "day_4")
    # At a level of 0.1, one of the three terms that are noise is often kept.
    assert len(model.terms) <= 3
    assert [model.terms["age"], model.terms["ldh_level"]] == pytest.approx([0.06, 0.02], rel=0.2)
    mixed = model.parameters.mixed_models["ldh"]
    figures = [mixed.beta[0], mixed.G[0][0], mixed.G[1][1], mixed.sigma2]
    assert figures == pytest.approx([300, 60**2, 8**2, 10**2], rel=0.1)


@pytest.mark.parametrize("slope", [False, True])
def test_recalibration_undoes_a_known_distortion(fitted, admissions, slope):
    sound, factor = fitted.release, 2 if slope else 1
    distorted = changed(
        sound,
        terms={name: factor * value for name, value in sound.terms.items()},
        parameters=dict(sound.parameters) | {"intercept": factor * sound.parameters.intercept + 1},
    )
    before = study.validate(admissions, distorted, [], None, Scope(since="2024-10-01"), quiet)
    assert any(text.startswith("Calibration" if slope else "Observed") for text in before.refusals)
    options = RecalibrationOptions(slope=slope, quick=True)
    after = study.recalibrate(admissions, distorted, [], options, quiet)
    assert not after.refusals
    assert (after.release.origin, after.release.parent_release_id) == (
        "recalibrated",
        distorted.release_id,
    )
    assert dict(after.release.terms) == pytest.approx(dict(sound.terms))
    assert after.release.parameters.intercept == pytest.approx(sound.parameters.intercept)


def test_recalibration_gives_the_published_model_a_risk(landmarks):
    release = study.recalibrate(
        landmarks, PUBLISHED, [], RecalibrationOptions(quick=True), quiet
    ).release
    assert (release.terms, release.population) == (PUBLISHED.terms, "all_adults")
    rows = landmarks.landmarks[landmarks.landmarks["prediction_time"] < "2024-09-01"]
    died = (rows["outcome"] == "died") & (rows["hours_to_end"] <= 48)
    risk = score("dynamic_48h", rows, release).scores["risk"]
    assert risk.mean() == pytest.approx(died.mean(), rel=0.06)


def test_what_derives_from_a_demo_is_a_demo_and_needs_100_deaths(fitted, admissions):
    options = RecalibrationOptions(quick=True, since=date(2024, 12, 15))
    findings = study.recalibrate(
        admissions, changed(fitted.release, origin="demo"), [], options, quiet
    )
    assert findings.release.origin == "demo"
    assert changed(findings.release, origin="fitted").is_synthetic
    assert "it needs at least 100 deaths" in findings.refusals[0]


def test_a_release_clearly_worse_than_the_one_in_use_is_refused(fitted, admissions):
    stays = admissions.admissions
    simple = LogisticRegression(C=np.inf).fit(
        stays[["age", "covid_19"]], stays["outcome"] == "died"
    )
    weaker = changed(
        fitted.release,
        terms=dict(zip(["age", "covid_19"], simple.coef_[0].tolist(), strict=True)),
        parameters=dict(fitted.release.parameters) | {"intercept": float(simple.intercept_[0])},
    )
    scope = Scope()
    assert not study.validate(admissions, weaker, [], None, scope, quiet).refusals
    in_use = replace(admissions, active={"carm_n": fitted.release})
    refusals = study.validate(in_use, weaker, [], None, scope, quiet).refusals
    assert [text.partition(":")[0] for text in refusals] == [
        "AUROC against the release in use",
        "Scaled Brier score against the release in use",
    ]


def test_4c_is_compared_only_once_it_is_known(landmarks):
    stays = landmarks.admissions
    points = {name: 1.0 for name in stays if name.startswith("isaric") and name.endswith("points")}
    late = stays["admitted_at"] + np.timedelta64(7, "h")
    history = edited(
        landmarks, slice(None), isaric_4c=stays["age"] // 10, isaric_4c_time=late, **points
    )
    comparator = study.validate(
        history, PUBLISHED, [], None, Scope(), quiet
    ).assessment.comparators["isaric_4c"]
    assert comparator.admissions == (landmarks.landmarks["landmark_number"] == 1).sum()


def test_the_release_in_use_is_compared_only_on_patients_new_to_it(fitted, admissions):
    other = changed(fitted.release, notes=["Another."])
    trainings = {"carm_n": [fitted.training]}
    in_use = replace(admissions, active={"carm_n": other}, active_trainings=trainings)
    found = study.validate(in_use, fitted.release, [], None, Scope(), quiet).assessment
    assert found.overall.admissions == 10_000
    assert found.comparators["active_release"].admissions == fitted.test.flow.admissions


@pytest.mark.parametrize(("lacking", "is_yardstick"), [(4000, True), (6000, False)])
def test_a_release_in_use_that_scores_few_is_no_yardstick(
    fitted, admissions, lacking, is_yardstick
):
    history = edited(admissions, range(lacking), index_heart_rate=np.nan)
    history = replace(history, active={"carm_n": fitted.release})
    simpler = changed(fitted.release, terms={"age": 0.04, "news2": 0.3})
    checks = study.validate(history, simpler, [], None, Scope(), quiet).checks
    assert any(check.name.endswith("release in use") for check in checks) == is_yardstick
