from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.estimators import errors
from scoring.estimators.fine_gray import fit_fine_gray
from scoring.estimators.risk_sets import RiskSets
from scoring.estimators.scad import ScadSettings, fit_scad_path
from tests.reference_r import simulate
from tests.reference_r.programs import stored_answers, stored_table


def stored_rows():
    x, frame = stored_table("scad")
    return x, frame["time"].to_numpy(), frame["status"].to_numpy()


def paired_rows(seed, rows):
    """A vital sign, noise, three tests that share a missingness flag (5), and one with its own."""
    generator = np.random.default_rng(seed)
    x = simulate.correlated(generator, rows, 8)
    x[:, [5, 7]] = x[:, [5, 7]] > 0.3
    x[:, 2:5] = (3 + x[:, 2:5]) * (1 - x[:, [5]])
    x[:, 6] = (2 + x[:, 6]) * (1 - x[:, 7])
    subsets = [[*tests, 5] for size in range(4) for tests in combinations([2, 3, 4], size)]
    predictor = x @ [0.7, 0, 0.5, 0, 0, 1.2, 0, -0.8]
    return (
        x,
        *simulate.competing_risks(generator, predictor, 0.03),
        [[0], [1], *subsets, [6, 7], [7]],
    )


def plain_path(x, time, status, groups, penalties, gamma=2.7):
    """crrp's procedure as described: real copies of columns, and one sweep per reweighting."""
    n, sets = len(x), RiskSets(time, status)
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    rotations = []
    for group in groups:
        _, singular, axes = np.linalg.svd(standard[:, group], full_matrices=False)
        rotations.append(axes.T * np.sqrt(n) / singular)
    blocks = [standard[:, group] @ turn for group, turn in zip(groups, rotations, strict=True)]
    b, path = [np.zeros(len(group)) for group in groups], []
    for penalty in penalties:
        moved = 1
        while moved > 1e-7:
            at = sets.likelihood(np.hstack(blocks) @ np.concatenate(b))
            expected = sets.expected_deaths(at)
            s, h, moved = sets.died - expected, sets.row_information(at, expected), 0
            for g, block in enumerate(blocks):
                v = h @ block**2 / n
                z = s @ block / n + v * b[g]
                u, limit = np.linalg.norm(z), penalty * np.sqrt(len(z))
                middle = ((gamma - 1) * u - gamma * limit) / (gamma - 2)
                f = max(u - limit, 0) if u <= 2 * limit else middle if u <= gamma * limit else u
                change = f * z / (u * v) - b[g]
                b[g], s = b[g] + change, s - h * (block @ change)
                moved = max(moved, np.abs(change).max())
        summed = np.zeros(x.shape[1])
        for group, turn, own in zip(groups, rotations, b, strict=True):
            summed[group] += turn @ own
        path.append(summed / x.std(axis=0))
    return np.array(path)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("scad", {"rescale": False}),
        # As gamma grows both threshold rules become the lasso, so the default can be compared too.
        ("scad_lasso", {"gamma": 1e9}),
    ],
)
def test_groups_of_one_agree_with_comprisk(name, options):
    path = fit_scad_path(
        *stored_rows(), settings=ScadSettings(tolerance=1e-7, patience=None, **options)
    )
    theirs = stored_answers(name)
    assert_allclose(path.penalties, theirs["penalties"], rtol=1e-8)
    assert_allclose(path.coefficient_path.ravel(), theirs["coefficients"], atol=1e-6)
    assert_allclose(path.bic, theirs["bic"], atol=1e-3)


@pytest.mark.parametrize("overlapping", [False, True])
def test_agrees_with_the_plain_procedure(overlapping):
    x, time, status, groups = paired_rows(1, 1500)
    groups = groups if overlapping else [[j] for j in range(8)]
    settings = ScadSettings(steps=14, min_ratio=0.05, tolerance=1e-6)
    path = fit_scad_path(x, time, status, groups, settings)
    plain = plain_path(x, time, status, groups, path.penalties)
    assert path.converged.all()
    assert_allclose(path.coefficient_path, plain, atol=1e-4)


def test_path_runs_from_nothing_to_the_unpenalised_fit():
    x, time, status, groups = paired_rows(2, 2000)
    path = fit_scad_path(x, time, status, groups, ScadSettings(min_ratio=1e-5, patience=None))
    assert not path.coefficient_path[0].any()
    assert_allclose(
        path.coefficient_path[-1], fit_fine_gray(x, time, status).coefficients, atol=2e-3
    )
    just_below = ScadSettings(steps=2, min_ratio=0.999)
    assert fit_scad_path(x, time, status, groups, just_below).coefficient_path.any()


def test_bic_counts_copies_once_and_values_bring_their_flag():
    x, time, status, groups = paired_rows(2, 2000)
    path = fit_scad_path(x, time, status, groups)
    for coefficients, bic in zip(path.coefficient_path, path.bic, strict=True):
        fit = -2 * RiskSets(time, status).likelihood(x @ coefficients).value
        assert bic == pytest.approx(fit + np.count_nonzero(coefficients) * np.log(2000))
        assert coefficients[5] or not coefficients[2:5].any()


def test_recovers_the_true_groups_including_a_flag_alone():
    path = fit_scad_path(*paired_rows(3, 20_000))
    assert np.flatnonzero(path.coefficients).tolist() == [0, 2, 5, 7]
    assert_allclose(path.coefficients[[0, 2, 7]], [0.7, 0.5, -0.8], atol=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_recovers_a_sparse_model_and_can_stop_early(seed):
    x, time, status, truth = simulate.sparse_landmarks(seed, 20_000, 30)
    whole = fit_scad_path(x, time, status, settings=ScadSettings(patience=None))
    short = fit_scad_path(x, time, status)
    assert np.array_equal(whole.coefficients != 0, truth != 0)
    assert_allclose(whole.coefficients, truth, atol=0.15)
    assert np.array_equal(short.coefficients, whole.coefficients)
    assert len(short.bic) < len(whole.bic) == 50


def test_units_constants_and_repeated_groups_change_nothing():
    x, time, status = stored_rows()
    padded = np.column_stack([1000 * x + 5, np.ones(len(x))])
    groups = [*([j] for j in range(8)), [0, 8], [8]]
    path = fit_scad_path(padded, time, status, groups).coefficient_path
    assert_allclose(1000 * path[:, :8], fit_scad_path(x, time, status).coefficient_path, atol=1e-6)
    assert not path[:, 8].any()


def test_fits_long_tails_and_twins_but_not_a_flag_without_deaths():
    generator = np.random.default_rng(1)
    x = simulate.correlated(generator, 4000, 6)
    x[:, 1] = np.exp(2 * x[:, 1])
    time, status = simulate.competing_risks(generator, x[:, 0] + 0.5 * np.log1p(x[:, 1]), 0.01)
    x[:, 2], x[:, 3] = (status != 1) & (x[:, 2] > 1), x[:, 4]
    groups = [[0], [1], [2], [3, 4], [5]]
    with pytest.raises(errors.SeparationError, match="from young,") as caught:
        fit_scad_path(x, time, status, groups, names=["a", "b", "young", "c", "d", "e"])
    assert caught.value.columns == (2,)
    x[:, 2] = 0
    path = fit_scad_path(x, time, status, groups, ScadSettings(patience=None))
    assert path.coefficient_path[-1, 3] != 0
    assert path.converged.all()
    assert_allclose(path.coefficient_path[:, 3], path.coefficient_path[:, 4], atol=1e-9)


def test_ends_before_it_has_a_coefficient_for_every_death():
    x, time, status, _ = simulate.sparse_landmarks(1, 300, 60)
    path = fit_scad_path(x, time, status, settings=ScadSettings(patience=None))
    assert 0 < np.count_nonzero(path.coefficient_path[-1]) < np.sum(status == 1)


def test_says_why_there_is_no_path():
    x, time, status = stored_rows()
    with pytest.raises(errors.ConvergenceError, match="lowest BIC"):
        fit_scad_path(x, time, status, settings=ScadSettings(max_iterations=1))
    with pytest.raises(errors.FitError, match="Every predictor is constant"):
        fit_scad_path(0 * x, time, status)
    with pytest.raises(errors.NoEventsError):
        fit_scad_path(x, time, 0 * status)
    with pytest.raises(ValueError, match="cover columns 0 to 7"):
        fit_scad_path(x, time, status, [[0, 1]])
    with pytest.raises(ValueError, match="gamma above 2"):
        ScadSettings(gamma=2)
