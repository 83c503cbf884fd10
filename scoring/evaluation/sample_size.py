"""The smallest sample for developing a logistic model (Riley et al., BMJ 2020;368:m441)."""

from dataclasses import dataclass
from math import ceil, exp, log

from scoring.evaluation.inputs import UndefinedMeasureError

_MARGIN = 0.05
# The least shrinkage factor to aim for.
_SHRINKAGE = 0.9


@dataclass(frozen=True)
class SampleSize:
    """The rows that each criterion needs, and the Cox-Snell R² that was assumed."""

    for_shrinkage: int
    for_optimism: int
    for_overall_risk: int
    for_prediction_error: int
    r_squared: float

    @property
    def minimum(self) -> int:
        return max(
            self.for_shrinkage, self.for_optimism, self.for_overall_risk, self.for_prediction_error
        )


def max_r_squared(mortality: float) -> float:
    """Return the largest Cox-Snell R² that a model can reach at this outcome proportion."""
    if not 0 < mortality < 1:
        raise UndefinedMeasureError("A sample size needs a mortality between 0 and 1.")
    return 1 - (mortality**mortality * (1 - mortality) ** (1 - mortality)) ** 2


def riley_sample_size(parameters: int, mortality: float, r_squared: float) -> SampleSize:
    """Apply the four criteria; the last is van Smeden's, for a mean absolute error of 0.05.

    `parameters` counts the candidates, selected or not, without the intercept.
    """
    largest = max_r_squared(mortality)
    if parameters < 1:
        raise ValueError("A sample size needs a parameter.")
    if not 0 < r_squared <= largest:
        raise ValueError(
            f"R² must be above 0 and at most {largest:.3f}, the largest at this mortality; "
            f"got {r_squared}."
        )

    def rows_for(factor: float) -> int:
        return ceil(parameters / ((factor - 1) * log(1 - r_squared / factor)))

    log_rows = (-0.508 + 0.259 * log(mortality) + 0.504 * log(parameters) - log(_MARGIN)) / 0.544
    return SampleSize(
        for_shrinkage=rows_for(_SHRINKAGE),
        for_optimism=rows_for(r_squared / (r_squared + _MARGIN * largest)),
        for_overall_risk=ceil((1.96 / _MARGIN) ** 2 * mortality * (1 - mortality)),
        for_prediction_error=ceil(exp(log_rows)),
        r_squared=r_squared,
    )
