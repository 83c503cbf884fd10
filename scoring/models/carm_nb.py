"""The admission model with blood tests, CARMc19_NB (Faisal et al., BMJ Open 2022)."""

from dataclasses import replace

from scoring.measures import measure
from scoring.models import carm_n
from scoring.specification import OncePerAdmission, Paper
from scoring.terms import Caveat, Form, Term, Variable, linear, variables_of

# A release that can do without any one test must still wait for the first.
_AWAITED = (Caveat("bloods_awaited", "no blood result yet"),)
_AKI = Variable(
    "aki_stage",
    "aki_stage",
    "AKI stage",
    feeds=("creatinine",),
    when_missing="creatinine not recorded",
    caveats=(Caveat("aki_no_baseline", "no baseline creatinine, so AKI stage taken as 0"),),
)


def _first(concept: str) -> Variable:
    return measure(concept, f"first_{concept}", unusable_when=_AWAITED)


_BLOOD_TERMS = (
    linear(_first("albumin")),
    Term("inverse_root_creatinine", "1/√creatinine", _first("creatinine"), Form.INVERSE_ROOT),
    linear(_first("haemoglobin")),
    carm_n.logarithm(_first("potassium")),
    linear(_first("sodium")),
    carm_n.logarithm(_first("urea")),
    carm_n.logarithm(_first("wcc")),
    *(Term(f"aki_stage_{k}", f"AKI stage {k}", _AKI, Form.EQUALS, k) for k in (1, 2, 3)),
)

MODEL = replace(
    carm_n.MODEL,
    name="carm_nb",
    display_name="Admission risk with bloods",
    question="death in this stay, from the first vital signs and bloods",
    position=30,
    title="Admission mortality model, with blood tests",
    predicts=f"{carm_n.IN_STAY} the first vital signs and blood results",
    rows=(
        OncePerAdmission(time_column="carm_nb_time", ineligible_column="carm_nb_ineligible_reason"),
    ),
    candidates=carm_n.with_interactions(*carm_n.BEDSIDE_TERMS, *_BLOOD_TERMS),
    fitting=replace(carm_n.MODEL.fitting, blood_tests=tuple(variables_of(_BLOOD_TERMS))),
    paper=Paper(
        "CARMc19_NB (Faisal et al., BMJ Open 2022)",
        carm_n.CITATION,
        {
            "auroc": ("0.87", "0.88 (0.86 to 0.90)"),
            "calibration_slope": ("", "1.01 (0.88 to 1.14)"),
            "scaled_brier": ("", "0.22"),
            "risk_difference": ("", "0.23"),
        },
    ),
)
