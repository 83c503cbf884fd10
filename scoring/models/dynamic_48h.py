"""The dynamic 48-hour model (Wiegand et al., BMJ Open 2022;12:e060026).

Each variable has a not-recorded indicator of its own. The authors shared one among tests that
went missing together at their hospital, which need not happen at another.
"""

import json
from pathlib import Path

from scoring.landmark_variables import (
    ANY_VITAL_SIGN,
    BMI,
    COMORBIDITIES,
    DEVIATIONS,
    ETHNICITY,
    FOR_TREES,
    FRAILTY,
    GCS,
    PF_RATIO,
    RATIOS,
    ROUTINE_SIGNS,
    TREATMENTS,
    TRENDING_LABS,
    latest,
    summaries,
    trend,
)
from scoring.measures import AGE, LABS, MALE, measure
from scoring.specification import AtLandmarks, CrossValidation, Fitting, Paper, RiskModel, Variant
from scoring.terms import Form, Term, against_first_level, linear, not_recorded

_WITH_INDICATORS = (
    *summaries(PF_RATIO),
    *(trend(sign) for sign in (*ROUTINE_SIGNS, PF_RATIO)),
    *(latest(concept) for concept in LABS if concept != "sodium"),
    *RATIOS,
    *DEVIATIONS,
    *(trend(measure(concept, concept)) for concept in TRENDING_LABS),
)

_TERMS = (
    *(Term(f"age_under_{k}", f"age under {k}", AGE, Form.BELOW, k) for k in range(45, 100, 5)),
    linear(MALE),
    *against_first_level(ETHNICITY),
    not_recorded(ETHNICITY),
    Term("bmi_below_18_5", "BMI below 18.5 by", BMI, Form.SHORTFALL, 18.5),
    Term("bmi_above_25", "BMI above 25 by", BMI, Form.EXCESS, 25),
    not_recorded(BMI),
    linear(FRAILTY),
    not_recorded(FRAILTY),
    *map(linear, COMORBIDITIES),
    *(linear(summary) for sign in ROUTINE_SIGNS for summary in summaries(sign)),
    *(Term(f"gcs_under_{k}", f"{GCS.label} under {k}", GCS, Form.BELOW, k) for k in (9, 12)),
    *(term(variable) for variable in _WITH_INDICATORS for term in (linear, not_recorded)),
    *(linear(treatment) for treatment in TREATMENTS),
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
    further_terms=tuple(map(linear, FOR_TREES)),
    parameters="fine_gray",
    least_data=ANY_VITAL_SIGN,
    covid_column="has_covid",
    fitting=Fitting(
        variants={
            "full": Variant("fine_gray"),
            "no-labs": Variant("fine_gray", _AGE_FRAILTY + _VITAL_SIGNS),
            "crp": Variant("fine_gray", tuple(name.replace("il6", "crp") for name in _PUBLISHED)),
            "age-frailty": Variant("fine_gray", _AGE_FRAILTY),
            "published-terms": Variant("fine_gray", _PUBLISHED),
            "boosted": Variant("boosting", tuple(each.name for each in FOR_TREES), "trees"),
        },
        options=("variant", "horizon_hours", "first_landmarks", "gamma", "repeats"),
        cross_validation=CrossValidation(5, "median", is_repeated=True),
        min_auroc=0.75,
        news2_column="news2_at_least",
        orders_the_board=True,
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
