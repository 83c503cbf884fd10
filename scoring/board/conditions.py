"""Turning conditions into text for each row. A condition that is null does not hold."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from scoring.notes import Notes


def first_that_holds(conditions: Mapping[str, pd.Series], otherwise: str | None) -> pd.Series:
    holds = [condition.fillna(False).to_numpy(bool) for condition in conditions.values()]
    chosen = np.select(holds, range(len(holds)), len(holds))
    index = next(iter(conditions.values())).index
    return pd.Series(np.array([*conditions, otherwise])[chosen], index, dtype="str")


def all_that_hold(conditions: Mapping[str, pd.Series]) -> pd.Series:
    index = next(iter(conditions.values())).index
    notes = Notes(len(index))
    for text, rows in conditions.items():
        notes.add(text, rows.fillna(False).to_numpy(bool))
    return notes.text().set_axis(index)


def with_semicolons(texts: Iterable[str | None]) -> str | None:
    return "; ".join(filter(None, texts)) or None
