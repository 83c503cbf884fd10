"""What raises each score most, in clinical words and units."""

import numpy as np
import pandas as pd

from scoring.apply import Scores
from scoring.changes import SMALLEST_EFFECT
from scoring.design import Floats
from scoring.notes import joined, texts
from scoring.registry import MODELS
from scoring.release import Release
from scoring.terms import Interaction, Variable, variables_of


def main_drivers(
    model: str, result: Scores, release: Release | None, *, limit: int = 3
) -> pd.Series:
    """For each row of `result.scores`, its largest upward drivers, largest first, or null.

    An input's effect is its contribution, with those of its interactions. An input that was not
    recorded is never a driver: the score's assumptions name it.
    """
    length = len(result.scores)
    drivers = texts([], np.full(length, -1))
    if result.inputs.empty:
        return drivers
    terms = list(release.terms_used) if release else []
    variables = variables_of(terms) or list(MODELS[model].inputs.values())
    names = [variable.name for variable in variables]
    values, effects = _wide(result, names, "value"), _wide(result, names, "contribution")
    pairs = [term for term in terms if isinstance(term, Interaction)]
    shared = _wide(result, [pair.name for pair in pairs], "contribution")
    for pair, part in zip(pairs, shared, strict=True):
        effects[[variables.index(factor.variable) for factor in pair.factors]] += part
    effects[np.isnan(values) | np.isnan(effects)] = 0

    rows = np.arange(length)
    for _ in range(limit):
        largest = effects.argmax(axis=0)
        chosen = np.where(effects[largest, rows] >= SMALLEST_EFFECT, largest, -1)
        drivers = joined(drivers, _describe(variables, values, chosen))
        effects[largest, rows] = 0
    return drivers


def _wide(result: Scores, terms: list[str], column: str) -> Floats:
    """A column of the long inputs, as terms by rows."""
    codes, names = pd.factorize(result.inputs["term"])
    position = pd.Index(terms).get_indexer(names)[codes]
    # The other terms have position −1, and land in a spare row.
    wide = np.full((len(terms) + 1, len(result.scores)), np.nan)
    wide[position, result.inputs["row"].to_numpy()] = result.inputs[column].to_numpy()
    return wide[:-1]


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
