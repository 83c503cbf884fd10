"""The limits that a site may set for its board."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    raised_risk: float
    high_risk: float
    stale_vitals_hours: float
    caution_news2: int
