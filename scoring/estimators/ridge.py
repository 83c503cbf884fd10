"""Logistic regression with a normal prior on each coefficient, which always has a solution."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from scoring.estimators.design import Floats, as_matrix, as_outcome, weighted_gram
from scoring.estimators.logistic import LogisticModel, row_terms
from scoring.estimators.newton import Derivatives, maximise_one

# A standard deviation of 10 in the log odds matters only when there are no events at all.
_INTERCEPT_PRECISION = 0.01


def fit_ridge(x: ArrayLike, outcome: ArrayLike, precision: float) -> LogisticModel:
    """Maximise the likelihood less `precision` × Σβ²/2, in the predictors' own units."""
    happened = as_outcome(outcome)
    matrix, weights = as_matrix(x, len(happened)), np.ones(len(happened))
    values = np.vstack([weights, matrix.T])
    prior = np.append(_INTERCEPT_PRECISION, np.full(matrix.shape[1], precision))

    def derivatives(point: Floats) -> Derivatives:
        value, score, information = row_terms(point @ values, happened, weights)
        return (
            value - prior @ point**2 / 2,
            values @ score - prior * point,
            weighted_gram(values, information) + np.diag(prior),
        )

    start = np.zeros(len(prior))
    start[0] = logit((happened.sum() + 0.5) / (len(happened) + 1))
    point, _ = maximise_one(derivatives, values, start, None, intercepts=1)
    return LogisticModel(float(point[0]), point[1:])
