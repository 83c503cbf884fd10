"""Explained variation, and the degrees of necessity and sufficiency.

Gleiss and Schemper, Statistics in Medicine 2019;38:4733. On the rows that a model was fitted to,
these figures are optimistic and serve only to rank predictors.
"""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from scoring.estimators.design import Floats
from scoring.estimators.logistic import fit_logistic
from scoring.evaluation.inputs import UndefinedMeasureError, as_risks


@dataclass(frozen=True)
class ExplainedVariation:
    """EV, with DN₁ and DS₁, which decompose it."""

    explained_variation: float
    necessity: float
    sufficiency: float


def explained_variation(risk: ArrayLike) -> ExplainedVariation:
    """Measure how far fitted risks spread below and above their mean."""
    risks = as_risks(risk)
    if not len(risks) or not 0 < (mean := risks.mean()) < 1:
        raise UndefinedMeasureError("Explained variation needs a mean risk between 0 and 1.")
    below, above = (mean - risks[risks < mean]) / mean, (risks[risks > mean] - mean) / (1 - mean)
    return ExplainedVariation(
        explained_variation=float(risks.var() / (mean * (1 - mean))),
        necessity=_mean(below**2) ** 0.5,
        sufficiency=_mean(above**2) ** 0.5,
    )


def marginal_explained_variation(x: ArrayLike, outcome: ArrayLike) -> ExplainedVariation:
    """Measure an unshrunk logistic fit on these columns alone. It may raise a `FitError`."""
    return explained_variation(fit_logistic(x, outcome).risk(x))


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else 0.0
