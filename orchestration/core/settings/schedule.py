"""The [schedule] section."""

from datetime import time

from pydantic import Field

from orchestration.core.settings.section import Section


class ScheduleSettings(Section):
    at: time = time(6, 30)
    settle_seconds: int = Field(default=120, ge=0)
    retries: int = Field(default=3, ge=0, le=10)
    retry_wait_seconds: float = Field(default=60, ge=0)
