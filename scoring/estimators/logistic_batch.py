"""Many small logistic regressions on the same rows, fitted together by matrix products."""

import numpy as np
from scipy.special import logit

from scoring.estimators.design import ALIASED_VARIANCE, Flags, Floats, Ints
from scoring.estimators.logistic import row_terms
from scoring.estimators.newton import Derivatives, Maxima, maximise


class LogisticBatch:
    """Models that share a design (columns, rows), each with its own weights and set of columns."""

    def __init__(self, values: Floats, died: Floats) -> None:
        self._values, self._died = values, died
        self._first, self._second = np.triu_indices(len(values))
        self._products = values[self._first] * values[self._second]
        self._position = np.zeros((len(values), len(values)), np.intp)
        self._position[self._first, self._second] = np.arange(len(self._first))
        self._position[self._second, self._first] = np.arange(len(self._first))

    def fit(self, weights: Floats, free: Flags, start: Floats) -> Maxima:
        """Fit one model per row of the arguments. Columns not `free` keep their start."""
        identity = np.eye(len(self._values))

        def derivatives(points: Floats, models: Ints) -> Derivatives:
            value, score, information = row_terms(
                points @ self._values, self._died, weights[models]
            )
            both_free = free[models, :, None] & free[models, None, :]
            curvature = np.where(both_free, self._grams(information), identity)
            return value, score @ self._values.T * free[models], curvature

        return maximise(
            derivatives, lambda steps, models: steps @ self._values * (weights[models] > 0), start
        )

    def aliased(self, weights: Floats) -> Flags:
        """Say which weightings leave the columns linearly dependent."""
        smallest = np.linalg.eigvalsh(self._grams(weights))[:, 0]
        return smallest < ALIASED_VARIANCE * weights.sum(axis=1)

    def widest_standard_error(self, covariance: Floats, weights: Floats) -> Floats:
        """Return each model's largest standard error of a linear predictor, over its own rows."""
        twice_off_diagonal = np.where(self._first == self._second, 1.0, 2.0)
        variances = covariance[:, self._first, self._second] * twice_off_diagonal @ self._products
        return np.sqrt((variances * (weights > 0)).max(axis=1))

    def _grams(self, weights: Floats) -> Floats:
        return (weights @ self._products.T)[:, self._position]


def calibration_slopes(predictors: Floats, died: Floats) -> Floats:
    """Regress the outcome on each row of `predictors`. A fit that fails gives NaN."""
    scale = predictors.std(axis=1)
    scaled = (predictors - predictors.mean(axis=1, keepdims=True)) / scale[:, None]
    values = np.stack([np.ones_like(scaled), scaled], axis=1)

    def predictor(points: Floats, models: Ints) -> Floats:
        return points[:, :1] + points[:, 1:] * scaled[models]

    def derivatives(points: Floats, models: Ints) -> Derivatives:
        value, score, information = row_terms(predictor(points, models), died, np.ones(len(died)))
        own = values[models]
        return value, np.matvec(own, score), (own * information[:, None]) @ own.mT

    found = maximise(derivatives, predictor, np.tile([logit(died.mean()), 0.0], (len(scale), 1)))
    return np.where(found.converged, found.coefficients[:, 1] / scale, np.nan)
