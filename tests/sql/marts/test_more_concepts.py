"""The further blood tests and urine output, in the units that hospitals send."""

import pytest

RESULTS = [
    ("2019-8", 5.3, "kPa", "paco2_latest", 39.753286),
    ("1963-8", 24, "mEq/L", "bicarbonate_latest", 24),
    ("2345-7", 180, "mg/dL", "glucose_latest", 9.99),
    ("1920-8", 0.5, "µkat/L", "ast_latest", 30),
    ("6301-6", 1.4, "{INR}", "inr_latest", 1.4),
    ("19123-9", 2, "mg/dL", "magnesium_latest", 0.8228),
    ("4544-3", 0.41, "L/L", "haematocrit_latest", 41),
    ("9187-6", 0.25, "L", "urine_output_total", 350),
]


def test_each_is_converted_and_what_cannot_be_told_is_set_aside(sites):
    site, ids = sites.new(), {"patient_id": "p", "admission_id": "a"}
    rows = [(code, value, unit, "", "08:00") for code, value, unit, *_ in RESULTS] + [
        ("urine_output", 0, "mL", "", "09:00"),
        ("urine_output", 100, "", "", "10:00"),
        ("paco2", 60, "mmHg", "venous", "09:00"),
        ("glucose", 30, "mmol/L", "urine", "09:00"),
        ("glucose", 30, "", "", "10:00"),
        ("haematocrit", 0.3, "%", "", "10:00"),
        ("heart_rate", 80, "", "", "10:00"),
    ]
    site.deliver(
        admissions=[ids | {"admitted_at": "2025-01-01 06:00", "age": 70}],
        observations=[
            ids
            | {
                "code": code,
                "value": value,
                "unit": unit,
                "specimen": specimen,
                "observed_at": f"2025-01-01 {time}",
            }
            for code, value, unit, specimen, time in rows
        ],
    )
    site.run_steps("2025-01-01 12:00")
    row = site.row("select * from {marts}.landmark_features where kind = 'current'")
    expected = {column: value for *_, column, value in RESULTS}
    assert {column: row[column] for column in expected} == pytest.approx(expected)
    reasons = site.frame("select reason from {marts}.rejected_rows order by 1")["reason"]
    assert list(reasons) == ["missing_unit", "out_of_bounds"]
