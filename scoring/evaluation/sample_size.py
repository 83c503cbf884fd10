"""The smallest sample for developing a logistic model (Riley et al., BMJ 2020;368:m441)."""

from dataclasses import dataclass
from math import ceil, exp, log

from scoring.evaluation.inputs import UndefinedMeasureError

_MARGIN = 0.05
# Riley's suggestion when nothing is known of the model's performance.
_DEFAULT_SHARE_OF_MAX_R_SQUARED = 0.15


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


def riley_sample_size(
    parameters: int, mortality: float, r_squared: float | None = None, shrinkage: float = 0.9
) -> SampleSize:
    """Apply the four criteria; the last is van Smeden's, for a mean absolute error of 0.05.

    Args:
        parameters: The candidate parameters, selected or not, without the intercept.
        r_squared: The expected Cox-Snell R². By default 15% of the largest possible.
        shrinkage: The least shrinkage factor to aim for.
    """
    largest = max_r_squared(mortality)
    expected = _DEFAULT_SHARE_OF_MAX_R_SQUARED * largest if r_squared is None else r_squared
    if parameters < 1 or not 0 < shrinkage < 1:
        raise ValueError("A sample size needs a parameter, and a shrinkage between 0 and 1.")
    if not 0 < expected < shrinkage or expected > largest:
        raise ValueError(
            f"R² must be above 0, below the shrinkage ({shrinkage}) and at most {largest:.3f}, "
            f"the largest at this mortality; got {expected}."
        )

    def rows_for(factor: float) -> int:
        return ceil(parameters / ((factor - 1) * log(1 - expected / factor)))

    log_rows = (-0.508 + 0.259 * log(mortality) + 0.504 * log(parameters) - log(_MARGIN)) / 0.544
    return SampleSize(
        for_shrinkage=rows_for(shrinkage),
        for_optimism=rows_for(expected / (expected + _MARGIN * largest)),
        for_overall_risk=ceil((1.96 / _MARGIN) ** 2 * mortality * (1 - mortality)),
        for_prediction_error=ceil(exp(log_rows)),
        r_squared=expected,
    )
