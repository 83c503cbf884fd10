"""Which scores a fault in a feed reaches, and so withholds.

The checks report a fault in one of two forms. A `Fault` says that the whole site lacks a feed. An
exposure says that one admission's values of a feed were missing or wrong in [since, until).
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from scoring.calculation import variables_used
from scoring.design import Mask
from scoring.faults import Fault
from scoring.notes import Notes
from scoring.registry import MODELS
from scoring.release import Release
from scoring.specification import LANDMARKS
from scoring.terms import Variable

EXPOSURE_COLUMNS = ["admission_id", "feed", "loses_values", "reason", "since", "until"]


def reached_by_faults(
    scores: pd.DataFrame,
    model: str,
    release: Release | None,
    exposures: pd.DataFrame | None,
    has_value: Callable[[Variable], Mask | bool],
    absent: Mapping[str, Fault] | None = None,
    mart: str = LANDMARKS,
) -> Notes:
    """Return the reasons for withholding each score, by its admission and prediction time.

    An absent feed reaches the models that cannot do without it, and is then the only reason given.
    Wrong values reach the rows that have a value of the feed. Missing ones reach every row that
    could have had one, since nobody can tell which patients were tested.
    """
    notes, times = Notes(len(scores)), scores["prediction_time"]
    if model not in MODELS:  # Its earlier scores outlive a model that has been removed.
        return notes
    variables = variables_used(MODELS[model], release)
    optional = release.optional_variables if release else set()
    for feed, fault in sorted((absent or {}).items()):
        if any(feed in each.feeds for each in variables if each not in optional):
            before = (times < fault.until).to_numpy() if fault.until else np.ones(len(times), bool)
            notes.add(fault.reason, before)
    if exposures is None or exposures.empty:
        return notes

    has_feeds, window = ~notes.rows(), MODELS[model].rows_in(mart).window_hours
    rows = scores[["admission_id", "prediction_time"]].reset_index(names="row")
    for (reason, feed, loses_values), exposed in exposures.groupby(
        ["reason", "feed", "loses_values"]
    ):
        depends = np.zeros(len(scores), bool)
        for variable in variables:
            if feed in variable.feeds + variable.optional_feeds:
                depends |= loses_values or has_value(variable)
        if not depends.any():
            continue
        pairs = rows.merge(exposed, on="admission_id")
        reached = pairs["prediction_time"] >= pairs["since"]
        if window:
            reached &= pairs["prediction_time"] - pd.Timedelta(hours=window) < pairs["until"]
        notes.add(reason, has_feeds & depends & scores.index.isin(pairs.loc[reached, "row"]))
    return notes
