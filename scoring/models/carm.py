"""Candidate terms of the admission models CARMc19_N and _NB (Faisal et al., BMJ Open 2022)."""

from itertools import combinations

from scoring.models import news2
from scoring.models.measures import AGE_AT_ADMISSION, MALE, measure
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

NEWS2 = Variable(
    "news2",
    "news2",
    "NEWS2",
    feeds=tuple(feed for item in news2.ITEMS for feed in item.variable.feeds),
    optional_feeds=news2.SPO2.optional_feeds,
    when_missing=news2.NO_INDEX_SET,
    caveats=news2.ON_OXYGEN.caveats,
)
_FLOW = Variable("oxygen_flow", "set_oxygen_flow", "oxygen flow", "L/min", feeds=("oxygen",))
_SCALE = Variable(
    "spo2_scale", "set_spo2_scale", "SpO2 scale", normal=1, optional_feeds=("spo2_scale",)
)
_AKI = Variable(
    "aki_stage",
    "aki_stage",
    "AKI stage",
    feeds=("creatinine",),
    when_missing="creatinine not recorded",
    caveats=(Caveat("aki_no_baseline", "no baseline creatinine, so AKI stage taken as 0"),),
)


def _log(variable: Variable) -> Term:
    return Term(f"log_{variable.name}", f"ln {variable.label}", variable, Form.LOG)


def _first(concept: str) -> Variable:
    return measure(concept, f"first_{concept}")


def _with_interactions(*terms: Term) -> tuple[Term | Interaction, ...]:
    pairs = (pair for pair in combinations(terms, 2) if pair[0].variable is not pair[1].variable)
    return (*terms, *map(Interaction, pairs))


_BEDSIDE = (
    linear(AGE_AT_ADMISSION),
    linear(MALE),
    linear(flag("covid_19", "COVID-19", optional_feeds=("sars_cov_2", "diagnoses"))),
    linear(NEWS2),
    _log(news2.RESPIRATORY_RATE),
    _log(news2.HEART_RATE),
    _log(news2.SYSTOLIC_BP),
    _log(measure("diastolic_bp", "set_diastolic_bp")),
    linear(news2.TEMPERATURE),
    linear(news2.SPO2),
    linear(news2.ON_OXYGEN),
    linear(_FLOW),
    Term("spo2_scale_2", "SpO2 scale 2", _SCALE, Form.EQUALS, 2),
    *against_first_level(news2.ALERTNESS),
)
_BLOODS = (
    linear(_first("albumin")),
    Term("inverse_root_creatinine", "1/√creatinine", _first("creatinine"), Form.INVERSE_ROOT),
    linear(_first("haemoglobin")),
    _log(_first("potassium")),
    linear(_first("sodium")),
    _log(_first("urea")),
    _log(_first("wcc")),
    *(Term(f"aki_stage_{k}", f"AKI stage {k}", _AKI, Form.EQUALS, k) for k in (1, 2, 3)),
)

N_TERMS = _with_interactions(*_BEDSIDE)
NB_TERMS = _with_interactions(*_BEDSIDE, *_BLOODS)
