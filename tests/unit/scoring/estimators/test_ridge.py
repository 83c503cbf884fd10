import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from scoring.estimators.ridge import fit_ridge


def test_agrees_with_scikit_learn_despite_aliasing_and_separation():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(500, 2))
    outcome = rng.random(500) < 1 / (1 + np.exp(-x @ [1.0, -0.5]))
    x = np.c_[x, x[:, 0], np.zeros(500), outcome & (rng.random(500) < 0.1)]
    theirs = LogisticRegression(C=1 / 2, tol=1e-10).fit(x, outcome)
    ours = fit_ridge(x, outcome, precision=2)
    assert ours.coefficients == pytest.approx(theirs.coef_[0], abs=1e-4)
    assert ours.intercept == pytest.approx(theirs.intercept_[0], abs=1e-4)


def test_no_events_give_a_risk_near_zero():
    x = np.random.default_rng(1).normal(size=(500, 2))
    assert fit_ridge(x, np.zeros(500), precision=2).risk(x).sum() < 0.5
