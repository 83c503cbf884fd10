"""The [checks] section."""

from pydantic import Field

from orchestration.settings.section import Section


class CheckSettings(Section):
    vital_signs_stale_hours: float = Field(default=18, gt=0)
    admissions_stale_hours: float = Field(default=24, gt=0)
    rejected_share_warning: float = Field(default=0.05, gt=0, le=1)
