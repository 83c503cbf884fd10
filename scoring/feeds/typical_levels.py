"""The range in which a whole hospital's geometric mean of a concept lies, in its canonical unit.

These are no reference ranges. They are wide enough for an intensive care or renal unit, and show
only a wrong unit or column. They are model-labelled, and no clinician has reviewed them.
"""

TYPICAL_LEVELS = {
    "heart_rate": (40, 160),
    "respiratory_rate": (6, 45),
    "systolic_bp": (80, 200),
    "diastolic_bp": (30, 105),
    "spo2": (70, 101),
    "albumin": (12, 60),
    "alp": (20, 600),
    "alt": (5, 500),
    "ast": (5, 500),
    "bicarbonate": (12, 40),
    "bilirubin": (2.5, 200),
    "creatinine": (20, 900),
    "d_dimer": (50, 30_000),
    "glucose": (3, 20),
    "haematocrit": (16, 58),
    "haemoglobin": (55, 190),
    "inr": (0.7, 4),
    "lactate": (0.4, 7),
    "ldh": (60, 2000),
    "lymphocytes": (0.15, 7),
    "magnesium": (0.45, 1.5),
    "monocytes": (0.08, 2.5),
    "neutrophils": (0.3, 30),
    "paco2": (20, 80),
    "pao2": (25, 400),
    "platelets": (20, 700),
    "potassium": (2.8, 6.5),
    "rdw": (9, 25),
    "sodium": (120, 160),
    "urea": (1.5, 45),
    "wcc": (0.7, 40),
}
