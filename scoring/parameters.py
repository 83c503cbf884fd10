"""The figures that a release holds besides its coefficients, for each model."""

import math
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from scoring.documents import FrozenDict, nearest, quoted
from scoring.models.day_4 import TESTS

# Far beyond any real figure, and small enough that no product with a patient's value overflows.
_LIMIT = 1e12

Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-_LIMIT, le=_LIMIT)]
Positive = Annotated[Number, Field(gt=0)]
Risk = Annotated[Number, Field(gt=0, lt=1)]
Pair = tuple[Number, Number]


class Section(BaseModel):
    """A part of a release: unchangeable, and with no room for a misspelt field."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class DynamicParameters(Section):
    horizon_hours: Positive
    # The cumulative baseline subdistribution hazard at the horizon. Without it a release ranks.
    # Terms are not centred, so it can be of any size.
    baseline_hazard: Annotated[float, Field(strict=True, allow_inf_nan=False, gt=0)] | None = None


class CarmParameters(Section):
    intercept: Number
    # The risks that stand for NEWS2 of 4, 5 and 6.
    cut_offs: tuple[Risk, Risk, Risk]

    @field_validator("cut_offs")
    @classmethod
    def _ascending(cls, cut_offs: tuple[float, ...]) -> tuple[float, ...]:
        if not cut_offs[0] < cut_offs[1] < cut_offs[2]:
            raise ValueError("must rise from first to last")
        return cut_offs


class MixedModel(Section):
    """One test's mean level at day 2 and slope, their covariance, and the residual variance."""

    beta: Pair
    G: tuple[Pair, Pair]
    sigma2: Positive

    @field_validator("G")
    @classmethod
    def _is_covariance(cls, matrix: tuple[Pair, Pair]) -> tuple[Pair, Pair]:
        (level, upper), (lower, slope) = matrix
        if not math.isclose(upper, lower):
            raise ValueError("must be symmetric: enter the same covariance twice")
        # A fit on the boundary has a correlation of exactly ±1, give or take rounding.
        if min(level, slope) < 0 or upper * lower > level * slope * (1 + 1e-9):
            raise ValueError(
                "must be positive semi-definite: enter variances, not standard deviations, "
                "and a covariance whose square is at most their product"
            )
        return matrix


def _known_tests(models: Mapping[str, MixedModel]) -> Mapping[str, MixedModel]:
    for test in models:
        if test not in TESTS:
            raise ValueError(f"has the unknown test {quoted(test)}{nearest(test, list(TESTS))}")
    return FrozenDict({test: models[test] for test in TESTS if test in models})


class Day4Parameters(Section):
    intercept: Number
    # By test, in the model's units: creatinine is in mg/dL.
    mixed_models: Annotated[Mapping[str, MixedModel], AfterValidator(_known_tests)]


Parameters = DynamicParameters | CarmParameters | Day4Parameters

PARAMETERS: dict[str, type[Parameters]] = {
    "dynamic_48h": DynamicParameters,
    "carm_n": CarmParameters,
    "carm_nb": CarmParameters,
    "day_4": Day4Parameters,
}
