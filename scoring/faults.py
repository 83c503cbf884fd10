"""A feed that a site lacks. `scoring.withholding` covers a passing fault in one that it has."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Fault:
    """Withholds each model that has no rule for doing without the feed.

    With `until`, in UTC, it covers only earlier prediction times.
    """

    reason: str
    until: datetime | None = None
