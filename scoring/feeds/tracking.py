"""Following each feed hour by hour, to find where its faults begin and end.

Each hour is judged on the hours before it alone. So the findings depend on the data and not on
when the job ran, and a run can take up the last one's from the first hour that has changed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from scoring.feeds.checks import FEED_CHECKS
from scoring.feeds.clock_tracker import ClockTracker
from scoring.feeds.detectors import LOOK_BACK_HOURS
from scoring.feeds.findings import NEVER, Acceptance, Finding
from scoring.feeds.rhythm import Rhythm
from scoring.feeds.series import Feed
from scoring.feeds.thresholds import FeedThresholds
from scoring.feeds.trackers import FeedTracker

# A long history is read this many hours at a time, which bounds the memory.
_CHUNK_HOURS = 24 * 180


def track(
    settings: FeedThresholds,
    read_feeds: Callable[[int, int], Iterable[Feed]],
    earlier: Sequence[Finding],
    first_hour: int,
    last_hour: int,
    acceptances: Sequence[Acceptance],
) -> list[Finding]:
    """Return all findings: `earlier` ones, updated for the hours from `first_hour` on.

    `last_hour` is unfinished. `read_feeds` gives the feeds' hours in [start, end).
    """
    findings = [
        finding
        if (finding.cleared or NEVER) < first_hour
        else replace(finding, ended=None, cleared=None)
        for finding in earlier
        if finding.noticed < first_hour
    ]
    for start in range(first_hour, last_hour + 1, _CHUNK_HOURS):
        end = min(start + _CHUNK_HOURS, last_hour + 1)
        by_series: dict[tuple[str, str, str], list[Finding]] = defaultdict(list)
        for finding in findings:
            by_series[finding.check_name, finding.feed, finding.place].append(finding)
        samples = None
        for feed in read_feeds(start - LOOK_BACK_HOURS, end):
            for check in FEED_CHECKS.values():
                for place in filter(
                    check.applies_to, feed.places if feed.name in check.feeds else ()
                ):
                    detector = check.detector(settings, feed.name)
                    tracker = (
                        ClockTracker(check, feed, place, settings, detector, samples)
                        if isinstance(detector, Rhythm)
                        else FeedTracker(check, feed, place, settings, detector)
                    )
                    stop = end if detector.uses_unfinished_hour else min(end, last_hour)
                    own = by_series[check.name, feed.name, place]
                    # Too little data gives NaN, which raises no alarm.
                    with np.errstate(divide="ignore", invalid="ignore"):
                        tracker.advance(own, start, stop, acceptances)
            # Feeds come in order of name, so this one precedes vital_sign_times, which needs it.
            if feed.name == "sampling_times":
                samples = feed
        findings = [finding for own in by_series.values() for finding in own]
    return sorted(findings, key=lambda each: (each.noticed, each.check_name, each.feed, each.place))
