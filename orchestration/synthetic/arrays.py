"""Small array operations that the generators share."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def records(**columns: np.ndarray) -> np.recarray:
    fields = [(name, column.dtype) for name, column in columns.items()]
    return np.rec.fromarrays(list(columns.values()), dtype=fields)


def stack(parts: Sequence[np.recarray]) -> np.recarray:
    return np.concatenate(parts).view(np.recarray)


def subset(rows: np.recarray, which: np.ndarray | slice) -> np.recarray:
    return rows[which].view(np.recarray)


def chance(rng: np.random.Generator, probability: float | np.ndarray, size: int) -> np.ndarray:
    return rng.random(size) < probability


def logistic(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-x, 80)))


def changes(*keys: np.ndarray) -> np.ndarray:
    """Mark the first row, and each row where any key differs from the row before."""
    changed = np.ones(len(keys[0]), dtype=bool)
    changed[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return changed


def repeat_rows(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's index `counts` times, and each copy's number within its row."""
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) - (np.cumsum(counts) - counts)[row]


def words(choices: Sequence[str | None], index: np.ndarray) -> pa.Array:
    return pa.array(choices, pa.string()).take(index.astype(np.int32))


def constant(word: str | None, size: int) -> pa.Array:
    return pa.repeat(pa.scalar(word, pa.string()), size)


def identifiers(prefix: str, numbers: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    """Return ids such as A0000042, which count from 1."""
    digits = pc.ascii_lpad(pa.array(numbers + 1, mask=missing).cast(pa.string()), 7, "0")
    return pc.binary_join_element_wise(prefix, digits, "")
