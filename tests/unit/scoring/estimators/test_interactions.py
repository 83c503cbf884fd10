from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2

from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.errors import FitError
from scoring.estimators.interactions import search_interactions, with_products
from scoring.estimators.logistic import fit_logistic
from tests.reference_r import simulate

# Three measurements, oxygen, its flow, and a variable with three levels.
VARIABLES = [[0], [1], [2], [3], [4], [5, 6]]


def admissions(seed, rows, strength=1):
    generator = np.random.default_rng(seed)
    z = simulate.correlated(generator, rows, 4)
    oxygen, level = z[:, 3] > 0.3, generator.choice(3, rows, p=[0.6, 0.2, 0.2])
    flow = oxygen * generator.integers(1, 10, rows)
    x = np.column_stack([z[:, :3] * [15, 1, 1] + [70, 37, 0], oxygen, flow, level == 1, level == 2])
    joint = 0.4 * z[:, 0] * z[:, 1] - 0.7 * z[:, 2] * (level == 2)
    return x, simulate.deaths(generator, z @ [0.5, 0.3, 0.3, 0] + 0.1 * flow + strength * joint - 2)


def exhaustive(x, died, alpha):
    """Refit every pair in every round."""
    products = ()
    while True:
        base, tests = fit_logistic(with_products(x, products), died).log_likelihood, []
        for a, b in combinations(range(len(VARIABLES)), 2):
            extra = tuple(product(VARIABLES[a], VARIABLES[b]))
            try:
                fit = fit_logistic(with_products(x, products + extra), died)
            except FitError:
                continue
            tests.append((chi2.sf(2 * (fit.log_likelihood - base), len(extra)), (a, b), extra))
        p_value, _, extra = min(tests)
        if p_value >= alpha:
            return products
        products += extra


def test_recovers_the_true_pairs_and_moves_levels_together():
    x, died = admissions(1, 20_000)
    found = search_interactions(x, died, VARIABLES)
    assert found.products == ((0, 1), (2, 5), (2, 6))
    assert_allclose(found.fit.coefficients[7:] * [15, 1, 1], [0.4, 0, -0.7], atol=0.1)
    assert found.risk(x).mean() == pytest.approx(died.mean())


def test_adds_nothing_to_an_additive_model():
    x, died = admissions(2, 5000, strength=0)
    found = search_interactions(x, died, VARIABLES)
    assert found.products == ()
    assert_allclose(found.risk(x), fit_logistic(x, died).risk(x))


@pytest.mark.parametrize("alpha", [0.001, 0.2])
@pytest.mark.parametrize("seed", range(4))
def test_the_screen_loses_nothing(seed, alpha):
    x, died = admissions(seed, 1500)
    found = search_interactions(x, died, VARIABLES, alpha=alpha)
    assert found.products == exhaustive(x, died, alpha)


def test_weights_stand_for_copies():
    x, died = admissions(3, 3000)
    weights = next(bootstrap_weights(len(x), 1, seed=1))
    rows = np.repeat(np.arange(len(x)), weights.astype(int))
    weighted = search_interactions(x, died, VARIABLES, weights=weights)
    copied = search_interactions(x[rows], died[rows], VARIABLES)
    assert weighted.products == copied.products != ()
    assert_allclose(weighted.risk(x), copied.risk(x), rtol=1e-5)


def test_skips_aliased_and_separating_pairs():
    x, died = admissions(4, 3000)
    died[(x[:, 3] == 1) & (x[:, 5] == 1)] = 0
    found = search_interactions(x, died, VARIABLES, alpha=0.999)
    pairs = set(found.products)
    assert (0, 1) in pairs
    assert not pairs & {(3, 4), (3, 5), (4, 5)}


def test_orders_pairs_whose_p_values_underflow():
    generator = np.random.default_rng(1)
    x = generator.normal(size=(30_000, 4))
    died = simulate.deaths(generator, x[:, 0] * x[:, 1] + 1.5 * x[:, 2] * x[:, 3])
    found = search_interactions(x, died, [[0], [1], [2], [3]])
    assert found.products == ((2, 3), (0, 1))
