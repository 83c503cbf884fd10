"""Following each feed hour by hour, to find where its faults begin and end.

Each hour is judged on the hours before it alone. So the findings depend on the data and not on
when the job ran, and a run can take up the last one's from the first hour that has changed.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from orchestration.core.site import Site
from orchestration.steps.quality.clock_tracker import ClockTracker
from orchestration.steps.quality.detectors import MEMORY
from orchestration.steps.quality.findings import NEVER, Acceptance, Finding
from orchestration.steps.quality.rhythm import Rhythm
from orchestration.steps.quality.series import read_feeds
from orchestration.steps.quality.trackers import FeedTracker
from orchestration.steps.quality.watches import WATCHES
from orchestration.warehouse import Warehouse

# A long history is read this many hours at a time, which bounds the memory.
_STRIDE = 24 * 180


def track(
    site: Site,
    warehouse: Warehouse,
    earlier: Sequence[Finding],
    first_hour: int,
    last_hour: int,
    acceptances: Sequence[Acceptance],
) -> list[Finding]:
    """Judge the hours from `first_hour` to the unfinished `last_hour`, after `earlier` findings."""
    settings = site.settings.checks
    findings = [
        finding if (finding.cleared or NEVER) < first_hour else _reopened(finding)
        for finding in earlier
        if finding.noticed < first_hour
    ]
    for start in range(first_hour, last_hour + 1, _STRIDE):
        end = min(start + _STRIDE, last_hour + 1)
        by_series: dict[tuple[str, str, str], list[Finding]] = {}
        for finding in findings:
            by_series.setdefault((finding.check_name, finding.feed, finding.place), []).append(
                finding
            )
        samples = None
        for feed in read_feeds(warehouse, start - MEMORY, end):
            for watch in WATCHES.values():
                for place in filter(watch.judges, feed.places if feed.name in watch.feeds else ()):
                    detector = watch.detector(settings, feed.name)
                    tracker = (
                        ClockTracker(watch, feed, place, settings, detector, samples)
                        if isinstance(detector, Rhythm)
                        else FeedTracker(watch, feed, place, settings, detector)
                    )
                    stop = end if detector.judges_unfinished_hour else min(end, last_hour)
                    own = by_series.setdefault((watch.name, feed.name, place), [])
                    # Too little data gives no number, and no number raises no alarm.
                    with np.errstate(divide="ignore", invalid="ignore"):
                        tracker.advance(own, start, stop, acceptances)
            # Feeds come in order of name, so this one precedes vital_sign_times, which needs it.
            if feed.name == "sampling_times":
                samples = feed
        findings = [finding for own in by_series.values() for finding in own]
    return sorted(findings, key=lambda each: (each.noticed, each.check_name, each.feed, each.place))


def _reopened(finding: Finding) -> Finding:
    return replace(finding, ended=None, cleared=None)
