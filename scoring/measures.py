"""Measurements that several models share, each with its label, unit and normal value."""

from dataclasses import replace
from typing import Any

from scoring.terms import Caveat, Variable, flag

# Concept: label, unit, an unremarkable adult's value, decimals shown.
LABS = {
    "wcc": ("white cell count", "×10⁹/L", 7, 1),
    "neutrophils": ("neutrophils", "×10⁹/L", 4, 1),
    "lymphocytes": ("lymphocytes", "×10⁹/L", 2, 2),
    "monocytes": ("monocytes", "×10⁹/L", 0.5, 2),
    "eosinophils": ("eosinophils", "×10⁹/L", 0.15, 2),
    "platelets": ("platelets", "×10⁹/L", 250, 0),
    "haemoglobin": ("haemoglobin", "g/L", 140, 0),
    "albumin": ("albumin", "g/L", 42, 0),
    "urea": ("urea", "mmol/L", 5, 1),
    "potassium": ("potassium", "mmol/L", 4.2, 1),
    "lactate": ("lactate", "mmol/L", 1, 1),
    "creatinine": ("creatinine", "µmol/L", 80, 0),
    "bilirubin": ("bilirubin", "µmol/L", 10, 0),
    "alt": ("ALT", "U/L", 25, 0),
    "alp": ("alkaline phosphatase", "U/L", 80, 0),
    "ldh": ("LDH", "U/L", 190, 0),
    "il6": ("IL-6", "pg/mL", 2, 1),
    "il10": ("IL-10", "pg/mL", 2, 1),
    "il1b": ("IL-1β", "pg/mL", 1, 1),
    "tnf_alpha": ("TNF-α", "pg/mL", 5, 1),
    "ifn_gamma": ("interferon-γ", "pg/mL", 2, 1),
    "pt": ("prothrombin time", "s", 12, 1),
    "aptt": ("APTT", "s", 30, 1),
    "crp": ("CRP", "mg/L", 3, 1),
    "ferritin": ("ferritin", "µg/L", 100, 0),
    "procalcitonin": ("procalcitonin", "ng/mL", 0.05, 2),
    "d_dimer": ("D-dimer", "ng/mL", 200, 0),
    "troponin": ("troponin", "ng/L", 5, 0),
    "rdw": ("red cell distribution width", "%", 13, 1),
    "sodium": ("sodium", "mmol/L", 140, 0),
}
BEDSIDE = {
    "heart_rate": ("pulse", "/min", 75, 0),
    "respiratory_rate": ("respiratory rate", "/min", 16, 0),
    "temperature": ("temperature", "°C", 36.8, 1),
    "systolic_bp": ("systolic pressure", "mmHg", 125, 0),
    "diastolic_bp": ("diastolic pressure", "mmHg", 75, 0),
    "spo2": ("SpO2", "%", 97, 0),
    "gcs": ("Glasgow Coma Scale", "", 15, 0),
}


def measure(concept: str, column: str, **changes: Any) -> Variable:
    """A concept as read from a mart column, named after the concept unless changed."""
    label, unit, normal, decimals = (LABS | BEDSIDE)[concept]
    variable = Variable(concept, column, label, unit, normal, decimals, feeds=(concept,))
    return replace(variable, **changes)


AGE = Variable("age", "age", "age", "years", normal=50)
AGE_AT_ADMISSION = replace(AGE, caveats=(Caveat("age_masked", "age masked, taken as 90"),))
MALE = flag("male", "male sex", when_missing="sex not recorded")
