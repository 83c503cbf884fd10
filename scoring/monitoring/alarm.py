"""Whether a release is miscalibrated, and has been for long enough that it is no passing spell."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from scoring.evaluation.intervals import Estimate
from scoring.monitoring.performance import FEWEST_DEATHS, as_columns, calibration_of

_HALF = pd.Timedelta(days=28)
# The eight weeks, and as long again for their stays to end.
LOOKS_BACK = 4 * _HALF
_FEWEST_DAYS_IN_HALF = 14
# The job looks every day, so a test against exactly 1 would sooner or later fail by chance.
_LOWEST, _HIGHEST = 0.8, 1.25
_FAULTS = {
    ("observed_over_expected", 1): "too low: deaths were {} times those expected",
    ("observed_over_expected", -1): "too high: deaths were {} times those expected",
    ("calibration_slope", -1): "too extreme: the calibration slope was {}",
    ("calibration_slope", 1): "too alike: the calibration slope was {}",
}


@dataclass(frozen=True)
class Verdict:
    state: str
    message: str
    figures: dict[str, Any] = field(default_factory=dict)


def no_risks(model: str) -> Verdict:
    return Verdict("no_risks", f"{model} has no release in use that gives risks.")


def judge(model: str, scores: pd.DataFrame) -> Verdict:
    """Judge the latest eight weeks that can be, in one release's scores from `with_outcomes`."""
    judged = scores[scores["is_judged"] & scores["risk"].notna()]
    age = judged["date"].max() - judged["date"] if len(judged) else pd.Series(dtype="m8[us]")
    recent = judged.assign(patient=pd.factorize(judged["patient_id"], sort=True)[0], age=age)
    recent = recent[recent["age"] < 2 * _HALF]
    halves = [recent[recent["age"] >= _HALF], recent[recent["age"] < _HALF]]
    whole = calibration_of(recent)
    observed, expected = int(recent["died"].sum()), recent["risk"].sum()
    figures = {"observed_deaths": observed, "expected_deaths": expected, **as_columns(whole)}
    if len(recent):
        figures |= {"first_day": recent["date"].min(), "last_day": recent["date"].max()}
    if max(observed, expected) < FEWEST_DEATHS or any(
        half["date"].nunique() < _FEWEST_DAYS_IN_HALF for half in halves
    ):
        return Verdict(
            "too_little_data",
            f"The risks of {model} cannot be judged yet. That takes at least six weeks of live "
            f"scores with outcomes, and {FEWEST_DEATHS} deaths observed or expected.",
            figures,
        )
    parts = [calibration_of(half) for half in halves]
    period = f"from {figures['first_day']:%Y-%m-%d} to {figures['last_day']:%Y-%m-%d}"
    for (name, side), fault in _FAULTS.items():
        if all(name in found for found in (whole, *parts)) and all(
            _side(figure) == side
            for figure in (whole[name].low, whole[name].high, *(part[name].value for part in parts))
        ):
            return Verdict(
                "miscalibrated",
                f"The risks of {model} have been {fault.format(_shown(whole[name]))} {period}. "
                f"Check the data feeds, then consider `wardcast recalibrate {model}`.",
                figures,
            )
    return Verdict("no_alarm", f"{model} shows no sustained miscalibration {period}.", figures)


def _side(figure: float) -> int:
    return int(figure > _HIGHEST) - int(figure < _LOWEST)


def _shown(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} (95% interval {estimate.low:.2f} to {estimate.high:.2f})"
