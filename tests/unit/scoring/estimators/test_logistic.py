import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, log_expit

from scoring.estimators import errors, newton
from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.logistic import LogisticProblem, fit_logistic
from tests.reference_r import simulate
from tests.reference_r.programs import stored_answers, stored_table

X, FRAME = stored_table("glm")
DIED = FRAME["died"].to_numpy()


def summary(fit):
    return [fit.intercept, *fit.coefficients, *fit.standard_errors, fit.log_likelihood]


def test_agrees_with_glm():
    glm = stored_answers("glm")
    assert_allclose(summary(fit_logistic(X, DIED)), glm["plain"], rtol=1e-6)
    weighted = fit_logistic(X, DIED, weights=FRAME["weight"], offset=FRAME["shift"])
    assert_allclose(summary(weighted), glm["weighted"], rtol=1e-6)


def test_a_bad_start_does_no_harm():
    problem = LogisticProblem(X, DIED)
    point, _ = problem.maximise(problem.values, np.array([20.0, -5, 2, 40]))
    assert_allclose(point, problem.fit()[0], rtol=1e-6)


def test_says_when_it_runs_out_of_iterations(monkeypatch):
    monkeypatch.setattr(newton, "MAX_ITERATIONS", 2)
    with pytest.raises(errors.ConvergenceError, match="did not converge in 2 iterations"):
        fit_logistic(X, DIED)


def test_recovers_known_coefficients():
    x, died, truth = simulate.day_4_cohort(1, 50_000)
    assert_allclose(fit_logistic(x, died).coefficients, truth, atol=0.07)


@pytest.mark.parametrize("outcome", [0, 1])
def test_one_wild_value_is_not_separation(outcome):
    generator = np.random.default_rng(1)
    x = generator.normal(size=(60_000, 1))
    died = simulate.deaths(generator, x[:, 0])
    x[0], died[0] = 1500, outcome
    fit = fit_logistic(x, died)
    predictor = fit.linear_predictor(x)
    assert (died - expit(predictor)) @ x == pytest.approx(0, abs=1e-4)
    assert fit.log_likelihood == pytest.approx(log_expit((2 * died - 1) * predictor).sum())


@pytest.mark.parametrize("rows", [250, 100_000])
@pytest.mark.parametrize("flagged", [1, 30])
def test_names_a_flag_under_which_nobody_dies(rows, flagged):
    x, died, _ = simulate.day_4_cohort(2, rows)
    x = x[:, :3]
    x[:, 1] = (died == 0) & (np.cumsum(died == 0) <= flagged)
    with pytest.raises(errors.SeparationError, match="perfectly from pain,") as caught:
        fit_logistic(x, died, names=["age", "pain", "crp"])
    assert caught.value.columns == (1,)


def test_finds_separation_by_a_combination():
    with pytest.raises(errors.SeparationError) as caught:
        fit_logistic(X, X[:, 0] + X[:, 1] / 20 > 3.5)
    assert caught.value.columns == (0, 1)


def test_names_constant_and_dependent_columns():
    x = np.column_stack([X, np.full(len(X), 0.1), 3 - X[:, 0] + 2 * X[:, 2]])
    with pytest.raises(errors.AliasingError, match="column 3, column 4") as caught:
        fit_logistic(x, DIED)
    assert caught.value.columns == (3, 4)


@pytest.mark.parametrize(
    ("x", "outcome", "options", "error", "message"),
    [
        (X, 0 * DIED, {}, errors.NoEventsError, "no deaths among 250"),
        (X, DIED, {"weights": DIED}, errors.NoEventsError, "no survivors"),
        (X[:4], DIED[:4], {}, errors.TooFewRowsError, "4 rows are too few to fit 4"),
        (X[:0], DIED[:0], {}, errors.TooFewRowsError, "0 rows"),
        (X * [1, np.nan, 1], DIED, {}, errors.FitError, "infinite values in column 1"),
        (X, 2 * DIED, {}, ValueError, "0 or 1"),
        (X[1:], DIED, {}, ValueError, r"shape \(250, columns\)"),
        (X, DIED, {"weights": -DIED}, ValueError, "negative"),
    ],
)
def test_says_why_there_is_no_fit(x, outcome, options, error, message):
    with pytest.raises(error, match=message):
        fit_logistic(x, outcome, **options)


def test_bootstrap_draws_whole_patients_repeatably():
    patients = np.array(["b", "a", "b", "c", "a", "d"])
    draws = np.array(list(bootstrap_weights(6, 50, 1, patients)))
    assert np.array_equal(draws[:, [0, 1]], draws[:, [2, 4]])
    assert (draws[:, [0, 1, 3, 5]].sum(axis=1) == 4).all()
    assert np.array_equal(draws, list(bootstrap_weights(6, 50, 1, patients)))
    assert not np.array_equal(draws, list(bootstrap_weights(6, 50, 2, patients)))
