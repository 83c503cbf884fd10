"""A feed that a site lacks, as the checks report it. `scoring.withholding` acts on it."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Fault:
    """With `until`, in UTC, the feed was absent only at earlier prediction times."""

    reason: str
    until: datetime | None = None
