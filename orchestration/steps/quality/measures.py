"""What a check is, and the figures that it puts before Great Expectations."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from orchestration.core.settings import Settings
from orchestration.steps.quality.profile import Profile
from orchestration.steps.quality.results import Category, Severity


@dataclass(frozen=True)
class Measure:
    value: float
    failure: str
    """What the operator reads, should the value be out of bounds."""
    subject: str | None = None
    severity: Severity | None = None
    """With `subject`, given where it differs from the check's."""
    since: datetime | None = None
    finding: str | None = None


@dataclass(frozen=True)
class Check:
    name: str
    subject: str
    category: Category
    severity: Severity
    description: str
    measures: Callable[[Profile, Settings], list[Measure]]
    lowest: float = 0
    highest: Callable[[Profile, Settings], float | None] = lambda profile, settings: 0
