"""A random forest as a benchmark, and the shape of what any model has learnt."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scoring.disclosure import SMALLEST_CELL
from scoring.estimators.design import Floats, as_matrix, as_outcome, as_vector
from scoring.evaluation.inputs import UndefinedMeasureError, require_both_classes

Predictor = Callable[[Floats], Floats]


@dataclass(frozen=True)
class LocalEffects:
    """The change in risk along one column, centred so that its mean over the rows is 0."""

    grid: Floats
    effect: Floats


def fit_forest(
    x: ArrayLike, outcome: ArrayLike, *, seed: int, trees: int = 100, max_rows: int = 20_000
) -> Predictor:
    """Fit a default random forest (Breiman, Machine Learning 2001;45:5); return its risk function.

    Each tree draws at most `max_rows` rows, which bounds time and memory. The forest all but
    memorises its own rows, so assess it only on others.
    """
    from sklearn.ensemble import RandomForestClassifier  # A second to import, and seldom needed.

    died = as_outcome(outcome)
    require_both_classes(died.sum(), len(died) - died.sum())
    forest = RandomForestClassifier(trees, max_samples=min(max_rows, len(died)), random_state=seed)
    forest.fit(as_matrix(x, len(died)), died)
    return lambda rows: forest.predict_proba(rows)[:, 1]


def accumulated_local_effects(
    risk: Predictor, x: ArrayLike, column: int, *, seed: int, steps: int = 10, max_rows: int = 5000
) -> LocalEffects:
    """Accumulate a column's effect on `risk` (Apley and Zhu, JRSS B 2020;82:1059).

    The grid is the two values of a flag, or else quantiles rounded to three significant figures,
    short of the outer 2.5% and `SMALLEST_CELL` rows at each end. It uses up to `max_rows` rows.
    """
    matrix = np.asarray(x, dtype=np.float64)
    values = as_vector(matrix[:, column], "values")
    grid = _grid(values, steps)
    inside = np.flatnonzero((values >= grid[0]) & (values <= grid[-1]))
    chosen = np.random.default_rng(seed).permutation(inside)[:max_rows]
    interval = np.maximum(np.searchsorted(grid, values[chosen]) - 1, 0)
    lower, upper = matrix[chosen], matrix[chosen]
    lower[:, column], upper[:, column] = grid[interval], grid[interval + 1]
    rows = np.bincount(interval, minlength=len(grid) - 1)
    change = np.bincount(interval, risk(upper) - risk(lower), len(rows)) / np.maximum(rows, 1)
    effect = np.append(0.0, np.cumsum(change))
    return LocalEffects(grid, effect - np.interp(values, grid, effect).mean())


def _grid(values: Floats, steps: int) -> Floats:
    if len(values) <= 2 * SMALLEST_CELL:
        raise UndefinedMeasureError(f"Local effects need more than {2 * SMALLEST_CELL} rows.")
    if np.isin(values, (0, 1)).all():
        grid = np.unique(values)
    else:
        tail = max(0.025, SMALLEST_CELL / len(values))
        quantiles = np.quantile(values, np.linspace(tail, 1 - tail, steps + 1))
        grid = np.unique([float(f"{quantile:.3g}") for quantile in quantiles])
    if len(grid) < 2:
        raise UndefinedMeasureError("The column hardly varies, so it has no local effects.")
    return grid
