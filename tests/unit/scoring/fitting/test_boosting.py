"""Boosted trees, fitted to marts with a known truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from scoring.apply import score
from scoring.fitting import study
from scoring.fitting.candidates import find_candidates
from scoring.fitting.eligibility import eligible
from scoring.fitting.methods import boosting
from scoring.fitting.options import FitOptions, RecalibrationOptions
from scoring.release import Release
from scoring.report.page import render
from tests.unit.scoring.fitting import histories
from tests.unit.scoring.fitting.histories import quiet

BOOSTED = FitOptions(quick=True, variant="boosted")


@pytest.fixture(scope="module")
def history():
    return histories.dynamic_history(4000)


@pytest.fixture(scope="module")
def fitted(history):
    return study.fit(history, "dynamic_48h", BOOSTED, quiet)


def risks(history, release, **changes):
    return score(release.model, history.landmarks[:2000].assign(**changes), release).scores["risk"]


@pytest.mark.parametrize("model", ["dynamic_48h", "dynamic_stay"])
def test_the_released_trees_give_lightgbms_own_predictions(history, model):
    cohort = eligible(history, model, BOOSTED, BOOSTED.horizon_of(model))
    method = boosting.Boosting(find_candidates(cohort, BOOSTED), BOOSTED, quiet)
    rows = np.arange(len(cohort))
    parameters = method.develop(rows).parameters
    document = histories.placeholder(model, BOOSTED).model_dump() | {"parameters": parameters}
    release = Release.from_json(Release.model_validate(document).to_json())
    result = score(model, history.landmarks, release)
    inputs = history.landmarks[method.names].to_numpy(float)
    assert np.isnan(inputs).any()
    # LightGBM leaves out the scores that it was started from.
    library = method.grow(rows).predict(inputs, raw_score=True) + method.on_lines
    expected = expit(parameters.intercept + parameters.slope * library)
    assert result.scores["risk"].to_numpy() == pytest.approx(expected, rel=1e-12)
    totals = result.inputs.groupby("row")["contribution"].sum().to_numpy()
    assert totals == pytest.approx(result.scores["linear_predictor"].to_numpy(), abs=1e-10)


def test_the_trees_are_calibrated_and_near_the_truth(fitted, history):
    measures = fitted.assessment.overall.measures
    assert measures["calibration_slope"].low < 1 < measures["calibration_slope"].high
    linear = study.fit(history, "dynamic_48h", FitOptions(quick=True), quiet)
    assert measures["auroc"].value > linear.assessment.overall.measures["auroc"].value - 0.02
    assert set(list(fitted.importance)[:3]) == {
        "lowest respiratory rate",
        "lowest S/F ratio",
        "urea",
    }
    assert "lowest S/F ratio" in render(fitted, as_of="then", made_at="now")


@pytest.mark.parametrize(
    ("name", "worsening"),
    [
        ("age", range(20, 100, 5)),
        ("sf_ratio_min", range(500, 100, -25)),
        ("urea_latest", range(30)),
    ],
)
def test_no_patients_risk_falls_as_an_input_worsens(fitted, history, name, worsening):
    grid = np.array([risks(history, fitted.release, **{name: value}) for value in worsening])
    assert (np.diff(grid, axis=0) >= 0).all()


def test_a_gap_that_the_fit_never_saw_is_read_as_typical_and_not_as_zero(fitted, history):
    typical = fitted.release.parameters.typical["respiratory_rate_min"]
    missing, usual, zero = (
        risks(history, fitted.release, respiratory_rate_min=value) for value in (np.nan, typical, 0)
    )
    assert missing.equals(usual)
    assert (zero < usual).all()


def test_sampling_the_survivors_keeps_the_calibration(history, monkeypatch):
    monkeypatch.setattr(boosting, "_MOST_SURVIVING_ROWS", 2000)
    release = study.fit(history, "dynamic_48h", BOOSTED, quiet).release
    died = history.landmarks["dynamic_48h_event"][:2000] == "death"
    assert risks(history, release).sum() == pytest.approx(died.sum(), rel=0.15)


def test_a_seed_repeats_a_fit(fitted, history):
    assert study.fit(history, "dynamic_48h", BOOSTED, quiet).release == fitted.release


def test_recalibration_undoes_a_distortion(fitted, history):
    sound = fitted.release
    figures = dict(sound.parameters) | {"slope": 3 * sound.parameters.slope, "intercept": 0}
    distorted = Release.model_validate(dict(sound) | {"parameters": figures})
    options = RecalibrationOptions(quick=True, slope=True)
    mended = study.recalibrate(history, distorted, [], options, quiet).release
    assert mended.parameters.trees == sound.parameters.trees
    assert risks(history, mended).mean() == pytest.approx(risks(history, sound).mean(), rel=0.05)
    assert mended.parameters.slope == pytest.approx(sound.parameters.slope, rel=0.25)


def test_landmarks_with_nothing_recorded_teach_the_model_nothing(history):
    """As where observations stop after intensive care, so that their absence means survival."""
    rows = history.landmarks
    is_silent = (rows["landmark_number"] > 1) & (rows["outcome"] == "alive")
    silent = rows.assign(observation_count=rows["observation_count"].mask(is_silent))
    findings = study.fit(
        replace(history, landmarks=silent), "dynamic_stay", FitOptions(quick=True), quiet
    )
    assert findings.development.flow.rows + findings.test.flow.rows == (~is_silent).sum()
    assert findings.assessment.coverage.rows == 1


def test_too_few_deaths_end_the_fit_with_a_reason():
    findings = study.fit(histories.dynamic_history(12), "dynamic_stay", FitOptions(), quiet)
    assert findings.release is None
    assert "longer period" in findings.failure
