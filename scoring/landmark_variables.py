"""The variables of `landmark_features`, which the models that score through the stay share."""

from dataclasses import replace
from typing import Any

from scoring.measures import AGE, LABS, MALE, MORE_LABS, VITAL_SIGNS, measure
from scoring.terms import Caveat, Variable, flag

# Medicine leaves no doubt of the direction in which these add risk. The rest are left to the data.
_RISING = (
    *("urea", "creatinine", "bilirubin", "alt", "ast", "alp", "ldh", "lactate", "crp", "rdw"),
    *("procalcitonin", "ferritin", "troponin", "d_dimer", "pt", "aptt", "inr", "il6", "il10"),
    *("heart_rate_max", "respiratory_rate_max", "respiratory_rate_mean", "fio2"),
)
_FALLING = (
    *("albumin", "gcs", "sf_ratio", "pf_ratio", "spo2_min", "spo2_mean"),
    *("systolic_bp_min", "mean_arterial_pressure_min", "temperature_min"),
)


def _direction(*names: str) -> int:
    return any(name in _RISING for name in names) - any(name in _FALLING for name in names)


def _named(base: Variable, suffix: str, label: str, **changes: Any) -> Variable:
    name = f"{base.name}_{suffix}"
    return replace(base, name=name, column=name, label=label, **changes)


def summaries(sign: Variable) -> list[Variable]:
    return [
        _named(
            sign,
            summary,
            f"{word} {sign.label}",
            when_missing=f"{sign.label} not recorded in the last 24 hours",
            direction=_direction(sign.name, f"{sign.name}_{summary}"),
        )
        for summary, word in {"mean": "average", "min": "lowest", "max": "highest"}.items()
    ]


def trend(base: Variable) -> Variable:
    return _named(base, "trend", f"24-hour change in {base.label}", normal=0)


def latest(concept: str) -> Variable:
    base = measure(concept, concept)
    return _named(base, "latest", base.label, direction=_direction(concept))


def _count(concept: str) -> Variable:
    base = measure(concept, concept)
    return _named(base, "count", f"{base.label} readings in 24 hours", unit="", decimals=0)


def _worst_of_stay(concept: str, worst: str) -> Variable:
    base, word = measure(concept, concept), {"min": "lowest", "max": "highest"}[worst]
    label, direction = f"{word} {base.label} of the stay", 1 if worst == "max" else -1
    return _named(base, f"stay_{worst}", label, direction=direction, spans_stay=True)


def _ratio(name: str, label: str, normal: float, *feeds: str, direction: int = 1) -> Variable:
    return Variable(name, name, label, normal=normal, feeds=feeds, direction=direction)


def _deviation(name: str, label: str, unit: str, feed: str) -> Variable:
    missing = f"{label.split()[0]} not recorded"
    return Variable(
        name, name, label, unit, decimals=2, feeds=(feed,), when_missing=missing, direction=1
    )


def _alertness(name: str, label: str) -> Variable:
    return Variable(name, name, label, feeds=("consciousness",), levels=ALERTNESS, direction=1)


ALERTNESS = ("alert", "baseline_confusion", "new_confusion", "voice", "pain", "unresponsive")
ETHNICITY = Variable(
    "ethnicity", "ethnicity", "ethnicity", levels=("white", "asian", "black", "other")
)
BMI = Variable("bmi", "bmi", "BMI", "kg/m²", 22, optional_feeds=("bmi", "weight", "height"))
FRAILTY = Variable(
    "frailty",
    "frailty",
    "Clinical Frailty Scale",
    normal=2,
    feeds=("frailty",),
    when_missing="frailty not recorded",
    direction=1,
)
GCS = measure(
    "gcs",
    "gcs_latest",
    name="gcs_latest",
    optional_feeds=("consciousness",),
    may_be_missing=True,
    when_missing="Glasgow Coma Scale not recorded, taken as 12 or more",
    direction=-1,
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
COMORBIDITIES = [flag(name, label, feeds=("diagnoses",)) for name, label in _COMORBIDITIES.items()]
TREATMENTS = (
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
PF_RATIO = Variable("pf_ratio", "pf_ratio", "P/F ratio", "mmHg", 450, 0, ("pao2", "oxygen"))
ROUTINE_SIGNS = (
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
TRENDING_LABS = ("crp", "wcc", "platelets", "haemoglobin", "creatinine", "sodium", "potassium")
RATIOS = (
    _ratio(
        "neutrophil_lymphocyte_ratio",
        "neutrophil/lymphocyte ratio",
        2,
        "neutrophils",
        "lymphocytes",
    ),
    _ratio("il6_il10_ratio", "IL-6/IL-10 ratio", 1, "il6", "il10", direction=0),
)
DEVIATIONS = (
    _deviation("hyponatraemia", "sodium below 135 by", "mmol/L", "sodium"),
    _deviation("hypernatraemia", "sodium above 145 by", "mmol/L", "sodium"),
    _deviation("acidosis", "pH below 7.35 by", "", "ph"),
    _deviation("alkalosis", "pH above 7.45 by", "", "ph"),
)

# Any fault in all the vital signs is one in the pulse too.
ANY_VITAL_SIGN = Variable(
    "vital_sign_count",
    "vital_sign_count",
    "vital signs",
    optional_feeds=("heart_rate",),
    when_missing="no vital signs in the last 24 hours",
)
ANY_OBSERVATION = replace(
    ANY_VITAL_SIGN,
    name="observation_count",
    column="observation_count",
    when_missing="no vital signs or blood results in the last 24 hours",
)

_SIGNS = (
    *ROUTINE_SIGNS,
    PF_RATIO,
    *(measure(each, each) for each in ("systolic_bp", "spo2", "gcs")),
)
# What boosted trees may use. Ethnicity is left out, since trees could learn unequal care from it.
# Of the variables that share a feed, the first is the one named when all are missing.
FOR_TREES = (
    AGE,
    MALE,
    BMI,
    FRAILTY,
    *COMORBIDITIES,
    flag("has_covid", "COVID-19", optional_feeds=("sars_cov_2", "diagnoses")),
    flag("elective", "elective admission"),
    flag("surgical", "surgical admission"),
    Variable("hours_in_hospital", "hours_in_hospital", "time in hospital", "hours", decimals=0),
    *map(latest, VITAL_SIGNS),
    replace(latest("fio2"), feeds=("oxygen",)),
    GCS,
    _alertness("alertness_latest", "alertness"),
    _alertness("alertness_worst", "worst alertness in 24 hours"),
    *(variable for sign in _SIGNS for variable in (*summaries(sign), trend(sign))),
    flag("on_oxygen", "on oxygen", feeds=("oxygen",), direction=1),
    flag("breathing_support", "on CPAP, BiPAP or a ventilator", feeds=("oxygen",)),
    Variable(
        "news2_at_least",
        "news2_at_least",
        "NEWS2 of at least",
        optional_feeds=(*VITAL_SIGNS, "consciousness", "oxygen"),
        direction=1,
    ),
    replace(_ratio("shock_index", "shock index", 0.6, "heart_rate", "systolic_bp"), decimals=2),
    _named(measure("urine_output", ""), "total", "urine output in 24 hours", direction=-1),
    *map(latest, LABS | MORE_LABS),
    *(trend(measure(concept, concept)) for concept in TRENDING_LABS),
    *RATIOS,
    _ratio("urea_creatinine_ratio", "urea/creatinine ratio", 60, "urea", "creatinine"),
    *DEVIATIONS,
    *map(_count, ("heart_rate", "respiratory_rate", "temperature", "gcs", "fio2")),
    *map(_count, ("creatinine", "lactate", "ph")),
    *(_worst_of_stay(each, "min") for each in ("systolic_bp", "spo2", "gcs")),
    *(_worst_of_stay(each, "max") for each in ("heart_rate", "respiratory_rate")),
    *(_worst_of_stay(each, "max") for each in ("lactate", "creatinine")),
    *TREATMENTS,
)
