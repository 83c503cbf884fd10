"""Following the times of one feed in one place, to find where a shift begins and ends."""

from dataclasses import dataclass, replace

import numpy as np

from scoring.feeds.findings import NEVER, Finding
from scoring.feeds.rhythm import Days, Rhythm, interrupted_hours
from scoring.feeds.series import Feed, Hours, Series
from scoring.feeds.trackers import Tracker, likely_positions

# A finding's `usual` says whose rhythm showed the shift, and so must show its end.
_OWN_RHYTHM, _SAMPLES_RHYTHM = 0.0, 1.0


@dataclass(frozen=True)
class ClockTracker(Tracker):
    """A finding's `seen` is the shift in hours. Wrong and right times overlap for that long."""

    rhythm: Rhythm
    samples: Feed | None
    """The place's blood samples, for vital signs. Those may have no daily rhythm of their own, and
    count as shifted if they break off when the samples' rhythm moves."""

    def _first_fault(
        self, series: Series, start: int, stop: int, not_before: int | None
    ) -> Finding | None:
        ends = np.arange(start, stop) + 1
        found = [self._own_shift(series, ends), self._shift_with_samples(series, ends)]
        if first := min(filter(None, found), key=lambda each: each.noticed, default=None):
            return replace(first, began=max(first.began, not_before or -NEVER))
        return None

    def _own_shift(self, series: Series, ends: Hours) -> Finding | None:
        for end, shift in self.rhythm.shifts(series, ends):
            return self._shift(end, shift, self._start(series, end, shift), _OWN_RHYTHM)
        return None

    def _shift_with_samples(self, series: Series, ends: Hours) -> Finding | None:
        if self.samples is None or self.place not in self.samples.places:
            return None
        for end, shift in self._rhythm(_SAMPLES_RHYTHM).shifts(
            self.samples.places[self.place], ends
        ):
            if interruption := interrupted_hours(series, end):
                return self._shift(end, shift, interruption.start, _SAMPLES_RHYTHM)
        return None

    def _start(self, series: Series, end: int, shift: int) -> int:
        evidence = np.cumsum(self.rhythm.evidence(series, end, shift)[::-1])
        # The empty hours that a jump forward leaves are no evidence, but are part of the fault.
        gap = abs(shift) if self.rhythm.is_continuous else 0
        return end - 1 - int(likely_positions(evidence).max()) - gap

    def _shift(self, end: int, shift: int, began: int, shown_by: float) -> Finding:
        return self._finding(
            () if self.place else self._faulty_places(end, shift, shown_by),
            began=began,
            noticed=end - 1,
            usual=shown_by,
            spread=0.0,
            seen=float(shift),
        )

    def _faulty_places(self, end: int, shift: int, shown_by: float) -> tuple[str, ...]:
        """Return the hospitals at fault, if any other is clearly sound."""
        parts = [place for place in self.feed.places if place]
        days = {
            place: Days.before(self._series(place, shown_by), np.array([end])) for place in parts
        }
        suspects = tuple(
            place
            for place in parts
            if not self._rhythm(shown_by).is_sound(days[place].one(0), shift)
        )
        return suspects if len(suspects) < len(parts) else ()

    def _rhythm(self, shown_by: float) -> Rhythm:
        return (
            replace(self.rhythm, is_continuous=False)
            if shown_by == _SAMPLES_RHYTHM
            else self.rhythm
        )

    def _series(self, place: str, shown_by: float) -> Series:
        feed = self.samples if shown_by == _SAMPLES_RHYTHM and self.samples else self.feed
        return feed.places.get(place) or self.feed.places[place]

    def _recovery(self, finding: Finding, start: int, stop: int) -> Finding:
        shift, series = int(finding.seen), self._series(self.place, finding.usual)
        rhythm = self._rhythm(finding.usual)
        # So that a shift never becomes the usual rhythm, however long it lasts.
        corrected = series.unshifted(finding.began, shift)
        # An earlier window may hold hours from before the shift.
        for end in range(max(start, finding.noticed + 24) + 1, stop + 1):
            if rhythm.is_sound(Days.before(series, np.array([end]), corrected).one(0), shift):
                evidence = np.cumsum(rhythm.evidence(series, end, shift, corrected))
                ended = end - len(evidence) + int(likely_positions(evidence).max()) + 1
                ended += abs(shift)
                if self.rhythm.is_continuous:
                    # Evenly spaced rounds can fit a wrong shift, whose evidence then ends early.
                    ended = max(ended, interrupted_hours(self.feed.places[self.place], end).stop)
                ended = int(np.clip(ended, finding.noticed + 1, end))
                return replace(finding, ended=ended, cleared=end - 1)
        return finding
