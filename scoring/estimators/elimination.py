"""Bootstrap backward elimination with shrinkage.

Heber et al., Frontiers in Cellular and Infection Microbiology 2022;11:795026.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.design import Flags, Floats, Ints
from scoring.estimators.errors import FitError, NothingSelectedError, SeparationError
from scoring.estimators.logistic import (
    LogisticModel,
    LogisticProblem,
    fit_intercept,
    fit_logistic,
)
from scoring.estimators.logistic_batch import LogisticBatch, calibration_slopes
from scoring.estimators.newton import Maxima, solve

# Samples times rows in one batch: enough to spread Python's overhead, few enough to stay in cache.
_BATCH_CELLS = 30_000
_MIN_BATCH = 8
# Fewer usable samples than this, or than half of a short run, say too little about retention.
_MIN_USABLE = 20
# The paper's limits: a column stays at p ≤ 0.1, and is chosen if half of the samples keep it.
_CRITICAL_CHI_SQUARE, _MIN_RETENTION = chdtri(1, 0.1), 0.5


@dataclass(frozen=True)
class Eliminations:
    """What each bootstrap sample kept, and its model's calibration slope on the original rows."""

    kept: Flags  # (samples, columns); all false where the sample failed
    slopes: Floats  # NaN where the sample failed or kept nothing
    failed: Flags


@dataclass(frozen=True)
class ShrunkSelection:
    """The final model, with a coefficient of zero for each column that was dropped."""

    model: LogisticModel
    selected: tuple[int, ...]
    shrinkage: float
    retention: Floats  # the share of usable samples that kept each column
    failed_samples: int
    empty_samples: int


def select_and_shrink(
    x: ArrayLike,
    outcome: ArrayLike,
    *,
    seed: int,
    samples: int,
    clusters: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    say: Callable[[str], None] | None = None,
) -> ShrunkSelection:
    """Keep the columns that most bootstrap samples retain, refit, shrink and reset the intercept.

    `clusters` gives each row's patient. The shrinkage factor is the mean calibration slope of the
    samples' own models. Samples that fail or keep nothing are counted and otherwise left out.

    Raises:
        FitError: The full model cannot be fitted, under 20 samples are usable, or no
            column is retained often enough.
    """
    runs = bootstrap_eliminations(x, outcome, seed, samples, clusters, names, say)
    slopes = runs.slopes[~np.isnan(runs.slopes)]
    usable, failed = len(slopes), int(runs.failed.sum())
    needed = min(_MIN_USABLE, samples / 2)
    if samples - failed < needed:
        raise SeparationError(
            f"{failed} of {samples} bootstrap samples could not be fitted, through separation or "
            "too few events. Use more data or fewer predictors."
        )
    retention = runs.kept.sum(axis=0) / max(usable, 1)
    selected = np.flatnonzero(retention >= _MIN_RETENTION)
    if usable < needed or not len(selected):
        raise NothingSelectedError(
            f"No predictor was kept in {_MIN_RETENTION:.0%} of the bootstrap samples. "
            "Use more data."
        )
    shrinkage = float(slopes.mean())
    if shrinkage <= 0:
        raise FitError("The bootstrap models predict no better than chance. Use more data.")
    matrix = np.asarray(x, dtype=np.float64)
    shrunk = np.zeros(matrix.shape[1])
    shrunk[selected] = shrinkage * fit_logistic(matrix[:, selected], outcome).coefficients
    return ShrunkSelection(
        model=LogisticModel(fit_intercept(matrix @ shrunk, outcome).intercept, shrunk),
        selected=tuple(selected.tolist()),
        shrinkage=shrinkage,
        retention=retention,
        failed_samples=failed,
        empty_samples=samples - failed - usable,
    )


def bootstrap_eliminations(
    x: ArrayLike,
    outcome: ArrayLike,
    seed: int,
    samples: int,
    clusters: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    say: Callable[[str], None] | None = None,
) -> Eliminations:
    """In each sample, drop the column with the largest likelihood-ratio p while it exceeds 0.1.

    The samples are those of `bootstrap_weights(rows, samples, seed, clusters)`.
    """
    if samples < 1:
        raise ValueError("Elimination needs at least one sample.")
    problem = LogisticProblem(x, outcome, names=names)
    start, _ = problem.fit()
    batch = LogisticBatch(problem.values, problem.died)
    draws = bootstrap_weights(len(problem.died), samples, seed, clusters)
    parts = []
    while weights := list(islice(draws, max(_MIN_BATCH, _BATCH_CELLS // len(problem.died)))):
        points, kept, failed = _eliminate(batch, np.array(weights), start)
        slopes = np.full(len(points), np.nan)
        modelled = ~failed & kept.any(axis=1)
        slopes[modelled] = calibration_slopes(points[modelled] @ problem.values, problem.died)
        failed |= modelled & np.isnan(slopes)
        parts.append((kept & ~failed[:, None], slopes, failed))
        if say:
            say(f"elimination {sum(len(part[1]) for part in parts):,} of {samples:,}")
    return Eliminations(*(np.concatenate(part) for part in zip(*parts, strict=True)))


def _eliminate(batch: LogisticBatch, weights: Floats, start: Floats) -> tuple[Floats, Flags, Flags]:
    """Return each sample's final coefficients, the columns it kept, and whether it failed."""
    free = np.ones((len(weights), len(start)), bool)
    fits = batch.fit(weights, free, np.tile(start, (len(weights), 1)))
    failed = ~fits.converged | batch.aliased(weights)
    running = np.flatnonzero(~failed)
    while len(running):
        running = _drop_weakest(batch, weights, free, fits, running, failed)
    return fits.coefficients, free[:, 1:], failed


def _drop_weakest(
    batch: LogisticBatch, weights: Floats, free: Flags, fits: Maxima, running: Ints, failed: Flags
) -> Ints:
    """Take one step in each running sample, in place, and return those that dropped a column."""
    points, full = fits.coefficients[running], fits.log_likelihood[running]
    covariance = solve(fits.information[running], np.eye(free.shape[1]))
    variance = np.diagonal(covariance, axis1=1, axis2=2)
    widest = batch.widest_standard_error(covariance, weights[running])
    floor = _likelihood_ratio_floor(np.abs(points) / np.sqrt(variance), widest[:, None])
    floor[~free[running]] = floor[:, 0] = np.inf
    smallest, dropped = np.full(len(running), _CRITICAL_CHI_SQUARE), np.zeros(len(running), np.intp)
    while len(open_ := np.flatnonzero(floor.min(axis=1) < smallest)):
        column = floor[open_].argmin(axis=1)
        floor[open_, column] = np.inf
        remaining = free[running[open_]]
        remaining[np.arange(len(open_)), column] = False
        # Start where the quadratic approximation puts the maximum without that column.
        shift = points[open_, column] / variance[open_, column]
        start = (points[open_] - shift[:, None] * covariance[open_, column]) * remaining
        reduced = batch.fit(weights[running[open_]], remaining, start)
        failed[running[open_[~reduced.converged]]] = True
        statistic = 2 * (full[open_] - reduced.log_likelihood)
        wins = statistic < smallest[open_]
        smallest[open_[wins]], dropped[open_[wins]] = statistic[wins], column[wins]
        winners = running[open_[wins]]
        fits.coefficients[winners] = reduced.coefficients[wins]
        fits.log_likelihood[winners] = reduced.log_likelihood[wins]
        fits.information[winners] = reduced.information[wins]
    going_on = (dropped > 0) & ~failed[running]
    free[running[going_on], dropped[going_on]] = False
    return running[going_on]


def _likelihood_ratio_floor(wald_z: Floats, widest: Floats) -> Floats:
    """Bound each likelihood-ratio statistic from below, so that most need no refit.

    A row's information falls by at most exp(−d) when its linear predictor moves by d (Bach,
    Electronic Journal of Statistics 2010;4:384), and a step of z standard errors moves none by
    more than z times the `widest` standard error. The 1% allows for the fits' tolerance.
    """
    reach = wald_z * widest
    return 0.99 * 2 * (np.expm1(-reach) + reach) / widest**2
