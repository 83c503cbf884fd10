"""Time the estimators beside other programs, on one thread each, and check that they agree.

    python -m tests.benchmarks.estimators scad PYTHON_WITH_COMPRISK
    python -m tests.benchmarks.estimators elimination [SAMPLES]    (needs Rscript)
    python -m tests.benchmarks.estimators landmarks [ROWS]
    python -m tests.benchmarks.estimators interactions [SAMPLES]

The last two have no rival, and show time and memory at the size of a large hospital.
"""

import os
import resource
import sys
from time import perf_counter, process_time

import numpy as np
from threadpoolctl import threadpool_limits

from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.elimination import bootstrap_eliminations
from scoring.estimators.interactions import search_interactions
from scoring.estimators.scad import ScadSettings, fit_scad_path
from tests.reference_r import simulate
from tests.reference_r.programs import ask_comprisk, ask_r, table


def timed(function, *arguments, **options):
    started = np.array([perf_counter(), process_time()])
    result = function(*arguments, **options)
    return result, np.array([perf_counter(), process_time()]) - started


def seconds(spent):
    return f"{spent[0]:.2f} s wall, {spent[1]:.2f} s CPU"


def compare(name, ours, rival, theirs, target):
    wall, cpu = theirs / ours
    print(f"{name}: {seconds(ours)}; {rival} {seconds(theirs)}")
    print(f"  {wall:.1f}× by wall, {cpu:.1f}× by CPU; target {target}×")
    return cpu >= target


def alone(name, spent):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{name}: {seconds(spent)}; peak memory {peak:.1f} GB")


def scad(python):
    passed = True
    for rows in (7_000, 70_000):
        x, time, status, _ = simulate.sparse_landmarks(1, rows, 40)
        same = ScadSettings(rescale=False, patience=None)
        theirs = ask_comprisk(python, x, time, status, same)
        for name, settings in [
            ("default thresholds", ScadSettings(patience=None)),
            ("comprisk's", same),
        ]:
            path, spent = timed(fit_scad_path, x, time, status, settings=settings)
            passed &= compare(f"SCAD, {rows} × 40, {name}", spent, "comprisk", theirs["seconds"], 2)
        gaps = np.abs(path.coefficient_path - theirs["coefficients"]).max(axis=1)
        chosen = np.abs(path.coefficients - theirs["coefficients"][theirs["bic"].argmin()]).max()
        print(f"  {np.sum(gaps < 0.005)} of 50 solutions within 0.005; BIC's choice {chosen:.0e}")
        passed &= chosen < 0.005
    return passed


def elimination(samples="1000"):
    x, died, _ = simulate.day_4_cohort(1)
    ours, spent = timed(bootstrap_eliminations, x, died, seed=1, samples=int(samples))
    weights = np.array(list(bootstrap_weights(len(x), int(samples), seed=1)))
    theirs = ask_r("step", table(x, died=died), weights)
    fast = compare(f"{samples} eliminations, 578 × 12", spent, "R", theirs["seconds"], 50)
    same = (ours.kept == theirs["kept"].reshape(ours.kept.shape)).all(axis=1)
    gap = np.abs(ours.slopes - theirs["slopes"]).max()
    print(f"  {same.sum()} of {samples} keep the same columns; slopes within {gap:.0e}")
    return fast and same.all() and gap < 1e-5


def landmarks(rows="800000"):
    """150 columns: 50 complete, some in near-duplicate runs, and 50 skewed tests with flags."""
    generator = np.random.default_rng(1)
    x = simulate.correlated(generator, int(rows), 150)
    for j in range(11):
        x[:, j] = x[:, 11] < (j - 5) / 3
    for j in range(12, 36):
        x[:, j] = x[:, 36 + j // 4] + 0.4 * x[:, j]
    for j in range(50, 100):
        x[:, j + 50] = x[:, j + 50] > generator.uniform(-1.5, 1.5)
        x[:, j] = np.exp(0.7 * x[:, j]) * (1 - x[:, j + 50])
    truth = np.zeros(150)
    truth[[6, 7, 12, 17, 22, 50, 51, 52, 100]] = [-0.5, -0.3, 0.3, 0.5, -0.6, 0.1, 0.05, 0.1, -0.3]
    time, status = simulate.competing_risks(generator, x @ truth, 0.015)
    groups = [[j] for j in (*range(50), *range(100, 150))] + [[j, j + 50] for j in range(50, 100)]
    paths = []
    for patience in (ScadSettings().patience, None):
        path, spent = timed(fit_scad_path, x, time, status, groups, ScadSettings(patience=patience))
        alone(f"Group SCAD, {rows} × 150, {len(path.bic)} penalties", spent)
        print(f"  {path.converged.sum()} converged; kept {np.flatnonzero(path.coefficients)}")
        paths.append(path)
    return np.array_equal(paths[0].coefficients, paths[1].coefficients)


def interactions(samples="200"):
    """28 columns: 20 plain variables, two categorical ones, and five true interactions."""
    generator = np.random.default_rng(1)
    x = simulate.correlated(generator, 100_000, 20)
    flags = [generator.choice(n, len(x), p=[1.05 - n / 20] + [0.05] * (n - 1)) for n in (6, 4)]
    x = np.column_stack([x, *(level[:, None] == np.arange(1, level.max() + 1) for level in flags)])
    true_pairs = {(j, j + 5) for j in range(5)}
    predictor = x @ generator.normal(0, 0.3, 28) + sum(x[:, a] * x[:, b] for a, b in true_pairs) / 6
    died = simulate.deaths(generator, predictor - 3.5)
    variables = [*([j] for j in range(20)), range(20, 25), range(25, 28)]

    def searches():
        for weights in bootstrap_weights(len(x), int(samples), seed=1):
            found = search_interactions(x, died, variables, weights=weights)
            yield set(found.products)

    found, spent = timed(list, searches())
    alone(f"{samples} interaction searches, 100000 × 28", spent)
    print(f"  {np.mean([len(pairs) for pairs in found]):.1f} products each")
    return all(true_pairs <= pairs for pairs in found)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scad, elimination, landmarks, interactions)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with threadpool_limits(1):
        sys.exit(0 if parts[sys.argv[1]](*sys.argv[2:]) else "Missed a target, or results differ.")
