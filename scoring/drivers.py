"""What raises each score most, in clinical words and units."""

import numpy as np
import pandas as pd

from scoring.apply import Scores
from scoring.design import Floats
from scoring.notes import joined, texts
from scoring.registry import MODELS
from scoring.release import Release
from scoring.terms import Variable, variables_of

# A smaller rise in the linear predictor, about 5% of the odds or hazard, is not worth naming.
SMALLEST_RISE = 0.05


def main_drivers(
    model: str, result: Scores, release: Release | None, *, limit: int = 3
) -> pd.Series:
    """For each row of `result.scores`, its largest upward drivers, largest first, or null.

    An input's effect is how far the linear predictor would fall if that input alone were
    normal, through its interactions too; in a points score it is the item's points. An input
    that was not recorded is never a driver: the score's assumptions name it.
    """
    length = len(result.scores)
    drivers = texts([], np.full(length, -1))
    if result.inputs.empty:
        return drivers
    if release is None:
        variables = list(MODELS[model].inputs.values())
        values = _wide(result, variables, "value")
        effects = _wide(result, variables, "contribution")
    else:
        variables = variables_of(release.terms_used)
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


def _wide(result: Scores, variables: list[Variable], column: str) -> Floats:
    """A column of the long inputs, as variables by rows."""
    codes, names = pd.factorize(result.inputs["term"])
    position = pd.Index([variable.name for variable in variables]).get_indexer(names)[codes]
    # Intercepts and interactions have position −1, and land in a spare row.
    wide = np.full((len(variables) + 1, len(result.scores)), np.nan)
    wide[position, result.inputs["row"].to_numpy()] = result.inputs[column].to_numpy()
    return wide[:-1]


def _effects(release: Release, variables: list[Variable], values: Floats) -> Floats:
    parameters, terms = release.parameters, release.terms_used
    actual = {variable.name: row for variable, row in zip(variables, values, strict=True)}
    parts, effects = parameters.contributions(terms, actual), np.zeros_like(values)
    for variable, effect in zip(variables, effects, strict=True):
        normal = actual | {variable.name: np.full_like(effect, variable.normal)}
        for name, part in parameters.contributions(terms, normal).items():
            effect += parts[name] - part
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
