"""Apply a release of any kind: its predictor as a sum of contributions, and from that a risk."""

import numpy as np
import pandas as pd

from scoring.calculation import Calculation
from scoring.design import Floats, Mask, numbers, term_values, values_of
from scoring.release import Release
from scoring.terms import INTERCEPT, Form, Interaction


def calculate(
    release: Release, features: pd.DataFrame, trajectories: pd.DataFrame | None, explain: bool
) -> Calculation:
    model, parameters, terms = release.specification, release.parameters, release.terms_used
    features = parameters.with_derived_columns(features, trajectories)
    calculation = Calculation(
        len(features), {variable: values_of(variable, features) for variable in release.variables}
    )
    _note_missing(calculation, release, features)

    values = {variable.name: column for variable, column in calculation.values.items()}
    predictor = parameters.predictor(terms, values)
    if explain:
        _explain(calculation, release, values)
    calculation.results = {"linear_predictor": predictor, "risk": parameters.risk(predictor)}
    unexplained = np.isnan(predictor) & ~calculation.missing.rows()
    calculation.missing.add("the release gives no result for these inputs", unexplained)

    if release.population == "covid":
        calculation.rank_only.add(
            "the release is for patients with COVID-19, so it only ranks others",
            numbers(features, model.covid_column) != 1,
        )
    if parameters.why_no_risk:
        calculation.rank_only.add(parameters.why_no_risk, calculation.everywhere())
    elif release.horizon_hours != model.horizon_hours:
        calculation.assumptions.add(
            f"the risk is for {release.horizon_hours:g} hours, not {model.horizon_hours}",
            calculation.everywhere(),
        )
    return calculation


def _explain(calculation: Calculation, release: Release, values: dict[str, Floats]) -> None:
    parameters, terms, optional = release.parameters, release.terms_used, release.optional_variables
    shown = values | {INTERCEPT: np.ones(calculation.length)}
    for term in terms:
        if isinstance(term, Interaction):
            shown[term.name] = term_values(term, values, optional)
    contributions = parameters.contributions(terms, values)
    calculation.lines = {name: (shown[name], part) for name, part in contributions.items()}
    calculation.uncentred = parameters.uncentred(terms, values)


def _note_missing(calculation: Calculation, release: Release, features: pd.DataFrame) -> None:
    prerequisite, optional = release.prerequisite, release.optional_variables
    # For each group of feeds, the rows in which one of its variables has been named.
    named: dict[tuple[str, ...], Mask] = {}
    for variable in sorted(calculation.values, key=lambda each: each is not prerequisite):
        unrecorded = np.isnan(calculation.values[variable])
        if prerequisite and variable is not prerequisite and variable.column.startswith("index_"):
            # A missing set is one reason, not one for each of its items.
            unrecorded &= ~np.isnan(calculation.values[prerequisite])
        if variable not in optional:
            calculation.missing.add(variable.missing_text, unrecorded)
        elif release.parameters.has_coefficients:
            calculation.assumptions.add(variable.missing_text, unrecorded)
        else:
            earlier = named.get(feeds := variable.feeds or (variable.name,), False)
            subject = variable.missing_text.partition(" not recorded")[0]
            calculation.unrecorded.add(subject, unrecorded & ~np.asarray(earlier))
            named[feeds] = unrecorded | earlier
    for factor in (factor for term in release.terms_used for factor in term.factors):
        if factor.form in (Form.LOG, Form.INVERSE_ROOT):
            calculation.missing.add(
                f"{factor.variable.label} is zero, which this model cannot use",
                calculation.values[factor.variable] <= 0,
            )
    for variable in calculation.values:
        for caveat in variable.unusable_when:
            calculation.missing.add(caveat.text, numbers(features, caveat.column) == caveat.value)
