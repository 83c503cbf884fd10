"""Whether risks match the share who die (Van Calster et al., BMC Medicine 2019;17:230)."""

from contextlib import suppress
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from scoring.disclosure import SMALLEST_CELL
from scoring.estimators.clusters import sum_covariance
from scoring.estimators.design import Floats, Ints
from scoring.estimators.errors import FitError
from scoring.estimators.logistic import fit_intercept, fit_logistic
from scoring.evaluation.inputs import UndefinedMeasureError, as_risks, risked
from scoring.evaluation.intervals import Estimate, log_wald, wald, wilson

RISK_GRID = np.arange(201) / 200
TENTHS = np.arange(11) / 10
_RISK_FLOOR = 1e-12
_POOLS_PER_LOGIT = 200
_SPAN = 0.75


@dataclass(frozen=True)
class SmoothCalibration:
    """The observed risk at each predicted one, NaN outside the range that the rows cover."""

    predicted: Floats
    observed: Floats


@dataclass(frozen=True)
class BinnedCalibration:
    """One entry per bin. All but `rows` are NaN in a bin of under `SMALLEST_CELL`."""

    rows: Ints
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


def _log_odds(risks: Floats) -> Floats:
    return logit(np.clip(risks, _RISK_FLOOR, 1 - _RISK_FLOOR))


def calibration_intercept(
    outcome: ArrayLike, risk: ArrayLike, clusters: ArrayLike | None = None
) -> Estimate:
    """Fit an intercept with logit(risk) as offset. Above 0, the risks are too low."""
    died, risks = risked(outcome, risk, both_classes=True)
    try:
        fit = fit_intercept(_log_odds(risks), died, clusters)
    except FitError as error:
        raise UndefinedMeasureError(
            "There is no calibration intercept: the risks are too close to 0 and 1."
        ) from error
    return wald(fit.intercept, fit.covariance[0, 0])


def calibration_slope(
    outcome: ArrayLike, risk: ArrayLike, clusters: ArrayLike | None = None
) -> Estimate:
    """Regress the outcome on logit(risk). Below 1, the risks are too extreme."""
    died, risks = risked(outcome, risk, both_classes=True)
    try:
        fit = fit_logistic(_log_odds(risks)[:, None], died, clusters=clusters)
    except FitError as error:
        raise UndefinedMeasureError(
            "There is no calibration slope: the risks are all equal, or they part the deaths from "
            "the survivors completely."
        ) from error
    return wald(fit.coefficients[0], fit.covariance[1, 1])


def observed_over_expected(
    outcome: ArrayLike, risk: ArrayLike, clusters: ArrayLike | None = None
) -> Estimate:
    """Return deaths over summed risks, with a delta-method interval. No deaths gives a bare 0."""
    died, risks = risked(outcome, risk, both_classes=False)
    if not risks.any():
        raise UndefinedMeasureError("No deaths were expected: every risk is 0.")
    if not died.any():
        return Estimate(0.0)
    influence = died / died.sum() - risks / risks.sum()
    return log_wald(died.sum() / risks.sum(), sum_covariance(influence[None], clusters)[0, 0])


def calibration_measures(
    outcome: ArrayLike, risk: ArrayLike, clusters: ArrayLike | None = None
) -> dict[str, Estimate]:
    """Return those of the three measures above that are defined, by name."""
    found = {}
    for measure in (observed_over_expected, calibration_intercept, calibration_slope):
        with suppress(UndefinedMeasureError):
            found[measure.__name__] = measure(outcome, risk, clusters)
    return found


def binned_calibration(
    outcome: ArrayLike, risk: ArrayLike, edges: ArrayLike = TENTHS
) -> BinnedCalibration:
    """Return mortality in fixed bins of risk, with Wilson intervals that take rows as independent.

    Each bin includes its lower edge, and the last its upper edge too.
    """
    died, risks = risked(outcome, risk, both_classes=False)
    limits = as_risks(edges)
    rows = np.histogram(risks, limits)[0]
    shown = np.where(rows >= SMALLEST_CELL, rows, nan)
    predicted, observed = (np.histogram(risks, limits, weights=w)[0] / shown for w in (risks, died))
    return BinnedCalibration(rows, predicted, observed, *wilson(observed, shown))


def smooth_calibration(
    outcome: ArrayLike, risk: ArrayLike, grid: ArrayLike = RISK_GRID
) -> SmoothCalibration:
    """Return the LOESS curve of outcome on risk (Cleveland and Devlin, JASA 1988;83:596).

    As in R's default, it is locally quadratic, with tricube weights on the nearest 75% of the
    rows. Rows whose odds are within 0.5% are pooled first, so only that pass depends on their
    number. The curve stops `SMALLEST_CELL` rows short of each end of the risks.
    """
    died, risks = risked(outcome, risk, both_classes=False)
    points = as_risks(grid).copy()
    pool = np.unique(np.round(_log_odds(risks) * _POOLS_PER_LOGIT), return_inverse=True)[1]
    rows = np.bincount(pool)
    centres, mortality = np.bincount(pool, risks) / rows, np.bincount(pool, died) / rows
    ordered = np.sort(risks)
    above = len(risks) - np.searchsorted(ordered, points)
    covered = np.minimum(np.searchsorted(ordered, points, side="right"), above) >= SMALLEST_CELL

    observed = np.full(len(points), nan)
    for i in np.flatnonzero(covered):
        distance = np.abs(centres - points[i])
        radius = np.quantile(distance, _SPAN, weights=rows, method="inverted_cdf")
        # A score with few distinct risks needs a window that takes in three of them.
        radius = max(radius, 1.001 * np.sort(distance)[:3].max(), _RISK_FLOOR)
        root_weight = np.sqrt(rows * np.clip(1 - (distance / radius) ** 3, 0, None) ** 3)
        powers = np.vander((centres - points[i]) / radius, min(3, len(centres)), increasing=True)
        observed[i] = np.linalg.lstsq(powers * root_weight[:, None], mortality * root_weight)[0][0]
    return SmoothCalibration(points, np.clip(observed, 0, 1))
