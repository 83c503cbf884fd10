"""What a fit's predictors explain, and whether a random forest makes more of them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from scoring.design import Floats, term_values
from scoring.estimators.errors import FitError
from scoring.evaluation.explained import ExplainedVariation, marginal_explained_variation
from scoring.evaluation.forest import LocalEffects, accumulated_local_effects, fit_forest
from scoring.evaluation.inputs import UndefinedMeasureError
from scoring.fitting.candidates import Candidates, values_by_variable
from scoring.fitting.cohort import Cohort
from scoring.release import Release
from scoring.terms import Term, Variable, variables_of

_EFFECTS_SHOWN, _INPUTS_SHOWN = 6, 20
_ROWS_EXPLAINED = 10_000
# Explained variation and the forest settle long before this many rows.
_MAX_ROWS = 100_000


@dataclass(frozen=True)
class Effect:
    variable: Variable
    model: LocalEffects
    forest: LocalEffects


def importance(cohort: Cohort, release: Release, seed: int) -> dict[str, float]:
    """Return the inputs that move the predictor most from a typical patient's, on average."""
    values = values_by_variable(_sampled(cohort, _ROWS_EXPLAINED, seed), release)
    by_name = {variable.name: column for variable, column in values.items()}
    parts = release.parameters.contributions(release.terms_used, by_name)
    sizes = {variable.label: float(np.abs(parts[variable.name]).mean()) for variable in values}
    return dict(sorted(sizes.items(), key=lambda item: -item[1])[:_INPUTS_SHOWN])


def _sampled(cohort: Cohort, rows: int, seed: int) -> Cohort:
    return cohort.part(np.random.default_rng(seed).permutation(len(cohort)) < rows)


class Benchmark:
    """Compares a release with a forest fitted to the candidates' values, missing ones included."""

    def __init__(self, candidates: Candidates, release: Release, seed: int) -> None:
        self._release, self._seed = release, seed
        self._terms = release.terms_used
        # A test that the release dropped has no mixed model, so the forest goes without it.
        tests = {None, *(variable.test for variable in release.variables)}
        self._variables = [each for each in variables_of(candidates.terms) if each.test in tests]
        cohort = _sampled(candidates.cohort, _MAX_ROWS, seed)
        self._x, self._died = self._values(cohort), cohort.died
        self._forest = fit_forest(self._x, self._died, seed=seed)

    def forest_risk(self, cohort: Cohort) -> Floats:
        return self._forest(self._values(cohort)) if len(cohort) else np.empty(0)

    def _values(self, cohort: Cohort) -> Floats:
        values = values_by_variable(cohort, self._release, self._variables)
        return np.column_stack(list(values.values()))

    def explained(self) -> dict[str, ExplainedVariation]:
        """By label: each of the release's inputs alone, and its laboratory terms together."""
        used = variables_of(self._terms)
        blocks = {variable.label: [variable] for variable in used}
        if len(labs := [variable for variable in used if variable.test]) > 1:
            blocks["the laboratory terms together"] = labs
        terms = [term for term in self._terms if isinstance(term, Term)]
        values, optional = self._by_name(self._x), self._release.optional_variables
        found = {}
        for label, variables in blocks.items():
            own = [term for term in terms if term.variable in variables]
            x = np.column_stack([term_values(term, values, optional) for term in own])
            with suppress(FitError, UndefinedMeasureError):
                found[label] = marginal_explained_variation(x, self._died)
        return dict(sorted(found.items(), key=lambda item: -item[1].explained_variation))

    def effects(self, labels: list[str]) -> list[Effect]:
        """Accumulated local effects of the first few of these inputs that have a scale."""
        by_label = {variable.label: variable for variable in variables_of(self._terms)}
        effects: list[Effect] = []
        for variable in filter(None, map(by_label.get, labels)):
            if variable.levels or variable.is_flag or len(effects) == _EFFECTS_SHOWN:
                continue
            column = self._variables.index(variable)
            rows = self._x[~np.isnan(self._x[:, column])]
            along = partial(accumulated_local_effects, x=rows, column=column, seed=self._seed)
            with suppress(UndefinedMeasureError):
                effects.append(Effect(variable, along(self._model_risk), along(self._forest)))
        return effects

    def _model_risk(self, x: Floats) -> Floats:
        parameters = self._release.parameters
        return parameters.risk(parameters.predictor(self._terms, self._by_name(x)))

    def _by_name(self, x: Floats) -> dict[str, Floats]:
        return {variable.name: x[:, j] for j, variable in enumerate(self._variables)}
