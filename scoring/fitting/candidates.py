"""The terms that a fit may use, less those that this site cannot supply."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from scoring.catalogue import TERMS, terms_named, variables_of
from scoring.design import Floats, design_matrix, values_of
from scoring.documents import nearest, quoted
from scoring.estimators.errors import FitError, TooFewRowsError
from scoring.fitting.cohort import Cohort
from scoring.fitting.eligibility import OptionError
from scoring.fitting.options import FitOptions
from scoring.models import carm_nb
from scoring.release import Release, bundled_releases
from scoring.terms import Form, Term, Variable

_AGE_FRAILTY = ("age", "frailty")
_VITAL_SIGNS = ("heart_rate_mean", "respiratory_rate_min", "sf_ratio_min")
_BLOOD_TESTS = carm_nb.MODEL.fitting.blood_tests


@dataclass(frozen=True)
class Candidates:
    """`cohort` has the rows with every input. `dropped` says what was left out, and why."""

    cohort: Cohort
    terms: list[Term]
    dropped: list[str]

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]


def main_effects(model: str) -> list[Term]:
    return [term for term in TERMS[model].values() if isinstance(term, Term)]


def wanted_terms(model: str, options: FitOptions) -> list[Term]:
    """The variant's terms, before anything is left out."""
    terms = main_effects(model)
    if model != "dynamic_48h" or options.variant == "full":
        return terms
    [published] = (release for release in bundled_releases() if release.model == model)
    names = list(published.terms)
    if options.variant == "crp":
        names = [name.replace("il6", "crp") for name in names]
    kept = {"age-frailty": _AGE_FRAILTY, "no-labs": _AGE_FRAILTY + _VITAL_SIGNS}.get(
        options.variant
    )
    return [
        term for term in terms if term.name in names and (not kept or term.variable.name in kept)
    ]


def check_left_out(models: Sequence[str], names: Sequence[str]) -> None:
    variables = [term.variable for model in models for term in main_effects(model)]
    known = sorted({alias for variable in variables for alias in _aliases(variable)})
    for name in names:
        if name not in known:
            raise OptionError(
                f"{quoted(name)} is not a predictor of {' or '.join(models)}"
                f"{nearest(name, known) or '.'}"
            )


def _aliases(variable: Variable) -> tuple[str, ...]:
    return (variable.name, *variable.feeds)


def placeholder(model: str, terms: Sequence[Term]) -> Release:
    """A release of these terms with no figures, to ask scoring which rows it could score."""
    line = {"beta": (0, 0), "G": ((1, 0), (0, 1)), "sigma2": 1}
    tests = {term.variable.test: line for term in terms if term.variable.test}
    parameters = {
        "dynamic_48h": {"horizon_hours": 48},
        "day_4": {"intercept": 0, "mixed_models": tests},
    }.get(model, {"intercept": 0, "cut_offs": (0.1, 0.2, 0.3)})
    return Release.model_validate(
        {
            "format_version": 1,
            "model": model,
            "origin": "demo",
            "population": "all_adults",
            "source": "Not a model.",
            "training_window": {"start": date.min, "end": date.min},
            "terms": {term.name: 0 for term in terms},
            "parameters": parameters,
        }
    )


def values_by_variable(cohort: Cohort, release: Release) -> dict[Variable, Floats]:
    """The release's inputs in clinical units, with NaN where one was not recorded."""
    variables = variables_of(terms_named(release.model, release.terms))
    batches = [[values_of(each, batch) for each in variables] for batch in cohort.inputs(release)]
    return dict(zip(variables, map(np.concatenate, zip(*batches, strict=True)), strict=True))


def matrix_of(cohort: Cohort, names: Sequence[str]) -> Floats:
    return np.vstack([design_matrix(cohort.model, batch, names) for batch in cohort.features()])


def find_candidates(cohort: Cohort, options: FitOptions) -> Candidates:
    model, terms = cohort.model, wanted_terms(cohort.model, options)
    if not len(cohort):
        raise TooFewRowsError(
            "No admission is left to fit to; the cohort's flow says where they went. "
            "Use a longer period, or hold out less."
        )
    absent = {feed for feed, fault in cohort.history.faults.items() if fault.until is None}
    reasons = {}
    for variable, values in values_by_variable(cohort, placeholder(model, terms)).items():
        if set(_aliases(variable)) & set(options.without):
            reasons[variable] = "left out on request"
        elif absent & set(variable.feeds) or np.isnan(values).all():
            reasons[variable] = "never recorded" + " on two days" * bool(variable.test)
        elif np.nanmin(values) == np.nanmax(values):
            reasons[variable] = "never varies"
    terms = [term for term in terms if term.variable not in reasons]
    _require_substance(model, terms)
    cohort, _ = cohort.scored_by(placeholder(model, terms), "linear_predictor")
    if not len(cohort):
        cause = max(
            (each for each in cohort.exclusions if each.is_unscored), key=lambda each: each.rows
        )
        raise TooFewRowsError(
            f"No admission has all the inputs. The commonest cause: {cause.reason}. "
            "Add that input to the extract, or check marts.rejected_rows for it."
        )
    dropped = [f"{variable.name}: {reason}" for variable, reason in reasons.items()]
    return Candidates(cohort, terms, dropped)


def _require_substance(model: str, terms: Sequence[Term]) -> None:
    variables = [term.variable for term in terms if term.form is not Form.NOT_RECORDED]
    if model == "carm_nb":
        variables = [variable for variable in variables if variable in _BLOOD_TESTS]
    elif model == "day_4":
        variables = [variable for variable in variables if variable.test]
    if not variables:
        kind = "predictors" if model in ("dynamic_48h", "carm_n") else "blood tests"
        raise FitError(
            f"None of the {kind} of {model} is left: each is never recorded here, or was left "
            "out. Map them in codes.csv, or do without this model."
        )
