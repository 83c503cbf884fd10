"""Rows of the `inpatient_readings` mart, each marked with any fault in its feed."""

from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

import pandas as pd


class Reading(NamedTuple):
    item: str
    observed_at: datetime
    """The as-of time, if the real one could not be read."""
    available_at: datetime
    value: float | None
    """None for an entry that was set aside."""
    points: int | None
    level: str | None
    problem: str | None
    fault: str | None
    """Why its feed's values were wrong at the time."""
    is_timed: bool

    @property
    def is_sound(self) -> bool:
        return self.value is not None and self.fault is None


def readings_by_admission(
    rows: pd.DataFrame, exposures: pd.DataFrame, as_of: datetime
) -> dict[str, list[Reading]]:
    """Return each admission's readings, oldest first.

    A feed that has lost values casts no doubt on those that did arrive, apart from the zeros that
    replace lost ones.
    """
    rows = rows.assign(
        is_timed=rows["observed_at"].notna(),
        observed_at=rows["observed_at"].fillna(as_of),
        available_at=rows["available_at"].fillna(as_of),
        points=rows["points"].astype("Int32"),
        fault=_faults(rows, exposures),
    ).sort_values(["observed_at", "item", "problem"])
    readings = defaultdict(list)
    columns = [_python_values(rows[name]) for name in ("admission_id", *Reading._fields)]
    for admission_id, *fields in zip(*columns, strict=True):
        readings[admission_id].append(Reading(*fields))
    return readings


def _python_values(column: pd.Series) -> list[Any]:
    # A pandas Timestamp is many times slower than a datetime, both to make and to compare.
    if column.dtype.kind == "M":
        return column.to_numpy("datetime64[us]").tolist()
    return column.to_numpy(object, na_value=None).tolist()


def _faults(rows: pd.DataFrame, exposures: pd.DataFrame) -> pd.Series | None:
    if exposures.empty:
        return None
    pairs = rows.reset_index(names="row").merge(
        exposures, left_on=["admission_id", "item"], right_on=["admission_id", "feed"]
    )
    is_wrong = ~pairs["loses_values"] | ((pairs["value"] == 0) & (pairs["points"] != 0))
    is_reached = pairs["observed_at"].between(pairs["since"], pairs["until"], inclusive="left")
    return pairs[is_wrong & is_reached].groupby("row")["reason"].min()
