import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2

from scoring.estimators import elimination, errors
from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.elimination import bootstrap_eliminations, select_and_shrink
from scoring.estimators.logistic import fit_intercept, fit_logistic
from tests.reference_r import simulate
from tests.reference_r.programs import stored_answers, stored_table


def one_at_a_time(x, died, weights):
    """Refit without every column at every step. A sample that cannot be fitted gives None."""

    def fit(columns):
        return fit_logistic(x[:, columns], died, weights=weights).log_likelihood

    kept = list(range(x.shape[1]))
    try:
        while kept:
            value, weakest = max((fit([k for k in kept if k != j]), j) for j in kept)
            if chi2.sf(2 * (fit(kept) - value), 1) <= 0.1:
                break
            kept.remove(weakest)
    except errors.FitError:
        return None
    return kept


def test_worked_example_of_shrinkage():
    fit = fit_intercept(0.7974 * np.arange(-2, 3), [0, 1, 0, 0, 1])
    assert fit.intercept == pytest.approx(-0.526645, abs=1e-6)


def test_each_sample_agrees_with_r_step():
    x, frame = stored_table("step")
    runs, r = bootstrap_eliminations(x, frame["died"], seed=1, samples=40), stored_answers("step")
    assert np.array_equal(runs.kept.ravel(), r["kept"])
    assert_allclose(runs.slopes, r["slopes"], rtol=1e-6)


def test_final_model_follows_from_r_samples(monkeypatch):
    x, frame = stored_table("step")
    died, r = frame["died"], stored_answers("step")
    result = select_and_shrink(x, died, seed=1, samples=40)
    retention = r["kept"].reshape(40, 12).mean(axis=0)
    chosen = retention >= 0.5
    assert_allclose(result.retention, retention)
    expected = r["slopes"].mean() * fit_logistic(x[:, chosen], died).coefficients
    assert_allclose(result.model.coefficients[chosen], expected, rtol=1e-6)
    assert not result.model.coefficients[~chosen].any()
    assert result.model.risk(x).mean() == pytest.approx(died.mean())
    borderline = int(np.argmin(np.where(chosen, retention, 2)))
    monkeypatch.setattr(elimination, "_MIN_RETENTION", retention[borderline])
    at_limit = select_and_shrink(x, died, seed=1, samples=40)
    assert borderline in at_limit.selected


def test_long_tails_and_rare_flags_give_the_exhaustive_result(monkeypatch):
    generator = np.random.default_rng(2)
    x = simulate.correlated(generator, 70, 5)
    died = simulate.deaths(generator, 0.15 * x[:, 0] + 0.15 * x[:, 1])
    x[:, 1:3], x[:, 3] = np.exp(2 * x[:, 1:3]), 0
    x[[*np.flatnonzero(died)[:2], *np.flatnonzero(died == 0)[:2]], 3] = 1
    runs = bootstrap_eliminations(x, died, seed=1, samples=80)
    expected = [one_at_a_time(x, died, weights) for weights in bootstrap_weights(70, 80, seed=1)]
    found = [np.flatnonzero(kept).tolist() for kept in runs.kept]
    assert [None if bad else kept for kept, bad in zip(found, runs.failed, strict=True)] == expected
    monkeypatch.setattr(elimination, "_MIN_RETENTION", 0.2)
    result = select_and_shrink(x, died, seed=1, samples=80)
    assert result.failed_samples == expected.count(None) > 0
    assert result.empty_samples == expected.count([]) > 0


def test_recovers_the_true_set_repeatably():
    x, died, truth = simulate.day_4_cohort(3, 4000)
    result = select_and_shrink(x, died, seed=1, samples=100)
    assert (result.retention[:8] > 0.95).all()
    assert result.retention[8:].mean() < 0.5
    assert 0.95 < result.shrinkage < 1
    assert_allclose(result.model.coefficients, truth, atol=0.2)
    assert select_and_shrink(x, died, seed=1, samples=100).shrinkage == result.shrinkage
    assert select_and_shrink(x, died, seed=2, samples=100).shrinkage != result.shrinkage


def test_says_when_nothing_predicts(monkeypatch):
    x = np.repeat(np.random.default_rng(1).normal(size=(100, 2)), 2, axis=0)
    monkeypatch.setattr(elimination, "_CRITICAL_CHI_SQUARE", chi2.isf(1e-6, 1))
    with pytest.raises(errors.NothingSelectedError, match="No predictor was kept"):
        select_and_shrink(x[:, :1], np.tile([0, 1], 100), seed=1, samples=30)


def test_says_when_hardly_any_sample_can_be_fitted():
    flags = np.repeat(np.eye(8)[:, :7], 2, axis=0)
    with pytest.raises(errors.SeparationError, match="of 50 bootstrap samples could not be fitted"):
        select_and_shrink(flags, np.tile([0, 1], 8), seed=1, samples=50)
