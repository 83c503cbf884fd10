"""Text for many rows at once, built once for each distinct wording and not for each row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scoring.design import Mask


def texts(choices: Sequence[str | None], codes: NDArray[np.integer]) -> pd.Series:
    """The choice that each code picks; null for −1."""
    return pd.Series(pd.array(choices, dtype="str").take(codes, allow_fill=True))


def as_text(column: pd.Series) -> pd.Series:
    """A column as text under a RangeIndex, even if it is all null and of another dtype."""
    if column.isna().all():
        return texts([], np.full(len(column), -1))
    return column.astype("str").reset_index(drop=True)


def joined(first: pd.Series, second: pd.Series) -> pd.Series:
    """Both texts with a semicolon between, or whichever is not null."""
    return (first + "; " + second).fillna(first).fillna(second)


class Notes:
    """Remarks, each of which holds for some of a frame's rows."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._rows: dict[str, Mask] = {}

    def add(self, text: str, rows: Mask) -> None:
        if rows.any():
            self._rows[text] = self._rows.get(text, False) | rows

    def rows(self) -> Mask:
        """The rows that have any remark."""
        return np.any([np.zeros(self._length, bool), *self._rows.values()], axis=0)

    def text(self, separator: str = "; ") -> pd.Series:
        """Each row's remarks in the order added, or null."""
        codes = np.zeros(self._length, np.intp)
        wordings: list[tuple[str, ...]] = [()]
        for text, rows in self._rows.items():
            codes, pairs = pd.factorize(codes * 2 + rows)
            wordings = [wordings[pair // 2] + (text,) * int(pair % 2) for pair in pairs]
        return texts([separator.join(wording) or None for wording in wordings], codes)
