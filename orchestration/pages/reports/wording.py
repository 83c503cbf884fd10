"""The words and number formats in which ward staff read the board."""

from datetime import datetime
from zoneinfo import ZoneInfo

from orchestration.core.times import to_local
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


def short_age(hours: float) -> str:
    return f"{hours * 60:.0f} min" if hours < 1 else f"{hours:.0f} h"


def day_and_time(time: datetime, zone: ZoneInfo) -> str:
    local = to_local(time, zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"
