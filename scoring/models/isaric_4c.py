"""The items of the ISARIC 4C Mortality Score (Knight et al., BMJ 2020;370:m3339).

SQL computes their points.
"""

from dataclasses import replace

from scoring.models.measures import AGE_AT_ADMISSION, MALE, measure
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

ITEMS = tuple(Item(variable, f"{variable.column}_points") for variable in _VARIABLES)

# Each group's lowest total.
BANDS = {"low": 0, "intermediate": 4, "high": 9, "very high": 15}
