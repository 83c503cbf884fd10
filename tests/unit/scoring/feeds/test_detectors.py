"""What must and must not raise an alarm, on feeds small enough to work out by hand."""

import numpy as np
import pytest

from scoring.feeds.detectors import LOOK_BACK_HOURS, Level, Spread, TypicalLevel, Volume
from scoring.feeds.series import Series

PATIENTS = 40
LEVEL = Level(1, 5.5, (24,))
SPREAD = Spread(0.05, 5.5, (24,))
VOLUME = Volume(0.25, 5.5, (24,))
# Their logarithms have a standard deviation of 0.3.
USUAL = 100 * np.exp(np.tile([-0.3, 0.3], PATIENTS // 2))


def alarms(detector, *days):
    """Whether the last of these days, each a batch of values at 08:00, raises an alarm."""
    hourly = np.zeros((8, LOOK_BACK_HOURS + 24 * len(days)), np.int64)
    hourly[6, LOOK_BACK_HOURS:] = PATIENTS
    for number, values in enumerate(days):
        levels, count = np.round(1000 * np.log(values)), len(values)
        weighed = [count, 0, count, levels.sum(), (levels**2).sum()]
        hourly[:6, LOOK_BACK_HOURS + 24 * number + 8] = [count, *(24 * each for each in weighed)]
    with np.errstate(divide="ignore", invalid="ignore"):
        return detector.alarms(Series(0, hourly), 24, np.array([hourly.shape[1]]))[0].item()


@pytest.mark.parametrize(
    ("history", "factor", "expected"),
    [(2, 10, False), (3, 10, True), (13, 2, False), (15, 2, True), (28, 1.4, False)],
)
def test_a_shorter_history_needs_a_larger_shift(history, factor, expected):
    assert alarms(LEVEL, *[USUAL] * history, USUAL * factor) == expected


def test_one_extreme_patient_is_no_shift():
    assert not alarms(LEVEL, *[USUAL] * 28, [*USUAL[:5], 1e6])
    assert alarms(LEVEL, *[USUAL] * 28, USUAL[:6] * 5)


def test_a_value_is_stuck_only_if_it_used_to_vary():
    same = np.full(PATIENTS, 16.0)
    assert alarms(SPREAD, *[USUAL] * 10, same)
    assert not alarms(SPREAD, *[same] * 9, [30, *same[1:]], same)


def test_a_test_that_is_never_run_at_weekends_is_not_missed_then():
    assert not alarms(VOLUME, *([USUAL] * 5 + [[], []]) * 4, *[USUAL] * 5, [])
    assert alarms(VOLUME, *([USUAL] * 5 + [USUAL[:24]] * 2) * 4, *[USUAL] * 5, [])
    assert not alarms(VOLUME, *[USUAL] * 6, [])


def test_a_new_feed_is_judged_against_any_hospitals_level():
    creatinine = TypicalLevel(1, 5.5, (24,), 20, 900)
    assert alarms(creatinine, USUAL / 88.42)
    assert not alarms(creatinine, USUAL)
    # A renal unit, a few patients, and a feed that has its own history to be judged by.
    assert not alarms(creatinine, USUAL * 6)
    assert not alarms(creatinine, USUAL[:10] / 88.42)
    assert not alarms(creatinine, *[USUAL] * 20, USUAL / 88.42)


def test_vital_signs_are_missed_after_four_days_of_history():
    everyone = Volume(0.7, 5.5, (24,), is_routine=True)
    day = np.tile(USUAL, 12)
    assert alarms(everyone, day, day, day[5:], day, day[:240])
    assert not alarms(everyone, day, day, day[5:], day, day[:300])
    assert not alarms(everyone, day, day, day, day[:240])
