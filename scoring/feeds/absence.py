"""The feeds that a site has never had."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from scoring.faults import Fault
from scoring.feeds.names import COMBINED

# No entry is read as air. Over so long a stretch it more likely means that nobody sent them.
_OXYGEN_SILENCE = timedelta(days=30)
# Shifted dates scatter a few stays over years, so there the stretch must also hold many patients.
PATIENTS_IN_OXYGEN_SILENCE = 10


@dataclass(frozen=True)
class Span:
    """The times of a feed's first and last entries."""

    first_at: datetime
    last_at: datetime


def span_of(feeds: Mapping[str, Span | None], names: tuple[str, ...]) -> Span | None:
    spans = [span for name in names if (span := feeds[name])]
    if not spans:
        return None
    return Span(min(span.first_at for span in spans), max(span.last_at for span in spans))


def absent_feeds(feeds: Mapping[str, Span | None]) -> dict[str, Fault]:
    spans = {**feeds, **{feed: span_of(feeds, names) for feed, names in COMBINED.items()}}
    faults = {
        feed: Fault(f"this site has no {feed} feed") for feed, span in spans.items() if span is None
    }
    if oxygen := spans["oxygen"]:
        faults["oxygen"] = Fault(
            "this site had no oxygen feed then",
            until=oxygen.first_at - _OXYGEN_SILENCE,
        )
    return faults
