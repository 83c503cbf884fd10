"""The admission model without blood tests, CARMc19_N (Faisal et al., BMJ Open 2022)."""

from dataclasses import replace
from itertools import combinations

from scoring.measures import AGE_AT_ADMISSION, MALE, measure
from scoring.models import news2
from scoring.specification import Fitting, OncePerAdmission, Paper, RiskModel, Variant
from scoring.terms import (
    Caveat,
    Form,
    Interaction,
    Term,
    Variable,
    against_first_level,
    flag,
    linear,
)

_AIR_ASSUMED = Caveat("index_oxygen_assumed", "air assumed")
_ITEM_FEEDS = tuple(feed for item in news2.ITEMS for feed in item.variable.feeds)
COMPLETE_SET = Variable(
    "complete_set",
    "news2",
    "NEWS2",
    feeds=_ITEM_FEEDS,
    optional_feeds=news2.SPO2.optional_feeds,
    when_missing=news2.NO_INDEX_SET,
    caveats=(_AIR_ASSUMED,),
)
ANY_VITAL_SIGN = Variable(
    "any_vital_sign",
    "index_news2",
    "vital signs",
    optional_feeds=("heart_rate",),
    when_missing="no vital signs within 24 hours of admission",
    caveats=(Caveat("index_is_partial", "no complete set of vital signs, so the first of each"),),
)
_NEWS2 = Variable(
    "news2",
    "index_news2",
    "NEWS2",
    optional_feeds=(*_ITEM_FEEDS, *news2.SPO2.optional_feeds),
    caveats=(_AIR_ASSUMED,),
)
_FLOW = Variable("oxygen_flow", "index_oxygen_flow", "oxygen flow", "L/min", feeds=("oxygen",))
_SCALE = Variable(
    "spo2_scale", "index_spo2_scale", "SpO2 scale", normal=1, optional_feeds=("spo2_scale",)
)
_ON_SCALE_2 = replace(news2.SPO2.caveats[0], column=_SCALE.column)


def _index(item: Variable, *caveats: Caveat) -> Variable:
    """Return a NEWS2 item as the complete set has it or, without one, at its first value."""
    return replace(item, column=f"index_{item.name}", caveats=caveats)


def logarithm(variable: Variable) -> Term:
    return Term(f"log_{variable.name}", f"ln {variable.label}", variable, Form.LOG)


def with_interactions(*terms: Term) -> tuple[Term | Interaction, ...]:
    pairs = (pair for pair in combinations(terms, 2) if pair[0].variable is not pair[1].variable)
    return (*terms, *map(Interaction, pairs))


BEDSIDE_TERMS = (
    linear(AGE_AT_ADMISSION),
    linear(MALE),
    linear(flag("covid_19", "COVID-19", optional_feeds=("sars_cov_2", "diagnoses"))),
    linear(_NEWS2),
    logarithm(_index(news2.RESPIRATORY_RATE)),
    logarithm(_index(news2.HEART_RATE)),
    logarithm(_index(news2.SYSTOLIC_BP)),
    logarithm(measure("diastolic_bp", "index_diastolic_bp")),
    linear(_index(news2.TEMPERATURE)),
    linear(_index(news2.SPO2, _ON_SCALE_2)),
    linear(_index(news2.ON_OXYGEN, _AIR_ASSUMED)),
    linear(_FLOW),
    Term("spo2_scale_2", "SpO2 scale 2", _SCALE, Form.EQUALS, 2),
    *against_first_level(_index(news2.ALERTNESS)),
)
IN_STAY = "Death at any time in the stay, for an adult emergency medical admission, from"
CITATION = "Faisal et al., BMJ Open 2022 (York; validated at Scarborough)"

MODEL = RiskModel(
    name="carm_n",
    display_name="Admission risk",
    question="death in this stay, from the first vital signs",
    position=20,
    title="Admission mortality model, without blood tests",
    predicts=f"{IN_STAY} the first set of vital signs",
    rows=(
        OncePerAdmission(time_column="carm_n_time", ineligible_column="carm_n_ineligible_reason"),
    ),
    candidates=with_interactions(*BEDSIDE_TERMS),
    parameters="logistic_with_cut_offs",
    complete_set=COMPLETE_SET,
    least_data=ANY_VITAL_SIGN,
    has_bands=True,
    covid_column="covid_19",
    fitting=Fitting(
        variants={"full": Variant("interaction_search")}, min_auroc=0.7, news2_column="index_news2"
    ),
    paper=Paper(
        "CARMc19_N (Faisal et al., BMJ Open 2022)",
        CITATION,
        {
            "admissions": ("3,924", "2,520"),
            "deaths": ("323", "212"),
            "auroc": ("0.86", "0.86 (0.83 to 0.88)"),
            "calibration_slope": ("", "0.95 (0.83 to 1.06)"),
            "scaled_brier": ("", "0.20"),
            "risk_difference": ("", "0.22"),
        },
    ),
)
