"""Figures from the papers and the manual, apart from the seeds so that each checks the other."""

from datetime import timedelta

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
ABOVE_0 = 1e-12

# Concept: its unit, and the lowest and highest possible values.
BEDSIDE = {
    "heart_rate": ("/min", 0, 350),
    "respiratory_rate": ("/min", 0, 150),
    "temperature": ("°C", 10, 47),
    "systolic_bp": ("mmHg", 0, 400),
    "diastolic_bp": ("mmHg", 0, 350),
    "mean_arterial_pressure": ("mmHg", 0, 370),
    "spo2": ("%", 0, 100),
    "fio2": ("", 0.2, 1),
    "oxygen_flow": ("L/min", 0, 100),
    "gcs": ("", 3, 15),
    "frailty": ("", 1, 9),
    "comorbidity_count": ("", 0, 50),
    "bmi": ("kg/m²", 5, 260),
    "weight": ("kg", 10, 700),
    "height": ("cm", 50, 280),
    "urine_output": ("mL", 0, 30_000),
}
LABS = {
    "wcc": ("10^9/L", 0, 1500),
    "neutrophils": ("10^9/L", 0, 1000),
    "lymphocytes": ("10^9/L", 0, 1500),
    "monocytes": ("10^9/L", 0, 500),
    "eosinophils": ("10^9/L", 0, 500),
    "platelets": ("10^9/L", 0, 15_000),
    "haemoglobin": ("g/L", 5, 300),
    "rdw": ("%", 5, 60),
    "sodium": ("mmol/L", 70, 260),
    "potassium": ("mmol/L", 0.5, 16),
    "urea": ("mmol/L", ABOVE_0, 250),
    "creatinine": ("µmol/L", ABOVE_0, 7500),
    "albumin": ("g/L", ABOVE_0, 90),
    "bilirubin": ("µmol/L", 0, 2500),
    "alt": ("U/L", 0, 100_000),
    "alp": ("U/L", 0, 50_000),
    "ldh": ("U/L", ABOVE_0, 200_000),
    "crp": ("mg/L", 0, 1500),
    "procalcitonin": ("ng/mL", 0, 10_000),
    "ferritin": ("µg/L", 0, 2_000_000),
    "troponin": ("ng/L", 0, 10_000_000),
    "d_dimer": ("ng/mL", 0, 1_000_000),
    "pt": ("s", 5, 600),
    "aptt": ("s", 5, 600),
    "lactate": ("mmol/L", 0, 60),
    "ph": ("", 6, 8.2),
    "bicarbonate": ("mmol/L", 0, 100),
    "glucose": ("mmol/L", 0, 200),
    "ast": ("U/L", 0, 100_000),
    "inr": ("", 0.3, 50),
    "magnesium": ("mmol/L", 0, 15),
    "haematocrit": ("%", 2, 90),
    "il6": ("pg/mL", 0, 10_000_000),
    "il10": ("pg/mL", 0, 1_000_000),
    "il1b": ("pg/mL", 0, 1_000_000),
    "tnf_alpha": ("pg/mL", 0, 1_000_000),
    "ifn_gamma": ("pg/mL", 0, 1_000_000),
}
MEASURES = BEDSIDE | LABS | dict.fromkeys(["pao2", "pf_ratio"], ("mmHg", ABOVE_0, 800))

LOINC = {
    "heart_rate": "8867-4",
    "respiratory_rate": "9279-1",
    "temperature": "8310-5",
    "systolic_bp": "8480-6",
    "diastolic_bp": "8462-4",
    "mean_arterial_pressure": "8478-0",
    "spo2": "59408-5 2708-6",
    "fio2": "3150-0 19994-3",
    "oxygen_flow": "3151-8",
    "gcs": "9269-2",
    "alertness": "67775-7",
    "bmi": "39156-5",
    "weight": "29463-7",
    "height": "8302-2",
    "wcc": "6690-2 26464-8",
    "neutrophils": "751-8 26499-4",
    "lymphocytes": "731-0 26474-7",
    "monocytes": "742-7",
    "eosinophils": "711-2",
    "platelets": "777-3 26515-7",
    "haemoglobin": "718-7",
    "rdw": "788-0",
    "sodium": "2951-2 2947-0",
    "potassium": "2823-3 6298-4",
    "urea": "22664-7 3091-6",
    "urea_nitrogen": "3094-0",
    "creatinine": "14682-9 2160-0",
    "albumin": "1751-7",
    "bilirubin": "14631-6 1975-2",
    "alt": "1742-6",
    "alp": "6768-6",
    "ldh": "14804-9 14805-6 2532-0",
    "crp": "1988-5 30522-7",
    "procalcitonin": "33959-8 75241-0",
    "ferritin": "2276-4",
    "troponin": "89579-7 67151-1",
    "d_dimer": "48065-7 48066-5 48058-2",
    "pt": "5902-2",
    "aptt": "14979-9 3173-2",
    "lactate": "2524-7 32693-4 2518-9",
    "ph": "2744-1 2746-6 2745-8 11558-4",
    "pao2": "2703-7",
    "pf_ratio": "50984-4",
    "il6": "26881-3",
    "il10": "26848-2",
    "il1b": "13629-1",
    "tnf_alpha": "3074-2",
    "ifn_gamma": "27415-9",
    "sars_cov_2": "94500-6",
}
LOINC_CONCEPTS = {code: concept for concept, codes in LOINC.items() for code in codes.split()}
LOINC_SPECIMENS = {
    **dict.fromkeys(["2744-1", "2703-7", "2518-9", "50984-4"], "arterial"),
    "2746-6": "venous",
    "2745-8": "capillary",
}

COUNTS = ("wcc", "neutrophils", "lymphocytes", "monocytes", "eosinophils", "platelets")
PRESSURES = ("systolic_bp", "diastolic_bp", "mean_arterial_pressure", "pao2", "pf_ratio")
FACTORS = {
    **{(count, "10*3/uL"): 1 for count in COUNTS},
    **{(count, "/µL"): 0.001 for count in COUNTS},
    **{(pressure, "kPa"): 7.50062 for pressure in PRESSURES},
    **{(enzyme, "µkat/L"): 60 for enzyme in ("alt", "alp", "ldh")},
    **{(cytokine, "ng/L"): 1 for cytokine in ("il6", "il10", "il1b", "tnf_alpha", "ifn_gamma")},
    ("spo2", "fraction"): 100,
    ("fio2", "%"): 0.01,
    ("weight", "lb"): 0.45359237,
    ("height", "in"): 2.54,
    ("haemoglobin", "mmol/L"): 16.11,
    ("urea", "mg/dL"): 0.1665,
    ("procalcitonin", "µg/L"): 1,
    ("ferritin", "ng/mL"): 1,
    ("troponin", "ng/mL"): 1000,
    ("d_dimer", "mg/L"): 1000,
    ("lactate", "mg/dL"): 0.111,
    ("albumin", "g/dL"): 10,
    ("bilirubin", "mg/dL"): 17.1,
    ("creatinine", "mg/dL"): 88.42,
    ("crp", "mg/dL"): 10,
    ("haemoglobin", "g/dL"): 10,
    ("urea_nitrogen", "mg/dL"): 0.357,
    ("alp", "IU/L"): 1,
    ("alt", "IU/L"): 1,
    ("potassium", "mEq/L"): 1,
    ("sodium", "mEq/L"): 1,
}

# From best to worst.
LEVELS = {
    "alertness": ["alert", "baseline_confusion", "new_confusion", "voice", "pain", "unresponsive"],
    "oxygen_device": [
        *("air", "nasal_cannula", "venturi", "mask", "non_rebreather"),
        *("high_flow", "cpap", "bipap", "ventilator"),
    ],
    "spo2_scale": ["1", "2"],
    "sars_cov_2": ["negative", "positive"],
    "fever": ["no", "yes"],
}

FLOW_TABLES = {
    "nasal_cannula": {0: 0.21, 1: 0.24, 2: 0.28, 3: 0.32, 4: 0.36, 5: 0.40, 6: 0.44},
    "mask": {0: 0.21, 5: 0.40, 6.5: 0.50, 7.5: 0.60},
    "non_rebreather": {0: 0.21, 6: 0.60, 7: 0.70, 8: 0.80, 9: 0.90, 10: 0.95},
}
VENTURI = {0: 0.21, 2: 0.24, 4: 0.28, 6: 0.31, 8: 0.35, 10: 0.40, 15: 0.60}
NEED_CHARTED_FIO2 = ("high_flow", "cpap", "bipap", "ventilator")


def _codes(letter, first, last):
    return tuple(f"{letter}{number:02}" for number in range(first, last + 1))


COMORBIDITIES = {
    "hypertension": _codes("I", 10, 15),
    "diabetes": _codes("E", 10, 14),
    "liver_disease": _codes("K", 70, 77),
    "asthma": ("J45",),
    "other_respiratory_disease": ("I27", *_codes("J", 41, 44), "J47", *_codes("J", 60, 79)),
    "heart_disease": (*_codes("I", 20, 25), *_codes("I", 34, 37), *_codes("I", 42, 44), "I50"),
    "stroke": ("I63", "I65", "I66"),
    "renal_disease": (*_codes("N", 181, 186), "N189", "I13"),
    "non_haematological_malignancy": _codes("C", 0, 79),
    "haematological_malignancy": _codes("C", 80, 99),
    "immunocompromise": _codes("D", 80, 85),
    "dementia": (*_codes("F", 1, 3), "G30", "G31", "F1027", "F1097", "F1997"),
}
COVID_CODES = ("U071", "B342", "B972")

CARDIOVASCULAR_DRUGS = (
    *("noradrenaline", "norepinephrine", "metaraminol", "phenylephrine", "vasopressin"),
    *("argipressin", "methylene blue", "adrenaline", "epinephrine", "dobutamine", "dopamine"),
    *("enoximone", "milrinone"),
)
STEROID_MG = {
    "dexamethasone": 6,
    "prednisolone": 30,
    "hydrocortisone": 100,
    "methylprednisolone": 0,
}

# The highest value of each band, and its points.
TOP = float("inf")
NEWS2_BANDS = {
    "respiratory_rate": {8: 3, 11: 1, 20: 0, 24: 2, TOP: 3},
    "scale_1": {91: 3, 93: 2, 95: 1, TOP: 0},
    "scale_2_air": {83: 3, 85: 2, 87: 1, TOP: 0},
    "scale_2_oxygen": {83: 3, 85: 2, 87: 1, 92: 0, 94: 1, 96: 2, TOP: 3},
    "systolic_bp": {90: 3, 100: 2, 110: 1, 219: 0, TOP: 3},
    "heart_rate": {40: 3, 50: 1, 90: 0, 110: 1, 130: 2, TOP: 3},
    "temperature": {35.0: 3, 36.0: 1, 38.0: 0, 39.0: 1, TOP: 2},
}
