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
from scoring.estimators.newton import maximise_one
from scoring.estimators.risk_sets import RiskSets


@dataclass(frozen=True)
class FineGrayFit:
    """An unpenalised fit, in the predictors' own units, with robust standard errors."""

    coefficients: Floats
    standard_errors: Floats
    log_likelihood: float


def baseline_hazard(predictor: ArrayLike, time: ArrayLike, status: ArrayLike, at: float) -> float:
    """Return Breslow's cumulative baseline hazard H₀, up to and including the time `at`.

    The linear predictor is fixed: penalised, published or any other.
    """
    sets = RiskSets(time, status)
    fit = sets.likelihood(as_vector(predictor, "linear predictors", len(sets.died)))
    with np.errstate(all="ignore"):
        hazard = np.cumsum(sets.deaths / fit.at_risk) * np.exp(-fit.shift)
    if not (hazard[0] > 0 and np.isfinite(hazard[-1])):
        raise FitError(
            "The linear predictor is too extreme for a baseline hazard. "
            "Check the predictors' units and look for extreme values."
        )
    return float(np.append(0.0, hazard)[np.searchsorted(sets.death_times, at, side="right")])


def fit_fine_gray(
    x: ArrayLike,
    time: ArrayLike,
    status: ArrayLike,
    *,
    clusters: ArrayLike | None = None,
    names: Sequence[str] | None = None,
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
    point, value = maximise_one(
        lambda b: sets.derivatives(values, b @ values), values, np.zeros(len(values)), names
    )
    at = sets.likelihood(point @ values)
    bread = np.linalg.inv(sets.derivatives(values, point @ values)[2]) / design.scale[:, None]
    for column in values:  # In place, since the design may take a gigabyte.
        column[:] = sets.influence(at, column)
    covariance = bread @ sum_covariance(values, clusters) @ bread.T
    return FineGrayFit(point / design.scale, np.sqrt(np.diag(covariance)), value)
