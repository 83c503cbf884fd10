"""The eight weeks of scores that an alarm judges, and its verdict on them."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from scoring.evaluation.intervals import Estimate

_HALF = pd.Timedelta(days=28)
# The eight weeks, and as long again for their stays to end.
LOOKS_BACK = 4 * _HALF
_FEWEST_DAYS_IN_HALF = 14


@dataclass(frozen=True)
class AlarmStatus:
    state: str
    message: str
    figures: dict[str, Any] = field(default_factory=dict)


def latest_weeks(judged: pd.DataFrame) -> pd.DataFrame:
    """Return the latest eight weeks of scores, adding `patient` and `is_first_half`."""
    age = judged["date"].max() - judged["date"] if len(judged) else pd.Series(dtype="m8[us]")
    patient = pd.factorize(judged["patient_id"], sort=True)[0]
    return judged.assign(patient=patient, is_first_half=age >= _HALF)[age < 2 * _HALF]


def halves(weeks: pd.DataFrame) -> list[pd.DataFrame]:
    return [weeks[weeks["is_first_half"]], weeks[~weeks["is_first_half"]]]


def has_enough_days(weeks: pd.DataFrame) -> bool:
    return all(half["date"].nunique() >= _FEWEST_DAYS_IN_HALF for half in halves(weeks))


def days_of(weeks: pd.DataFrame) -> dict[str, Any]:
    dates = weeks["date"]
    return {"first_day": dates.min(), "last_day": dates.max()} if len(weeks) else {}


def period_of(weeks: pd.DataFrame) -> str:
    return "from {first_day:%Y-%m-%d} to {last_day:%Y-%m-%d}".format(**days_of(weeks))


def shown(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} (95% interval {estimate.low:.2f} to {estimate.high:.2f})"
