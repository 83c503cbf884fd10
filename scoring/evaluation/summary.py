"""Every measure of a score on one set of rows, by name. An undefined measure is left out."""

from collections.abc import Callable
from contextlib import suppress
from math import isfinite

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.clusters import sum_covariance
from scoring.evaluation import accuracy, calibration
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


def ranking_measures(
    outcome: ArrayLike, score: ArrayLike, clusters: ArrayLike | None = None
) -> dict[str, Estimate]:
    """The measures that need no probability, for points and linear predictors too."""
    return _defined(
        auroc=lambda: auroc(outcome, score, clusters),
        average_precision=lambda: average_precision(*Ranking(outcome, score).counts()),
    )


def risk_measures(
    outcome: ArrayLike,
    risk: ArrayLike,
    clusters: ArrayLike | None = None,
    *,
    seed: int | None = None,
) -> dict[str, Estimate]:
    """All of `MEASURES`. With a `seed`, a bootstrap gives the intervals that have no formula."""
    found = _defined(
        observed_over_expected=lambda: calibration.observed_over_expected(outcome, risk, clusters),
        calibration_intercept=lambda: calibration.calibration_intercept(outcome, risk, clusters),
        calibration_slope=lambda: calibration.calibration_slope(outcome, risk, clusters),
        brier=lambda: accuracy.brier(outcome, risk),
        scaled_brier=lambda: accuracy.scaled_brier(outcome, risk),
        mean_risk_died=lambda: accuracy.mean_risks(outcome, risk)[0],
        mean_risk_survived=lambda: accuracy.mean_risks(outcome, risk)[1],
        risk_difference=lambda: accuracy.risk_difference(outcome, risk),
        explained_variation=lambda: explained_variation(risk).explained,
        necessity=lambda: explained_variation(risk).necessity,
        sufficiency=lambda: explained_variation(risk).sufficiency,
    )
    found |= ranking_measures(outcome, risk, clusters)
    if seed is not None and "auroc" in found:
        resampled = accuracy.resampled_measures(outcome, risk, clusters, seed=seed)
        found |= resampled | {"auroc": found["auroc"]}
    return {name: found[name] for name in MEASURES if name in found}


def headline_measures(outcome: ArrayLike, risk: ArrayLike) -> dict[str, float]:
    """The few measures, without intervals, that are worth computing in every resample."""
    found = _defined(
        auroc=lambda: area_under_roc(*Ranking(outcome, risk).counts()),
        calibration_intercept=lambda: calibration.calibration_intercept(outcome, risk),
        calibration_slope=lambda: calibration.calibration_slope(outcome, risk),
        brier=lambda: accuracy.brier(outcome, risk),
        scaled_brier=lambda: accuracy.scaled_brier(outcome, risk),
    )
    return {name: estimate.value for name, estimate in found.items()}


def scaled_brier_gain(
    outcome: ArrayLike, first: ArrayLike, second: ArrayLike, clusters: ArrayLike | None = None
) -> Estimate:
    """The first risks' scaled Brier score less the second's, on the same rows."""
    died, one = risked(outcome, first, both_classes=True)
    gains = ((died - np.asarray(second)) ** 2 - (died - one) ** 2) / died.var()
    influence = (gains - gains.mean()) / len(gains)
    return wald(gains.mean(), sum_covariance(influence[None], clusters)[0, 0])


def _defined(**measures: Callable[[], Estimate | float]) -> dict[str, Estimate]:
    found = {}
    for name, measure in measures.items():
        with suppress(UndefinedMeasureError):
            result = measure()
            found[name] = result if isinstance(result, Estimate) else Estimate(result)
    return {name: estimate for name, estimate in found.items() if isfinite(estimate.value)}
