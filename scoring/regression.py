"""Apply a release: a linear predictor, term by term, and from it a risk."""

import numpy as np
import pandas as pd

from scoring.blup import with_blups
from scoring.calculation import Calculation
from scoring.catalogue import INTERCEPT, terms_named, variables_of
from scoring.design import Floats, numbers, optional_variables, term_values, values_of
from scoring.models import carm_n, dynamic_48h
from scoring.parameters import CarmParameters, Day4Parameters, DynamicParameters, Parameters
from scoring.release import Release
from scoring.terms import Form, Interaction, Term, Variable

COVID_COLUMNS = {
    "dynamic_48h": "has_covid",
    "carm_n": "covid_19",
    "carm_nb": "covid_19",
    "day_4": "covid_confirmed_by_day_4",
}


def variables_used(release: Release) -> list[Variable]:
    variables = variables_of(terms_named(release.model, release.terms))
    # Whatever terms it kept, an admission model needs a complete NEWS2 set.
    if isinstance(release.parameters, CarmParameters) and carm_n.NEWS2 not in variables:
        variables.append(carm_n.NEWS2)
    return variables


def rule_columns(release: Release) -> list[str]:
    """The mart columns that decide a status without being any term's input."""
    columns = [COVID_COLUMNS[release.model]] if release.population == "covid" else []
    return [*columns, "fio2_unknown"] if _uses_sf_ratio(release) else columns


def _uses_sf_ratio(release: Release) -> bool:
    return any(variable.name in dynamic_48h.SF_VARIABLES for variable in variables_used(release))


def calculate(
    release: Release, features: pd.DataFrame, trajectories: pd.DataFrame | None
) -> Calculation:
    if isinstance(release.parameters, Day4Parameters):
        if trajectories is None:
            raise ValueError("day_4 needs trajectories: pass the rows of marts.lab_trajectories")
        features = with_blups(features, trajectories, release.parameters.mixed_models)
    terms = terms_named(release.model, release.terms)
    calculation = Calculation(
        len(features),
        values={variable: values_of(variable, features) for variable in variables_used(release)},
        optional=optional_variables(terms),
    )
    _note_missing(calculation, terms)
    if _uses_sf_ratio(release):
        calculation.missing.add(
            "the newest SpO2 was taken on oxygen of unknown FiO2",
            numbers(features, "fio2_unknown") == 1,
        )
    if release.population == "covid":
        calculation.rank_only.add(
            "the release is for patients with COVID-19, so it only ranks others",
            numbers(features, COVID_COLUMNS[release.model]) != 1,
        )
    _add_lines(calculation, release, terms)
    # Added one at a time, since a matrix product's rounding would depend on the batch's shape.
    predictor = sum((part for _, part in calculation.lines.values()), np.zeros(len(features)))
    calculation.results["linear_predictor"] = predictor
    calculation.results["risk"] = risk_from(release.parameters, predictor)
    if isinstance(release.parameters, DynamicParameters):
        _note_horizon(calculation, release.parameters)
    return calculation


def _note_missing(calculation: Calculation, terms: list[Term | Interaction]) -> None:
    has_set = calculation.everywhere()
    if carm_n.NEWS2 in calculation.values:
        has_set = ~np.isnan(calculation.values[carm_n.NEWS2])
    for variable, values in calculation.values.items():
        unrecorded = np.isnan(values)
        if variable.column.startswith("set_"):
            # The want of a whole set is one reason, not one for each of its items.
            unrecorded &= has_set
        notes = calculation.assumptions if variable in calculation.optional else calculation.missing
        notes.add(variable.missing_text, unrecorded)
    for factor in (factor for term in terms for factor in term.factors):
        if factor.form in (Form.LOG, Form.INVERSE_ROOT):
            calculation.missing.add(
                f"{factor.variable.label} is zero, which this model cannot use",
                calculation.values[factor.variable] <= 0,
            )


def _add_lines(calculation: Calculation, release: Release, terms: list[Term | Interaction]) -> None:
    lines, ones = calculation.lines, np.ones(calculation.length)
    if not isinstance(release.parameters, DynamicParameters):
        lines[INTERCEPT] = ones, ones * release.parameters.intercept
    values = {variable.name: calculation.values[variable] for variable in variables_of(terms)}
    lines.update({name: (value, np.zeros_like(ones)) for name, value in values.items()})
    for term in terms:
        column = term_values(term, values, calculation.optional)
        contribution = release.terms[term.name] * column
        if isinstance(term, Interaction):
            lines[term.name] = column, contribution
        else:
            value, so_far = lines[term.variable.name]
            lines[term.variable.name] = value, so_far + contribution


def risk_from(parameters: Parameters, predictor: Floats) -> Floats:
    """The risk at each linear predictor, or NaN if the parameters only rank."""
    # An extreme predictor overflows to infinity, which gives the right limit of 0 or 1.
    with np.errstate(over="ignore"):
        if isinstance(parameters, DynamicParameters):
            return -np.expm1(-(parameters.baseline_hazard or np.nan) * np.exp(predictor))
        return 1 / (1 + np.exp(-predictor))


def _note_horizon(calculation: Calculation, parameters: DynamicParameters) -> None:
    if parameters.baseline_hazard is None:
        calculation.rank_only.add(
            "the release has no baseline hazard, so it ranks and gives no risk",
            calculation.everywhere(),
        )
    elif parameters.horizon_hours != 48:
        calculation.assumptions.add(
            f"the risk is for {parameters.horizon_hours:g} hours, not 48",
            calculation.everywhere(),
        )
