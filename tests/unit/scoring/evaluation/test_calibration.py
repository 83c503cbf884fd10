from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from scipy.stats import binomtest

from scoring.evaluation.calibration import (
    binned_calibration,
    calibration_intercept,
    calibration_slope,
    observed_over_expected,
    smooth_calibration,
)
from scoring.evaluation.inputs import UndefinedMeasureError
from tests.reference_r import simulate
from tests.reference_r.programs import stored_answers, stored_table

FRAME, R = stored_table("performance")[1], stored_answers("performance")
DIED, RISK = FRAME["died"], FRAME["risk"]


def test_intercept_and_slope_agree_with_glm():
    assert_allclose(astuple(calibration_intercept(DIED, RISK)), R["intercept"], rtol=1e-6)
    assert_allclose(astuple(calibration_slope(DIED, RISK)), R["slope"], rtol=1e-6)


@pytest.mark.parametrize(
    ("measure", "truth"),
    [(calibration_intercept, 0), (calibration_slope, 1), (observed_over_expected, 1)],
)
def test_only_clustered_intervals_cover_when_rows_are_correlated(measure, truth):
    generator, patient = np.random.default_rng(1), np.repeat(np.arange(300), 5)
    covered = []
    for _ in range(200):
        risk = expit(generator.normal(-1, 1, 300)[patient] + generator.normal(0, 0.3, 1500))
        died = generator.random(300)[patient] < risk
        intervals = measure(died, risk, patient), measure(died, risk)
        covered.append([interval.low < truth < interval.high for interval in intervals])
    clustered, naive = np.mean(covered, axis=0)
    assert 0.91 <= clustered <= 0.99
    assert naive < 0.8


def test_observed_over_expected_by_hand():
    # With equal risks, the variance of ln(O/E) is (1 − mortality)/deaths.
    found = observed_over_expected([1] * 20 + [0] * 80, [0.1] * 100)
    assert_allclose(astuple(found), 2 * np.exp(np.array([0, -1.96, 1.96]) * 0.2), rtol=1e-4)


def test_smooth_curve_agrees_with_loess():
    assert_allclose(
        smooth_calibration(DIED, RISK, np.arange(1, 13) / 20).observed, R["loess"], atol=1e-3
    )


def test_smooth_curve_finds_a_known_miscalibration_in_many_rows():
    generator = np.random.default_rng(1)
    predictor = generator.normal(-3.5, 1.3, 800_000)
    curve = smooth_calibration(simulate.deaths(generator, predictor + 0.5), expit(predictor))
    shown = slice(1, 81)
    assert_allclose(curve.observed[shown], expit(logit(curve.predicted[shown]) + 0.5), atol=0.015)


def test_smooth_curve_of_few_distinct_risks_passes_through_them():
    risk = np.repeat([0.1, 0.2, 0.4, 0.9], [200, 20, 20, 9])
    died = np.concatenate([np.arange(200) < 10, np.arange(20) < 5, np.arange(20) < 12, np.ones(9)])
    curve = smooth_calibration(died, risk, [0.05, 0.1, 0.2, 0.5])
    assert_allclose(curve.observed, [np.nan, 0.05, 0.25, np.nan], atol=1e-6)
    assert smooth_calibration(died[:200], risk[:200], [0.1]).observed == pytest.approx(0.05)


def test_bins_have_wilson_intervals_and_hide_a_few_patients():
    risk = np.repeat([0.05, 0.3, 0.38, 0.55, 1.0], [20, 10, 30, 9, 10])
    died = np.concatenate([np.zeros(20), np.arange(40) < 12, np.ones(19)])
    bins = binned_calibration(died, risk)
    assert bins.rows.tolist() == [20, 0, 0, 40, 0, 9, 0, 0, 0, 10]
    assert bins.predicted[3] == pytest.approx(0.36)
    for i, deaths in [(0, 0), (3, 12), (9, 10)]:
        test = binomtest(deaths, bins.rows[i])
        expected = [test.statistic, *test.proportion_ci(method="wilson")]
        assert_allclose([bins.observed[i], bins.low[i], bins.high[i]], expected, atol=1e-12)
    assert np.isnan([bins.predicted[5], bins.observed[5], bins.low[5], bins.high[5]]).all()


def test_degenerate_input():
    assert np.isfinite(calibration_slope([*DIED, 1, 1], [*RISK, 0, 1]).high)
    assert observed_over_expected([0, 0], [0.1, 0.2]).value == 0
    assert np.isnan(smooth_calibration([0, 1], [0.1, 0.2]).observed).all()
    for risk in ([0.2] * 4, [0.1, 0.2, 0.3, 0.4]):
        with pytest.raises(UndefinedMeasureError, match="no calibration slope"):
            calibration_slope([0, 0, 1, 1], risk)
    with pytest.raises(UndefinedMeasureError, match="deaths and survivors"):
        calibration_intercept([0, 0], [0.1, 0.2])
    with pytest.raises(UndefinedMeasureError, match="every risk is 0"):
        observed_over_expected([0, 1], [0, 0])
