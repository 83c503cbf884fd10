"""What a fit's predictors explain, and whether a random forest makes more of them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from scoring.catalogue import terms_named, variables_of
from scoring.design import Floats, optional_variables, term_values
from scoring.estimators.errors import FitError
from scoring.evaluation.explained import ExplainedVariation, marginal_explained_variation
from scoring.evaluation.forest import LocalEffects, accumulated_local_effects, fit_forest
from scoring.evaluation.inputs import UndefinedMeasureError
from scoring.fitting.candidates import Candidates, main_effects, placeholder, values_by_variable
from scoring.fitting.cohort import Cohort
from scoring.parameters import Day4Parameters
from scoring.regression import risk_from
from scoring.release import Release
from scoring.terms import Variable

_EFFECTS_SHOWN = 6
# Explained variation and the forest settle long before this many rows.
_MAX_ROWS = 100_000


@dataclass(frozen=True)
class Effect:
    variable: Variable
    model: LocalEffects
    forest: LocalEffects


class Benchmark:
    """The forest sees each candidate's value in clinical units, with its gaps left as gaps."""

    def __init__(self, candidates: Candidates, release: Release, seed: int) -> None:
        self._release, self._seed = release, seed
        self._terms = terms_named(release.model, release.terms)
        self._everything = placeholder(release.model, candidates.terms)
        if isinstance(release.parameters, Day4Parameters):
            # A test that the release dropped has no mixed model, so the forest goes without it.
            tests = (None, *release.parameters.mixed_models)
            terms = {term.name: 0 for term in candidates.terms if term.variable.test in tests}
            self._everything = release.model_copy(update={"terms": terms})
        cohort = candidates.cohort
        cohort = cohort.part(np.random.default_rng(seed).permutation(len(cohort)) < _MAX_ROWS)
        values = values_by_variable(cohort, self._everything)
        self._variables, self._died = list(values), cohort.died
        self._x = np.column_stack(list(values.values()))
        self._forest = fit_forest(self._x, self._died, seed=seed)

    def forest_risk(self, cohort: Cohort) -> Floats:
        values = values_by_variable(cohort, self._everything)
        return self._forest(np.column_stack(list(values.values()))) if len(cohort) else np.empty(0)

    def explained(self) -> dict[str, ExplainedVariation]:
        """By label: each of the release's inputs alone, and its laboratory terms together."""
        used = variables_of(self._terms)
        blocks = {variable.label: [variable] for variable in used}
        if len(labs := [variable for variable in used if variable.test]) > 1:
            blocks["the laboratory terms together"] = labs
        terms = [t for t in main_effects(self._release.model) if t.name in self._release.terms]
        found = {}
        for label, variables in blocks.items():
            x = self._design([term for term in terms if term.variable in variables], self._x)
            with suppress(FitError, UndefinedMeasureError):
                found[label] = marginal_explained_variation(x, self._died)
        return dict(sorted(found.items(), key=lambda item: -item[1].explained))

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
        release = self._release
        predictor = self._design(self._terms, x) @ np.array(list(release.terms.values()))
        return risk_from(
            release.parameters, predictor + getattr(release.parameters, "intercept", 0)
        )

    def _design(self, terms: list, x: Floats) -> Floats:
        values = {variable.name: x[:, j] for j, variable in enumerate(self._variables)}
        optional = optional_variables(self._terms)
        return np.column_stack([term_values(term, values, optional) for term in terms])
