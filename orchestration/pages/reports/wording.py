"""The words and number formats in which ward staff read the board."""

from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from orchestration.core.times import to_local
from orchestration.warehouse.base import Row
from scoring.registry import MODELS

# Each has a shape as well as a colour.
PRIORITIES = {
    "high": "■ High",
    "no_scores": "? No scores",
    "raised": "◆ Raised",
    "end_of_life": "● End of life",
    "not_covered": "? Not covered",
    "partly_scored": "◐ Partly scored",
    "low": "○ Low",
}
STATUSES = {
    "rank_only": "Ranked only",
    "no_release": "No model",
    "missing_inputs": "Data missing",
    "withheld": "Withheld",
    "not_eligible": "Does not apply",
}
OUTLOOKS = {
    "over_now": "■ Over now",
    "likely_over": "▲ Likely over",
    "may_be_over": "◆ May be over",
    "not_known": "? Not known",
    "has_room": "○ Not over",
}
NEVER_CHECKED = "It never checks rarer tests, treatment still needed, mobility, or support at home."
ORIGINS = {
    "published": "figures from a paper",
    "recalibrated": "recalibrated on a site's outcomes",
    "fitted": "fitted to a site's history",
    "demo": "fitted to synthetic data",
}


def model_name(model: str) -> str:
    """A model that has left the registry may still have rows in the ledger."""
    return MODELS[model].display_name if model in MODELS else model


def percent(risk: float) -> str:
    """Format a risk, never as 0% or 100%, which no model can claim."""
    if risk < 0.001:
        return "<0.1%"
    return ">99.9%" if risk > 0.999 else f"{risk:.1%}"


def chance(probability: float) -> str:
    if probability < 0.01:
        return "<1%"
    return ">99%" if probability > 0.99 else f"{probability:.0%}"


def counted(number: float, noun: str) -> str:
    """Such as "1 point" or "3 points"."""
    return f"{number:.0f} {noun}{'' if round(number) == 1 else 's'}"


def free(beds: float) -> str:
    """Free beds, which are negative where there are too few."""
    whole = round(beds)
    return f"{-whole} over" if whole < 0 else str(whole)


def weekday_and_time(time: datetime, zone: ZoneInfo) -> str:
    return f"{to_local(time, zone):%a %H:%M}"


def day_and_time(time: datetime, zone: ZoneInfo) -> str:
    local = to_local(time, zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


def _cell(column: str, words: Callable[[float], str]) -> Callable[[Row], str]:
    return lambda row: "–" if row[column] is None else words(row[column])


def _sign(item: str) -> Callable[[Row], str]:
    variable = MODELS["news2"].inputs[item]
    return _cell(item, lambda value: variable.format(value).removesuffix(variable.unit).rstrip())


# The columns of a patient's timeline, each with its text for a row of `patient_timeline`.
TIMELINE = {
    "48-hour risk": _cell("dynamic_48h_risk", percent),
    "Stay risk": _cell("dynamic_stay_risk", percent),
    "NEWS2": _cell("news2_points", str),
    "Resp. rate": _sign("respiratory_rate"),
    "SpO2": _sign("spo2"),
    "Oxygen": _sign("on_oxygen"),
    "Systolic": _sign("systolic_bp"),
    "Pulse": _sign("heart_rate"),
    "Alertness": _sign("alertness"),
    "Temp.": _sign("temperature"),
}
