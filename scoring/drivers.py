"""What raises each score most, in clinical words and units."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scoring.catalogue import ITEMS, terms_named, variables_of
from scoring.design import Floats, optional_variables, term_values
from scoring.notes import joined, texts
from scoring.release import Release
from scoring.terms import Variable

if TYPE_CHECKING:
    from scoring.apply import Scores

# A smaller rise in the linear predictor, about 5% of the odds or hazard, is not worth naming.
SMALLEST_RISE = 0.05


def main_drivers(
    model: str, result: "Scores", release: Release | None, *, limit: int = 3
) -> pd.Series:
    """For each row of `result.scores`, its largest upward drivers, largest first, or null.

    An input's effect is how far the linear predictor would fall if that input alone were
    normal, through its interactions too; for NEWS2 and 4C it is the item's points. An input
    that was not recorded is never a driver: the score's assumptions name it.
    """
    length = len(result.scores)
    drivers = texts([], np.full(length, -1))
    if result.inputs.empty:
        return drivers
    if release is None:
        variables = [item.variable for item in ITEMS[model]]
        values = _wide(result, variables, "value")
        effects = _wide(result, variables, "contribution")
    else:
        variables = variables_of(terms_named(model, release.terms))
        values = _wide(result, variables, "value")
        effects = _effects(release, variables, values)
    effects[np.isnan(values) | np.isnan(effects)] = 0

    rows = np.arange(length)
    for _ in range(limit):
        largest = effects.argmax(axis=0)
        chosen = np.where(effects[largest, rows] >= SMALLEST_RISE, largest, -1)
        drivers = joined(drivers, _describe(variables, values, chosen))
        effects[largest, rows] = 0
    return drivers


def _wide(result: "Scores", variables: list[Variable], column: str) -> Floats:
    """A column of the long inputs, as variables by rows."""
    codes, names = pd.factorize(result.inputs["term"])
    position = pd.Index([variable.name for variable in variables]).get_indexer(names)[codes]
    # Intercepts and interactions have position −1, and land in a spare row.
    wide = np.full((len(variables) + 1, len(result.scores)), np.nan)
    wide[position, result.inputs["row"].to_numpy()] = result.inputs[column].to_numpy()
    return wide[:-1]


def _effects(release: Release, variables: list[Variable], values: Floats) -> Floats:
    terms = terms_named(release.model, release.terms)
    optional = optional_variables(terms)
    actual = {variable.name: row for variable, row in zip(variables, values, strict=True)}
    effects = np.zeros_like(values)
    for term in terms:
        column = term_values(term, actual, optional)
        for variable in variables_of([term]):
            normal = actual | {variable.name: np.array([variable.normal], np.float64)}
            rise = column - term_values(term, normal, optional)
            effects[variables.index(variable)] += release.terms[term.name] * rise
    return effects


def _describe(variables: list[Variable], values: Floats, chosen: np.ndarray) -> pd.Series:
    """Words for each row's chosen variable, written once for each distinct rounded value."""
    wordings: list[str] = []
    codes = np.full(len(chosen), -1)
    for position, variable in enumerate(variables):
        rows = chosen == position
        which, distinct = pd.factorize(variable.rounded(values[position, rows]))
        codes[rows] = len(wordings) + which
        wordings += map(variable.describe, distinct)
    return texts(wordings, codes)
