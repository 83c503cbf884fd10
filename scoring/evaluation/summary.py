"""Every measure of a score on one set of rows, by name. An undefined measure is left out.

All but `headline_measures` need both deaths and survivors.
"""

from contextlib import suppress
from math import isfinite

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.clusters import sum_covariance
from scoring.evaluation.accuracy import accuracy_measures, resampled_measures
from scoring.evaluation.calibration import calibration_measures
from scoring.evaluation.discrimination import Ranking, area_under_roc, auroc, average_precision
from scoring.evaluation.explained import explained_variation
from scoring.evaluation.inputs import UndefinedMeasureError, risked
from scoring.evaluation.intervals import Estimate, wald

MEASURES = {
    "auroc": "AUROC",
    "average_precision": "Area under the precision-recall curve",
    "observed_over_expected": "Observed over expected deaths",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "brier": "Brier score",
    "scaled_brier": "Scaled Brier score",
    "mean_risk_died": "Mean risk, died",
    "mean_risk_survived": "Mean risk, survived",
    "risk_difference": "Absolute risk difference",
    "explained_variation": "Explained variation",
    "necessity": "Degree of necessity",
    "sufficiency": "Degree of sufficiency",
}
_HEADLINE = ("auroc", "calibration_intercept", "calibration_slope", "brier", "scaled_brier")


def ranking_measures(
    outcome: ArrayLike, score: ArrayLike, clusters: ArrayLike | None = None
) -> dict[str, Estimate]:
    """The measures that need no probability, for points and linear predictors too."""
    precision = average_precision(*Ranking(outcome, score).counts())
    return {"auroc": auroc(outcome, score, clusters), "average_precision": Estimate(precision)}


def risk_measures(
    outcome: ArrayLike, risk: ArrayLike, clusters: ArrayLike | None, seed: int | None = None
) -> dict[str, Estimate]:
    """All of `MEASURES`. With a `seed`, a bootstrap gives the intervals that have no formula."""
    figures = accuracy_measures(outcome, risk)
    with suppress(UndefinedMeasureError):
        figures |= vars(explained_variation(risk))
    found = {name: Estimate(value) for name, value in figures.items()}
    found |= calibration_measures(outcome, risk, clusters)
    found |= ranking_measures(outcome, risk, clusters)
    if seed is not None:
        found |= resampled_measures(outcome, risk, clusters, seed)
    return {name: found[name] for name in MEASURES if name in found and isfinite(found[name].value)}


def headline_measures(outcome: ArrayLike, risk: ArrayLike) -> dict[str, float]:
    """The few measures, without intervals, that are worth computing in every resample."""
    found = {name: each.value for name, each in calibration_measures(outcome, risk).items()}
    with suppress(UndefinedMeasureError):
        found |= accuracy_measures(outcome, risk)
        found["auroc"] = area_under_roc(*Ranking(outcome, risk).counts())
    return {name: found[name] for name in _HEADLINE if name in found and isfinite(found[name])}


def scaled_brier_gain(
    outcome: ArrayLike, first: ArrayLike, second: ArrayLike, clusters: ArrayLike | None = None
) -> Estimate:
    """The first risks' scaled Brier score less the second's, on the same rows."""
    died, one = risked(outcome, first, both_classes=True)
    gains = ((died - np.asarray(second)) ** 2 - (died - one) ** 2) / died.var()
    influence = (gains - gains.mean()) / len(gains)
    return wald(gains.mean(), sum_covariance(influence[None], clusters)[0, 0])
