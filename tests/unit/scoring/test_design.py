import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scoring.design import design_matrix
from scoring.registry import MODELS, RISK_MODELS
from tests.unit.scoring.patients import admission, frame


def main_effects(model):
    return [term.name for term in RISK_MODELS[model].candidates if ":" not in term.name]


def test_the_catalogue_has_every_candidate():
    assert len(main_effects("carm_n")) == 18
    assert len(main_effects("carm_nb")) == 28
    # Every pair, less those within alertness (10) and within AKI stage (3).
    assert len(RISK_MODELS["carm_nb"].candidates) == 28 + 28 * 27 // 2 - 10 - 3
    assert len(RISK_MODELS["day_4"].candidates) == 12
    # Age, sex, ethnicity, BMI, frailty, comorbidities, signs, GCS, tests, ratios, sodium and
    # pH, test trends, treatments.
    values = 11 + 1 + 3 + 2 + 1 + 12 + 6 * 4 + 2 + 29 + 2 + 4 + 7 + 5
    # Ethnicity, BMI, frailty, P/F, sign trends, tests, ratios, sodium and pH, test trends.
    indicators = 1 + 1 + 1 + 3 + 6 + 29 + 2 + 4 + 7
    assert len(RISK_MODELS["dynamic_48h"].candidates) == values + indicators


@pytest.mark.parametrize(
    ("term", "expected"),
    {
        "log_respiratory_rate": (2.77259, 3.17805, 3.40120),
        "log_heart_rate": (4.27667, 4.64439, 4.88280),
        "log_systolic_bp": (4.85203, 4.68213, 4.47734),
        "log_diastolic_bp": (4.35671, 4.12713, 3.91202),
        "temperature": (36.8, 38.4, 35.0),
        "spo2": (97, 93, 86),
        "spo2_scale_2": (0, 0, 1),
        "on_oxygen": (0, 1, 1),
        "oxygen_flow": (0, 4, 2),
        "alertness_baseline_confusion": (0, 1, 0),
        "alertness_new_confusion": (0, 0, 1),
        "alertness_unresponsive": (0, 0, 0),
        "news2": (0, 9, 18),
        "inverse_root_creatinine": (0.111803, 0.083918, 0.051299),
        "log_potassium": (1.41099, 1.56862, 1.77495),
        "log_wcc": (2.01490, 2.53370, 2.90142),
        "log_urea": (1.64866, 2.42480, 3.31419),
        "aki_stage_1": (0, 1, 0),
        "aki_stage_2": (0, 0, 0),
        "aki_stage_3": (0, 0, 1),
        "news2:oxygen_flow": (0, 36, 36),
    }.items(),
)
def test_admission_worked_examples(term, expected):
    matrix = design_matrix("carm_nb", frame(*map(admission, "ABC")), [term])
    assert_allclose(matrix[:, 0], expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("age", [74.9, 75, 80], {"age_under_75": [1, 0, 0], "age_under_80": [1, 1, 0]}),
        ("age", [None, 44], {"age_under_45": [np.nan, 1]}),
        (
            "bmi",
            [16, 22, 31, None],
            {
                "bmi_below_18_5": [2.5, 0, 0, 0],
                "bmi_above_25": [0, 0, 6, 0],
                "bmi_not_recorded": [0, 0, 0, 1],
            },
        ),
        (
            "gcs_latest",
            [8, 9, 12, None],
            {"gcs_under_9": [1, 0, 0, 0], "gcs_under_12": [1, 1, 0, 0]},
        ),
        (
            "ethnicity",
            ["white", "black", None],
            {"ethnicity_black": [0, 1, 0], "ethnicity_not_recorded": [0, 0, 1]},
        ),
        ("ethnicity", [None], {"ethnicity_asian": [0], "ethnicity_not_recorded": [1]}),
        ("crp_trend", [-4, None], {"crp_trend_not_recorded": [0, 1], "crp_trend": [-4, 0]}),
        ("crp_trend", [-4, None], {"crp_trend": [-4, np.nan]}),
    ],
)
def test_dynamic_terms(column, values, expected):
    features = frame(*({column: value} for value in values))
    matrix = design_matrix("dynamic_48h", features, list(expected))
    assert_array_equal(matrix.T, list(expected.values()))


def test_zero_under_a_logarithm_or_root_is_missing():
    features = frame(admission(first_wcc=0, first_creatinine=0))
    names = ["log_wcc", "inverse_root_creatinine", "age:log_wcc"]
    assert np.isnan(design_matrix("carm_nb", features, names)).all()


@pytest.mark.parametrize(
    ("model", "name", "value", "expected"),
    [
        ("dynamic_48h", "acidosis", 7.35 - 7.24, "pH below 7.35 by 0.11"),
        ("dynamic_48h", "il6_latest", None, "IL-6 not recorded"),
        ("dynamic_48h", "ferritin_latest", 1_500_000, "ferritin 1500000 µg/L"),
        ("news2", "temperature", 38.05, "temperature 38.1 °C"),
        ("news2", "respiratory_rate", 20.5, "respiratory rate 21 /min"),
        ("news2", "alertness", 2, "alertness: new confusion"),
        ("news2", "on_oxygen", 0, "on oxygen: no"),
        ("carm_n", "age:log_heart_rate", 357.618, "age × ln pulse 357.618"),
        ("day_4", "creatinine_slope", -0.034, "daily change in creatinine -0.03 mg/dL"),
    ],
)
def test_inputs_read_in_clinical_words(model, name, value, expected):
    assert MODELS[model].inputs[name].describe(value) == expected
