"""Invented mart rows: the worked examples A, B and C, and frames as Arrow delivers them."""

from datetime import datetime

import pyarrow as pa

NOON = datetime(2024, 3, 1, 12)
SET_VALUES = "respiratory_rate spo2 on_oxygen systolic_bp heart_rate alertness temperature"
SET_POINTS = "respiratory_rate spo2 oxygen systolic_bp heart_rate alertness temperature"
ISARIC_ITEMS = "age sex comorbidities respiratory_rate spo2 gcs urea crp"


def frame(*rows):
    return pa.Table.from_pylist(list(rows)).to_pandas()


def named(pattern, names, values):
    return {pattern.format(name): value for name, value in zip(names.split(), values, strict=True)}


def news2_set(values, points, diastolic_bp=78, oxygen_flow=0, scale=1):
    return {
        **named("set_{}", SET_VALUES, values),
        **named("{}_points", SET_POINTS, points),
        "set_diastolic_bp": diastolic_bp,
        "set_oxygen_flow": oxygen_flow,
        "set_spo2_scale": scale,
        "news2": sum(points),
        "news2_oxygen_assumed": 0,
    }


def isaric(values, points):
    return {
        **named("isaric_{}", ISARIC_ITEMS, values),
        **named("isaric_{}_points", ISARIC_ITEMS, points),
        "isaric_4c": None if None in points else sum(points),
        "isaric_spo2_on_oxygen": 0,
        "isaric_comorbidities_approximate": 0,
    }


SETS = {
    "A": news2_set((16, 97, 0, 128, 72, "alert", 36.8), (0, 0, 0, 0, 0, 0, 0)),
    "B": news2_set((24, 93, 1, 108, 104, "baseline_confusion", 38.4), (2, 2, 2, 1, 1, 0, 1), 62, 4),
    "C": news2_set((30, 86, 1, 88, 132, "new_confusion", 35.0), (3, 1, 2, 3, 3, 3, 3), 50, 2, 2),
}
NO_SET = dict.fromkeys(SETS["A"])

_DYNAMIC_NAMES = (
    "age frailty heart_rate_mean respiratory_rate_min sf_ratio_min wcc_latest acidosis il6_latest"
)
_DYNAMIC = {
    "A": (54, None, 78, 16, 96 / 0.21, 6.2, None, None),
    "B": (77, 5, 96, 22, 92 / 0.36, 11.4, 0, 48),
    "C": (86, 7, 118, 28, 88 / 0.80, None, 7.35 - 7.24, 900),
}
_BLOOD_NAMES = "creatinine potassium wcc urea albumin haemoglobin sodium"
_BLOODS = {
    "A": (80, 4.1, 7.5, 5.2, 42, 140, 140),
    "B": (142, 4.8, 12.6, 11.3, 35, 120, 136),
    "C": (380, 5.9, 18.2, 27.5, 28, 100, 148),
}


def landmark(example="B", **changes):
    return {
        "admission_id": example,
        "patient_id": f"patient {example}",
        "kind": "landmark",
        "prediction_time": NOON,
        "ineligible_reason": None,
        "dynamic_stay_ineligible_reason": None,
        "is_new_arrival": 0,
        "vital_sign_count": 20,
        "observation_count": 30,
        "has_covid": 1,
        "oxygen_assumed": 0,
        "fio2_unknown": 0,
        "news2_later_alert": None,
        **named("{}", _DYNAMIC_NAMES, _DYNAMIC[example]),
        **SETS[example],
        **changes,
    }


def admission(example="B", **changes):
    models = "news2 carm_n carm_nb isaric_4c day_4"
    row = {
        "admission_id": example,
        "patient_id": f"patient {example}",
        "age": _DYNAMIC[example][0],
        "age_masked": 0,
        "male": 1,
        "covid_19": 1,
        "covid_confirmed_by_day_4": 1,
        "fever": 1,
        "aki_stage": {"A": 0, "B": 1, "C": 3}[example],
        "aki_no_baseline": 0,
        **named("{}_time", models, [NOON] * 5),
        **named("{}_ineligible_reason", models, [None] * 5),
        **named("first_{}", _BLOOD_NAMES, _BLOODS[example]),
        **SETS[example],
        **isaric((77, 0, 1, 36, 99, 15, 6, 12), (6, 0, 1, 2, 0, 0, 0, 0)),
        "bloods_awaited": 0,
        **changes,
    }
    return index_values(row) | row


def index_values(row):
    """The mart's index columns, for a patient whose only vital signs are those of the set."""
    items = {name.replace("set_", "index_"): row[name] for name in row if name.startswith("set_")}
    flags = {"index_oxygen_assumed": row["news2_oxygen_assumed"], "index_is_partial": 0}
    return items | flags | {"index_news2": row["news2"]}


def trajectory(admission_id="B", **changes):
    """Rows of lab_trajectories, from {day: value} for each test."""
    tests = {
        "ldh": {0: 300, 3: 420},
        "crp": {0: 120, 2: 80, 4: 40},
        "platelets": {1: 200, 4: 180},
        "creatinine": {0: 142, 2: 160},
    }
    return [
        {"admission_id": admission_id, "concept": test, "day": day, "value": float(value)}
        for test, days in (tests | changes).items()
        for day, value in days.items()
    ]
