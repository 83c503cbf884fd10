"""Checking, standardising and multiplying design matrices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.estimators.errors import AliasingError, FitError, TooFewRowsError

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

CONSTANT_SD = 1e-6
# A column is aliased when the others leave less than this share of its variance unexplained.
ALIASED_VARIANCE = 1e-10


@dataclass(frozen=True)
class Design:
    """Centred columns of unit variance. A constant column is all zeros, with a scale of 1."""

    values: Floats  # (columns, rows), so that each column is contiguous
    centre: Floats
    scale: Floats
    constant: Flags


def as_matrix(x: ArrayLike, rows: int) -> Floats:
    """Return `x` as floats of shape (rows, columns), without copying where it already is."""
    matrix = np.asarray(x, dtype=np.float64)
    if matrix.ndim != 2 or len(matrix) != rows:
        raise ValueError(f"Expected predictors of shape ({rows}, columns), got {matrix.shape}.")
    return matrix


def as_vector(values: ArrayLike, name: str, rows: int | None = None) -> Floats:
    """Return `values` as one finite float per row."""
    vector = np.asarray(values, dtype=np.float64)
    if vector.ndim != 1 or rows not in (None, len(vector)):
        expected = "rows" if rows is None else rows
        raise ValueError(f"Expected {name} of shape ({expected},), got {vector.shape}.")
    if missing := np.count_nonzero(~np.isfinite(vector)):
        raise ValueError(f"Found {missing} missing or infinite {name}. Leave those rows out.")
    return vector


def as_outcome(outcome: ArrayLike) -> Floats:
    """Return `outcome` as floats: 1 for a death and 0 for anything else."""
    died = as_vector(outcome, "outcomes")
    if np.any((died != 0) & (died != 1)):
        raise ValueError("Outcomes must be 0 or 1.")
    return died


def as_weights(weights: ArrayLike | None, rows: int) -> Floats:
    """Return how many times each row counts: once, by default."""
    counts = np.ones(rows) if weights is None else as_vector(weights, "weights", rows)
    if np.any(counts < 0):
        raise ValueError("Weights must not be negative.")
    return counts


def label(columns: Sequence[int], names: Sequence[str] | None) -> str:
    """Name columns for a message."""
    return ", ".join(f"column {j}" if names is None else names[j] for j in columns)


def chunks(rows: int, size: int = 2048) -> Iterator[slice]:
    """Split rows into runs whose temporaries stay in the processor's cache."""
    return (slice(start, start + size) for start in range(0, rows, size))


def standardise(x: Floats, names: Sequence[str] | None = None) -> Design:
    """Centre and scale each column (divisor n), making just one copy of `x`."""
    values = np.empty(x.shape[::-1])
    for rows in chunks(len(x)):
        values[:, rows] = x[rows].T
    if unusable := [j for j, column in enumerate(values) if not np.isfinite(column).all()]:
        raise FitError(
            f"There are missing or infinite values in {label(unusable, names)}. "
            "Leave out those rows or predictors."
        )
    centre = values.mean(axis=1)
    values -= centre[:, None]
    deviation = np.sqrt(np.einsum("ij,ij->i", values, values) / len(x))
    constant = deviation <= CONSTANT_SD
    scale = np.where(constant, 1.0, deviation)
    values /= scale[:, None]
    values[constant] = 0.0
    return Design(values, centre, scale, constant)


def weighted_gram(values: Floats, weights: Floats, columns: Ints | None = None) -> Floats:
    """Return XᵀWX for all columns or the given ones. `values` is (columns, rows)."""
    chosen = slice(None) if columns is None else columns
    size = len(values if columns is None else columns)
    gram = np.zeros((size, size))
    roots = np.sqrt(weights)
    for rows in chunks(len(weights)):
        block = values[chosen, rows] * roots[rows]
        gram += block @ block.T
    return gram


def require_rows(rows: int, parameters: int) -> None:
    """Refuse a fit with no more rows than parameters."""
    if rows <= parameters:
        raise TooFewRowsError(
            f"{rows} rows are too few to fit {parameters} parameters. "
            "Use a longer period or fewer predictors."
        )


def require_full_rank(design: Design, names: Sequence[str] | None) -> None:
    """Refuse columns that are constant or that earlier columns determine."""
    unexplained = design.values @ design.values.T / design.values.shape[1]
    aliased = []
    for j in range(len(unexplained)):
        if unexplained[j, j] < ALIASED_VARIANCE:
            aliased.append(j)
        else:
            unexplained -= np.outer(unexplained[j], unexplained[j] / unexplained[j, j])
    if aliased:
        raise AliasingError(
            f"No effect can be estimated for {label(aliased, names)}: each is constant, or "
            "follows from other predictors. Leave these out.",
            aliased,
        )
