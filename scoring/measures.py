"""Measurements that several models share, with labels and units from the seed of concepts."""

import csv
from dataclasses import replace
from importlib.resources import files
from typing import Any

from scoring.terms import Caveat, Variable, flag

_SEED = files("dbt_project").joinpath("seeds/concepts.csv").read_text(encoding="utf-8")
CONCEPTS = {row["concept"]: row for row in csv.DictReader(_SEED.splitlines())}
# The units that are written differently after a number.
_WRITTEN_UNITS = {"10⁹/L": "×10⁹/L", "points": "", "pH": "", "ratio": "", "fraction": ""}

VITAL_SIGNS = ("heart_rate", "respiratory_rate", "spo2", "systolic_bp", "temperature")

# Concept: an unremarkable adult's value, and the decimals shown.
LABS = {
    "wcc": (7, 1),
    "neutrophils": (4, 1),
    "lymphocytes": (2, 2),
    "monocytes": (0.5, 2),
    "eosinophils": (0.15, 2),
    "platelets": (250, 0),
    "haemoglobin": (140, 0),
    "albumin": (42, 0),
    "urea": (5, 1),
    "potassium": (4.2, 1),
    "lactate": (1, 1),
    "creatinine": (80, 0),
    "bilirubin": (10, 0),
    "alt": (25, 0),
    "alp": (80, 0),
    "ldh": (190, 0),
    "il6": (2, 1),
    "il10": (2, 1),
    "il1b": (1, 1),
    "tnf_alpha": (5, 1),
    "ifn_gamma": (2, 1),
    "pt": (12, 1),
    "aptt": (30, 1),
    "crp": (3, 1),
    "ferritin": (100, 0),
    "procalcitonin": (0.05, 2),
    "d_dimer": (200, 0),
    "troponin": (5, 0),
    "rdw": (13, 1),
    "sodium": (140, 0),
}
# The tests that the 48-hour paper did not consider.
MORE_LABS = {
    "ph": (7.4, 2),
    "paco2": (40, 0),
    "bicarbonate": (25, 0),
    "glucose": (5.5, 1),
    "ast": (25, 0),
    "inr": (1, 1),
    "magnesium": (0.85, 2),
    "haematocrit": (42, 0),
}
BEDSIDE = {
    "heart_rate": (75, 0),
    "respiratory_rate": (16, 0),
    "temperature": (36.8, 1),
    "systolic_bp": (125, 0),
    "diastolic_bp": (75, 0),
    "spo2": (97, 0),
    "gcs": (15, 0),
    "fio2": (0.21, 2),
    "urine_output": (1500, 0),
}


def measure(concept: str, column: str, **changes: Any) -> Variable:
    """A concept as read from a mart column, named after the concept unless changed."""
    label, unit = CONCEPTS[concept]["label"], CONCEPTS[concept]["unit"]
    unit = _WRITTEN_UNITS.get(unit, unit)
    normal, decimals = (LABS | MORE_LABS | BEDSIDE).get(concept, (0, 1))
    variable = Variable(concept, column, label, unit, normal, decimals, feeds=(concept,))
    return replace(variable, **changes)


AGE = Variable("age", "age", "age", "years", normal=50, direction=1)
AGE_AT_ADMISSION = replace(AGE, caveats=(Caveat("age_masked", "age masked, taken as 90"),))
MALE = flag("male", "male sex", when_missing="sex not recorded")
