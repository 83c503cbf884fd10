"""The alarm on a fall in a release's AUROC that chance or case mix would not explain."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from scoring.evaluation.intervals import Estimate
from scoring.monitoring.performance import FEWEST_DEATHS, as_columns, auroc_of, judged_scores
from scoring.monitoring.weeks import (
    AlarmStatus,
    days_of,
    halves,
    has_enough_days,
    latest_weeks,
    period_of,
    shown,
)

# The job looks every day, so a test against no fall at all would sooner or later fail by chance.
_LEAST_FALL = 0.05
# From a 95% interval to a 99% one. A reference that was lucky stays so at every look.
_WIDENING = 2.576 / 1.960
_REFERENCE_MONTHS = 3


@dataclass(frozen=True)
class Month:
    last_day: date
    deaths: int
    auroc: Estimate


def no_release(model: str) -> AlarmStatus:
    return AlarmStatus("no_release", f"{model} has no release in use.")


def judge_discrimination(
    model: str,
    scores: pd.DataFrame,
    at_promotion: Estimate | None,
    months: Sequence[Month] = (),
    was_raised: bool = False,
) -> AlarmStatus:
    """Compare the AUROC of the latest eight weeks, in scores from `with_outcomes`, with its past.

    The past is the held-out AUROC `at_promotion` or, with none, that of the release's first
    `months`. An alarm that `was_raised` stays until the estimate itself is within the limit.
    """
    weeks = latest_weeks(judged_scores(scores))
    figures = days_of(weeks)
    reference = at_promotion
    if figures and not reference:
        earlier = [month for month in months if month.last_day < figures["first_day"].date()]
        reference = _pooled(earlier[:_REFERENCE_MONTHS])
    recent, *parts = (auroc_of(rows) for rows in (weeks, *halves(weeks)))
    estimates = {"auroc": recent, "reference_auroc": reference}
    figures |= as_columns({name: each for name, each in estimates.items() if each})
    if not (reference and recent and has_enough_days(weeks) and (was_raised or all(parts))):
        return AlarmStatus(
            "too_little_data",
            f"The discrimination of {model} cannot be judged yet. That takes at least six weeks of "
            f"live scores with outcomes, {FEWEST_DEATHS} deaths in each half of them, and an "
            "earlier AUROC to compare with.",
            figures,
        )
    # The two samples are independent, so their margins of error add in quadrature.
    margin = _WIDENING * np.hypot(recent.high - recent.value, reference.value - reference.low)
    limit = reference.value - _LEAST_FALL
    is_sustained = all(part and part.value < limit for part in parts)
    if (was_raised and recent.value < limit) or (recent.value + margin < limit and is_sustained):
        return AlarmStatus(
            "fallen",
            f"The AUROC of {model} has fallen from {reference.value:.2f} to {shown(recent)} "
            f"{period_of(weeks)}. Check the data feeds, then consider `wardcast fit {model}`.",
            figures,
        )
    message = f"{model} shows no sustained fall in discrimination {period_of(weeks)}."
    return AlarmStatus("no_alarm", message, figures)


def _pooled(months: Sequence[Month]) -> Estimate | None:
    """Average the AUROCs by deaths, since weights from variances favour the best months."""
    if not months:
        return None
    weights = np.array([month.deaths for month in months]) / sum(each.deaths for each in months)
    value = float(weights @ [month.auroc.value for month in months])
    margin = float(np.linalg.norm(weights * [each.auroc.value - each.auroc.low for each in months]))
    return Estimate(value, value - margin, min(value + margin, 1))
