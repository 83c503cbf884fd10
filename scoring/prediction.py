"""Apply a release of any kind: its predictor as a sum of contributions, and from that a risk."""

import numpy as np
import pandas as pd

from scoring.calculation import Calculation
from scoring.design import numbers, term_values, values_of
from scoring.release import Release
from scoring.terms import INTERCEPT, Form, Interaction


def calculate(
    release: Release, features: pd.DataFrame, trajectories: pd.DataFrame | None
) -> Calculation:
    model, parameters, terms = release.specification, release.parameters, release.terms_used
    features = parameters.with_derived_columns(features, trajectories)
    calculation = Calculation(
        len(features), {variable: values_of(variable, features) for variable in release.variables}
    )
    _note_missing(calculation, release, features)

    values = {variable.name: column for variable, column in calculation.values.items()}
    shown, optional = values | {INTERCEPT: np.ones(len(features))}, release.optional_variables
    for term in terms:
        if isinstance(term, Interaction):
            shown[term.name] = term_values(term, values, optional)
    contributions = parameters.contributions(terms, values)
    calculation.lines = {name: (shown[name], part) for name, part in contributions.items()}
    # Added one at a time, since a matrix product's rounding would depend on the batch's shape.
    predictor = sum(contributions.values(), np.zeros(len(features)))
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


def _note_missing(calculation: Calculation, release: Release, features: pd.DataFrame) -> None:
    complete_set, optional = release.specification.complete_set, release.optional_variables
    for variable, values in calculation.values.items():
        unrecorded = np.isnan(values)
        if complete_set and variable.column.startswith("set_"):
            # A missing set is one reason, not one for each of its items.
            unrecorded &= ~np.isnan(calculation.values[complete_set])
        notes = calculation.assumptions if variable in optional else calculation.missing
        notes.add(variable.missing_text, unrecorded)
    for factor in (factor for term in release.terms_used for factor in term.factors):
        if factor.form in (Form.LOG, Form.INVERSE_ROOT):
            calculation.missing.add(
                f"{factor.variable.label} is zero, which this model cannot use",
                calculation.values[factor.variable] <= 0,
            )
    for variable in calculation.values:
        for caveat in variable.unusable_when:
            calculation.missing.add(caveat.text, numbers(features, caveat.column) == caveat.value)
