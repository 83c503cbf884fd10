"""How well a score ranks those who die above those who do not."""

from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.clusters import sum_covariance
from scoring.estimators.design import Floats
from scoring.evaluation.inputs import require_both_classes, scored
from scoring.evaluation.intervals import Estimate, wald

SENSITIVITIES = np.arange(1, 101) / 100


@dataclass(frozen=True)
class DiscriminationCurve:
    """The ROC and precision-recall curves, at the highest cut-off to reach each sensitivity."""

    sensitivity: Floats
    specificity: Floats
    precision: Floats
    number_needed_to_evaluate: Floats


class Ranking:
    """Rows sorted once, highest score first, so that each resample costs O(rows)."""

    def __init__(self, outcome: ArrayLike, score: ArrayLike) -> None:
        self.died, scores = scored(outcome, score, both_classes=True)
        self._rank = np.unique(-scores, return_inverse=True)[1]

    def counts(self, weights: Floats | float = 1.0) -> tuple[Floats, Floats]:
        """Return the deaths and survivors at each distinct score."""
        deaths = np.bincount(self._rank, weights * self.died)
        survivors = np.bincount(self._rank, weights * (1 - self.died))
        require_both_classes(deaths.sum(), survivors.sum())
        return deaths.astype(np.float64, copy=False), survivors.astype(np.float64, copy=False)

    def influence(self, *, independent: bool) -> tuple[float, Floats]:
        """Return the AUROC and each row's part in its error, from DeLong's placement values."""
        deaths, survivors = self.counts()
        area = area_under_roc(deaths, survivors)
        placement = np.where(
            self.died, 1 - _share_above(survivors)[self._rank], _share_above(deaths)[self._rank]
        )
        if min(deaths.sum(), survivors.sum()) < 2:
            return area, np.full(len(placement), nan)
        size = np.where(self.died, deaths.sum(), survivors.sum())
        return area, (placement - area) / (np.sqrt(size * (size - 1)) if independent else size)


def _share_above(counts: Floats) -> Floats:
    return (np.cumsum(counts) - counts / 2) / counts.sum()


def area_under_roc(deaths: Floats, survivors: Floats) -> float:
    """Return the AUROC from `Ranking.counts`. Ties count a half."""
    return float(survivors @ _share_above(deaths) / survivors.sum())


def average_precision(deaths: Floats, survivors: Floats) -> float:
    """Return the area under the precision-recall curve from `Ranking.counts`."""
    steps = deaths > 0
    precision = np.cumsum(deaths)[steps] / np.cumsum(deaths + survivors)[steps]
    return float(deaths[steps] @ precision / deaths.sum())


def auroc(outcome: ArrayLike, score: ArrayLike, clusters: ArrayLike | None = None) -> Estimate:
    """Return the area under the ROC curve, with DeLong's interval (Biometrics 1988;44:837).

    With `clusters`, the placement values are summed within each patient, after Obuchowski
    (Biometrics 1997;53:567). A single death or survivor gives no interval.
    """
    return _auroc(*Ranking(outcome, score).influence(independent=clusters is None), clusters)


def compare_auroc(
    outcome: ArrayLike, first: ArrayLike, second: ArrayLike, clusters: ArrayLike | None = None
) -> dict[str, Estimate]:
    """Compare two scores on the same rows by DeLong's paired method, clustered as in `auroc`."""
    one, other = (
        Ranking(outcome, score).influence(independent=clusters is None) for score in (first, second)
    )
    return {
        "auroc": _auroc(*one, clusters),
        "comparator_auroc": _auroc(*other, clusters),
        "auroc_gain": wald(one[0] - other[0], _variance(one[1] - other[1], clusters)),
    }


def _variance(influence: Floats, clusters: ArrayLike | None) -> float:
    return float(sum_covariance(influence[None], clusters)[0, 0])


def _auroc(area: float, influence: Floats, clusters: ArrayLike | None) -> Estimate:
    estimate = wald(area, _variance(influence, clusters))
    return Estimate(area, *np.clip([estimate.low, estimate.high], 0, 1).tolist())


def discrimination_curve(outcome: ArrayLike, score: ArrayLike) -> DiscriminationCurve:
    """Return specificity, precision and its inverse at sensitivities of 0.01, 0.02, …, 1.

    The number needed to evaluate is the rows flagged per death found (Romero-Brufau et al.,
    Critical Care 2015;19:285).
    """
    deaths, survivors = Ranking(outcome, score).counts()
    found, false = np.cumsum(deaths), np.cumsum(survivors)
    cut = np.searchsorted(found / found[-1], SENSITIVITIES)
    precision = found[cut] / (found[cut] + false[cut])
    return DiscriminationCurve(
        sensitivity=SENSITIVITIES.copy(),
        specificity=1 - false[cut] / false[-1],
        precision=precision,
        number_needed_to_evaluate=1 / precision,
    )
