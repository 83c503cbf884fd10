"""Each patient's level and slope for a laboratory test, under a stored mixed model."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from pydantic import field_validator

from scoring.design import Floats, numbers
from scoring.documents import Number, Positive, Section
from scoring.models.day_4 import TESTS

if TYPE_CHECKING:
    import pandas as pd

TRAJECTORY_COLUMNS = ("admission_id", "concept", "day", "value")
DAYS = 5
CENTRE_DAY = 2

Pair = tuple[Number, Number]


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


def daily_values(admission_ids: "pd.Series", trajectories: "pd.DataFrame", test: str) -> Floats:
    """Admissions by days 0–4, in the model's units, with NaN for a day without a result.

    `trajectories` is `marts.lab_trajectories`: at most one row for an admission, test and day.
    """
    rows = trajectories[trajectories["concept"].isin([test])]
    # An admission may be asked for twice, as in a bootstrap sample.
    codes, admissions = admission_ids.factorize(use_na_sentinel=False)
    position, day = admissions.get_indexer(rows["admission_id"]), numbers(rows, "day")
    wanted = (position >= 0) & (day >= 0) & (day < DAYS)
    grid = np.full((len(admissions), DAYS), np.nan)
    grid[position[wanted], day[wanted].astype(int)] = numbers(rows, "value")[wanted] / TESTS[test]
    return grid[codes]


def blup(daily: Floats, model: MixedModel) -> tuple[Floats, Floats]:
    """The best linear unbiased predictor of the level at day 2 and the slope, fixed part included.

    β + GZᵀ(ZGZᵀ + σ²I)⁻¹r equals β + G(ZᵀZG + σ²I)⁻¹Zᵀr. The second form is a 2×2 system
    for every patient, solved here in closed form, and holds when G is singular too.
    Both results are NaN for a patient with results on fewer than two days.
    """
    (level, slope), ((g00, g01), (g10, g11)) = model.beta, model.G
    count, sum_t, sum_tt, sum_r, sum_tr = np.zeros((5, len(daily)))
    for day in range(DAYS):
        t = day - CENTRE_DAY
        seen = ~np.isnan(daily[:, day])
        residual = np.where(seen, daily[:, day] - (level + slope * t), 0)
        count += seen
        sum_t += seen * t
        sum_tt += seen * t * t
        sum_r += residual
        sum_tr += residual * t

    a, b = count * g00 + sum_t * g10 + model.sigma2, count * g01 + sum_t * g11
    c, d = sum_t * g00 + sum_tt * g10, sum_t * g01 + sum_tt * g11 + model.sigma2
    determinant = np.where(count >= 2, a * d - b * c, np.nan)
    u, v = (d * sum_r - b * sum_tr) / determinant, (a * sum_tr - c * sum_r) / determinant
    return level + g00 * u + g01 * v, slope + g10 * u + g11 * v


def with_blups(
    features: "pd.DataFrame", trajectories: "pd.DataFrame", mixed_models: Mapping[str, MixedModel]
) -> "pd.DataFrame":
    """The admissions with the columns `<test>_level` and `<test>_slope` added."""
    columns = {}
    for test, model in mixed_models.items():
        daily = daily_values(features["admission_id"], trajectories, test)
        columns[f"{test}_level"], columns[f"{test}_slope"] = blup(daily, model)
    return features.assign(**columns)
