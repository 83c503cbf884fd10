"""Findings, which are periods in which a feed was faulty, and their acceptance as real changes.

Times are hours counted from 1970. A place is "" for the whole site, "hospital:NAME" or "ward:NAME".
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

NEVER = 2**31 - 1
_EPOCH = datetime(1970, 1, 1)
_HOUR = timedelta(hours=1)


def hour_of(time: datetime) -> int:
    return (time - _EPOCH) // _HOUR


def start_of(hour: int) -> datetime:
    return _EPOCH + hour * _HOUR


@dataclass(frozen=True)
class _FeedEvent:
    check_name: str
    feed: str
    place: str
    confined_to: tuple[str, ...]
    """The parts of the place that account for the fault, when the rest are clearly sound."""
    began: int

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        values = {name: row[name] for name in cls.__dataclass_fields__}
        return cls(**values | {"confined_to": tuple(json.loads(row["confined_to"]))})

    def as_row(self) -> dict[str, Any]:
        return vars(self) | {"confined_to": json.dumps(self.confined_to)}

    @property
    def places(self) -> tuple[str, ...]:
        return self.confined_to or (self.place,)

    def includes(self, other: "_FeedEvent") -> bool:
        """Whether `other` is about the same check and feed, in this place or a part of it."""
        return (self.check_name, self.feed) == (other.check_name, other.feed) and (
            self.places == ("",) or other.place in (self.place, *self.places)
        )


@dataclass(frozen=True)
class Finding(_FeedEvent):
    noticed: int
    """The hour whose data raised the alarm. `cleared` is the one that showed it to be over."""
    usual: float
    spread: float
    """With `usual`, the baseline. It stays as it was, so a fault never becomes normal."""
    seen: float
    withholds: bool
    ended: int | None = None
    cleared: int | None = None
    acceptance_id: int | None = None

    @property
    def until(self) -> int:
        return NEVER if self.ended is None else self.ended

    @property
    def name(self) -> str:
        identity = json.dumps([self.check_name, self.place, self.began]).encode()
        return f"{self.feed}-{hashlib.sha256(identity).hexdigest()[:6]}"


@dataclass(frozen=True)
class Acceptance(_FeedEvent):
    acceptance_id: int
    last_hour: int
    is_lasting: bool
    """Whether the change was still going on, so that the feed's baseline starts again from it."""

    @classmethod
    def of(cls, finding: Finding, acceptance_id: int, hour: int) -> Self:
        """Accept a finding as it stands at `hour`."""
        event = finding.check_name, finding.feed, finding.place, finding.confined_to, finding.began
        return cls(*event, acceptance_id, min(finding.until, hour), finding.ended is None)

    def covers(self, finding: Finding) -> bool:
        # By overlap, since late rows can move a finding's start.
        return (
            self.includes(finding)
            and finding.began <= self.last_hour
            and finding.noticed >= self.began
        )


def withholding(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.withholds and each.acceptance_id is None]


def distinct_faults(findings: list[Finding]) -> list[Finding]:
    """Drop accepted findings, and those of a ward or hospital that a site-wide one repeats."""
    unaccepted = [finding for finding in findings if finding.acceptance_id is None]
    wide = [finding for finding in unaccepted if not finding.place]
    return [
        finding
        for finding in unaccepted
        if not finding.place
        or not any(
            each.includes(finding)
            and each.began < finding.until
            and finding.began < each.until
            and (each.ended is None or finding.ended is not None)
            for each in wide
        )
    ]
