"""A run's scores, written to the ledger, where no reader sees them until the run publishes."""

from collections.abc import Callable

import pandas as pd
import pyarrow as pa

from orchestration.ledger.releases import coverages
from orchestration.ledger.rows import discard_unpublished
from orchestration.ledger.runs import last_publication
from orchestration.publishing.applying import apply_models
from orchestration.publishing.batches import Batch, plan_batches
from orchestration.publishing.board import Board
from orchestration.publishing.revisions import SHOWN_COLUMNS, changes
from orchestration.quality.checking import Checked
from orchestration.quality.exposures import admissions_near, read_exposures
from orchestration.quality.feeds import faults_as_text
from orchestration.warehouse import Warehouse
from scoring.apply import ADMISSIONS, Scores, columns_needed, score
from scoring.catalogue import MODELS

_RUN_TABLES = ("score_revisions", "admission_outcomes", "board_rows")
# A revision's number is its run's, then its place in the run, so that it fits a double exactly.
REVISIONS_PER_RUN = 10**10


def score_admissions(
    warehouse: Warehouse, run_id: int, checked: Checked, say: Callable[[str], None]
) -> dict[str, int]:
    """Returns counts for the record of the run."""
    as_of, published = checked.profile.as_of, last_publication(warehouse)
    assert as_of
    _discard_unpublished(warehouse, published.run_id if published else 0)
    # Scores of patients whom no row touched still depend on the feeds. A feed's first row can
    # change any of them, and a finding only those near it.
    everyone = not published or published.faults != faults_as_text(checked.absent)
    releases = {model: coverages(warehouse, model) for model in MODELS}
    also = "true" if everyone else admissions_near(warehouse, checked.changed)
    batches = plan_batches(warehouse, run_id, also)
    total = sum(batch.size for batch in batches)
    board = Board(warehouse, as_of)
    scored = added = 0
    for batch in batches:
        say(f"Scoring: {scored:,} of {total:,} admissions done" if scored else "Scoring")
        exposures = read_exposures(warehouse, checked.findings, batch.condition)
        applied = list(apply_models(batch, as_of, releases, checked.absent, exposures))
        # Earlier runs' current scores are a record of those runs, and are never revised.
        shown = batch.read(
            SHOWN_COLUMNS,
            "{ledger}.score_revisions",
            "kind != 'current' or prediction_time = :as_of",
            as_of=as_of,
        )
        results = [each.result for each in applied] or [_no_scores()]
        changed = changes(results, shown, as_of, run_id * REVISIONS_PER_RUN + added)
        _append(warehouse, "score_revisions", changed.revisions, run_id)
        _append(warehouse, "score_terms", changed.terms, run_id)
        _record_outcomes(batch, run_id)
        board.add(applied)
        scored, added = scored + batch.size, added + len(changed.revisions)
    if len(rows := board.rows()):
        _append(warehouse, "board_rows", rows, run_id)
    if everyone:
        for table in (*_RUN_TABLES, "score_terms"):
            warehouse.analyze("{ledger}." + table)
    return {"admissions_scored": scored, "revisions_added": added}


def _no_scores() -> Scores:
    columns = columns_needed("news2", None, ADMISSIONS)
    return score("news2", pd.DataFrame(columns=columns), None)


def _append(warehouse: Warehouse, table: str, rows: pd.DataFrame, run_id: int) -> None:
    arrow = pa.Table.from_pandas(rows.assign(run_id=run_id), preserve_index=False)
    warehouse.append("{ledger}." + table, arrow)


def _discard_unpublished(warehouse: Warehouse, last_run: int) -> None:
    discard_unpublished(warehouse, _RUN_TABLES)
    warehouse.execute(
        "delete from {ledger}.score_terms where revision_id >= :first",
        first=(last_run + 1) * REVISIONS_PER_RUN,
    )


def _record_outcomes(batch: Batch, run_id: int) -> None:
    batch.warehouse.execute(
        f"""
        insert into {{ledger}}.admission_outcomes (run_id, admission_id, ended_at, outcome)
        with known as (
            select admission_id, ended_at, outcome from {{marts}}.admission_features
            where {batch.condition}
        ),
        shown as (
            select admission_id, ended_at, outcome from {{reporting}}.admission_outcomes
            where {batch.condition}
        )
        select :run, * from (select * from known except select * from shown) as changed
        union all
        select :run, admission_id, null, 'withdrawn' from shown
        where not exists (select 1 from known where known.admission_id = shown.admission_id)
        """,
        run=run_id,
    )
