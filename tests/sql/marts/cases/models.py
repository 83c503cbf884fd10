"""Worked examples of the dynamic, admission and day-4 models, with invented releases."""

from datetime import datetime

import pytest

from tests.sql.marts.cases.case import at, case, chart, diagnosis, obs, row, stay, vitals
from tests.unit.scoring.invented_releases import carm_n, carm_nb

DYNAMIC = [
    case(
        "dynamic A",
        stay(age=54),
        chart(heart_rate=78, respiratory_rate=16, spo2=96, oxygen_device="air", wcc=6.2),
        dynamic_48h={"linear_predictor": -3.922035, "risk": 0.000396},
    ),
    case(
        "dynamic B",
        stay(age=77),
        chart(-5, heart_rate=90, respiratory_rate=22, frailty=5, wcc=20, il6=48),
        chart(-5, oxygen_device="nasal_cannula", oxygen_flow=4, spo2=92),
        chart(heart_rate=102, respiratory_rate=30, spo2=98, wcc=11.4),
        obs("ph", 7.41, specimen="arterial"),
        dynamic_48h={"linear_predictor": -0.273542, "risk": 0.015098},
    ),
    case(
        "dynamic C",
        stay(age=86),
        chart(heart_rate=118, respiratory_rate=28, spo2=88, frailty=7, il6=900),
        chart(oxygen_device="non_rebreather", oxygen_flow=8),
        obs("ph", 7.21, specimen="venous"),
        now={"acidosis": 0.11},
        dynamic_48h={"linear_predictor": 2.885060, "risk": 0.300992},
    ),
    case(
        "dynamic on unknown FiO2",
        vitals(-5),
        vitals(oxygen_device="cpap"),
        dynamic_48h={"status": "missing_inputs", "risk": None},
    ),
]

# Each input, as patients A, B and C.
CARM_INPUTS = {
    "respiratory_rate": (16, 24, 30),
    "heart_rate": (72, 104, 132),
    "systolic_bp": (128, 108, 88),
    "diastolic_bp": (78, 62, 50),
    "temperature": (36.8, 38.4, 35.0),
    "spo2": (97, 93, 86),
    "spo2_scale": (1, 1, 2),
    "oxygen_device": ("air", "nasal_cannula", "nasal_cannula"),
    "oxygen_flow": (0, 4, 2),
    "alertness": ("alert", "baseline_confusion", "new_confusion"),
    "creatinine": (80, 142, 380),
    "potassium": (4.1, 4.8, 5.9),
    "wcc": (7.5, 12.6, 18.2),
    "urea": (5.2, 11.3, 27.5),
}
CARM_BASELINES = (78, 90, 200)
CARM_TERMS = {
    "log_respiratory_rate": (2.77259, 3.17805, 3.40120),
    "log_heart_rate": (4.27667, 4.64439, 4.88280),
    "log_systolic_bp": (4.85203, 4.68213, 4.47734),
    "log_diastolic_bp": (4.35671, 4.12713, 3.91202),
    "temperature": (36.8, 38.4, 35.0),
    "spo2": (97, 93, 86),
    "on_oxygen": (0, 1, 1),
    "oxygen_flow": (0, 4, 2),
    "spo2_scale_2": (0, 0, 1),
    "alertness_baseline_confusion": (0, 1, 0),
    "alertness_new_confusion": (0, 0, 1),
    "news2": (0, 9, 18),
    "inverse_root_creatinine": (0.111803, 0.083918, 0.051299),
    "log_potassium": (1.41099, 1.56862, 1.77495),
    "log_wcc": (2.01490, 2.53370, 2.90142),
    "log_urea": (1.64866, 2.42480, 3.31419),
    "aki_stage_1": (0, 1, 0),
    "aki_stage_2": (0, 0, 0),
    "aki_stage_3": (0, 0, 1),
}


def _column(table, patient):
    return {name: values[patient] for name, values in table.items()}


def _carm_score(release, patient, hours):
    shared = {"age": 70, "male": 1, "albumin": 40, "haemoglobin": 130, "sodium": 140}
    terms = _column(CARM_TERMS, patient) | shared
    total = sum(beta * terms.get(name, 0) for name, beta in release.terms.items())
    return {
        "status": "scored",
        "prediction_time": at(hours),
        "news2": terms["news2"],
        # The worked examples have five decimals.
        "linear_predictor": pytest.approx(release.parameters.intercept + total, abs=2e-5),
    }


CARM = [
    *(
        case(
            f"CARM {name}",
            row("patients", sex="male"),
            chart(-7, **_column(CARM_INPUTS, patient)),
            obs("creatinine", CARM_BASELINES[patient], -1000, admission_id=None),
            chart(-6, albumin=40, haemoglobin=130),
            obs("sodium", 140, -6, available_at=-4),
            vitals(-2, respiratory_rate=40),
            carm_n=_carm_score(carm_n(), patient, -7),
            carm_nb=_carm_score(carm_nb(), patient, -4),
        )
        for patient, name in enumerate("ABC")
    ),
    *(
        case(
            f"CARM {code} at {hours} h",
            stay(admitted_at=-100),
            diagnosis(code, hours - 100),
            admission={"covid_19": flag},
        )
        for code, hours, flag in [
            ("U07.1", 96, 1),
            ("U07.1", 97, 0),
            ("U07.2", 1, 0),
            ("B34.2", 1, 0),
        ]
    ),
    case(
        "CARM elective",
        stay(admission_type="elective"),
        admission={"carm_n_ineligible_reason": "an elective admission"},
    ),
    case(
        "CARM surgical",
        stay(specialty="surgical"),
        admission={"carm_nb_ineligible_reason": "not a medical admission"},
    ),
]


def _day_4(crp, temperature=38, **admission):
    """Admitted in summer time, on a day 0 that ends at 23:00 UTC."""
    rows = stay(admitted_at="2025-07-01 00:30", **admission)
    rows += obs("temperature", temperature, "2025-07-01 00:45")
    for day, value in crp:
        rows += chart(
            f"2025-07-0{day + 1} 00:{value % 60:02}",
            crp=value,
            ldh=300,
            platelets=200,
            creatinine=88.42,
        )
    return rows


DAY_4 = [
    *(
        case(
            f"BLUP {number}",
            _day_4(crp),
            day_4={
                "crp_level": level,
                "crp_slope": slope,
                "fever": 0,
                "prediction_time": datetime(2025, 7, 5, 23),
            },
        )
        for number, (crp, level, slope) in enumerate(
            [
                ([(0, 120), (2, 80), (4, 40)], 79.366432, -16.256489),
                ([(0, 30), (4, 150), (5, 500)], 86.372129, 20.511872),
                ([(0, 90), (0, 110), (1, 130)], 104.437130, -4.588545),
            ],
            1,
        )
    ),
    case("day 4 with fever", _day_4([(0, 9), (1, 9)], 38.1), day_4={"fever": 1}),
    case("day 4 with one day", _day_4([(0, 9), (0, 10)]), day_4={"status": "missing_inputs"}),
    case(
        "death on day 4",
        _day_4([(0, 9), (1, 9)], discharged_at="2025-07-05 23:59", outcome="died"),
        admission={"day_4_ineligible_reason": "left before the end of day 4"},
    ),
]

CASES = DYNAMIC + CARM + DAY_4
