"""The alarms on a release's latest eight weeks: miscalibration, and a fall in its AUROC.

The job looks every day, so a test against a ratio of exactly 1, or against no fall at all, would
sooner or later fail by chance. Each alarm therefore has a margin, and looks at both halves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from scoring.evaluation.intervals import Estimate
from scoring.monitoring.performance import (
    FEWEST_DEATHS,
    as_columns,
    auroc_of,
    calibration_of,
    deaths_in,
    judged_scores,
    subgroups_of,
)

_HALF = pd.Timedelta(days=28)
# The eight weeks, and as long again for their stays to end.
LOOKS_BACK = 4 * _HALF
_FEWEST_DAYS_IN_HALF = 14

_LOWEST, _HIGHEST = 0.8, 1.25
# Stricter for subgroups, of which some twenty are looked at.
_HIGHEST_IN_SUBGROUP, _FEWEST_DEATHS_IN_SUBGROUP = 1.5, 25
_RATIO = "observed_over_expected"
_FAULTS = {
    (_RATIO, 1): "too low: deaths were {} times those expected",
    (_RATIO, -1): "too high: deaths were {} times those expected",
    ("calibration_slope", -1): "too extreme: the calibration slope was {}",
    ("calibration_slope", 1): "too alike: the calibration slope was {}",
}

_LEAST_FALL = 0.05
# From a 95% interval to a 99% one. A reference that was lucky stays so at every look.
_WIDENING = 2.576 / 1.960
_REFERENCE_MONTHS = 3


@dataclass(frozen=True)
class AlarmStatus:
    state: str
    message: str
    figures: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Month:
    last_day: date
    deaths: int
    auroc: Estimate


def judge_calibration(model: str, scores: pd.DataFrame, was_raised: bool = False) -> AlarmStatus:
    """Judge the latest eight weeks with known outcomes, in scores from `with_outcomes`.

    An alarm that `was_raised` stays until the estimate itself is within the limits. Otherwise it
    would come and go from day to day while the interval lay near one.
    """
    weeks = _latest_weeks(scores[scores["is_judged"] & scores["risk"].notna()])
    observed, expected = int(weeks["died"].sum()), weeks["risk"].sum()
    figures = {"observed_deaths": observed, "expected_deaths": expected}
    figures |= as_columns(calibration_of(weeks)) | _days_of(weeks)
    if max(observed, expected) < FEWEST_DEATHS or not _has_enough_days(weeks):
        return AlarmStatus(
            "too_little_data",
            f"The risks of {model} cannot be judged yet. That takes at least six weeks of live "
            f"scores with outcomes, and {FEWEST_DEATHS} deaths observed or expected.",
            figures,
        )
    if fault := next(_faults(weeks, was_raised), None):
        return AlarmStatus(
            "miscalibrated",
            f"The risks of {model} have been {fault} {_period_of(weeks)}. "
            f"Check the data feeds, then consider `wardcast recalibrate {model}`.",
            figures,
        )
    message = f"{model} shows no sustained miscalibration {_period_of(weeks)}."
    return AlarmStatus("no_alarm", message, figures)


def _faults(weeks: pd.DataFrame, was_raised: bool) -> Iterator[str]:
    for key, estimate in _beyond_limits(weeks, _HIGHEST, was_raised).items():
        yield _FAULTS[key].format(estimate)
    # Risks that are too low are what can hide a patient, so subgroups are judged on that alone.
    for kind, labels in subgroups_of(weeks).items():
        for name, group in weeks.groupby(labels.to_numpy()):
            if deaths_in(group) < _FEWEST_DEATHS_IN_SUBGROUP:
                continue
            if ratio := _beyond_limits(group, _HIGHEST_IN_SUBGROUP, was_raised).get((_RATIO, 1)):
                yield (
                    f"too low in a subgroup ({kind}: {name}): "
                    f"deaths were {ratio} times those expected"
                )


def _beyond_limits(
    weeks: pd.DataFrame, highest: float, was_raised: bool
) -> dict[tuple[str, int], str]:
    """Return each measure that is beyond a limit, by its name and side, as it is shown."""
    whole, found = calibration_of(weeks), {}

    def side(figure: float) -> int:
        return int(figure > highest) - int(figure < _LOWEST)

    for name, wanted in _FAULTS:
        if name not in whole or side(whole[name].value) != wanted:
            continue
        if was_raised or (
            side(whole[name].low) == side(whole[name].high) == wanted
            and all(
                name in half and side(half[name].value) == wanted
                for half in map(calibration_of, _halves(weeks))
            )
        ):
            found[name, wanted] = _shown(whole[name])
    return found


def judge_discrimination(
    model: str,
    scores: pd.DataFrame,
    at_promotion: Estimate | None,
    months: Sequence[Month] = (),
    was_raised: bool = False,
) -> AlarmStatus:
    """Compare the AUROC of the latest eight weeks, in scores from `with_outcomes`, with its past.

    The alarm is for a fall that chance or case mix would not explain.
    The past is the held-out AUROC `at_promotion` or, with none, that of the release's first
    `months`. An alarm that `was_raised` stays until the estimate itself is within the limit.
    """
    weeks = _latest_weeks(judged_scores(scores))
    figures = _days_of(weeks)
    reference = at_promotion
    if figures and not reference:
        earlier = [month for month in months if month.last_day < figures["first_day"].date()]
        reference = _pooled(earlier[:_REFERENCE_MONTHS])
    recent, *parts = (auroc_of(rows) for rows in (weeks, *_halves(weeks)))
    estimates = {"auroc": recent, "reference_auroc": reference}
    figures |= as_columns({name: each for name, each in estimates.items() if each})
    if not (reference and recent and _has_enough_days(weeks) and (was_raised or all(parts))):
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
            f"The AUROC of {model} has fallen from {reference.value:.2f} to {_shown(recent)} "
            f"{_period_of(weeks)}. Check the data feeds, then consider `wardcast fit {model}`.",
            figures,
        )
    message = f"{model} shows no sustained fall in discrimination {_period_of(weeks)}."
    return AlarmStatus("no_alarm", message, figures)


def _pooled(months: Sequence[Month]) -> Estimate | None:
    """Average the AUROCs by deaths, since weights from variances favour the best months."""
    if not months:
        return None
    weights = np.array([month.deaths for month in months]) / sum(each.deaths for each in months)
    value = float(weights @ [month.auroc.value for month in months])
    margin = float(np.linalg.norm(weights * [each.auroc.value - each.auroc.low for each in months]))
    return Estimate(value, value - margin, min(value + margin, 1))


def _latest_weeks(judged: pd.DataFrame) -> pd.DataFrame:
    """Return the latest eight weeks of scores, adding `patient` and `is_first_half`."""
    age = judged["date"].max() - judged["date"] if len(judged) else pd.Series(dtype="m8[us]")
    patient = pd.factorize(judged["patient_id"], sort=True)[0]
    return judged.assign(patient=patient, is_first_half=age >= _HALF)[age < 2 * _HALF]


def _halves(weeks: pd.DataFrame) -> list[pd.DataFrame]:
    return [weeks[weeks["is_first_half"]], weeks[~weeks["is_first_half"]]]


def _has_enough_days(weeks: pd.DataFrame) -> bool:
    return all(half["date"].nunique() >= _FEWEST_DAYS_IN_HALF for half in _halves(weeks))


def _days_of(weeks: pd.DataFrame) -> dict[str, Any]:
    dates = weeks["date"]
    return {"first_day": dates.min(), "last_day": dates.max()} if len(weeks) else {}


def _period_of(weeks: pd.DataFrame) -> str:
    return "from {first_day:%Y-%m-%d} to {last_day:%Y-%m-%d}".format(**_days_of(weeks))


def _shown(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} (95% interval {estimate.low:.2f} to {estimate.high:.2f})"
