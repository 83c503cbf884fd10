"""Overall accuracy of risks, and resampled intervals for the measures without a formula."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.design import Floats, as_weights
from scoring.evaluation.discrimination import Ranking, average_precision
from scoring.evaluation.inputs import UndefinedMeasureError, risked
from scoring.evaluation.intervals import TAIL, Estimate

_RESAMPLED = ("average_precision", "brier", "scaled_brier", "risk_difference")


def accuracy_measures(
    outcome: ArrayLike, risk: ArrayLike, weights: ArrayLike | None = None
) -> dict[str, float]:
    """Return the Brier score and, if there are deaths and survivors, the measures that need both.

    The Brier score is the mean squared error (Brier, Monthly Weather Review 1950;78:1).
    """
    died, risks = risked(outcome, risk, both_classes=False)
    counts = as_weights(weights, len(died))
    brier = float(np.average((died - risks) ** 2, weights=counts))
    deaths, survivors = counts * died, counts * (1 - died)
    if not (deaths.any() and survivors.any()):
        return {"brier": brier}
    mortality = deaths.sum() / (deaths.sum() + survivors.sum())
    among_deaths, among_survivors = (
        float(risks @ each / each.sum()) for each in (deaths, survivors)
    )
    return {
        "brier": brier,
        # 1 is perfect, and below 0 is worse than one risk for all.
        "scaled_brier": float(1 - brier / (mortality * (1 - mortality))),
        "mean_risk_died": among_deaths,
        "mean_risk_survived": among_survivors,
        # The absolute risk difference of Faisal et al., also called discrimination slope.
        "risk_difference": among_deaths - among_survivors,
    }


def resampled_measures(
    outcome: ArrayLike, risk: ArrayLike, clusters: ArrayLike | None, seed: int, samples: int = 200
) -> dict[str, Estimate]:
    """Return percentile intervals from a bootstrap of patients, with the risks held fixed.

    Samples without deaths or survivors are left out. There are no limits if that is most of them,
    or if there is only one cluster.
    """
    died, risks = risked(outcome, risk, both_classes=True)
    ranking = Ranking(died, risks)

    def figures(weights: Floats) -> list[float]:
        found = accuracy_measures(died, risks, weights)
        found["average_precision"] = average_precision(*ranking.counts(weights))
        return [found[name] for name in _RESAMPLED]

    replicates, columns = [], [figures(np.ones(len(died)))]
    for weights in bootstrap_weights(len(died), samples, seed, clusters):
        with suppress(UndefinedMeasureError):
            replicates.append(figures(weights))
    one_cluster = clusters is not None and len(np.unique(np.asarray(clusters))) == 1
    if not one_cluster and len(replicates) > samples / 2:
        columns += np.quantile(replicates, [TAIL, 1 - TAIL], axis=0).tolist()
    return {name: Estimate(*row) for name, *row in zip(_RESAMPLED, *columns, strict=True)}
