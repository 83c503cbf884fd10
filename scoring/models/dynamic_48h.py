"""The dynamic 48-hour model (Wiegand et al., BMJ Open 2022;12:e060026).

Each variable has a not-recorded indicator of its own. The authors shared one among tests that
went missing together at their hospital, which need not happen at another.
"""

import json
from dataclasses import replace
from pathlib import Path

from scoring.measures import AGE, LABS, MALE, measure
from scoring.specification import AtLandmarks, CrossValidation, Fitting, Paper, RiskModel, Variant
from scoring.terms import (
    Caveat,
    Form,
    Term,
    Variable,
    against_first_level,
    flag,
    linear,
    not_recorded,
)

_ETHNICITY = Variable(
    "ethnicity", "ethnicity", "ethnicity", levels=("white", "asian", "black", "other")
)
_BMI = Variable("bmi", "bmi", "BMI", "kg/m²", 22, optional_feeds=("bmi", "weight", "height"))
_FRAILTY = Variable(
    "frailty",
    "frailty",
    "Clinical Frailty Scale",
    normal=2,
    feeds=("frailty",),
    when_missing="frailty not recorded",
)
_GCS = measure(
    "gcs",
    "gcs_latest",
    name="gcs_latest",
    optional_feeds=("consciousness",),
    may_be_missing=True,
    when_missing="Glasgow Coma Scale not recorded, taken as 12 or more",
)
_COMORBIDITIES = {
    "hypertension": "hypertension",
    "diabetes": "diabetes",
    "liver_disease": "liver disease",
    "asthma": "asthma",
    "other_respiratory_disease": "respiratory disease other than asthma",
    "heart_disease": "heart disease",
    "stroke": "stroke",
    "renal_disease": "renal disease",
    "non_haematological_malignancy": "non-haematological malignancy",
    "haematological_malignancy": "haematological malignancy",
    "immunocompromise": "immunocompromise",
    "dementia": "dementia",
}
_TREATMENTS = (
    flag("icu", "intensive care", feeds=("ward_stays",)),
    flag("invasive_ventilation", "invasive ventilation", feeds=("interventions",)),
    flag("renal_replacement", "renal replacement", feeds=("interventions",)),
    flag("cardiovascular_support", "vasopressor or inotrope", feeds=("medications",)),
    flag("steroid", "treatment-dose steroid", feeds=("medications",)),
)
_SF_RATIO = Variable(
    "sf_ratio",
    "sf_ratio",
    "S/F ratio",
    normal=457,
    decimals=0,
    feeds=("spo2", "oxygen"),
    caveats=(Caveat("oxygen_assumed", "air assumed"),),
    unusable_when=(Caveat("fio2_unknown", "the newest SpO2 was taken on oxygen of unknown FiO2"),),
)
_PF_RATIO = Variable("pf_ratio", "pf_ratio", "P/F ratio", "mmHg", 450, 0, ("pao2", "oxygen"))
_ROUTINE_SIGNS = (
    measure("heart_rate", "heart_rate"),
    Variable(
        "mean_arterial_pressure",
        "mean_arterial_pressure",
        "mean arterial pressure",
        "mmHg",
        normal=90,
        decimals=0,
        optional_feeds=("mean_arterial_pressure", "systolic_bp", "diastolic_bp"),
    ),
    measure("temperature", "temperature"),
    measure("respiratory_rate", "respiratory_rate"),
    _SF_RATIO,
)
_TRENDING_LABS = ("crp", "wcc", "platelets", "haemoglobin", "creatinine", "sodium", "potassium")


def _summaries(sign: Variable) -> list[Variable]:
    return [
        replace(
            sign,
            name=f"{sign.name}_{summary}",
            column=f"{sign.name}_{summary}",
            label=f"{word} {sign.label}",
            when_missing=f"{sign.label} not recorded in the last 24 hours",
        )
        for summary, word in {"mean": "average", "min": "lowest", "max": "highest"}.items()
    ]


def _trend(base: Variable) -> Variable:
    name = f"{base.name}_trend"
    return replace(base, name=name, column=name, label=f"24-hour change in {base.label}", normal=0)


def _latest(concept: str) -> Variable:
    return measure(concept, f"{concept}_latest", name=f"{concept}_latest")


def _ratio(name: str, label: str, normal: float, *feeds: str) -> Variable:
    return Variable(name, name, label, normal=normal, feeds=feeds)


def _deviation(name: str, label: str, unit: str, feed: str) -> Variable:
    missing = f"{label.split()[0]} not recorded"
    return Variable(name, name, label, unit, decimals=2, feeds=(feed,), when_missing=missing)


_WITH_INDICATORS = (
    *_summaries(_PF_RATIO),
    *(_trend(sign) for sign in (*_ROUTINE_SIGNS, _PF_RATIO)),
    *(_latest(concept) for concept in LABS if concept != "sodium"),
    _ratio(
        "neutrophil_lymphocyte_ratio",
        "neutrophil/lymphocyte ratio",
        2,
        "neutrophils",
        "lymphocytes",
    ),
    _ratio("il6_il10_ratio", "IL-6/IL-10 ratio", 1, "il6", "il10"),
    _deviation("hyponatraemia", "sodium below 135 by", "mmol/L", "sodium"),
    _deviation("hypernatraemia", "sodium above 145 by", "mmol/L", "sodium"),
    _deviation("acidosis", "pH below 7.35 by", "", "ph"),
    _deviation("alkalosis", "pH above 7.45 by", "", "ph"),
    *(_trend(measure(concept, concept)) for concept in _TRENDING_LABS),
)

_TERMS = (
    *(Term(f"age_under_{k}", f"age under {k}", AGE, Form.BELOW, k) for k in range(45, 100, 5)),
    linear(MALE),
    *against_first_level(_ETHNICITY),
    not_recorded(_ETHNICITY),
    Term("bmi_below_18_5", "BMI below 18.5 by", _BMI, Form.SHORTFALL, 18.5),
    Term("bmi_above_25", "BMI above 25 by", _BMI, Form.EXCESS, 25),
    not_recorded(_BMI),
    linear(_FRAILTY),
    not_recorded(_FRAILTY),
    *(linear(flag(name, label, feeds=("diagnoses",))) for name, label in _COMORBIDITIES.items()),
    *(linear(summary) for sign in _ROUTINE_SIGNS for summary in _summaries(sign)),
    *(Term(f"gcs_under_{k}", f"{_GCS.label} under {k}", _GCS, Form.BELOW, k) for k in (9, 12)),
    *(term(variable) for variable in _WITH_INDICATORS for term in (linear, not_recorded)),
    *(linear(treatment) for treatment in _TREATMENTS),
)

_BUNDLED = Path(__file__).parents[1] / "bundled" / "dynamic_48h.json"
_PUBLISHED = tuple(json.loads(_BUNDLED.read_bytes())["terms"])
_AGE_FRAILTY = tuple(name for name in _PUBLISHED if name.startswith(("age_", "frailty")))
_VITAL_SIGNS = ("heart_rate_mean", "respiratory_rate_min", "sf_ratio_min")
_REFERENCE = "Wiegand et al., BMJ Open 2022;12:e060026"

MODEL = RiskModel(
    name="dynamic_48h",
    display_name="48-hour risk",
    question="death within 48 hours",
    position=10,
    title="Dynamic 48-hour mortality model",
    predicts="Death in hospital within the horizon, at daily landmarks through the stay. Discharge "
    "and transfer for ECMO are competing events",
    # A trend or a blood result counts for 48 hours, and may be paired with a value an hour older.
    rows=(AtLandmarks(ineligible_column="ineligible_reason", window_hours=49),),
    population="site",
    extra_board_columns=("band", "linear_predictor", "rank", "trend", "risk_change"),
    candidates=_TERMS,
    parameters="fine_gray",
    covid_column="has_covid",
    fitting=Fitting(
        variants={
            "full": Variant("fine_gray"),
            "no-labs": Variant("fine_gray", _AGE_FRAILTY + _VITAL_SIGNS),
            "crp": Variant("fine_gray", tuple(name.replace("il6", "crp") for name in _PUBLISHED)),
            "age-frailty": Variant("fine_gray", _AGE_FRAILTY),
            "published-terms": Variant("fine_gray", _PUBLISHED),
        },
        options=("variant", "horizon_hours", "first_landmarks", "gamma", "repeats"),
        cross_validation=CrossValidation(5, "median", is_repeated=True),
        min_auroc=0.75,
        thresholds=(0.01, 0.02, 0.05, 0.1, 0.2),
        net_benefit_up_to=0.2,
    ),
    paper=Paper(
        _REFERENCE,
        f"{_REFERENCE} (Cambridge; validated on a later wave)",
        {
            "admissions": ("473", "1,119"),
            "deaths": ("99 in the whole stay", "145 in the whole stay"),
            "auroc": ("0.90; cross-validated 0.87", "0.86 (0.83 to 0.88)"),
            "average_precision": ("0.31", "0.15"),
            "calibration_intercept": ("−0.02", "0.35 (0.21 to 0.47)"),
            "calibration_slope": ("1.16", "0.90 (0.82 to 0.99)"),
        },
    ),
)
