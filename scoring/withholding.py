"""Withholding the scores that a passing fault in a feed has reached.

An exposure says that one admission's values of a feed were missing or wrong in [since, until).
`scoring.faults` covers what is true of a whole site, such as a feed that it has never had.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from scoring.apply import Scores
from scoring.catalogue import ITEMS
from scoring.design import Mask, values_of
from scoring.notes import Notes
from scoring.regression import variables_used
from scoring.release import Release
from scoring.terms import Variable

EXPOSURE_COLUMNS = ["admission_id", "feed", "loses_values", "reason", "since", "until"]
# How long a value stays in a window: 48 hours for a trend or a blood result, and 12 for a set of
# vital signs, each with an hour for the items that are paired with it.
WINDOW_HOURS = {"dynamic_48h": 49, "news2": 13}
_RESULTS = ("risk", "linear_predictor", "points", "band", "assumptions")


def withhold(
    result: Scores,
    model: str,
    features: pd.DataFrame,
    release: Release | None,
    exposures: pd.DataFrame,
) -> Scores:
    """`result` is what `score` made of the other arguments."""
    if exposures.empty or (model not in ITEMS and release is None):
        return result
    scores = result.scores
    may_be_withheld = scores["status"].isin(["scored", "rank_only", "missing_inputs"])
    notes = reached_by_faults(
        scores.assign(admission_id=scores["admission_id"].where(may_be_withheld)),
        model,
        release,
        exposures,
        lambda variable: bool(variable.test) or ~np.isnan(values_of(variable, features)),
        has_window="kind" in features.columns,
    )
    withheld = notes.rows()
    if not withheld.any():
        return result
    scores = scores.assign(
        status=scores["status"].mask(withheld, "withheld"),
        reason=notes.text().fillna(scores["reason"]),
        **{name: scores[name].mask(withheld) for name in _RESULTS},
    )
    return Scores(scores, result.inputs[~withheld[result.inputs["row"].to_numpy()]])


def reached_by_faults(
    scores: pd.DataFrame,
    model: str,
    release: Release | None,
    exposures: pd.DataFrame,
    has_value: Callable[[Variable], Mask | bool],
    has_window: bool = True,
) -> Notes:
    """Give each score, by its admission and prediction time, the faults that reach it.

    Wrong values reach the rows that have a value of the feed. Missing ones reach every row that
    could have had one, since nobody can tell which patients were tested. A score with no window,
    made once for an admission, rests on values from its first days for good.
    """
    variables = variables_used(release) if release else [item.variable for item in ITEMS[model]]
    rows = scores[["admission_id", "prediction_time"]].reset_index(names="row")
    notes = Notes(len(scores))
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
        if has_window:
            window = pd.Timedelta(hours=WINDOW_HOURS[model])
            reached &= pairs["prediction_time"] - window < pairs["until"]
        notes.add(reason, depends & scores.index.isin(pairs.loc[reached, "row"]))
    return notes
