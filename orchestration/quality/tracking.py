"""Following each feed hour by hour, to find where its faults begin and end.

Each hour is judged on the hours before it alone. So the findings depend on the data and not on
when the job ran, and a run can take up the last one's from the first hour that has changed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from orchestration.quality.detectors import BASELINE_DAYS, MEMORY, Detector, Usual
from orchestration.quality.findings import NEVER, Acceptance, Finding
from orchestration.quality.series import Feed, Floats, Series, read_feeds
from orchestration.quality.watches import WATCHES, Watch
from orchestration.settings.checks import CheckSettings
from orchestration.warehouse import Warehouse

# A long history is read this many hours at a time, which bounds the memory.
_STRIDE = 24 * 180
# Of the starts and ends that are at least e⁻³ times as likely as the best, take the widest.
_DOUBT = 3


def track(
    warehouse: Warehouse,
    earlier: Sequence[Finding],
    first_hour: int,
    last_hour: int,
    acceptances: Sequence[Acceptance],
) -> list[Finding]:
    """Judge the hours from `first_hour` to the unfinished `last_hour`, after `earlier` findings."""
    settings = warehouse.site.settings.checks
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
        for feed in read_feeds(warehouse, start - MEMORY, end):
            for watch in WATCHES.values():
                for place in filter(watch.judges, feed.places if feed.name in watch.feeds else ()):
                    tracker = _Tracker(watch, watch.detector(settings), feed, place, settings)
                    stop = end if tracker.detector.judges_unfinished_hour else min(end, last_hour)
                    own = by_series.setdefault((watch.name, feed.name, place), [])
                    # Too little data gives no number, and no number raises no alarm.
                    with np.errstate(divide="ignore", invalid="ignore"):
                        tracker.advance(own, start, stop, acceptances)
        findings = [finding for own in by_series.values() for finding in own]
    return sorted(findings, key=lambda each: (each.noticed, each.check_name, each.feed, each.place))


def _reopened(finding: Finding) -> Finding:
    return replace(finding, ended=None, cleared=None)


@dataclass(frozen=True)
class _Tracker:
    watch: Watch
    detector: Detector
    feed: Feed
    place: str
    settings: CheckSettings

    def advance(
        self, findings: list[Finding], start: int, stop: int, acceptances: Sequence[Acceptance]
    ) -> None:
        """Bring one series' findings up to date with the hours in [start, stop)."""
        lasting = {each.acceptance_id for each in acceptances if each.is_lasting}
        while start < stop:
            if findings and findings[-1].cleared is None:
                findings[-1] = self._recovery(findings[-1], start, stop)
                start = (findings[-1].cleared or stop) + 1
                continue
            # A fault is no part of a later baseline, and nor is the time before a real change.
            series = self.feed.places[self.place].without(
                [
                    (-NEVER, each.began)
                    if each.acceptance_id in lasting
                    else (each.began, each.until)
                    for each in findings
                ]
            )
            found = self._first_fault(series, start, stop, findings[-1].until if findings else None)
            if found is None:
                return
            accepted = [each.acceptance_id for each in acceptances if each.covers(found)]
            found = replace(found, acceptance_id=max(accepted, default=None))
            if found.acceptance_id in lasting:
                found = replace(found, ended=found.noticed, cleared=found.noticed)
            findings.append(found)
            start = found.noticed + 1

    def _first_fault(
        self, series: Series, start: int, stop: int, not_before: int | None
    ) -> Finding | None:
        detector, ends = self.detector, np.arange(start, stop) + 1
        alarms = []
        for window in detector.windows:
            raised, usual = detector.alarms(series, window, ends)
            if raised.any():
                first = raised.argmax()
                alarms.append((int(ends[first]), Usual(usual.level[first], usual.spread[first])))
        if not alarms:
            return None
        end, usual = min(alarms, key=lambda alarm: alarm[0])
        starts = np.arange(max(end - max(detector.windows), not_before or -NEVER), end)
        # Bloods come in the morning, so a quiet afternoon is no sign that they had stopped.
        stretches = series.paced(starts[0], end, BASELINE_DAYS).between(starts, end)
        likely = _likely(detector.evidence(stretches, usual))
        began, likeliest = likely.min(), likely[0]
        if not self.watch.loses_values:
            # Wrong values cannot begin before there is a value.
            began = np.flatnonzero(stretches.sent == stretches.sent[began]).max()
        seen = float(detector.seen(stretches, usual)[likeliest])
        return Finding(
            self.watch.name,
            self.feed.name,
            self.place,
            () if self.place else self._culprits(int(starts[likeliest]), end, seen),
            began=int(starts[began]),
            noticed=end - 1,
            usual=float(usual.level),
            spread=float(usual.spread),
            seen=seen,
            withholds=bool(self.watch.reason) and self.feed.name not in self.settings.warn_only,
        )

    def _culprits(self, start: int, end: int, seen: float) -> tuple[str, ...]:
        """The wards or hospitals at fault, if the rest of the site is clearly sound."""

        def is_sound(series: Series) -> bool:
            usual = self.detector.baseline(series, np.array(start))
            return bool(self.detector.is_sound(series.between(start, end), usual, seen))

        def is_suspect(series: Series) -> bool:
            if self.feed.name != "vital_signs":
                return not is_sound(series)
            # Wards are too small to be shown sound one by one, so pick out the silent ones.
            usual = self.detector.baseline(series, np.array(start))
            share = self.detector.seen(series.between(start, end), usual)
            return bool(share < self.settings.feed_lowest_share)

        parts = {
            place: series
            for place, series in self.feed.places.items()
            if place and series.between(start, end).census
        }
        culprits = tuple(place for place, series in parts.items() if is_suspect(series))
        whole = self.feed.places[""]
        rest = whole.hourly - sum(parts[place].hourly for place in culprits)
        return culprits if is_sound(Series(whole.first_hour, rest)) else ()

    def _recovery(self, finding: Finding, start: int, stop: int) -> Finding:
        detector, series = self.detector, self.feed.places[self.place]
        usual = Usual(np.array(finding.usual), np.array(finding.spread))
        ends = np.arange(start, stop) + 1
        is_sound = np.zeros(len(ends), bool)
        for window in detector.windows:
            now = series.between(ends - window, ends)
            is_sound |= detector.is_sound(now, usual, finding.seen) & (
                ends - window >= finding.began
            )
        if not is_sound.any():
            return finding
        end = int(ends[is_sound.argmax()])
        first = max(finding.began, end - 2 * max(detector.windows))
        stretches = series.between(first, np.arange(first, end) + 1)
        last = _likely(detector.evidence(stretches, usual)).max()
        if not self.watch.loses_values:
            last = np.flatnonzero(stretches.sent == stretches.sent[last]).min()
        return replace(finding, ended=first + int(last) + 1, cleared=end - 1)


def _likely(evidence: Floats) -> np.ndarray:
    """The positions that are about as likely as the best, with the best first."""
    evidence = np.nan_to_num(evidence)
    order = np.argsort(-evidence, kind="stable")
    return order[evidence[order] >= evidence.max() - _DOUBT]
