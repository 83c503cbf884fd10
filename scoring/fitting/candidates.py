"""The terms that a fit may use, less those that this site cannot supply."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from scoring.design import Floats, values_of
from scoring.documents import nearest, quoted
from scoring.estimators.errors import FitError, TooFewRowsError
from scoring.fitting.cohort import Cohort
from scoring.fitting.gaps import FilledDesign, Gaps, estimable_indicators, find_gaps
from scoring.fitting.options import FitOptions, OptionError
from scoring.landmark_variables import ALERTNESS
from scoring.measures import VITAL_SIGNS
from scoring.parameters import KINDS
from scoring.registry import RISK_MODELS
from scoring.release import FORMAT_VERSION, Needs, Release
from scoring.terms import Form, Term, Variable, not_recorded, variables_of

# The names under which `--without` leaves out several feeds together.
_GROUPS = {
    "consciousness": ("gcs",),
    "oxygen": ("fio2",),
    "vital_signs": (
        *VITAL_SIGNS,
        "diastolic_bp",
        "consciousness",
        "gcs",
        "oxygen",
        "fio2",
        "spo2_scale",
    ),
}


@dataclass(frozen=True)
class Candidates:
    """The usable terms, the rows that they can score, and how that departs from the paper."""

    cohort: Cohort
    terms: list[Term]
    dropped: list[str]
    # The variables that the paper requires, and this fit does not.
    patchy: list[Variable]
    needs: Needs | None
    departures: list[str]

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def added_indicators(self) -> set[str]:
        return {not_recorded(variable).name for variable in self.patchy}

    def design(self, batches: Iterable[pd.DataFrame] | None = None) -> FilledDesign:
        batches = self.cohort.features() if batches is None else batches
        return FilledDesign(self.cohort.model, batches, self.terms, self.patchy)


def wanted_terms(model: str, options: FitOptions) -> list[Term]:
    """The variant's main effects, before anything is left out."""
    specification = RISK_MODELS[model]
    names = specification.fitting.variant(options.variant).terms
    terms = specification.terms.values() if names else specification.candidates
    return [term for term in terms if isinstance(term, Term) and (not names or term.name in names)]


def check_left_out(models: Sequence[str], names: Sequence[str]) -> None:
    variables = [
        each for model in models for each in variables_of(RISK_MODELS[model].terms.values())
    ]
    known = sorted({alias for variable in variables for alias in _aliases(variable)})
    for name in names:
        if name not in known:
            raise OptionError(
                f"{quoted(name)} is not a predictor of {' or '.join(models)}"
                f"{nearest(name, known) or '.'}"
            )


def _aliases(variable: Variable) -> tuple[str, ...]:
    """Return its name and its feeds. One with no required feed is made from its optional ones."""
    feeds = variable.feeds or variable.optional_feeds
    groups = [name for name, parts in _GROUPS.items() if set(parts) & set(feeds)]
    return (variable.name, *feeds, *groups, *["alertness"] * (variable.levels == ALERTNESS))


def placeholder(
    model: str, options: FitOptions, terms: Sequence[Term] | None = None, needs: Needs | None = None
) -> Release:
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
            "needs": needs,
        }
    )


def values_by_variable(
    cohort: Cohort, release: Release, variables: Sequence[Variable] = ()
) -> dict[Variable, Floats]:
    """Return these variables, or the release's, in clinical units, with NaN for a missing value."""
    variables = variables or variables_of(release.terms_used)
    batches = [[values_of(each, batch) for each in variables] for batch in cohort.inputs(release)]
    return dict(zip(variables, map(np.concatenate, zip(*batches, strict=True)), strict=True))


def find_candidates(cohort: Cohort, options: FitOptions) -> Candidates:
    model, terms = cohort.model, wanted_terms(cohort.model, options)
    if not len(cohort):
        raise TooFewRowsError(
            "No admission is left to fit to; the cohort's flow says where they went. "
            "Use a longer period, or hold out less."
        )
    wanted = placeholder(model, options, terms)
    values = values_by_variable(cohort, wanted)
    reasons = _unavailable(cohort, values, options)
    values = {variable: column for variable, column in values.items() if variable not in reasons}

    complete_set = cohort.specification.complete_set
    if complete_set and (
        _absent_feeds(cohort) & set(complete_set.feeds)
        or set(options.without) & {*_aliases(complete_set), "alertness", "on_oxygen"}
    ):
        complete_set = None
    gaps = Gaps(needs_complete_set=complete_set is not None)
    if not options.strict:
        gaps = find_gaps(cohort, values, wanted.optional_variables, complete_set)
    reasons |= gaps.dropped
    needs = _needs(wanted, gaps, options)

    terms = [term for term in terms if term.variable not in reasons]
    _require_predictors(model, terms)
    lenient = placeholder(model, options, [*terms, *map(not_recorded, gaps.patchy)], needs)
    scored = _with_inputs(cohort, lenient)
    is_kept = cohort.rows.index.isin(scored.rows.index)
    kept = {variable: values[variable][is_kept] for variable in gaps.patchy}
    return Candidates(
        scored,
        terms + estimable_indicators(gaps.patchy, kept, scored.died),
        [f"{variable.name}: {reason}" for variable, reason in reasons.items()],
        gaps.patchy,
        needs,
        list(_departures(lenient, gaps)),
    )


def _absent_feeds(cohort: Cohort) -> set[str]:
    return {feed for feed, fault in cohort.history.faults.items() if fault.until is None}


def _unavailable(
    cohort: Cohort, values: dict[Variable, Floats], options: FitOptions
) -> dict[Variable, str]:
    reasons = {}
    for variable, column in values.items():
        if set(_aliases(variable)) & set(options.without):
            reasons[variable] = "left out on request"
        elif _absent_feeds(cohort) & set(variable.feeds) or np.isnan(column).all():
            reasons[variable] = "never recorded" + " on two days" * bool(variable.test)
        elif np.nanmin(column) == np.nanmax(column):
            reasons[variable] = "never varies"
    return reasons


def _needs(wanted: Release, gaps: Gaps, options: FitOptions) -> Needs | None:
    """Return what the release will need of a patient, or None if that is the model's usual."""
    model = wanted.specification
    if gaps.needs_complete_set or not model.least_data:
        return None
    signs = [each for each in variables_of(wanted.terms_used) if "vital_signs" in _aliases(each)]
    if all(set(_aliases(each)) & set(options.without) for each in signs):
        return "nothing"
    return None if options.strict and not model.complete_set else "some_data"


def _with_inputs(cohort: Cohort, release: Release) -> Cohort:
    cohort, _ = cohort.scored_by(release, "linear_predictor")
    if not len(cohort):
        cause = max(
            (each for each in cohort.exclusions if each.is_unscored), key=lambda each: each.rows
        )
        raise TooFewRowsError(
            f"No admission has the inputs. The commonest cause: {cause.reason}. Add that input to "
            "the extract, check marts.rejected_rows for it, or leave it out with `--without`."
        )
    return cohort


def _departures(release: Release, gaps: Gaps) -> Iterable[str]:
    if not release.parameters.has_coefficients:
        return
    if release.specification.complete_set and release.needs == "some_data":
        yield (
            "The paper needs a complete set of vital signs. Without one, this release takes the "
            "first value of each, and as NEWS2 the points of those."
        )
    if gaps.patchy:
        labels = dict.fromkeys(each.missing_text.partition(" not ")[0] for each in gaps.patchy)
        yield (
            "The paper leaves out a patient who lacks an input. This fit gave these a "
            f"not-recorded indicator: {', '.join(labels)}."
        )
    if gaps.dropped:
        labels = dict.fromkeys(each.label for each in gaps.dropped)
        yield f"These of the paper's candidates were too patchy to use: {', '.join(labels)}."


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
