"""The day-4 model (Heber et al., Front Cell Infect Microbiol 2022;11:795026)."""

from dataclasses import replace

from scoring.measures import AGE_AT_ADMISSION, measure
from scoring.specification import (
    CrossValidation,
    Fitting,
    OncePerAdmission,
    Paper,
    RiskModel,
    Variant,
)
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


_BLOOD_TERMS = [term for test in TESTS for term in _level_and_slope(test)]
_FEVER = flag("fever", "fever on admission", feeds=("fever",), optional_feeds=("temperature",))
_REFERENCE = "Heber et al., Front Cell Infect Microbiol 2022;11:795026"

# The days of stay on which the discharge review uses the risk. It rests on the bloods of days 0 to
# 4, so it says less with each day after them.
REVIEW_DAYS = range(5, 8)

MODEL = RiskModel(
    name="day_4",
    display_name="Day-4 risk",
    question="death in this stay, from the bloods of days 0 to 4",
    position=40,
    title="Day-4 mortality model",
    predicts="Death later in the stay, for a patient still in hospital after day 4, from the "
    "course of their blood results",
    rows=(
        OncePerAdmission(
            kind="day_4", time_column="day_4_time", ineligible_column="day_4_ineligible_reason"
        ),
    ),
    population="site",
    candidates=(linear(AGE_AT_ADMISSION), linear(_FEVER), *_BLOOD_TERMS),
    parameters="two_stage",
    covid_column="covid_confirmed_by_day_4",
    fitting=Fitting(
        variants={"full": Variant("two_stage")},
        blood_tests=tuple(term.variable for term in _BLOOD_TERMS),
        cross_validation=CrossValidation(10, "mean"),
        min_auroc=0.7,
        news2_column="day_4_news2",
        comparators=("isaric_4c",),
    ),
    paper=Paper(
        _REFERENCE,
        f"{_REFERENCE} (Vienna; a later wave)",
        {
            "admissions": ("578", "341"),
            "deaths": ("97", "42"),
            "auroc": ("0.92, cross-validated", "0.88"),
            "calibration_slope": ("1.00, cross-validated", "0.95"),
            "brier": ("0.076, cross-validated", "0.073"),
            "explained_variation": ("0.493", ""),
        },
    ),
)
