"""Maximum-likelihood logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from scoring.estimators.clusters import cluster_codes, sum_covariance
from scoring.estimators.design import (
    Floats,
    as_matrix,
    as_outcome,
    as_vector,
    as_weights,
    require_full_rank,
    require_rows,
    standardise,
    weighted_gram,
)
from scoring.estimators.errors import NoEventsError
from scoring.estimators.newton import Derivatives, maximise_one

_MAX_EXPONENT = 600.0


@dataclass(frozen=True)
class LogisticModel:
    """Risk = expit(intercept + x·coefficients), in the predictors' own units."""

    intercept: float
    coefficients: Floats

    def linear_predictor(self, x: ArrayLike) -> Floats:
        return self.intercept + np.asarray(x, dtype=np.float64) @ self.coefficients

    def risk(self, x: ArrayLike) -> Floats:
        return expit(self.linear_predictor(x))


@dataclass(frozen=True)
class LogisticFit(LogisticModel):
    """A fitted model. `covariance` and `standard_errors` have the intercept first."""

    covariance: Floats
    log_likelihood: float

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))


def row_terms(predictor: Floats, died: Floats, weights: Floats) -> Derivatives:
    """Return the log-likelihood (summed on the last axis) and each row's score and information."""
    # The innermost loop of every logistic fit: one exponential serves all three, mostly in place.
    sign = 2 * died - 1
    odds = predictor * -sign
    beyond = 0.0
    if odds.max(initial=0) > _MAX_EXPONENT:  # Out there the loss is a straight line.
        beyond = np.vecdot(weights, np.maximum(odds - _MAX_EXPONENT, 0))
        np.minimum(odds, _MAX_EXPONENT, out=odds)
    np.exp(odds, out=odds)  # against the outcome that happened
    inverse_likelihood = 1 + odds
    log_likelihood = -np.vecdot(weights, np.log(inverse_likelihood)) - beyond
    miss = np.divide(odds, inverse_likelihood, out=odds)
    miss *= weights
    information = np.divide(miss, inverse_likelihood, out=inverse_likelihood)
    return log_likelihood, np.multiply(miss, sign, out=miss), information


class LogisticProblem:
    """The rows of positive weight, checked and standardised."""

    def __init__(
        self,
        x: ArrayLike,
        outcome: ArrayLike,
        weights: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        died = as_outcome(outcome)
        matrix, counts = as_matrix(x, len(died)), as_weights(weights, len(died))
        shift = np.zeros(len(died)) if offset is None else as_vector(offset, "offsets", len(died))
        if not (used := counts > 0).all():
            matrix, died, counts, shift = matrix[used], died[used], counts[used], shift[used]
        require_rows(len(died), matrix.shape[1] + 1)
        if died.min() == died.max():
            raise NoEventsError(
                f"There are no {'survivors' if died[0] else 'deaths'} among {len(died)} rows, "
                "so no risk can be estimated. Use a longer period or a wider population."
            )
        self.design = standardise(matrix, names)
        require_full_rank(self.design, names)
        self.values = np.vstack([np.ones(len(died)), self.design.values])
        self.died, self.weights, self.offset, self.names = died, counts, shift, names

    def terms(self, values: Floats, point: Floats) -> Derivatives:
        """Return `row_terms` for the model with these columns and coefficients."""
        return row_terms(point @ values + self.offset, self.died, self.weights)

    def maximise(
        self, values: Floats, start: Floats, names: Sequence[str] | None = None
    ) -> tuple[Floats, float]:
        """Return the coefficients and log-likelihood of the model with these columns."""

        def derivatives(point: Floats) -> Derivatives:
            value, score, information = self.terms(values, point)
            return value, values @ score, weighted_gram(values, information)

        return maximise_one(derivatives, values, start, names, intercepts=1)

    def fit(self) -> tuple[Floats, float]:
        """Maximise with every column, starting from a constant risk."""
        level = logit(np.average(self.died, weights=self.weights)) - self.offset.mean()
        start = np.append(level, np.zeros(len(self.design.scale)))
        return self.maximise(self.values, start, self.names)


def fit_logistic(
    x: ArrayLike,
    outcome: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    names: Sequence[str] | None = None,
) -> LogisticFit:
    """Fit a logistic regression with an intercept, by Newton's method.

    Args:
        x: Predictors, (rows, columns), without an intercept. There may be no columns.
        outcome: 1 for a death, otherwise 0.
        weights: How many times each row counts, as from `bootstrap_weights`.
        offset: A known part of each linear predictor. The result's `risk` leaves it out.
        clusters: Each row's patient. If given, the covariance is the cluster-robust sandwich.
        names: The columns' names, for messages.

    Raises:
        FitError: Too few rows, no events, aliasing, separation or non-convergence.
    """
    problem = LogisticProblem(x, outcome, weights, offset, names)
    point, value = problem.fit()
    _, score, information = problem.terms(problem.values, point)
    covariance = np.linalg.inv(weighted_gram(problem.values, information))
    if clusters is not None:
        used = as_weights(weights, np.size(outcome)) > 0
        codes = cluster_codes(clusters, len(used))[used]
        covariance = covariance @ sum_covariance(problem.values * score, codes) @ covariance
    # From standardised coefficients to the predictors' own units.
    convert = np.diag(np.append(1.0, 1 / problem.design.scale))
    convert[0, 1:] = -problem.design.centre / problem.design.scale
    estimates = convert @ point
    return LogisticFit(float(estimates[0]), estimates[1:], convert @ covariance @ convert.T, value)


def fit_intercept(
    predictor: ArrayLike, outcome: ArrayLike, clusters: ArrayLike | None = None
) -> LogisticFit:
    """Fit the intercept that, added to `predictor`, makes mean risk equal mortality."""
    no_columns = np.empty((np.size(outcome), 0))
    return fit_logistic(no_columns, outcome, offset=predictor, clusters=clusters)
