"""Checks that every measure makes of its input."""

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.design import Floats, as_outcome, as_vector


class UndefinedMeasureError(ValueError):
    """The measure has no value on these rows, as in a subgroup without deaths."""


def scored(outcome: ArrayLike, score: ArrayLike, *, both_classes: bool) -> tuple[Floats, Floats]:
    """Return outcomes and scores of any scale, where higher means likelier to die."""
    died = as_outcome(outcome)
    scores = as_vector(score, "scores", len(died))
    if not len(died):
        raise UndefinedMeasureError("There are no rows to assess.")
    if both_classes:
        require_both_classes(died.sum(), len(died) - died.sum())
    return died, scores


def risked(outcome: ArrayLike, risk: ArrayLike, *, both_classes: bool) -> tuple[Floats, Floats]:
    """Return outcomes and probabilities."""
    died, risks = scored(outcome, risk, both_classes=both_classes)
    return died, as_risks(risks)


def as_risks(risk: ArrayLike) -> Floats:
    risks = as_vector(risk, "risks")
    if np.any((risks < 0) | (risks > 1)):
        raise ValueError("Risks must lie between 0 and 1. Points and linear predictors only rank.")
    return risks


def require_both_classes(deaths: float, survivors: float) -> None:
    if not (deaths and survivors):
        raise UndefinedMeasureError(
            f"This measure needs deaths and survivors, and there are {deaths:.0f} and "
            f"{survivors:.0f}."
        )
