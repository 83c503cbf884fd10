"""The terms that a fit may use, less those that this site cannot supply."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from scoring.design import Floats, design_matrix, values_of
from scoring.documents import nearest, quoted
from scoring.estimators.errors import FitError, TooFewRowsError
from scoring.fitting.cohort import Cohort
from scoring.fitting.options import FitOptions, OptionError
from scoring.parameters import KINDS
from scoring.registry import RISK_MODELS
from scoring.release import FORMAT_VERSION, Release
from scoring.terms import Form, Term, Variable, variables_of


@dataclass(frozen=True)
class Candidates:
    """The usable terms, the rows that have their inputs, and a note on each term dropped."""

    cohort: Cohort
    terms: list[Term]
    dropped: list[str]

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]


def main_effects(model: str) -> list[Term]:
    return [term for term in RISK_MODELS[model].candidates if isinstance(term, Term)]


def wanted_terms(model: str, options: FitOptions) -> list[Term]:
    """The variant's terms, before anything is left out."""
    names = RISK_MODELS[model].fitting.variant(options.variant).terms
    return [term for term in main_effects(model) if names is None or term.name in names]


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


def placeholder(model: str, options: FitOptions, terms: Sequence[Term] | None = None) -> Release:
    """Return a release with meaningless figures, to ask scoring what a fitted one would need."""
    specification = RISK_MODELS[model]
    terms = wanted_terms(model, options) if terms is None else terms
    variant = specification.fitting.variant(options.variant)
    kind = KINDS[variant.parameters or specification.parameters]
    return Release.model_validate(
        {
            "format_version": FORMAT_VERSION,
            "model": model,
            "origin": "demo",
            "population": "all_adults",
            "source": "Not a model.",
            "training_window": {"start": date.min, "end": date.min},
            "terms": {term.name: 0 for term in terms if kind.has_coefficients},
            "parameters": kind.placeholder(terms, options.horizon_of(model)),
        }
    )


def values_by_variable(
    cohort: Cohort, release: Release, variables: Sequence[Variable] = ()
) -> dict[Variable, Floats]:
    """Return these variables, or the release's, in clinical units, with NaN for a missing value."""
    variables = variables or variables_of(release.terms_used)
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
    for variable, values in values_by_variable(cohort, placeholder(model, options, terms)).items():
        if set(_aliases(variable)) & set(options.without):
            reasons[variable] = "left out on request"
        elif absent & set(variable.feeds) or np.isnan(values).all():
            reasons[variable] = "never recorded" + " on two days" * bool(variable.test)
        elif np.nanmin(values) == np.nanmax(values):
            reasons[variable] = "never varies"
    terms = [term for term in terms if term.variable not in reasons]
    _require_predictors(model, terms)
    cohort, _ = cohort.scored_by(placeholder(model, options, terms), "linear_predictor")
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


def _require_predictors(model: str, terms: Sequence[Term]) -> None:
    variables = [term.variable for term in terms if term.form is not Form.NOT_RECORDED]
    if tests := RISK_MODELS[model].fitting.blood_tests:
        variables = [variable for variable in variables if variable in tests]
    if not variables:
        kind = "blood tests" if tests else "predictors"
        raise FitError(
            f"None of the {kind} of {model} is left: each is never recorded here, or was left "
            "out. Map them in codes.csv, or do without this model."
        )
