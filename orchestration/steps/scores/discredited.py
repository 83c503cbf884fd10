"""Marking scores that were made from data since withdrawn, or since found faulty.

A mark changes nothing in `score_history`. `scores` shows a marked revision as withheld, and
monitoring leaves it out.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial

import pandas as pd

from orchestration.core.site import Site
from orchestration.ingest.input_table import ID_KINDS, InputTable
from orchestration.ingest.sources import source_of
from orchestration.ingest.store import raw_relation
from orchestration.ingest.tables import is_incremental, tables_of
from orchestration.ledger.rows import append_rows
from orchestration.ledger.terms import join_terms
from orchestration.steps.scores.batches import Batch
from orchestration.warehouse import Warehouse
from scoring.board.takedowns import Takedown
from scoring.design import Mask
from scoring.feeds.checks import FEED_CHECKS
from scoring.feeds.findings import Acceptance, start_of
from scoring.registry import LONGEST_WINDOW_HOURS
from scoring.release import Release
from scoring.terms import Variable
from scoring.withholding import reached_by_faults

# Unlike the view, this includes the marks of the run in progress.
FAULTY_REVISIONS = (
    "select revision_id from {ledger}.faulty_scores"
    " except select revision_id from {ledger}.cleared_scores"
)
_HAS_RESULT = ["scored", "rank_only"]
_LONGEST_WINDOW = timedelta(hours=LONGEST_WINDOW_HOURS)
# A feed is taken to have stopped at its last entry, which may be this long before it really did.
_ONSET_MARGIN = timedelta(hours=24)


def mark_withdrawn_scores(site: Site, warehouse: Warehouse, run_id: int) -> Iterator[Takedown]:
    """Mark the scores made from loads withdrawn since this run, and yield a takedown for each."""
    files = warehouse.execute(
        "select file_id, load_id, table_name, reason, withdrawn_at"
        " from {raw}.files inner join {raw}.withdrawals using (file_id)"
        " where load_id between 1 and :run and rows_stored + rows_withdrawn > 0"
        # A run that was resumed may have built its marts again since the withdrawal.
        " and withdrawn_at > coalesce("
        " (select finished_at from {ledger}.run_steps where step_run_id = :run and step = 'build'),"
        " (select started_at from {ledger}.run_starts where run_id = :run))"
        " order by withdrawn_at, file_id",
        run=run_id,
    )
    tables = {table.name: table for table in tables_of(site)}
    for load_id, reason in dict.fromkeys((file["load_id"], file["reason"]) for file in files):
        own = [file for file in files if (file["load_id"], file["reason"]) == (load_id, reason)]
        conditions = [
            _affected_by(
                site,
                warehouse,
                tables.get(name),
                [file["file_id"] for file in own if file["table_name"] == name],
            )
            for name in {file["table_name"] for file in own}
        ]
        admissions = (
            "select distinct admission_id from {ledger}.admission_details"
            f" where {' or '.join(conditions)}"
        )
        warehouse.execute(
            f"""
            insert into {{ledger}}.withdrawn_scores (admission_id, scoring_run_id)
            select admission_id, run_id from {{ledger}}.score_revisions
            where run_id between :load and :run and admission_id in ({admissions})
            except select admission_id, scoring_run_id from {{ledger}}.withdrawn_scores
            """,
            load=load_id,
            run=run_id,
        )
        yield Takedown(
            "withdrawn_load",
            reason,
            own[0]["withdrawn_at"],
            admission_ids=warehouse.read(admissions)[0].to_pylist(),
            has_beds=any(_holds_beds(tables.get(file["table_name"])) for file in own),
        )


def _holds_beds(table: InputTable | None) -> bool:
    return table is not None and table.counted_by == "wards"


def _affected_by(
    site: Site, warehouse: Warehouse, table: InputTable | None, file_ids: list[int]
) -> str:
    """Return an SQL condition for the admissions that these files may affect."""
    # In some sources the table of wards also says which of them are intensive care.
    if _holds_beds(table) and not source_of(site).wards_hold_care_levels:
        return "false"
    # A table of labels, or the site's own SQL, can reach patients that its rows do not name.
    if not table or not is_incremental(site):
        return "true"
    rows = f"{raw_relation(table)} where _file_id in ({', '.join(map(str, file_ids))})"
    tests = [
        f'{kind}_id in (select "{column}" from {rows})'
        for kind in ID_KINDS
        for column in table.naming(kind)
    ]
    if warehouse.has_table("{staging}", "stg_people"):
        tests += [
            "patient_id in (select person_id from {staging}.stg_people"
            f' where patient_id in (select "{column}" from {rows}))'
            for column in table.naming("patient")
        ]
    return " or ".join(tests) or "true"


def mark_faulty_scores(
    batch: Batch,
    run_id: int,
    as_of: datetime,
    shown: pd.DataFrame,
    revisions: pd.DataFrame,
    releases: Sequence[Release],
    exposures: pd.DataFrame,
) -> None:
    """Mark the results that `revisions` now withhold, and earlier current ones a fault reaches."""
    withheld = revisions[revisions["status"] == "withheld"].dropna(subset="replaces_id")
    causes = withheld.set_index("replaces_id")["reason"]
    replaced = shown[shown["revision_id"].isin(causes.index) & shown["status"].isin(_HAS_RESULT)]
    faulty = [replaced.assign(cause=replaced["revision_id"].map(causes))]
    if not exposures.empty:
        faulty += _current_scores_reached(batch, as_of, releases, exposures)
    marks = pd.concat(faulty)[["admission_id", "revision_id", "prediction_time", "cause"]]
    append_rows(batch.warehouse, "faulty_scores", marks, run_id)


def clear_marks(warehouse: Warehouse, accepted: Acceptance) -> None:
    """Restore the scores that were marked only for a finding that has now been accepted."""
    if not (watch := FEED_CHECKS.get(accepted.check_name)):
        return
    warehouse.execute(
        "insert into {ledger}.cleared_scores (admission_id, revision_id)"
        " select admission_id, revision_id from {ledger}.faulty_scores"
        " where cause = :cause and prediction_time >= :since and prediction_time < :until",
        cause=watch.reason.format(feed=accepted.feed),
        since=start_of(accepted.began),
        until=start_of(accepted.last_hour) + _LONGEST_WINDOW,
    )


def _current_scores_reached(
    batch: Batch, as_of: datetime, releases: Sequence[Release], exposures: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """Yield the earlier current scores that a fault reaches. No revision will replace them."""
    earlier = batch.read(
        [
            *("admission_id", "model", "release_id", "prediction_time", "revision_id", "shadow_of"),
            "coalesce(terms_base_id, revision_id) as first_id",
        ],
        "{ledger}.score_revisions",
        "kind = 'current' and status in ('scored', 'rank_only')"
        " and prediction_time >= :since and prediction_time < :as_of"
        " and revision_id not in (select revision_id from {ledger}.faulty_scores)",
        since=exposures["since"].min().to_pydatetime(),
        as_of=as_of,
    )
    earlier = earlier[earlier["admission_id"].isin(exposures["admission_id"])]
    if earlier.empty:
        return
    ids = earlier["revision_id"]
    recorded = batch.warehouse.read(
        "select revisions.revision_id, terms.term from {ledger}.score_revisions as revisions"
        + join_terms("revisions", first_id=earlier["first_id"].min())
        + " where terms.value is not null and revisions.kind = 'current'"
        f" and revisions.revision_id between :first and :last and {batch.condition}",
        first=int(ids.min()),
        last=int(ids.max()),
    ).to_pandas()
    by_id = {release.release_id: release for release in releases}
    onset = exposures["since"].mask(exposures["loses_values"], exposures["since"] + _ONSET_MARGIN)
    exposures = exposures.assign(since=onset)
    for (model, release_id), scores in earlier.groupby(["model", "release_id"], dropna=False):
        rows, has_value = scores.reset_index(drop=True), partial(_has_value, scores, recorded)
        notes = reached_by_faults(rows, model, by_id.get(release_id), exposures, has_value)
        yield rows.assign(cause=notes.text())[notes.rows()]


def _has_value(scores: pd.DataFrame, recorded: pd.DataFrame, variable: Variable) -> Mask:
    """A shadow score's terms are not kept, so it may have had any value."""
    having = recorded.loc[recorded["term"] == variable.name, "revision_id"]
    return (scores["revision_id"].isin(having) | scores["shadow_of"].notna()).to_numpy()
