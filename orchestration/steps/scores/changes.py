"""What has moved each inpatient's scores in a day, from the terms that the ledger keeps."""

from collections import defaultdict
from datetime import datetime

import pandas as pd

from orchestration.ledger.terms import join_terms
from orchestration.steps.scores.discredited import FAULTY_REVISIONS
from orchestration.warehouse import Warehouse
from scoring.board.trend import LOOK_BACK, a_day_before
from scoring.changes import SMALLEST_EFFECT, Change, main_changes
from scoring.registry import MODELS
from scoring.terms import INTERCEPT


def read_recent_scores(warehouse: Warehouse, as_of: datetime) -> pd.DataFrame:
    """Return the inpatients' sound results in two days, with those of the run in progress."""
    return warehouse.read(
        f"""
        select admission_id, model, kind, prediction_time, revision_id, release_id, risk,
            linear_predictor, coalesce(linear_predictor, points) as total,
            coalesce(terms_base_id, revision_id) as first_id
        from (
            select *, max(revision_id) over (partition by score_id) as newest_id
            from {{ledger}}.score_revisions
            where kind in ('landmark', 'current') and shadow_of is null
                and prediction_time > :since and prediction_time <= :now
                and admission_id in (select admission_id from {{marts}}.inpatients)
        ) as revisions
        where revision_id = newest_id and status in ('scored', 'rank_only')
            and revision_id not in ({FAULTY_REVISIONS})
            and revision_id not in (select revision_id from {{reporting}}.discredited_scores)
            -- A rebuild outdates earlier current scores, which are never revised.
            and (
                kind = 'landmark' or prediction_time = :now
                or run_id >= (select max(run_id) from {{ledger}}.run_starts where rebuilds_everyone)
            )
        """,
        since=as_of - LOOK_BACK,
        now=as_of,
    ).to_pandas()


def read_changes(warehouse: Warehouse, recent: pd.DataFrame, as_of: datetime) -> pd.DataFrame:
    """Return admission_id, model and `changes`, against the same release's score a day before."""
    rows = []
    for model, scores in recent[recent["model"].isin(MODELS)].groupby("model"):
        now = scores[(scores["kind"] == "current") & (scores["prediction_time"] == as_of)]
        pairs = now.merge(a_day_before(scores, as_of), on="admission_id", suffixes=("", "_before"))
        pairs = pairs[pairs["release_id"].fillna("") == pairs["release_id_before"].fillna("")]
        terms = _changed_terms(warehouse, pairs) if len(pairs) else {}
        for pair in pairs.itertuples():
            has_risen = pair.total >= pair.total_before
            changes = main_changes(model, terms[pair.revision_id], has_risen)
            rows.append((pair.admission_id, model, changes))
    return pd.DataFrame(rows, columns=["admission_id", "model", "changes"], dtype="str")


def _changed_terms(warehouse: Warehouse, pairs: pd.DataFrame) -> dict[int, list[Change]]:
    ids = pairs[["revision_id", "revision_id_before"]].to_numpy()
    first_id = pairs[["first_id", "first_id_before"]].to_numpy().min()
    changes = defaultdict(list)
    for row in warehouse.execute(
        f"""
        with paired as (
            select revisions.revision_id, terms.term, terms.value, terms.contribution
            from {{ledger}}.score_revisions as revisions
            {join_terms("revisions", first_id=first_id)}
            where revisions.revision_id >= {ids.min()}
                and revisions.revision_id in ({", ".join(map(str, ids.ravel()))})
        )
        select pairs.later_id, later.term, earlier.value as earlier, later.value as later,
            later.contribution - earlier.contribution as effect
        from (values {", ".join(f"({later}, {earlier})" for later, earlier in ids)})
            as pairs (later_id, earlier_id)
        inner join paired as later on later.revision_id = pairs.later_id
        inner join paired as earlier
            on earlier.revision_id = pairs.earlier_id and earlier.term = later.term
        where abs(later.contribution - earlier.contribution) >= {SMALLEST_EFFECT}
            or later.term = '{INTERCEPT}'
        """
    ):
        later_id, *change = row.values()
        changes[later_id].append(Change(*change))
    return changes
