"""What about an inpatient's present state is missing, unreadable, assumed or withheld."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from scoring.bedside.rounds import OXYGEN, VALID_FOR, Chart
from scoring.bedside.words import in_ward_words, listed
from scoring.models.news2 import BANDS

# The reasons for setting an entry aside that concern its value.
UNREADABLE = ("not_a_number", "unknown_level", "out_of_bounds")
_CAUSES = {
    "not_a_number": "could not be read",
    "unknown_level": "could not be read",
    "out_of_bounds": "had an impossible value",
    "missing_value": "left blank",
    "missing_unit": "had no unit",
    "unknown_unit": "had an unknown unit",
    "conflicting_units": "had two different units",
    "incomplete_gcs": "lacked part of the GCS",
    "unknown_specimen": "had an unknown specimen",
    "unknown_status": "had an unknown status",
    "unreadable_time": "had a time that could not be read",
    "placeholder_time": "had no real time",
    "before_admission": "dated long before admission",
    "other_admission": "filed under another admission",
    "other_patient": "filed under another patient's number, or none",
    "future_time": "had a time in the future",
    "admission_not_found": "filed under an unknown admission",
}
_OXYGEN_DOUBTS = {
    "unreadable_oxygen": "the oxygen entry could not be read, so oxygen is assumed",
    "air_with_flow": "air was charted with an oxygen flow, so oxygen is assumed",
}


def cause_of(problem: str) -> str:
    """Return why an entry was set aside, in words that follow its item's name."""
    return _CAUSES.get(problem, f"set aside ({in_ward_words(problem)})")


def chart_doubts(chart: Chart, shown: int | None) -> Iterator[str]:
    """Yield the doubts about the vital signs. `shown` is the NEWS2 that the board gives."""
    set_aside: dict[str, dict[str, None]] = defaultdict(dict)
    named = set()
    for each in chart.readings:
        if each.value is None and each.problem:
            set_aside[cause_of(each.problem)][each.item] = None
            named.add(each.item)
        elif each.fault and each.observed_at >= chart.since:
            named.add(each.item)
    for cause, items in set_aside.items():
        yield f"{listed(items, 'and')} {cause}"

    if (carried := chart.last_known.points or 0) >= BANDS["medium"] and carried > (shown or 0):
        yield f"the last reading of each item gives NEWS2 {carried}"

    hours = f"{VALID_FOR.total_seconds() / 3600:g} hours"
    missing = [item for item in chart.missing if item not in named]
    if not chart.newest.signs and chart.set_at is None and not named:
        yield f"no vital signs in {hours}"
        return
    if missing:
        yield f"no {listed(missing)} in {'the newest round' if chart.set_at else hours}"
    elif chart.set_at is None and not named:
        yield f"no complete set of vital signs in {hours}"

    consciousness, oxygen = map(chart.newest.items.get, ("consciousness", OXYGEN))
    if consciousness and consciousness.problem:
        yield "part of the GCS could not be tested"
    if oxygen and oxygen.problem:
        yield _OXYGEN_DOUBTS[oxygen.problem]
    if not any(each.item == OXYGEN for each in chart.readings):
        yield "oxygen not charted, so air is assumed"


def withheld_doubts(reasons: Mapping[str, str | None]) -> Iterator[str]:
    """Yield one doubt per cause. `reasons` maps a score's name to its causes, joined by "; "."""
    scores: dict[str, dict[str, None]] = defaultdict(dict)
    for score, text in reasons.items():
        for cause in text.split("; ") if text else ():
            scores[cause][score] = None
    for cause, names in scores.items():
        yield f"{' and '.join(names)} withheld: {in_ward_words(cause)}"
