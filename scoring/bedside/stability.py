"""Reasons against discharge in a patient's chart and bloods, and the tests not checked."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from scoring.bedside.doubts import cause_of
from scoring.bedside.readings import Reading
from scoring.bedside.rounds import OXYGEN, VARIABLES, Chart
from scoring.bedside.words import in_ward_words, listed
from scoring.models.news2 import BANDS

_DAY = timedelta(hours=24)
_SUPPORTING_DEVICES = ("high_flow", "cpap", "bipap", "ventilator", "high_concentration")
# The review names these tests when they are missing. Others count only if they were done.
_ROUTINE_TESTS = ("sodium", "potassium", "creatinine", "haemoglobin", "platelets", "lactate")


def signs_of_instability(chart: Chart, readings: list[Reading]) -> Iterator[str]:
    since = chart.as_of - _DAY
    oxygen = [each for each in chart.readings if each.item == OXYGEN and each.value is not None]
    in_force = [each for each in oxygen if each.observed_at <= since][-1:]
    in_force += [each for each in oxygen if each.observed_at > since]
    if any(each.level in _SUPPORTING_DEVICES for each in in_force):
        yield "high-level oxygen or assisted breathing in the last 24 hours"
    if chart.worst_of_the_day() >= BANDS["high"]:
        yield "high NEWS2 in the last 24 hours"
    if critical := {
        each.item
        for each in _bloods(readings)
        if each.is_sound and each.level == "critical" and each.available_at > since
    }:
        yield f"critical {listed(sorted(critical), 'and')} in the last 24 hours"


def blood_cautions(readings: list[Reading], as_of: datetime) -> Iterator[str]:
    """Yield a caution for each test whose newest result is abnormal, or was set aside."""
    newest = {(each.item, each.value is None): each for each in _bloods(readings)}
    for (item, _), each in sorted(newest.items()):
        name = in_ward_words(item)
        if each.value is None and each.problem:
            yield f"{name} {cause_of(each.problem)}"
        elif each.is_sound and each.level:
            is_old = each.available_at <= as_of - 2 * _DAY
            yield f"{name} {round(each.value or 0, 2):g}" + (", not repeated" if is_old else "")


def unchecked_bloods(readings: list[Reading], as_of: datetime) -> Iterator[str]:
    recent = [each for each in _bloods(readings) if each.available_at > as_of - 2 * _DAY]
    checked = {each.item for each in recent if each.is_sound}
    withheld = sorted({each.item for each in recent if each.fault} - checked)
    if absent := [test for test in _ROUTINE_TESTS if test not in {*checked, *withheld}]:
        yield f"{listed(absent, 'and')} (no result in 48 hours)"
    if withheld:
        yield f"{listed(withheld, 'and')} (withheld)"


def _bloods(readings: list[Reading]) -> list[Reading]:
    return [each for each in readings if each.item not in VARIABLES]
