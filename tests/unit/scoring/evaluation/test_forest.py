import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.evaluation.discrimination import auroc
from scoring.evaluation.forest import accumulated_local_effects, fit_forest
from scoring.evaluation.inputs import UndefinedMeasureError
from tests.reference_r import simulate


def test_forest_learns_a_u_shape_repeatably():
    generator = np.random.default_rng(1)
    x = generator.normal(size=(2000, 3))
    died = simulate.deaths(generator, 2 * x[:, 0] ** 2 - 3)
    risk, again = (fit_forest(x[:1000], died[:1000], seed=1, trees=30) for _ in range(2))
    assert auroc(died[1000:], risk(x[1000:])).value > 0.83
    assert np.array_equal(risk(x), again(x))
    shape, noise = (accumulated_local_effects(risk, x, j, seed=1).effect for j in (0, 1))
    assert min(shape[0], shape[-1]) > shape[5] + 0.5
    assert np.ptp(noise) < 0.15


def test_local_effects_untangle_correlated_columns():
    x = simulate.correlated(np.random.default_rng(1), 3000, 3, 0.9)
    x[:, 2] = x[:, 2] > 2.2

    def risk(rows):
        return rows[:, 0] ** 2 + 5 * rows[:, 1] + 0.3 * rows[:, 2]

    curve, flag = (accumulated_local_effects(risk, x, j, seed=1) for j in (0, 2))
    assert_allclose(np.diff(curve.effect), np.diff(curve.grid**2))
    assert not np.isin(curve.grid, x).any()
    assert_allclose(flag.effect, 0.3 * (np.array([0, 1]) - x[:, 2].mean()))


def test_degenerate_input():
    with pytest.raises(UndefinedMeasureError, match="deaths and survivors"):
        fit_forest(np.ones((5, 1)), np.zeros(5), seed=1)
    with pytest.raises(UndefinedMeasureError, match="hardly varies"):
        accumulated_local_effects(np.ravel, np.full((50, 1), 7), 0, seed=1)
    with pytest.raises(UndefinedMeasureError, match="more than 20 rows"):
        accumulated_local_effects(np.ravel, np.ones((5, 1)), 0, seed=1)
