"""The Fine-Gray landmark supermodel of Wiegand et al., BMJ Open 2022;12:e060026."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from scoring.estimators.design import Floats, Ints
from scoring.estimators.errors import NothingSelectedError, SeparationError
from scoring.estimators.fine_gray import baseline_hazard, fit_fine_gray
from scoring.estimators.scad import ScadSettings, fit_scad_path
from scoring.fitting.candidates import Candidates
from scoring.fitting.cohort import Cohort
from scoring.fitting.options import FitOptions
from scoring.fitting.procedure import FittedModel, Procedure, Say, without_aliased
from scoring.parameters.linear import FineGrayParameters
from scoring.terms import Form, Term


def follow_up(cohort: Cohort, rows: Ints) -> tuple[Floats, Ints]:
    return cohort.rows["hours"].to_numpy()[rows], cohort.rows["status"].to_numpy()[rows]


def with_baseline(
    cohort: Cohort, predictor: Floats, rows: Ints, hours: float
) -> FineGrayParameters:
    hazard = baseline_hazard(predictor[rows], *follow_up(cohort, rows), hours)
    return FineGrayParameters(horizon_hours=hours, baseline_hazard=hazard)


def scad_groups(terms: Sequence[Term]) -> list[list[int]]:
    """Each value with its not-recorded indicator, which may also enter alone, except frailty's."""
    by_variable: dict[str, list[int]] = {}
    for position, term in enumerate(terms):
        by_variable.setdefault(term.variable.name, []).append(position)
    groups = []
    for name, columns in by_variable.items():
        indicator = [j for j in columns if terms[j].form is Form.NOT_RECORDED]
        values = [j for j in columns if j not in indicator]
        if name in ("age", "ethnicity"):
            groups += [[j] for j in columns]
            continue
        if name == "bmi":
            groups += [[j, *indicator] for j in values]
        groups.append(columns)
        if indicator and name != "frailty":
            groups.append(indicator)
    return groups


def procedure(
    candidates: Candidates, options: FitOptions, is_too_small: bool, say: Say
) -> Procedure:
    model = _Supermodel(candidates, options, is_too_small)
    if candidates.cohort.specification.fitting.variant(options.variant).terms:
        method = f"an unpenalised Fine-Gray landmark model of the {options.variant} variant"
        return Procedure(method, model.fit, model.fit)
    method = f"a Fine-Gray landmark model, selected by group SCAD (γ = {options.gamma:g}) and BIC"
    return Procedure(method, partial(model.select, say=say), model.select)


class _Supermodel:
    def __init__(self, candidates: Candidates, options: FitOptions, is_too_small: bool) -> None:
        self.is_too_small = is_too_small
        self.cohort, self.terms, self.options = candidates.cohort, candidates.terms, options
        self.names, self.expendable = candidates.names, candidates.added_indicators
        self.design = candidates.design()
        self.x = self.design.x

    def fit(self, rows: Ints) -> FittedModel:
        # An indicator that is never 1 has no effect to estimate, and is no loss worth reporting.
        wanted = [
            j
            for j, term in enumerate(self.terms)
            if term.form is not Form.NOT_RECORDED or self.x[rows, j].any()
        ]
        fit, kept, dropped = without_aliased(
            lambda columns: fit_fine_gray(
                self.x[rows][:, columns],
                *follow_up(self.cohort, rows),
                clusters=self.cohort.patients[rows],
                names=[self.names[j] for j in columns],
            ),
            self.names,
            self.expendable,
            wanted,
        )
        coefficients = np.zeros(len(self.names))
        coefficients[kept] = fit.coefficients
        errors = {self.names[j]: float(se) for j, se in zip(kept, fit.standard_errors, strict=True)}
        return self._complete(coefficients, rows, standard_errors=errors, dropped=dropped)

    def select(self, rows: Ints, say: Say = lambda text: None) -> FittedModel:
        x, dropped = self.x[rows], []
        while True:
            try:
                path = fit_scad_path(
                    x,
                    *follow_up(self.cohort, rows),
                    scad_groups(self.terms),
                    ScadSettings(gamma=self.options.gamma),
                    names=self.names,
                    progress=lambda step: say(f"selecting terms, at penalty {step}"),
                )
                break
            except SeparationError as error:
                # A value cannot stay without its indicator, so the whole variable goes.
                gone = {self.terms[j].variable.name for j in error.columns}
                leaving = [
                    j
                    for j, term in enumerate(self.terms)
                    if j in error.columns or term.variable.name in gone - {"age"}
                ]
                if not x[:, leaving].any():
                    raise
                x[:, leaving] = 0
                dropped += [f"{self.names[j]}: separates deaths from survivors" for j in leaving]
        best, departure = path.best, None
        if not path.coefficients.any():
            usable = path.converged & path.coefficient_path.any(axis=1)
            if not (self.is_too_small and usable.any()):
                raise NothingSelectedError(
                    "No predictor improved BIC. Check the inputs' mapping, or use a longer period, "
                    "`--variant published-terms` or `wardcast recalibrate`."
                )
            best = int(np.argmin(np.where(usable, path.bic, np.inf)))
            departure = "BIC preferred no terms at all, so this is the best model that has any."
        notes = [f"The penalty chosen was {path.penalties[best]:.3g}."]
        return self._complete(
            path.coefficient_path[best], rows, dropped=dropped, notes=notes, departure=departure
        )

    def _complete(self, coefficients: Floats, rows: Ints, **details: Any) -> FittedModel:
        used = {term.variable for term, b in zip(self.terms, coefficients, strict=True) if b}
        # Scoring reads a missing value as 0, as the fit did, only if its indicator is released.
        terms = {
            term.name: float(coefficients[j])
            for j, term in enumerate(self.terms)
            if coefficients[j]
            or (term.form is Form.NOT_RECORDED and term.variable in used and self.x[rows, j].any())
        }
        predictor = self.x @ coefficients
        parameters = with_baseline(self.cohort, predictor, rows, self.options.horizon_hours)
        model = FittedModel(terms, parameters, parameters.risk(predictor), **details)
        return self.design.released(model)
