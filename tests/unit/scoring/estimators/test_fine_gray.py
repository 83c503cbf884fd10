import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.estimators import errors
from scoring.estimators.fine_gray import baseline_hazard, fit_fine_gray
from scoring.estimators.risk_sets import RiskSets
from tests.reference_r import simulate
from tests.reference_r.programs import stored_answers, stored_table

HOURS, STATUS, X = np.array(
    [(6, 2, 0), (12, 1, 2), (24, 2, 1), (36, 1, 1), (48, 0, 0), (48, 0, 1)]
).T


def landmarks(name="crr_tied"):
    x, frame = stored_table(name)
    return x, frame["time"].to_numpy(), frame["status"].to_numpy()


def test_worked_example():
    assert RiskSets(HOURS, STATUS).likelihood(0.5 * X).value == pytest.approx(-2.706643, abs=1e-6)
    assert baseline_hazard(0.5 * X, HOURS, STATUS, 48) == pytest.approx(0.247436, abs=1e-6)


def test_baseline_steps_at_each_death():
    steps = [baseline_hazard(0 * X, HOURS, STATUS, at) for at in (11.9, 12, 35, 48)]
    assert_allclose(steps, [0, 1 / 6, 1 / 6, 11 / 30])


@pytest.mark.parametrize("name", ["crr_landmark", "crr_censored", "crr_tied"])
def test_agrees_with_cmprsk(name):
    x, time, status = landmarks(name)
    fit, crr = fit_fine_gray(x, time, status), stored_answers(name)
    assert_allclose(fit.coefficients, crr["coefficients"], rtol=1e-6)
    assert_allclose(fit.standard_errors, crr["standard_errors"], rtol=1e-6)
    assert_allclose(fit.log_likelihood, crr["log_likelihood"], rtol=1e-8)
    predictor = x @ fit.coefficients
    hazards = [baseline_hazard(predictor, time, status, hour) for hour in (12, 24, 48)]
    risks = 1 - np.exp(-np.outer(hazards, np.exp(predictor[:3])))
    assert_allclose(np.ravel(risks), crr["incidence"], rtol=1e-6)


def test_row_derivatives_match_finite_differences():
    x, time, status = landmarks()
    sets, predictor = RiskSets(time, status), x[:, 0]
    at = sets.likelihood(predictor)
    up, down = (
        np.array([sets.likelihood(predictor + size * row).value for row in np.eye(len(x))])
        for size in (1e-3, -1e-3)
    )
    expected = sets.expected_deaths(at)
    assert_allclose(sets.died - expected, (up - down) / 2e-3, atol=1e-6)
    assert_allclose(
        sets.row_information(at, expected), (2 * at.value - up - down) / 1e-6, atol=1e-5
    )


def test_recovers_known_coefficients_and_baseline_under_censoring():
    generator = np.random.default_rng(1)
    x, truth = simulate.correlated(generator, 40_000, 3), [0.7, -0.4, 0]
    time, status = simulate.competing_risks(generator, x @ truth, 0.1, 0.5, 0.5)
    fit = fit_fine_gray(x, time, status)
    assert_allclose(fit.coefficients, truth, atol=0.05)
    assert baseline_hazard(x @ fit.coefficients, time, status, 48) == pytest.approx(0.1, rel=0.06)


def test_repeating_a_patients_rows_adds_no_precision():
    x, time, status = landmarks()
    patient = np.tile(np.arange(len(x)), 4)
    repeated = fit_fine_gray(x[patient], time[patient], status[patient], clusters=patient)
    assert_allclose(repeated.standard_errors, stored_answers("crr_tied")["standard_errors"], 0.003)


def test_leaves_its_input_alone():
    x, time, status = landmarks()
    column = np.asfortranarray(x[:, :1])
    before = column.copy()
    fit_fine_gray(column, time, status)
    assert np.array_equal(column, before)


def test_names_a_flag_under_which_nobody_dies():
    x, time, status = landmarks()
    flag = (status == 2) & (x[:, 0] > 0.5)
    with pytest.raises(errors.SeparationError, match="from ward,") as caught:
        fit_fine_gray(np.column_stack([x, flag]), time, status, names=["a", "b", "c", "ward"])
    assert caught.value.columns == (3,)


def test_says_why_there_is_no_fit():
    x, time, status = landmarks()
    with pytest.raises(errors.NoEventsError, match="no deaths among 250 rows"):
        fit_fine_gray(x, time, np.where(status == 1, 2, status))
    with pytest.raises(errors.TooFewRowsError, match="0 rows"):
        fit_fine_gray(x[:0], time[:0], status[:0])
    with pytest.raises(errors.AliasingError, match="column 3"):
        fit_fine_gray(np.column_stack([x, x[:, 0] - x[:, 1]]), time, status)
    with pytest.raises(errors.FitError, match="too extreme"):
        baseline_hazard(x[:, 0] + 1000, time, status, 48)
    with pytest.raises(ValueError, match="each status must be"):
        fit_fine_gray(x, time, status + 1)
