"""Codes, units, bounds and oxygen."""

from tests.sql.marts.cases.case import case, chart, obs, stay
from tests.sql.marts.reference.constants import (
    ABOVE_0,
    FACTORS,
    FLOW_TABLES,
    LOINC_CONCEPTS,
    LOINC_SPECIMENS,
    MEASURES,
    VENTURI,
)


def _name(code, value, unit):
    return f"{code} {value} {'empty unit' if unit == '' else unit}"


def _reads(code, value, unit, stored, concept=None):
    return case(
        _name(code, value, unit), obs(code, value, unit=unit), stored={concept or code: stored}
    )


def _refuses(code, value, unit, reason):
    return case(
        _name(code, value, unit), obs(code, value, unit=unit), stored={}, rejected={reason: 1}
    )


def _middle(concept):
    _, lowest, highest = MEASURES[concept]
    return round((lowest + highest) / 2, 2)


def _bounds(concept, unit, lowest, highest):
    if lowest == ABOVE_0:
        yield _refuses(concept, 0, unit, "out_of_bounds")
        yield _reads(concept, 0.001, unit, 0.001)
    else:
        yield _refuses(concept, round(lowest - 0.001, 3), unit, "out_of_bounds")
        yield _reads(concept, lowest, unit, 0.21 if concept == "fio2" else lowest)
    yield _reads(concept, highest, unit, highest)
    yield _refuses(concept, highest + 0.001, unit, "out_of_bounds")


def _loinc(code, concept):
    if concept in ("alertness", "sars_cov_2"):
        level, severity = ("V", 3) if concept == "alertness" else ("Detected", 1)
        return _reads(code, level, None, severity, concept)
    concept = concept.removesuffix("_nitrogen")
    return _reads(code, _middle(concept), MEASURES[concept][0], _middle(concept), concept)


def _conversion(code, unit, factor):
    concept = code.removesuffix("_nitrogen")
    return _reads(code, _middle(concept) / factor, unit, float(_middle(concept)), concept)


SPELLINGS = {
    ("creatinine", 80): ["µmol/L", "μmol/L", "umol/l", "UMOL/L", "mcmol/L", "µmol / L"],
    ("wcc", 7): ["x10^9/L", "10*9/L", "×10⁹/L", "10E9/L", "10*3/uL", "10^3/µL", "K/uL", "/nL"],
    ("systolic_bp", 120): ["mm[Hg]", "mm Hg", None],
    ("temperature", 37): ["Cel", "℃", "deg C", "C", None],
    ("heart_rate", 60): ["{beats}/min", "bpm", "1/min", None],
    ("respiratory_rate", 16): ["{breaths}/min", "insp/min"],
    ("alt", 30): ["[IU]/L", "U/l"],
    ("ph", 7.4): ["[pH]"],
    ("bmi", 30): ["kg/m2"],
}
UNITS = [
    *(each for concept, bounds in MEASURES.items() for each in _bounds(concept, *bounds)),
    *(_loinc(code, concept) for code, concept in LOINC_CONCEPTS.items()),
    *(_conversion(code, unit, factor) for (code, unit), factor in FACTORS.items()),
    *(
        _reads(code, value, unit, value)
        for (code, value), units in SPELLINGS.items()
        for unit in units
    ),
    *(_reads("temperature", 98.6, unit, 37.0) for unit in ("°F", "[degF]", None)),
    _refuses("temperature", 98.6, "°C", "out_of_bounds"),
    _refuses("temperature", 37, "°F", "out_of_bounds"),
    *(
        _reads("fio2", value, None, fio2)
        for value, fio2 in {0.4: 0.4, 40: 0.4, 1: 1, 20: 0.21}.items()
    ),
    *(_refuses("fio2", value, None, "out_of_bounds") for value in (4, 1000)),
    _reads("ph", 100, "nmol/L", 7.0),
    _refuses("ph", 0, "nmol/L", "out_of_bounds"),
    _reads("weight", 200, "[lb_av]", 90.718474),
    _reads("height", 70, "[in_i]", 177.8),
    _reads("crp", "<5", "mg/L", 5),
    _reads("lactate", ">15", "mmol/L", 15),
    _refuses("potassium", "haemolysed", "mmol/L", "not_a_number"),
    *(_refuses("crp", text, "mg/L", "not_a_number") for text in ("inf", "1e999")),
    _refuses("crp", "NaN", "mg/L", "missing_value"),
    _reads("urea_nitrogen", 28, "mg/dL", 9.996, "urea"),
    _reads("urea", 10, "mmol/L", 10),
    _refuses("spo2", 0.95, None, "missing_unit"),
    *(
        _refuses(code, 20, unit, "unknown_unit")
        for code, unit in {"rdw": "fL", "pt": "INR", "aptt": "ratio", "neutrophils": "%"}.items()
    ),
    _refuses("no such code", 1, None, "unknown_code"),
    _refuses("alertness", "resting", None, "unknown_level"),
    case(
        "creatinine with no unit",
        obs("creatinine", 1.2, unit=None),
        rejected={"missing_unit": 1},
        advice={
            "missing_unit": "Send the unit with the row, or give the code its unit in codes.csv."
        },
    ),
    case("creatinine by a local code", obs("CREA", 1.2), now={"creatinine_latest": 106.104}),
    case(
        "extreme but possible",
        chart(heart_rate=220, potassium=8.9),
        obs("ph", 6.8, specimen="arterial"),
        now={"heart_rate_max": 220, "potassium_latest": 8.9, "acidosis": 0.55},
    ),
    *(
        case(
            f"pH {code}",
            obs(code, 7.2),
            now={"acidosis": 0.15 if LOINC_SPECIMENS.get(code) == "arterial" else 0.12},
        )
        for code, concept in LOINC_CONCEPTS.items()
        if concept == "ph"
    ),
    case("urine pH", obs("ph", 5, specimen="urine"), stored={}, counted={"other_specimen": 1}),
    case(
        "pulse of 0",
        obs("heart_rate", 0),
        now={"heart_rate_min": 0},
        counted={"zero_vital_sign": 1},
    ),
    case(
        "mean pressure",
        chart(systolic_bp=120, diastolic_bp=60),
        now={"mean_arterial_pressure_min": 80},
    ),
    case(
        "swapped pressures",
        obs("systolic_bp", 60),
        obs("diastolic_bp", 120, available_at=-0.5),
        now={"mean_arterial_pressure_min": None},
        rejected={"diastolic_above_systolic": 1},
    ),
    case("BMI", chart(weight=81, height=180), now={"bmi": 25.0}),
    case(
        "ratio over 0",
        chart(neutrophils=5, lymphocytes=0),
        now={"neutrophil_lymphocyte_ratio": None},
    ),
    case("charted P/F", obs("pf_ratio", 200), now={"pf_ratio_min": 200}),
]


def _breathing(name, fio2, *entries):
    """Each entry is charted an hour after the one before, and then an SpO2 of 92."""
    rows = [chart(hours - 6, **entry) for hours, entry in enumerate(entries)]
    now = {
        "sf_ratio_min": fio2 and 92 / fio2,
        "fio2_unknown": fio2 is None,
        "on_oxygen": fio2 != 0.21,
    }
    return case(name, *rows, obs("spo2", 92), now=now | {"oxygen_assumed": not entries})


def _on(device=None, flow=None, fio2=None):
    entry = {"oxygen_device": device, "oxygen_flow": flow, "fio2": fio2}
    return {code: value for code, value in entry.items() if value is not None}


BETWEEN_POINTS = {
    "nasal_cannula": {2.5: 0.30, 10: 0.44},
    "mask": {6: 1.4 / 3, 15: 0.60},
    "non_rebreather": {15: 0.95},
    "venturi": {5: None},
    None: {2: 0.28, 6: 0.44, 8: None},
    "high_flow": {40: None},
}
OXYGEN = [
    *(
        _breathing(f"{device} at {flow} L/min", fio2, _on(device, flow))
        for tables in (FLOW_TABLES, {"venturi": VENTURI}, BETWEEN_POINTS)
        for device, table in tables.items()
        for flow, fio2 in table.items()
    ),
    _breathing("no oxygen entry", 0.21),
    _breathing("FiO2 with no device", 0.5, _on(fio2=0.5)),
    _breathing("charted FiO2 before flow", 0.5, _on("nasal_cannula", 2, 0.5)),
    _breathing("Venturi valve", 0.35, _on("venturi", 2, 0.35)),
    _breathing("Venturi with no such valve", 0.24, _on("venturi", 2, 0.5)),
    _breathing("new device", None, _on("nasal_cannula", 2, 0.3), _on("mask")),
    _breathing("same device and flow", 0.3, _on("nasal_cannula", 2, 0.3), _on("nasal_cannula", 2)),
    _breathing("new flow", 0.36, _on("nasal_cannula", 2, 0.3), _on(flow=4)),
    _breathing("new high flow", 0.5, _on("high_flow", 30, 0.5), _on(flow=40)),
    _breathing("flow after air", 0.28, _on("air"), _on(flow=2)),
    _breathing("air again", 0.21, _on("air"), _on(flow=2), _on("air")),
    _breathing(
        "old flow after air", 0.28, _on("nasal_cannula", 2), _on("air", fio2=21), _on(flow=2)
    ),
    case(
        "mask charted three days ago",
        stay(admitted_at=-80),
        chart(-72, **_on("mask", 7.5)),
        obs("spo2", 90),
        now={"sf_ratio_min": 150.0},
    ),
]

CASES = UNITS + OXYGEN
