"""What follows from acting at a cut-off."""

from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.design import Floats, Ints, as_vector
from scoring.evaluation.inputs import as_risks, risked, scored
from scoring.evaluation.intervals import Estimate, clopper_pearson, log_wald

DECISION_THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class ThresholdRow:
    """The two-by-two table at one cut-off. Its intervals take the rows as independent."""

    threshold: float
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    sensitivity: Estimate
    specificity: Estimate
    positive_predictive_value: Estimate
    negative_predictive_value: Estimate
    positive_likelihood_ratio: Estimate
    negative_likelihood_ratio: Estimate
    number_needed_to_evaluate: float


@dataclass(frozen=True)
class NetBenefit:
    """Net true positives per row at each threshold. Flagging nobody gives 0."""

    threshold: Floats
    model: Floats
    flag_all: Floats


def threshold_table(
    outcome: ArrayLike, score: ArrayLike, thresholds: ArrayLike, *, inclusive: bool = True
) -> list[ThresholdRow]:
    """Tabulate each cut-off, flagging scores at or above it, or only above if not `inclusive`.

    Proportions have Clopper-Pearson intervals, and likelihood ratios those of Simel et al.
    (Journal of Clinical Epidemiology 1991;44:763).
    """
    died, scores = scored(outcome, score, both_classes=False)
    cuts = as_vector(thresholds, "thresholds")
    deaths = int(died.sum())
    survivors = len(died) - deaths
    true, false = _flagged(died, scores, cuts, inclusive)
    return [
        ThresholdRow(
            threshold=cut,
            true_positives=tp,
            false_positives=fp,
            false_negatives=(fn := deaths - tp),
            true_negatives=(tn := survivors - fp),
            sensitivity=clopper_pearson(tp, deaths),
            specificity=clopper_pearson(tn, survivors),
            positive_predictive_value=clopper_pearson(tp, tp + fp),
            negative_predictive_value=clopper_pearson(tn, tn + fn),
            positive_likelihood_ratio=_likelihood_ratio(tp, deaths, fp, survivors),
            negative_likelihood_ratio=_likelihood_ratio(fn, deaths, tn, survivors),
            number_needed_to_evaluate=(tp + fp) / tp if tp else nan,
        )
        for cut, tp, fp in zip(cuts.tolist(), true.tolist(), false.tolist(), strict=True)
    ]


def net_benefit(
    outcome: ArrayLike, risk: ArrayLike, thresholds: ArrayLike = DECISION_THRESHOLDS
) -> NetBenefit:
    """Return the decision curve (Vickers and Elkin, Medical Decision Making 2006;26:565).

    A row is flagged when its risk is above the threshold.
    """
    died, risks = risked(outcome, risk, both_classes=False)
    cuts = as_risks(thresholds).copy()
    if np.any(cuts == 1):
        raise ValueError("Net benefit needs thresholds below 1.")
    true, false = _flagged(died, risks, cuts, inclusive=False)
    odds, mortality = cuts / (1 - cuts), died.mean()
    return NetBenefit(cuts, (true - false * odds) / len(died), mortality - (1 - mortality) * odds)


def _flagged(died: Floats, scores: Floats, cuts: Floats, inclusive: bool) -> tuple[Ints, Ints]:
    """Count the deaths and the survivors flagged at each cut-off."""
    true, false = (
        len(part) - np.searchsorted(np.sort(part), cuts, side="left" if inclusive else "right")
        for part in (scores[died == 1], scores[died == 0])
    )
    return true, false


def _likelihood_ratio(of_deaths: int, deaths: int, of_survivors: int, survivors: int) -> Estimate:
    if not (deaths and of_survivors):
        return Estimate(nan)
    if not of_deaths:
        return Estimate(0.0)
    variance = (1 / of_deaths - 1 / deaths) + (1 / of_survivors - 1 / survivors)
    return log_wald((of_deaths / deaths) / (of_survivors / survivors), variance)
