"""Leaving out the terms that an inpatient's score shares with an earlier one.

Whole scores seldom repeat, since the hours in hospital are an input, but most of their terms do.
"""

import pandas as pd

from orchestration.warehouse import Warehouse

_SERIES = ["admission_id", "model"]
_NUMBERS = ["value", "contribution"]


def share_terms(
    warehouse: Warehouse, revisions: pd.DataFrame, terms: pd.DataFrame, bases: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the revisions with `terms_base_id` and `own_terms`, and the terms to store.

    `bases` are earlier current scores that hold all their own terms. A score that differs from the
    newest in most of its terms stores them all, and so becomes the next base.
    """
    newest = bases.groupby(_SERIES, as_index=False).agg(base_id=("revision_id", "max"))
    current = revisions.loc[revisions["kind"] == "current", [*_SERIES, "revision_id"]]
    pairs = current.merge(newest, on=_SERIES)[["revision_id", "base_id"]]
    if pairs.empty:
        return revisions, terms
    stored = warehouse.read(
        "select revision_id as base_id, term, value, contribution from {ledger}.score_terms"
        f" where revision_id between {pairs['base_id'].min()} and {pairs['base_id'].max()}"
        f" and revision_id in ({', '.join(map(str, pairs['base_id']))})"
    ).to_pandas()
    offered = pairs.merge(stored, on="base_id").drop(columns="base_id")
    own = terms[terms["revision_id"].isin(pairs["revision_id"])].reset_index(names="place")
    # A merge pairs null with null.
    same = own.merge(offered, on=["revision_id", "term", *_NUMBERS])
    named = own.merge(offered, on=["revision_id", "term"])
    counts = pd.DataFrame(
        {
            name: rows["revision_id"].value_counts()
            for name, rows in {"own": own, "offered": offered, "named": named, "same": same}.items()
        }
    )
    # A base with a term that this score lacks would lend it that term.
    is_sharing = (counts["named"] == counts["offered"]) & (2 * counts["same"] > counts["own"])
    sharing = pairs[pairs["revision_id"].isin(counts.index[is_sharing])].set_index("revision_id")
    terms = terms.drop(index=same.loc[same["revision_id"].isin(sharing.index), "place"])
    kept = terms[terms["revision_id"].isin(sharing.index)]
    names = kept.groupby("revision_id")["term"].agg("|".join).reindex(sharing.index, fill_value="")
    links = {"terms_base_id": sharing["base_id"].astype("Int64"), "own_terms": names.astype("str")}
    return revisions.join(pd.DataFrame(links), on="revision_id"), terms
