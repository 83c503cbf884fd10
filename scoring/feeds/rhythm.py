"""Finding a shifted clock, by the hours of the day at which a feed's entries are timed.

Rounds and blood tests keep a daily rhythm, and a shifted clock moves all of it by whole hours. The
evidence is entries at hours when they are usually few. Late or lost rows cannot give that.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from scoring.feeds.detectors import BASELINE_DAYS, Mask
from scoring.feeds.series import Floats, Hours, Series

_DAY, _WEEK = 24, 7
# The shorter window holds none of the hours before a shift on the morning after it.
_SHORT_WINDOW = 16
# Summer time moves a rhythm by an hour in UTC.
_HARMLESS_LAGS = (0, -1, 1)
# A shift must explain this share of how the window differs from the usual day.
_EXPLAINED = 0.6
# A break in the entries only bears out other evidence, and so needs less of its own.
_BREAK_HOURS, _BREAK_ERRORS = 3, 3.5


class Days(NamedTuple):
    """The 24 hours before each of some ends, and the same hours of each earlier day."""

    entries: Floats
    census: Floats
    past_entries: Floats
    past_census: Floats

    @classmethod
    def before(cls, series: Series, ends: Hours, past: Series | None = None) -> "Days":
        """Return a window for every hour from the first end to the last."""
        hours = np.arange(ends[0] - _DAY, ends[-1])
        earlier = hours[:, None] - _DAY * np.arange(1, BASELINE_DAYS + 1)
        parts = *series.entries_and_census(hours), *(past or series).entries_and_census(earlier)
        windows = (np.lib.stride_tricks.sliding_window_view(each, _DAY, 0) for each in parts)
        return cls(*windows)

    def one(self, position: int) -> "Days":
        return Days(*(each[position] for each in self))

    def has_history(self) -> bool:
        """Whether one window has a week of earlier days with entries."""
        return bool((self.past_entries.sum(axis=1) > 0).sum() >= _WEEK)

    def rates(self, days: slice = slice(None)) -> Floats:
        """Return entries per patient for each hour. Adding half an entry avoids a zero rate."""
        entries, census = (each[..., days, :].sum(axis=-2) for each in self[2:])
        return (entries + 0.5) / (census + 1)

    def dispersion(self) -> float:
        """Return the overdispersion, relative to Poisson counts, of one window's earlier days."""
        expected = _scaled(self.rates() * self.past_census, self.past_entries.sum(axis=1)[:, None])
        # Weighted by size, since a change of routine shows in the busy hours.
        return max(float(((self.past_entries - expected) ** 2).sum() / max(expected.sum(), 1)), 1)

    def expected(self, lags: Iterable[int], days: slice = slice(None)) -> Floats:
        """Return one window's counts under each lag of those days' rhythm, a row for each."""
        return np.array([np.roll(self.rates(days), lag) for lag in lags]) * self.census

    def misfit(self, expected: Floats, counted: Mask) -> Floats:
        """Return the deviance from each row's shape, whatever the day's volume."""
        entries = self.entries * counted
        return _deviance(entries, _scaled(expected * counted, entries.sum())).sum(axis=1)

    def excess(self, expected: Floats, counted: Mask) -> Floats:
        """Return the deviance of the entries beyond each row's, allowing for a busy day."""
        expected = np.maximum(expected, _scaled(expected, self.entries.sum()))
        return _deviance(np.maximum(self.entries * counted, expected), expected).sum(axis=1)


@dataclass(frozen=True)
class Rhythm:
    standard_errors: float
    is_continuous: bool
    """True of vital signs, not of blood samples. An empty hour is then an outage, not evidence."""

    uses_unfinished_hour = False

    def shifts(self, series: Series, ends: Hours) -> Iterator[tuple[int, int]]:
        """Yield each end whose window shows a shift, with the shift in hours.

        The hour before must show the same, since a round that is still going on understates it.
        """
        ends = np.arange(ends[0] - 1, ends[-1] + 1)
        days = Days.before(series, ends)
        found: dict[int, int | None] = {}
        usual = days.rates() * days.census
        excess = _deviance(np.maximum(days.entries, usual), usual).sum(axis=1)
        for position in np.flatnonzero(excess >= self.standard_errors**2).tolist():
            day = days.one(position)
            shift = found[position] = self._shift(day, _DAY) or self._shift(day, _SHORT_WINDOW)
            if shift and shift == found.get(position - 1):
                yield int(ends[position]), shift

    def _shift(self, day: Days, window: int) -> int | None:
        if not day.has_history():
            return None
        counted = self._counted(day) & (np.arange(_DAY) >= _DAY - window)
        # A holiday has the rhythm of a Sunday, so each weekday's is tried too.
        days = [slice(None), *(slice(first, None, _WEEK) for first in range(_WEEK))]
        usual = np.concatenate([day.expected(_HARMLESS_LAGS, each) for each in days])
        # The round of blood tests keeps less exact hours than the rounds of vital signs.
        lags = [lag for lag in range(-11, 13) if abs(lag) >= (2 if self.is_continuous else 3)]
        misfits, usual_misfit = day.misfit(day.expected(lags), counted), day.misfit(usual, counted)
        evidence = min(day.excess(usual, counted).min(), usual_misfit.min() - misfits.min())
        is_explained = misfits.min() <= (1 - _EXPLAINED) * usual_misfit.min()
        is_clear = evidence >= self.standard_errors**2 * day.dispersion()
        return lags[misfits.argmin()] if is_clear and is_explained else None

    def is_sound(self, day: Days, shift: int) -> bool:
        """Whether one window clearly keeps the usual rhythm, with no trace of the shifted one."""
        counted, enough = self._counted(day), self.standard_errors**2 * day.dispersion() / 2
        usual, shifted = (
            day.misfit(day.expected(lags), counted).min() for lags in (_HARMLESS_LAGS, [shift])
        )
        return bool(shifted - usual >= enough and usual <= (1 - _EXPLAINED) * shifted)

    def _counted(self, day: Days) -> Mask:
        return (day.census > 0) & ((day.entries > 0) | (not self.is_continuous))

    def evidence(self, series: Series, end: int, shift: int, past: Series | None = None) -> Floats:
        """Return the log likelihood ratio of the shift, for each of the 48 hours before `end`."""
        days, ratios = Days.before(series, np.array([end - _DAY, end]), past), []
        rates = days.one(0).rates()
        for day in (days.one(0), days.one(-1)):
            usual, shifted = (np.roll(rates, lag) * day.census for lag in (0, shift))
            ratio = (_deviance(day.entries, usual) - _deviance(day.entries, shifted)) / 2
            ratios.append(np.where(self._counted(day), ratio, 0))
        return np.concatenate(ratios) / days.one(0).dispersion()


def interrupted_hours(series: Series, end: int) -> range:
    """Return the span of the 48 hours before `end` in which entries paused or doubled for a while.

    A clock that jumps forward leaves a gap, and one that jumps back an overlap.
    """
    days = Days.before(series, np.array([end - _DAY, end]))
    if not days.one(0).has_history():
        return range(0)
    counts, usual = (
        np.convolve(each[[0, -1]].ravel(), np.ones(_BREAK_HOURS), "valid")
        for each in (days.entries, days.rates() * days.census)
    )
    is_large = (counts < usual / 4) | (counts > usual * 1.5)
    is_clear = _deviance(counts, usual) >= _BREAK_ERRORS**2 * days.one(0).dispersion()
    starts = end - 2 * _DAY + np.flatnonzero(is_large & is_clear)
    return range(starts[0], starts[-1] + _BREAK_HOURS) if len(starts) else range(0)


def _scaled(counts: Floats, totals: Floats | float) -> Floats:
    return counts * totals / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-9)


def _deviance(counts: Floats, expected: Floats) -> Floats:
    return 2 * (xlogy(counts, counts / np.maximum(expected, 1e-9)) - counts + expected)
