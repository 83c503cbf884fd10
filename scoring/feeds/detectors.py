"""Statistical tests of whether a feed has departed from its own history, or has recovered.

A departure must be both large and beyond chance. Size alone would alarm in a small hospital, and
chance alone in a large one. A window is the hours before an `end`, and sees nothing later.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.feeds.series import Floats, Hours, Series, Sums

Mask = NDArray[np.bool_]
BASELINE_DAYS = 28
LONGEST_WINDOW = 168
LOOK_BACK_HOURS = 24 * BASELINE_DAYS + 2 * LONGEST_WINDOW
# Fewer patients than this show nothing, and nor does a baseline of fewer patient-days.
_FEW_PATIENTS, _FEW_PATIENT_DAYS = 5, 30
# Until a site has had a week, its quietest day may yet be this much quieter.
_WEEKEND_SHARE = 0.8


class Baseline(NamedTuple):
    """A feed's usual level and spread. Both are NaN where the history is too short."""

    level: Floats
    spread: Floats


@dataclass(frozen=True)
class Detector(ABC):
    limit: float
    standard_errors: float
    windows: tuple[int, ...]

    uses_unfinished_hour = True

    def alarms(self, series: Series, window: int, ends: Hours) -> tuple[Mask, Baseline]:
        starts = ends - window
        usual, now = self.baseline(series, starts), series.between(starts, ends)
        raised = self._is_alarming(now, usual, window)
        if raised.any():
            raised &= self._history_allows(series, starts, ends, usual)
        return raised, usual

    def _history_allows(self, series: Series, starts: Hours, ends: Hours, usual: Baseline) -> Mask:
        # Under two weeks say little of how the patients differ from one day to the next.
        return _has_two_weeks(series, starts) | self.is_gross(series.between(starts, ends), usual)

    def is_gross(self, now: Sums, usual: Baseline) -> Mask:
        """Whether the change is more than any mix of patients could explain."""
        return self.departs(now, usual)

    def _is_alarming(self, now: Sums, usual: Baseline, window: int) -> Mask:
        if not (is_large := self.departs(now, usual)).any():
            return is_large
        # Over several days the same patients count again, and add less than new ones would.
        errors = self.errors(now, usual) / max(window / 24, 1) ** 0.25
        return is_large & (errors >= self.standard_errors)

    def baseline(self, series: Series, ends: Hours) -> Baseline:
        starts = ends - 24 * BASELINE_DAYS
        past = series.between(starts, ends)
        is_enough = (past.days_sent >= _FEW_PATIENT_DAYS) & (
            series.between(starts, ends - 48).sent > 0
        )
        return Baseline(*(np.where(is_enough, each, np.nan) for each in self.summary(past)))

    @abstractmethod
    def summary(self, past: Sums) -> Baseline: ...

    @abstractmethod
    def seen(self, now: Sums, usual: Baseline) -> Floats:
        """Return the figure that a finding reports."""

    @abstractmethod
    def departs(self, now: Sums, usual: Baseline) -> Mask:
        """Whether the change is large enough to matter."""

    @abstractmethod
    def errors(self, now: Sums, usual: Baseline) -> Floats:
        """Return the change, in standard errors."""

    @abstractmethod
    def is_sound(self, now: Sums, usual: Baseline, seen: float) -> Mask:
        """Whether there is good evidence that a fault of this size is absent."""

    def evidence(self, now: Sums, usual: Baseline) -> Floats:
        """Return a log likelihood ratio, which peaks for the period that the fault fills."""
        return self.errors(now, usual) ** 2 / 2


def _widening(standard_errors: float, degrees_of_freedom: Floats) -> Floats:
    """Return Student's t over the normal deviate, to first order, for an estimated spread."""
    return 1 + (standard_errors**2 + 1) / (4 * degrees_of_freedom)


def _has_two_weeks(series: Series, starts: Hours) -> Mask:
    return series.between(starts - 24 * BASELINE_DAYS, starts - 24 * 14).sent > 0


@dataclass(frozen=True)
class Volume(Detector):
    """Entries for each hour that patients spent in the place, against a quiet day's."""

    is_routine: bool = False
    """Whether every patient has the feed each day. If not, a patient's entries count as one."""
    is_ward: bool = False
    """A ward's days differ with its few patients, so their spread is itself in doubt."""

    uses_unfinished_hour = False

    def alarms(self, series: Series, window: int, ends: Hours) -> tuple[Mask, Baseline]:
        now = series.between(ends - window, ends)
        average = self.baseline(series, ends - window)
        low = self._is_alarming(now, average, window)
        low &= (now.excluded == 0) & (now.census >= _FEW_PATIENTS * window)
        if not low.any():
            return low, average
        quiet, deviations = np.full((2, len(ends)), np.nan)
        rate, deviations[low], days = _against_other_days(
            series, window, ends[low], self.is_routine
        )
        if self.is_ward:
            deviations[low] /= _widening(self.standard_errors, days)
        # A test may stop at weekends, so it needs a whole week. Vital signs only thin out.
        early = np.where(self.is_routine & (days >= 3), _WEEKEND_SHARE, np.nan)
        quiet[low] = rate * np.where(days >= 7, 1, early)
        usual = Baseline(quiet, average.spread)
        return self._is_alarming(now, usual, window) & (deviations >= self.standard_errors), usual

    def summary(self, past: Sums) -> Baseline:
        repeats = np.ones_like(past.rate) if self.is_routine else past.entries / past.days_sent
        return Baseline(past.rate, np.sqrt(np.maximum(repeats, 1)))

    def seen(self, now: Sums, usual: Baseline) -> Floats:
        return now.rate / usual.level

    def departs(self, now: Sums, usual: Baseline) -> Mask:
        return self.seen(now, usual) < self.limit

    def errors(self, now: Sums, usual: Baseline) -> Floats:
        expected = usual.level * now.census
        count = np.clip(now.entries, 1e-9, expected)
        deviance = 2 * np.abs(expected - count + count * np.log(count / expected))
        return np.sqrt(deviance) / usual.spread

    def is_sound(self, now: Sums, usual: Baseline, seen: float) -> Mask:
        return (self.seen(now, usual) >= (1 + self.limit) / 2) & (now.entries >= _FEW_PATIENTS)


def _against_other_days(
    series: Series, window: int, ends: Hours, is_daily: bool
) -> tuple[Floats, Floats, Floats]:
    """Compare each window with the same hours of earlier days.

    Return a quiet day's rate, the shortfall from the median day in standard deviations, and the
    number of days compared. This allows for rounds, weekends and batches, and trying an hour
    either way allows for summer time.
    """
    days_back = -(-window // 24) + np.arange(BASELINE_DAYS)
    earlier = ends[:, None] - 24 * days_back + np.array([0, -1, 1])[:, None, None]
    past = series.between(earlier - window, earlier)
    counts = past.excluded == 0
    if is_daily:
        # The days before a feed began, and its first, partial one, are no quiet days.
        counts &= series.between(earlier[..., -1:] - window - 24, earlier - window).entries > 0
    roots = np.sort(np.sqrt(np.where(counts, past.rate, np.nan)))
    days = np.isfinite(roots).sum(axis=2, keepdims=True)
    # The quietest day or, given enough of them, the next quietest.
    quiet = np.take_along_axis(roots, days // 15, axis=2).min(axis=0)[:, 0] ** 2
    roots, days = roots[0], days[0]
    median = np.take_along_axis(roots, np.minimum(days // 2, BASELINE_DAYS - 1), axis=1)
    spread = np.sqrt(np.nansum((roots - median) ** 2, axis=1) / days[:, 0])
    shortfall = median[:, 0] - np.sqrt(series.between(ends - window, ends).rate)
    return quiet, shortfall / spread, days[:, 0]


class Level(Detector):
    """The mean logarithm of the values, in standard deviations of the values themselves."""

    # However alike the patients are, a change of a few percent is no fault.
    _LEAST_SPREAD = 0.02
    # A day of sicker patients can move a test by a quarter. A wrong unit moves it by far more.
    _MODEST = np.log(1.5)
    # Degrees of freedom for each patient-day: five need 40% more evidence, and forty 5% more.
    _TAIL_FREEDOM = 4

    def summary(self, past: Sums) -> Baseline:
        level = np.where(past.patient_days >= _FEW_PATIENT_DAYS, past.level, np.nan)
        # A seldom-done test's baseline rests on few patients, each of whom gives several days.
        spread = np.sqrt(past.variance) * _widening(self.standard_errors, past.patient_days / 2)
        return Baseline(level, np.maximum(spread, self._LEAST_SPREAD))

    def seen(self, now: Sums, usual: Baseline) -> Floats:
        return np.exp(now.level - usual.level)

    def departs(self, now: Sums, usual: Baseline) -> Mask:
        is_large = np.abs(now.level - usual.level) >= self._least_shift(usual)
        return is_large & (now.patient_days >= _FEW_PATIENTS)

    def errors(self, now: Sums, usual: Baseline) -> Floats:
        # A few very ill patients at once are commoner than a normal distribution allows.
        tails = _widening(self.standard_errors, self._TAIL_FREEDOM * now.patient_days)
        return np.abs(now.level - usual.level) / self._error(now, usual) / tails

    def evidence(self, now: Sums, usual: Baseline) -> Floats:
        return now.patient_days * ((now.level - usual.level) / usual.spread) ** 2 / 2

    def is_sound(self, now: Sums, usual: Baseline, seen: float) -> Mask:
        shift, limit = np.abs(now.level - usual.level), self._least_shift(usual)
        is_unlike_fault = shift + 3 * self._error(now, usual) < np.maximum(
            limit, abs(np.log(seen)) / 2
        )
        return (shift < limit) & is_unlike_fault & (now.patient_days >= _FEW_PATIENTS)

    def is_gross(self, now: Sums, usual: Baseline) -> Mask:
        return np.abs(now.level - usual.level) >= np.log(4)

    def _least_shift(self, usual: Baseline) -> Floats:
        return self.limit * np.clip(self._MODEST, usual.spread, 2 * usual.spread)

    def _error(self, now: Sums, usual: Baseline) -> Floats:
        # One extreme patient widens the window's own spread as much as they move its mean.
        return np.sqrt(np.maximum(now.variance, usual.spread**2) / now.patient_days)


@dataclass(frozen=True)
class TypicalLevel(Level):
    """A new feed's level against that of any hospital, since it has no history of its own."""

    lowest: float
    highest: float

    def _history_allows(self, series: Series, starts: Hours, ends: Hours, usual: Baseline) -> Mask:
        # Excluded hours are a fault or an accepted change, so the feed is not new.
        is_new = ~_has_two_weeks(series, starts)
        is_new &= series.between(starts - 24 * BASELINE_DAYS, ends).excluded == 0
        return is_new & (series.between(starts, ends).patient_days >= _FEW_PATIENT_DAYS)

    def baseline(self, series: Series, ends: Hours) -> Baseline:
        low, high = np.log([self.lowest, self.highest])
        return Baseline(
            np.full(ends.shape, (low + high) / 2), np.full(ends.shape, (high - low) / 2)
        )

    def _least_shift(self, usual: Baseline) -> Floats:
        return self.limit * usual.spread


class Spread(Detector):
    """The spread of the values, which vanishes when everyone is sent the same one."""

    def _history_allows(self, series: Series, starts: Hours, ends: Hours, usual: Baseline) -> Mask:
        # One odd patient gives a baseline its spread, so most of its days must have had some.
        earlier = starts[:, None] - 24 * np.arange(BASELINE_DAYS)
        days = series.between(earlier - 24, earlier)
        varied = np.sqrt(days.variance) > self.limit * usual.spread[:, None]
        did_vary = varied.sum(axis=1) > 0.8 * (days.patient_days >= _FEW_PATIENTS).sum(axis=1)
        return did_vary & super()._history_allows(series, starts, ends, usual)

    def summary(self, past: Sums) -> Baseline:
        spread = np.sqrt(past.variance)
        return Baseline(past.level, np.where(spread > 0.005, spread, np.nan))

    def seen(self, now: Sums, usual: Baseline) -> Floats:
        return np.sqrt(now.variance) / usual.spread

    def departs(self, now: Sums, usual: Baseline) -> Mask:
        return self.seen(now, usual) < self.limit

    def errors(self, now: Sums, usual: Baseline) -> Floats:
        # As if each patient had an even chance of sharing the value.
        patients = np.where(self.departs(now, usual), now.patient_days, 0)
        return np.sqrt(2 * np.log(2) * patients)

    def is_sound(self, now: Sums, usual: Baseline, seen: float) -> Mask:
        return (self.seen(now, usual) > 0.5) & (now.patient_days >= _FEW_PATIENTS)


class Unusable(Detector):
    """The share of what was sent that had to be set aside."""

    def summary(self, past: Sums) -> Baseline:
        share = past.rejected / past.sent
        # Bad values come in runs, so even a spotless feed is given the variance of a 5% share.
        return Baseline(share, np.sqrt(np.maximum(share * (1 - share), 0.05)))

    def seen(self, now: Sums, usual: Baseline) -> Floats:
        return now.rejected / now.sent

    def departs(self, now: Sums, usual: Baseline) -> Mask:
        return (self.seen(now, usual) - usual.level >= self.limit) & (
            now.days_sent >= _FEW_PATIENTS
        )

    def errors(self, now: Sums, usual: Baseline) -> Floats:
        excess = np.maximum(self.seen(now, usual) - usual.level, 0)
        return excess * np.sqrt(now.days_sent) / usual.spread

    def is_sound(self, now: Sums, usual: Baseline, seen: float) -> Mask:
        is_low = self.seen(now, usual) - usual.level < self.limit / 4
        return is_low & (now.days_sent >= 3 * _FEW_PATIENTS)

    def is_gross(self, now: Sums, usual: Baseline) -> Mask:
        return (self.seen(now, usual) >= 0.9) & (now.days_sent >= 5 * _FEW_PATIENTS)
