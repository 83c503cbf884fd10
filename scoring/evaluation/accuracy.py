"""Overall accuracy of risks, and resampled intervals for the measures without a formula."""

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.design import Floats, as_weights
from scoring.evaluation.discrimination import Ranking, area_under_roc, average_precision
from scoring.evaluation.inputs import require_both_classes, risked
from scoring.evaluation.intervals import Estimate, bootstrap_intervals


def brier(outcome: ArrayLike, risk: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Return the mean squared error of the risks (Brier, Monthly Weather Review 1950;78:1)."""
    died, risks = risked(outcome, risk, both_classes=False)
    return float(np.average((died - risks) ** 2, weights=as_weights(weights, len(died))))


def scaled_brier(outcome: ArrayLike, risk: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Return 1 − Brier/(ȳ(1 − ȳ)): 1 is perfect, and below 0 is worse than one risk for all."""
    _, deaths, survivors = _by_class(outcome, risk, weights)
    mortality = deaths.sum() / (deaths.sum() + survivors.sum())
    return float(1 - brier(outcome, risk, weights) / (mortality * (1 - mortality)))


def mean_risks(
    outcome: ArrayLike, risk: ArrayLike, weights: ArrayLike | None = None
) -> tuple[float, float]:
    """Return the mean risk among deaths, and among survivors."""
    risks, deaths, survivors = _by_class(outcome, risk, weights)
    return float(risks @ deaths / deaths.sum()), float(risks @ survivors / survivors.sum())


def risk_difference(outcome: ArrayLike, risk: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Return the absolute risk difference of Faisal et al., also called discrimination slope."""
    among_deaths, among_survivors = mean_risks(outcome, risk, weights)
    return among_deaths - among_survivors


def _by_class(
    outcome: ArrayLike, risk: ArrayLike, weights: ArrayLike | None
) -> tuple[Floats, Floats, Floats]:
    died, risks = risked(outcome, risk, both_classes=False)
    counts = as_weights(weights, len(died))
    deaths, survivors = counts * died, counts * (1 - died)
    require_both_classes(deaths.sum(), survivors.sum())
    return risks, deaths, survivors


def resampled_measures(
    outcome: ArrayLike,
    risk: ArrayLike,
    clusters: ArrayLike | None = None,
    *,
    seed: int,
    samples: int = 200,
) -> dict[str, Estimate]:
    """Return `auroc`, `average_precision`, `brier`, `scaled_brier` and `risk_difference`.

    Each has a percentile interval from a bootstrap of patients, with the risks held fixed.
    """
    died, risks = risked(outcome, risk, both_classes=True)
    ranking = Ranking(died, risks)

    def measures(weights: Floats) -> dict[str, float]:
        counts = ranking.counts(weights)
        return {
            "auroc": area_under_roc(*counts),
            "average_precision": average_precision(*counts),
            "brier": brier(died, risks, weights),
            "scaled_brier": scaled_brier(died, risks, weights),
            "risk_difference": risk_difference(died, risks, weights),
        }

    return bootstrap_intervals(measures, len(died), seed=seed, samples=samples, clusters=clusters)
