"""Following one feed in one place, to find where a fault begins and ends."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scoring.feeds.checks import FeedCheck
from scoring.feeds.detectors import BASELINE_DAYS, Baseline, Detector
from scoring.feeds.findings import NEVER, Acceptance, Finding
from scoring.feeds.series import Feed, Floats, Series
from scoring.feeds.thresholds import FeedThresholds

# Of the starts and ends that are at least e⁻³ times as likely as the best, take the widest.
_LOG_LIKELIHOOD_MARGIN = 3


@dataclass(frozen=True)
class Tracker(ABC):
    check: FeedCheck
    feed: Feed
    place: str
    settings: FeedThresholds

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

    @abstractmethod
    def _first_fault(
        self, series: Series, start: int, stop: int, not_before: int | None
    ) -> Finding | None:
        """Return the first fault noticed in [start, stop)."""

    @abstractmethod
    def _recovery(self, finding: Finding, start: int, stop: int) -> Finding:
        """Return the finding, ended if an hour in [start, stop) shows the fault to be over."""

    def _finding(self, confined_to: tuple[str, ...], **figures: Any) -> Finding:
        withholds = bool(self.check.reason) and self.feed.name not in self.settings.warn_only
        names = self.check.name, self.feed.name, self.place
        return Finding(*names, confined_to, withholds=withholds, **figures)


@dataclass(frozen=True)
class FeedTracker(Tracker):
    detector: Detector

    def _first_fault(
        self, series: Series, start: int, stop: int, not_before: int | None
    ) -> Finding | None:
        detector, ends = self.detector, np.arange(start, stop) + 1
        alarms = []
        for window in detector.windows:
            raised, usual = detector.alarms(series, window, ends)
            if raised.any():
                first = raised.argmax()
                alarms.append((int(ends[first]), Baseline(usual.level[first], usual.spread[first])))
        if not alarms:
            return None
        end, usual = min(alarms, key=lambda alarm: alarm[0])
        starts = np.arange(max(end - max(detector.windows), not_before or -NEVER), end)
        # Bloods come in the morning, so a quiet afternoon is no sign that they had stopped.
        stretches = series.weighted_by_time_of_day(starts[0], end, BASELINE_DAYS).between(
            starts, end
        )
        likely = likely_positions(detector.evidence(stretches, usual))
        began, likeliest = likely.min(), likely[0]
        if not self.check.loses_values:
            # Wrong values cannot begin before there is a value.
            began = np.flatnonzero(stretches.sent == stretches.sent[began]).max()
        seen = float(detector.seen(stretches, usual)[likeliest])
        return self._finding(
            () if self.place else self._faulty_places(int(starts[likeliest]), end, seen),
            began=int(starts[began]),
            noticed=end - 1,
            usual=float(usual.level),
            spread=float(usual.spread),
            seen=seen,
        )

    def _faulty_places(self, start: int, end: int, seen: float) -> tuple[str, ...]:
        """Return the wards or hospitals at fault, if the rest of the site is clearly sound."""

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
        faulty = tuple(place for place, series in parts.items() if is_suspect(series))
        whole = self.feed.places[""]
        rest = whole.hourly - sum(parts[place].hourly for place in faulty)
        return faulty if is_sound(Series(whole.first_hour, rest)) else ()

    def _recovery(self, finding: Finding, start: int, stop: int) -> Finding:
        detector, series = self.detector, self.feed.places[self.place]
        usual = Baseline(np.array(finding.usual), np.array(finding.spread))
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
        last = likely_positions(detector.evidence(stretches, usual)).max()
        if not self.check.loses_values:
            last = np.flatnonzero(stretches.sent == stretches.sent[last]).min()
        return replace(finding, ended=first + int(last) + 1, cleared=end - 1)


def likely_positions(evidence: Floats) -> np.ndarray:
    """Return the positions that are about as likely as the best, with the best first."""
    evidence = np.nan_to_num(evidence)
    order = np.argsort(-evidence, kind="stable")
    return order[evidence[order] >= evidence.max() - _LOG_LIKELIHOOD_MARGIN]
