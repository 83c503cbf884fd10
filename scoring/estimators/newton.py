"""Newton's method for concave log-likelihoods, on one problem or many at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.estimators.design import Flags, Floats, Ints, label
from scoring.estimators.errors import ConvergenceError, SeparationError

# Log-likelihood, score and information, with a leading axis when there are several problems.
Derivatives = tuple[Floats, Floats, Floats]

MAX_ITERATIONS = 100
# The squared length of the last step, in standard errors. That step is still taken, so the
# error left is about this many standard errors.
_DECREMENT = 1e-7
# Under separation the likelihood levels off while each step still moves some row's linear
# predictor by 1 or more. At a true maximum both vanish together.
_RUNAWAY = 0.5


@dataclass(frozen=True)
class Maxima:
    """One entry per problem. `information` is from just before the last, negligible `step`."""

    coefficients: Floats
    log_likelihood: Floats
    information: Floats
    step: Floats
    converged: Flags
    separated: Flags


def maximise(
    derivatives: Callable[[Floats, Ints], Derivatives],
    predictor_change: Callable[[Floats, Ints], Floats],
    start: Floats,
) -> Maxima:
    """Maximise several likelihoods from `start` (problems, parameters), halving bad steps.

    Both callables take parameter vectors and the problems that they belong to.
    `predictor_change` gives the change that a step makes to each row's linear predictor.
    """
    problems, size = start.shape
    point, step = start.copy(), np.zeros_like(start)
    value = np.full(problems, -np.inf)
    information = np.zeros((problems, size, size))
    finished, separated = np.zeros(problems, bool), np.zeros(problems, bool)
    for _ in range(MAX_ITERATIONS):
        running = np.flatnonzero(~finished)
        if not len(running):
            break
        with np.errstate(all="ignore"):  # An overflow only rejects the step.
            tried, score, curvature = derivatives(point[running] + step[running], running)
        better = (tried >= value[running] - 1e-8) & np.isfinite(curvature).all(axis=(1, 2))
        step[running[~better]] /= 2
        moved, score, curvature = running[better], score[better], curvature[better]
        point[moved] += step[moved]
        value[moved], information[moved] = tried[better], curvature
        step[moved] = solve(curvature, score[..., None])[..., 0]
        decrement = np.abs(np.einsum("ij,ij->i", step[moved], score))
        level = moved[decrement < _DECREMENT]
        if len(level):
            separated[level] = np.abs(predictor_change(step[level], level)).max(axis=1) > _RUNAWAY
            point[level] += step[level]
            value[level] += decrement[decrement < _DECREMENT] / 2
            finished[level] = True
    return Maxima(point, value, information, step, finished & ~separated, separated)


def solve(information: Floats, right: Floats) -> Floats:
    """Solve stacked systems, with a trace of ridge so that a singular one stops no other."""
    ridge = 1e-15 * np.trace(information, axis1=1, axis2=2) + 1e-14
    return np.linalg.solve(information + ridge[:, None, None] * np.eye(right.shape[-2]), right)


def maximise_one(
    derivatives: Callable[[Floats], Derivatives],
    values: Floats,
    start: Floats,
    names: Sequence[str] | None,
    intercepts: int = 0,
) -> tuple[Floats, float]:
    """Return the coefficients and log-likelihood of one model, or raise a `FitError`.

    `values` is its standardised design (columns, rows), with any intercept first.
    """

    def stacked(points: Floats, _: Ints) -> Derivatives:
        value, score, information = derivatives(points[0])
        return np.atleast_1d(value), score[None], information[None]

    found = maximise(stacked, lambda steps, _: steps @ values, start[None])
    if found.separated[0]:
        drift = (np.abs(found.step[0]) * np.ptp(values, axis=1))[intercepts:]
        columns = np.flatnonzero(drift >= 0.1 * drift.max(initial=0)).tolist()
        raise SeparationError(
            f"Separation: for some patients the outcome follows perfectly from "
            f"{label(columns, names)}, so no finite coefficients exist. "
            "Use more data, merge rare categories or leave out these predictors.",
            columns,
        )
    if not found.converged[0]:
        raise ConvergenceError(
            f"The fit did not converge in {MAX_ITERATIONS} iterations. "
            "Look for extreme values, or use more data or fewer predictors."
        )
    return found.coefficients[0], float(found.log_likelihood[0])
