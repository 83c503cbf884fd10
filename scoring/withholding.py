"""Which scores a fault in a feed reaches, and so withholds.

The checks report a fault in one of two forms. A `Fault` says that the whole site lacks a feed. An
exposure says that one admission's values of a feed were missing or wrong in [since, until).
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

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
    needed = [each for each in variables if each not in optional or each.has_default]
    for feed, fault in sorted((absent or {}).items()):
        if any(feed in each.feeds for each in needed):
            before = (times < fault.until).to_numpy() if fault.until else np.ones(len(times), bool)
            notes.add(fault.reason, before)
    has_feeds, window = ~notes.rows(), MODELS[model].rows_in(mart).window_hours
    for reason, rows in exposed_rows(scores, variables, window, exposures, has_value):
        notes.add(reason, has_feeds & rows)
    return notes


def exposed_rows(
    scores: pd.DataFrame,
    variables: Sequence[Variable],
    window_hours: int | None,
    exposures: pd.DataFrame | None,
    has_value: Callable[[Variable], Mask | bool],
) -> Iterator[tuple[str, Mask]]:
    """Yield each reason with the scores that it reaches through these variables."""
    if exposures is None or exposures.empty:
        return
    rows = scores[["admission_id", "prediction_time"]].reset_index(names="row")
    for (reason, feed, loses_values), exposed in exposures.groupby(
        ["reason", "feed", "loses_values"]
    ):
        depends, lingers = np.zeros((2, len(scores)), bool)
        for variable in variables:
            if feed in variable.feeds + variable.optional_feeds:
                depends |= loses_values or has_value(variable)
                if variable.spans_stay and not loses_values:
                    lingers |= has_value(variable)
        if not depends.any():
            continue
        pairs = rows.merge(exposed, on="admission_id")
        reached = pairs["prediction_time"] >= pairs["since"]
        if window_hours:
            start = pairs["prediction_time"] - pd.Timedelta(hours=window_hours)
            reached &= (start < pairs["until"]) | lingers[pairs["row"].to_numpy()]
        yield reason, depends & scores.index.isin(pairs.loc[reached, "row"])
