"""Shifted clocks, on wards with rounds and morning bloods, and what must not be taken for one."""

import numpy as np
import pytest

from scoring.feeds.checks import FEED_CHECKS
from scoring.feeds.clock_tracker import ClockTracker
from scoring.feeds.detectors import LOOK_BACK_HOURS
from scoring.feeds.rhythm import Rhythm
from scoring.feeds.series import Feed, Series
from scoring.feeds.thresholds import FeedThresholds

DAYS, PATIENTS = 80, 150
START = 30 * 24 + 7
ROUNDS = np.array(
    [8, 5, 20, 5, 5, 25, 90, 30, 10, 20, 70, 25, 10, 15, 60, 20, 10, 25, 70, 20, 15, 40, 60, 15]
)
BLOODS = np.array([1.0] * 6 + [25, 30, 15] + [2] * 15)


def counts(profile, seed=0):
    return np.random.default_rng(seed).poisson(np.tile(profile, DAYS))


def moved(entries, hours, start=START, days=1):
    entries, stop = entries.copy(), min(start + 24 * days, len(entries) - 12)
    wrong = entries[start:stop].copy()
    entries[start:stop] = 0
    entries[start + hours : stop + hours] += wrong
    return entries


def feed(name, entries):
    hourly = np.zeros((8, LOOK_BACK_HOURS + len(entries)), np.int64)
    hourly[0, LOOK_BACK_HOURS:], hourly[6, LOOK_BACK_HOURS:] = entries, PATIENTS
    return Feed(name, {"": Series(-LOOK_BACK_HOURS, hourly)})


def findings(entries, is_continuous=True, samples=None, until=24 * DAYS - 12):
    samples = None if samples is None else feed("sampling_times", samples)
    rhythm, found = Rhythm(5.5, is_continuous), []
    watched = FEED_CHECKS["clocks_steady"], feed("vital_sign_times", entries), "", FeedThresholds()
    with np.errstate(divide="ignore", invalid="ignore"):
        ClockTracker(*watched, rhythm, samples).advance(found, 0, until, [])
    return found


@pytest.mark.parametrize("hours", [-8, -5, -4, -2, 2, 3, 6, 8])
def test_a_shift_of_the_rounds_is_found_on_its_first_morning(hours):
    (finding,) = findings(moved(counts(ROUNDS), hours))
    # With four-hourly rounds, eight hours slow looks much like eight hours fast.
    assert finding.seen in ((hours,) if abs(hours) < 8 else (-8, 8))
    assert finding.withholds
    assert finding.noticed < START + 24
    assert START - 24 <= finding.began <= START + min(hours, 0) + 1
    assert START + 23 + max(hours, 0) <= finding.ended <= START + 48


def test_a_shift_never_becomes_the_usual_rhythm():
    (finding,) = findings(moved(counts(ROUNDS), 5, days=40))
    assert 0 <= finding.ended - (START + 40 * 24) <= 24


@pytest.mark.parametrize("hours", [-1, 1])
@pytest.mark.parametrize(("profile", "is_continuous"), [(ROUNDS, True), (BLOODS * 10, False)])
def test_summer_time_is_no_shift(profile, is_continuous, hours):
    assert findings(moved(counts(profile), hours, days=DAYS), is_continuous) == []


@pytest.mark.parametrize(("profile", "is_continuous"), [(ROUNDS, True), (BLOODS, False)])
def test_lost_late_and_extra_rows_are_no_shift(profile, is_continuous):
    rng, entries = np.random.default_rng(1), counts(profile)
    for start in range(START, 24 * (DAYS - 2), 53):
        hours = slice(start, start + rng.integers(3, 24))
        entries[hours] = entries[hours] * rng.choice([0, 0.1, 0.5, 1.4])
    assert findings(entries, is_continuous) == []


def test_a_holiday_with_a_sundays_late_round_is_no_shift():
    late = [day for day in range(DAYS) if day % 7 == 0] + [45]
    days = counts(BLOODS).reshape(DAYS, 24)
    days[late] = np.roll(days[late], 4, axis=1)
    assert findings(days.ravel(), is_continuous=False) == []


def test_vital_signs_with_no_rhythm_are_shifted_only_if_they_break_off_as_the_bloods_move():
    even, samples = counts(np.full(24, 35)), moved(counts(BLOODS), 6, START - 3, days=3)
    assert findings(even, samples=samples) == []
    assert findings(moved(even, 6, days=3), samples=counts(BLOODS)) == []
    (finding,) = findings(moved(even, 6, days=3), samples=samples)
    assert finding.began <= START and finding.ended >= START + 72
