import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.blup import MixedModel, blup, with_blups
from tests.unit.scoring.invented_releases import CRP_MODEL
from tests.unit.scoring.patients import frame, trajectory


def levels_and_slopes(test, admission_ids, rows):
    features = frame(*({"admission_id": name} for name in admission_ids))
    result = with_blups(features, frame(*rows), {test: MixedModel(**CRP_MODEL)})
    return result[[f"{test}_level", f"{test}_slope"]].to_numpy()


def test_worked_examples_in_any_order_and_repeated():
    rows = [
        *trajectory("A", crp={0: 120, 2: 80, 4: 40}),
        *trajectory("B", crp={4: 150, 0: 30}),
        *trajectory("C", crp={0: 100, 1: 130}),
        *trajectory("not asked for", crp={0: 1, 1: 2}),
    ]
    a, b, c = (79.366432, -16.256489), (86.372129, 20.511872), (104.437130, -4.588545)
    assert_allclose(levels_and_slopes("crp", "CABA", rows), [c, a, b, a], atol=1e-6)


def test_creatinine_is_converted_to_mg_per_dl():
    rows = trajectory("A", creatinine={0: 30 * 88.42, 4: 150 * 88.42})
    assert_allclose(levels_and_slopes("creatinine", "A", rows), [(86.372129, 20.511872)], atol=1e-6)


def test_fewer_than_two_days_in_the_window_give_nothing():
    rows = [*trajectory("A", crp={2: 80}), *trajectory("B", crp={-1: 5, 2: 80, 5: 9})]
    assert np.isnan(levels_and_slopes("crp", "ABC", rows)).all()


@pytest.mark.parametrize("covariance", [CRP_MODEL["G"], [[9, -6], [-6, 4]], [[0, 0], [0, 0]]])
def test_agrees_with_the_textbook_formula_for_every_pattern_of_days(covariance):
    model = MixedModel(**CRP_MODEL | {"G": covariance})
    patterns = np.array([[bool(n >> day & 1) for day in range(5)] for n in range(32)])
    patterns = patterns[patterns.sum(axis=1) >= 2]
    daily = np.where(patterns, np.random.default_rng(1).uniform(0, 300, patterns.shape), np.nan)
    beta, g = np.array(model.beta), np.array(model.G)
    for seen, values, *result in zip(patterns, daily, *blup(daily, model), strict=True):
        z = np.column_stack([np.ones(5), np.arange(5) - 2])[seen]
        variance = z @ g @ z.T + model.sigma2 * np.eye(len(z))
        assert_allclose(result, beta + g @ z.T @ np.linalg.solve(variance, values[seen] - z @ beta))
