"""The proportional subdistribution hazards model (Fine and Gray, JASA 1999;94:496).

Throughout, `time` runs from the landmark and `status` holds `Status` codes: 0 censored, 1 died,
2 any competing event.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.clusters import sum_covariance
from scoring.estimators.design import (
    Floats,
    as_matrix,
    as_vector,
    require_full_rank,
    require_rows,
    standardise,
)
from scoring.estimators.errors import FitError
from scoring.estimators.newton import MAX_ITERATIONS, maximise_one
from scoring.estimators.risk_sets import RiskSets


@dataclass(frozen=True)
class BaselineHazard:
    """The cumulative subdistribution hazard at a linear predictor of 0, as a step function.

    It holds the times of deaths, so publish its value `at` fixed times and not the object.
    """

    times: Floats
    cumulative_hazard: Floats

    def at(self, time: float) -> float:
        """Return H₀ up to and including `time`."""
        passed = np.searchsorted(self.times, time, side="right")
        return float(self.cumulative_hazard[passed - 1]) if passed else 0.0

    def risk(self, predictor: ArrayLike, time: float) -> Floats:
        """Return the cumulative incidence of death, 1 − exp(−H₀·exp(predictor))."""
        return -np.expm1(-self.at(time) * np.exp(predictor))


@dataclass(frozen=True)
class FineGrayFit:
    """An unpenalised fit, in the predictors' own units, with the robust covariance."""

    coefficients: Floats
    covariance: Floats
    log_likelihood: float
    baseline: BaselineHazard

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))


def log_likelihood(predictor: ArrayLike, time: ArrayLike, status: ArrayLike) -> float:
    """Return the log pseudo-likelihood of a linear predictor."""
    sets = RiskSets(time, status)
    return sets.likelihood(as_vector(predictor, "linear predictors", len(sets.died))).value


def baseline_hazard(predictor: ArrayLike, time: ArrayLike, status: ArrayLike) -> BaselineHazard:
    """Return Breslow's baseline for a fixed linear predictor: penalised, published or any other."""
    sets = RiskSets(time, status)
    return _baseline(sets, as_vector(predictor, "linear predictors", len(sets.died)))


def _baseline(sets: RiskSets, predictor: Floats) -> BaselineHazard:
    at = sets.likelihood(predictor)
    with np.errstate(all="ignore"):
        hazard = np.cumsum(sets.deaths / at.at_risk) * np.exp(-at.shift)
    if not (hazard[0] > 0 and np.isfinite(hazard[-1])):
        raise FitError(
            "The linear predictor is too extreme for a baseline hazard. "
            "Check the predictors' units and look for extreme values."
        )
    return BaselineHazard(sets.death_times, hazard)


def fit_fine_gray(
    x: ArrayLike,
    time: ArrayLike,
    status: ArrayLike,
    *,
    clusters: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    max_iterations: int = MAX_ITERATIONS,
) -> FineGrayFit:
    """Fit without a penalty, by Newton's method.

    Args:
        x: Predictors, (rows, columns).
        clusters: Each row's patient, so that the standard errors allow for repeated landmarks
            (Zhou et al., Biostatistics 2012;13:371).
        names: The columns' names, for messages.

    Raises:
        FitError: Too few rows, no deaths, aliasing, separation or non-convergence.
    """
    matrix = as_matrix(x, np.size(time))
    require_rows(*matrix.shape)
    if not matrix.shape[1]:
        raise FitError("There are no predictors to fit.")
    sets = RiskSets(time, status)
    design = standardise(matrix, names)
    require_full_rank(design, names)
    values = design.values
    zero = np.zeros(len(values))
    point, value = maximise_one(
        lambda b: sets.derivatives(values, b @ values),
        values,
        zero,
        names,
        max_iterations=max_iterations,
    )
    at = sets.likelihood(point @ values)
    bread = np.linalg.inv(sets.derivatives(values, point @ values)[2]) / design.scale[:, None]
    for column in values:  # In place, since the design may take a gigabyte.
        column[:] = sets.influence(at, column)
    covariance = bread @ sum_covariance(values, clusters) @ bread.T
    coefficients = point / design.scale
    return FineGrayFit(coefficients, covariance, value, _baseline(sets, matrix @ coefficients))
