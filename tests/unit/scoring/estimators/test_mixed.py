import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.blup import blup
from scoring.estimators import errors
from scoring.estimators.mixed import fit_mixed_model
from tests.reference_r import simulate, tongji
from tests.reference_r.programs import ask_r, r_has, stored_answers, stored_table, table

COVARIANCE = [[2500, -100], [-100, 144]]


def parameters(model):
    return [*model.beta, *np.ravel(model.G), model.sigma2]


def assert_agrees_with_lme4(grid, lme4):
    model = fit_mixed_model(grid)
    assert_allclose(parameters(model), [*lme4["beta"], *lme4["G"], *lme4["sigma2"]], rtol=1e-4)
    assert_allclose(blup(grid, model), [lme4["level"], lme4["slope"]], rtol=1e-3)


@pytest.mark.parametrize(("name", "singular"), [("lmer_interior", False), ("lmer_boundary", True)])
def test_agrees_with_lme4(name, singular):
    lme4 = stored_answers(name)
    level, covariance, _, slope = lme4["G"]
    assert (covariance**2 > 0.9999 * level * slope) == singular
    assert_agrees_with_lme4(stored_table(name)[0], lme4)


def test_agrees_with_lme4_parameters_on_tongji(public_data):
    lme4 = stored_answers("lmer_tongji")
    for test, grid in tongji.daily_grids(public_data).items():
        assert_allclose(parameters(fit_mixed_model(grid)), lme4[test], rtol=1e-3)


def test_agrees_with_lme4_blups_on_tongji(public_data):
    if not r_has("lme4"):
        pytest.skip("Patients' BLUPs are not stored, so comparing them needs Rscript with lme4")
    for grid in tongji.daily_grids(public_data).values():
        assert_agrees_with_lme4(grid, ask_r("lmer", table(grid)))


@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_recovers_known_parameters_in_any_unit(unit):
    grid = simulate.daily_results(np.random.default_rng(1), 50_000, [60, -5], COVARIANCE, 400)
    found = np.array(parameters(fit_mixed_model(unit * grid))) / unit ** np.repeat([1, 2], [2, 5])
    assert_allclose(found, [60, -5, 2500, -100, -100, 144, 400], rtol=0.07)


def test_patients_who_do_not_differ_get_the_least_squares_line():
    # Every patient's own line is 10 + 2τ, and leaves a residual sum of squares of 14.
    wiggle = np.outer(np.tile([1, -1], 10), [2, -1, -2, -1, 2])
    model = fit_mixed_model(10 + 2 * np.arange(-2, 3) + wiggle)
    assert_allclose(parameters(model), [10, 2, 0, 0, 0, 0, 20 * 14 / 98], atol=1e-8)


def test_patients_without_results_change_nothing():
    grid = stored_table("lmer_interior")[0]
    padded = np.vstack([grid, np.full((5, 5), np.nan)])
    assert_allclose(parameters(fit_mixed_model(padded)), parameters(fit_mixed_model(grid)), 1e-4)


def test_says_why_there_is_no_fit():
    grid = simulate.daily_results(np.random.default_rng(1), 50, [60, -5], COVARIANCE, 400, 1)
    with pytest.raises(errors.TooFewRowsError, match="Only 5 patients have CRP"):
        fit_mixed_model(grid[:5], "CRP")
    for flat in (grid * [1, np.nan, np.nan, np.nan, 1], np.full((50, 5), 0.1)):
        with pytest.raises(errors.FitError, match="measurement error cannot be estimated"):
            fit_mixed_model(flat)
    with pytest.raises(ValueError, match=r"shape \(patients, 5\)"):
        fit_mixed_model(grid.T)
