"""From mart columns to the values of terms, for scoring and fitting alike."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from scoring.registry import RISK_MODELS
from scoring.terms import Form, Interaction, Term, Variable, variables_of

# Reading a release imports this module, and should not wait for pandas.
if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def numbers(frame: "pd.DataFrame", column: str) -> Floats:
    """A numeric column as floats, with NaN for null, whichever dtype it arrived in."""
    series = frame[column]
    if series.isna().all():
        return np.full(len(series), np.nan)
    values = series.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def values_of(variable: Variable, frame: "pd.DataFrame") -> Floats:
    """Each row's value in clinical units; for a category, the position of its level."""
    if not variable.levels:
        return numbers(frame, variable.column)
    codes, levels = frame[variable.column].factorize()
    known = {level: float(position) for position, level in enumerate(variable.levels)}
    # A null's code is −1, which picks the last entry.
    return np.array([*(known.get(level, np.nan) for level in levels), np.nan])[codes]


def optional_variables(terms: Iterable[Term | Interaction]) -> set[Variable]:
    """The variables that a model with these terms can do without."""
    return {
        factor.variable
        for term in terms
        for factor in term.factors
        if factor.form is Form.NOT_RECORDED or factor.variable.may_be_missing
    }


def term_values(
    term: Term | Interaction, values: Mapping[str, Floats], optional: set[Variable]
) -> Floats:
    """A term's column, from the values of variables by name."""
    if isinstance(term, Interaction):
        first, second = (term_values(factor, values, optional) for factor in term.factors)
        return first * second
    x = values[term.variable.name]
    if term.form is Form.NOT_RECORDED:
        return np.isnan(x).astype(np.float64)
    return np.where(np.isnan(x), 0.0 if term.variable in optional else np.nan, _transform(term, x))


def _transform(term: Term, x: Floats) -> NDArray[np.float64 | np.bool_]:
    match term.form:
        case Form.LOG:
            return np.log(np.where(x > 0, x, np.nan))
        case Form.INVERSE_ROOT:
            return 1 / np.sqrt(np.where(x > 0, x, np.nan))
        case Form.BELOW:
            return x < term.constant
        case Form.EQUALS:
            return x == term.constant
        case Form.SHORTFALL:
            return np.maximum(term.constant - x, 0)
        case Form.EXCESS:
            return np.maximum(x - term.constant, 0)
    return x


def design_matrix(model: str, frame: "pd.DataFrame", names: Sequence[str]) -> Floats:
    """One column for each named term, in that order, and no intercept.

    A missing value gives 0 where its not-recorded indicator is among the names, and otherwise
    NaN, as does a zero under a logarithm or root: a row with a NaN cannot be scored or fitted.
    For levels and slopes, first pass the frame through `scoring.blup.with_blups`.
    """
    terms = RISK_MODELS[model].terms_named(names)
    values = {variable.name: values_of(variable, frame) for variable in variables_of(terms)}
    optional = optional_variables(terms)
    matrix = np.empty((len(frame), len(terms)), order="F")
    for position, term in enumerate(terms):
        matrix[:, position] = term_values(term, values, optional)
    return matrix
