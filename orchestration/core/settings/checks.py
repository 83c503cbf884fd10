"""The [checks] section."""

from pydantic import Field

from orchestration.core.settings.sections import Section
from scoring.feeds.thresholds import FeedThresholds


class CheckSettings(Section, FeedThresholds):
    vital_signs_stale_hours: float = Field(default=18, gt=0)
    admissions_stale_hours: float = Field(default=24, gt=0)
    rejected_share_warning: float = Field(default=0.05, gt=0, le=1)
    most_reopened_stays: int = Field(default=2, ge=0)
    most_undone_deaths: int = Field(default=1, ge=0)
