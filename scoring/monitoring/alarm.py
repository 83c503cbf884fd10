"""The alarm on sustained miscalibration of a release."""

from collections.abc import Iterator

import pandas as pd

from scoring.monitoring.performance import (
    FEWEST_DEATHS,
    as_columns,
    calibration_of,
    deaths_in,
    subgroups_of,
)
from scoring.monitoring.weeks import (
    AlarmStatus,
    days_of,
    halves,
    has_enough_days,
    latest_weeks,
    period_of,
    shown,
)

# The job looks every day, so a test against exactly 1 would sooner or later fail by chance.
_LOWEST, _HIGHEST = 0.8, 1.25
# Stricter for subgroups, of which some twenty are looked at.
_HIGHEST_IN_SUBGROUP, _FEWEST_DEATHS_IN_SUBGROUP = 1.5, 25
_RATIO = "observed_over_expected"
_FAULTS = {
    (_RATIO, 1): "too low: deaths were {} times those expected",
    (_RATIO, -1): "too high: deaths were {} times those expected",
    ("calibration_slope", -1): "too extreme: the calibration slope was {}",
    ("calibration_slope", 1): "too alike: the calibration slope was {}",
}


def no_risks(model: str) -> AlarmStatus:
    return AlarmStatus("no_risks", f"{model} has no release in use that gives risks.")


def judge(model: str, scores: pd.DataFrame, was_raised: bool = False) -> AlarmStatus:
    """Judge the latest eight weeks with known outcomes, in scores from `with_outcomes`.

    An alarm that `was_raised` stays until the estimate itself is within the limits. Otherwise it
    would come and go from day to day while the interval lay near one.
    """
    weeks = latest_weeks(scores[scores["is_judged"] & scores["risk"].notna()])
    observed, expected = int(weeks["died"].sum()), weeks["risk"].sum()
    figures = {"observed_deaths": observed, "expected_deaths": expected}
    figures |= as_columns(calibration_of(weeks)) | days_of(weeks)
    if max(observed, expected) < FEWEST_DEATHS or not has_enough_days(weeks):
        return AlarmStatus(
            "too_little_data",
            f"The risks of {model} cannot be judged yet. That takes at least six weeks of live "
            f"scores with outcomes, and {FEWEST_DEATHS} deaths observed or expected.",
            figures,
        )
    if fault := next(_faults(weeks, was_raised), None):
        return AlarmStatus(
            "miscalibrated",
            f"The risks of {model} have been {fault} {period_of(weeks)}. "
            f"Check the data feeds, then consider `wardcast recalibrate {model}`.",
            figures,
        )
    message = f"{model} shows no sustained miscalibration {period_of(weeks)}."
    return AlarmStatus("no_alarm", message, figures)


def _faults(weeks: pd.DataFrame, was_raised: bool) -> Iterator[str]:
    for key, estimate in _beyond_limits(weeks, _HIGHEST, was_raised).items():
        yield _FAULTS[key].format(estimate)
    # Risks that are too low are what can hide a patient, so subgroups are judged on that alone.
    for kind, labels in subgroups_of(weeks).items():
        for name, group in weeks.groupby(labels.to_numpy()):
            if deaths_in(group) < _FEWEST_DEATHS_IN_SUBGROUP:
                continue
            if ratio := _beyond_limits(group, _HIGHEST_IN_SUBGROUP, was_raised).get((_RATIO, 1)):
                yield (
                    f"too low in a subgroup ({kind}: {name}): "
                    f"deaths were {ratio} times those expected"
                )


def _beyond_limits(
    weeks: pd.DataFrame, highest: float, was_raised: bool
) -> dict[tuple[str, int], str]:
    """Return each measure that is beyond a limit, by its name and side, as it is shown."""
    whole, found = calibration_of(weeks), {}

    def side(figure: float) -> int:
        return int(figure > highest) - int(figure < _LOWEST)

    for name, wanted in _FAULTS:
        if name not in whole or side(whole[name].value) != wanted:
            continue
        if was_raised or (
            side(whole[name].low) == side(whole[name].high) == wanted
            and all(
                name in half and side(half[name].value) == wanted
                for half in map(calibration_of, halves(weeks))
            )
        ):
            found[name, wanted] = shown(whole[name])
    return found
