"""Comparing computed scores with those already shown, and keeping only what changed."""

from datetime import datetime

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from scoring.apply import Scores

KEY = ["admission_id", "model", "kind", "key_time"]
SHOWN_COLUMNS = [
    *("admission_id", "patient_id", "model", "kind", "prediction_time", "status"),
    *("revision", "revision_id", "score_id", "digest"),
]
LIVE_WITHIN = pd.Timedelta(hours=36)
# A library's last bit may differ from one machine to the next, which must not cause a revision.
_DECIMALS = 9


def changes(
    results: list[Scores], shown: pd.DataFrame, as_of: datetime, first_revision_id: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the new revisions and their terms. `shown` has all that `results` could replace."""
    computed, inputs = _concatenated(results)
    # Ineligibility is kept only for inpatients at the as-of time; the marts hold it for the rest.
    applies = (computed["status"] != "not_eligible") | (computed["kind"] == "current")
    latest = _keyed(shown).sort_values("revision").drop_duplicates(KEY, keep="last")
    # Nullable, so that an outer join cannot turn 64-bit numbers into floats.
    latest = latest.astype(
        dict.fromkeys(["revision", "revision_id", "score_id", "digest"], "Int64")
    )
    both = _keyed(computed[applies]).merge(latest, "outer", KEY, suffixes=("", "_shown"))

    is_gone = both["status"].isna()
    is_changed = (both["digest"] != both["digest_shown"]).fillna(True)
    new = both[is_changed & ~(is_gone & (both["status_shown"] == "withdrawn"))]
    revision_id = pd.Series(first_revision_id + np.arange(len(new)), index=new.index)
    prediction_time = new["prediction_time"].fillna(new["prediction_time_shown"])
    is_timely = ~is_gone[new.index] & ((as_of - prediction_time).abs() <= LIVE_WITHIN)
    revisions = new.assign(
        patient_id=new["patient_id"].fillna(new["patient_id_shown"]),
        prediction_time=prediction_time,
        status=new["status"].fillna("withdrawn"),
        reason=new["reason"].mask(is_gone, "later data shows that this score does not apply"),
        points=new["points"].astype("Int32"),
        digest=new["digest"].fillna(0),
        revision=new["revision"].fillna(0) + 1,
        replaces_id=new["revision_id"],
        revision_id=revision_id,
        score_id=new["score_id"].fillna(revision_id),
        is_live=new["revision"].isna() & is_timely,
        is_timely=is_timely,
    )

    id_of_row = np.zeros(len(computed), np.int64)
    kept = revisions.dropna(subset="row")
    id_of_row[kept["row"].to_numpy(np.int64)] = kept["revision_id"]
    terms = inputs.assign(revision_id=id_of_row[inputs["row"].to_numpy()])
    spare = [column for column in revisions if column.endswith("_shown")]
    return (
        revisions.drop(columns=["row", "key_time", *spare]),
        terms[terms["revision_id"] > 0].drop(columns="row"),
    )


def _concatenated(results: list[Scores]) -> tuple[pd.DataFrame, pd.DataFrame]:
    starts = np.cumsum([0, *(len(result.scores) for result in results)])
    scores = pd.concat([result.scores for result in results], ignore_index=True)
    inputs = pd.concat(
        [
            result.inputs.assign(row=result.inputs["row"] + start)
            for result, start in zip(results, starts, strict=False)
        ],
        ignore_index=True,
    )
    scores["prediction_time"] = scores["prediction_time"].astype("datetime64[us]")
    digests = _hashed(scores)
    # Stored digests are of the plain terms, so a new way of explaining a score does not revise it.
    plain = inputs.dropna(subset="uncentred")
    np.add.at(digests, plain["row"].to_numpy(), _hashed(plain[["term", "value", "uncentred"]]))
    scores["digest"] = pd.array(digests.view(np.int64), "Int64")
    scores["row"] = scores.index
    return scores, inputs.drop(columns="uncentred")


def _hashed(frame: pd.DataFrame) -> np.ndarray:
    # Hashing goes by bits, so −0 and the many spellings of NaN are each made one value first.
    numbers = {
        column: frame[column].round(_DECIMALS).fillna(np.inf) + 0.0
        for column in frame.select_dtypes("float")
    }
    return hash_pandas_object(frame.assign(**numbers), index=False).to_numpy(copy=True)


def _keyed(scores: pd.DataFrame) -> pd.DataFrame:
    """Add `key_time`. It is null for a score made once per admission, whose time may move."""
    is_timed = scores["kind"].isin(["landmark", "current"])
    return scores.assign(key_time=scores["prediction_time"].where(is_timed))
