"""The ISARIC 4C Mortality Score (Knight et al., BMJ 2020;370:m3339). SQL computes its points."""

from dataclasses import replace

from scoring.measures import AGE_AT_ADMISSION, MALE, measure
from scoring.specification import Band, OncePerAdmission, PointsScore
from scoring.terms import Caveat, Item, Variable

_VARIABLES = (
    replace(AGE_AT_ADMISSION, column="isaric_age"),
    replace(MALE, column="isaric_sex"),
    Variable(
        "comorbidities",
        "isaric_comorbidities",
        "comorbidities",
        optional_feeds=("comorbidity_count", "diagnoses"),
        caveats=(
            Caveat("isaric_comorbidities_approximate", "comorbidities approximated from diagnoses"),
        ),
    ),
    measure("respiratory_rate", "isaric_respiratory_rate"),
    measure(
        "spo2",
        "isaric_spo2",
        # Without the oxygen feed nobody can tell that a reading was taken on room air.
        feeds=("spo2", "oxygen"),
        caveats=(
            Caveat("isaric_spo2_on_oxygen", "SpO2 measured on oxygen, so the score may be too low"),
        ),
    ),
    measure("gcs", "isaric_gcs", feeds=("consciousness",), optional_feeds=("gcs",)),
    measure("urea", "isaric_urea"),
    measure("crp", "isaric_crp"),
)

MODEL = PointsScore(
    name="isaric_4c",
    display_name="4C",
    question="ISARIC 4C Mortality Score",
    position=60,
    rows=(
        OncePerAdmission(
            time_column="isaric_4c_time", ineligible_column="isaric_4c_ineligible_reason"
        ),
    ),
    population="covid",
    alternative_feeds=(("comorbidity_count", "diagnoses"),),
    items=tuple(Item(variable, f"{variable.column}_points") for variable in _VARIABLES),
    total_column="isaric_4c",
    bands=(Band("low", 0), Band("intermediate", 4), Band("high", 9), Band("very high", 15)),
)
