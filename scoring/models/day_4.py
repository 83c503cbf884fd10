"""Candidate terms of the day-4 model (Heber et al., Front Cell Infect Microbiol 2022;11:795026)."""

from dataclasses import replace

from scoring.models.measures import AGE_AT_ADMISSION, measure
from scoring.terms import Term, flag, linear

# Each test, with the number of mart units in one of the model's: its creatinine is in mg/dL.
TESTS = {"ldh": 1.0, "crp": 1.0, "platelets": 1.0, "creatinine": 88.42, "lymphocytes": 1.0}


def _level_and_slope(test: str) -> tuple[Term, Term]:
    base = measure(test, test, test=test)
    if test == "creatinine":
        base = replace(base, unit="mg/dL", normal=base.normal / TESTS[test], decimals=2)
    base = replace(base, when_missing=f"{base.label} not measured on two different days by day 4")
    level, slope = f"{test}_level", f"{test}_slope"
    return (
        linear(replace(base, name=level, column=level, label=f"{base.label} at day 2")),
        linear(
            replace(base, name=slope, column=slope, label=f"daily change in {base.label}", normal=0)
        ),
    )


TERMS = (
    linear(AGE_AT_ADMISSION),
    linear(flag("fever", "fever on admission", feeds=("fever",), optional_feeds=("temperature",))),
    *(term for test in TESTS for term in _level_and_slope(test)),
)

# The days of stay on which the discharge review uses the risk. It rests on the bloods of days 0 to
# 4, so it says less with each day after them.
REVIEW_DAYS = range(5, 8)
