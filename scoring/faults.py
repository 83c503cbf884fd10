"""A feed that cannot be trusted, or that a site has never had."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Fault:
    """What is wrong with a feed, for prediction times in [since, until). Naive times are UTC.

    An absent feed withholds a model that has no rule for doing without it. A faulty feed
    withholds each row that used a recorded value from it.
    """

    reason: str
    absent: bool = False
    since: datetime | None = None
    until: datetime | None = None
