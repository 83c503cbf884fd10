"""A run's scores, written to the ledger, where no reader sees them until the run publishes."""

from collections.abc import Callable
from datetime import datetime

import pandas as pd
from pydantic import BaseModel

from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.ledger.releases import coverages
from orchestration.ledger.rows import append_rows, discard_unpublished
from orchestration.ledger.runs import last_publication, refuse_overtaken
from orchestration.steps.quality.checking import Checked
from orchestration.steps.quality.exposures import admissions_near, read_exposures
from orchestration.steps.quality.feeds import faults_as_text
from orchestration.steps.quality.history import read_findings
from orchestration.steps.scores.applying import apply_models
from orchestration.steps.scores.batches import Batch, plan_batches, stored_batches
from orchestration.steps.scores.board import Board
from orchestration.steps.scores.board_scores import clear_board_scores, keep_board_scores
from orchestration.steps.scores.discredited import mark_faulty_scores
from orchestration.steps.scores.revisions import SHOWN_COLUMNS, changes
from orchestration.warehouse import Warehouse
from scoring.apply import ADMISSIONS, Scores, columns_needed, score
from scoring.catalogue import MODELS
from scoring.faults import Fault

_RUN_TABLES = ("score_revisions", "admission_outcomes", "board_rows", "faulty_scores")
# A revision's number is its run's, then its place in the run, so that it fits a double exactly.
REVISIONS_PER_RUN = 10**10


class Share(BaseModel):
    """One worker's part of a run: every `of`th batch. It needs nothing else but the warehouse."""

    run_id: int
    as_of: datetime
    absent: dict[str, Fault]
    number: int
    of: int


def score_admissions(
    site: Site,
    warehouse: Warehouse,
    run_id: int,
    checked: Checked,
    work: Callable[[list[Share]], None],
) -> dict[str, int]:
    """`work` calls `score_share` for each share, somewhere. Returns counts for the run's record."""
    as_of, published = checked.profile.as_of, last_publication(warehouse)
    assert as_of
    _discard_unpublished(warehouse, published.run_id if published else 0)
    clear_board_scores(warehouse)
    # Scores of patients whom no row touched still depend on the feeds. A feed's first row can
    # change any of them, and a finding only those near it.
    everyone = not published or published.faults != faults_as_text(checked.absent)
    also = "true" if everyone else admissions_near(warehouse, checked.changed)
    workers = site.settings.warehouse.scoring_workers
    batches = plan_batches(
        warehouse,
        "select built.admission_id, stays.patient_id from ("
        " select admission_id from {staging}.builds"
        f" where admission_id != '' and (run_id = {run_id} or {also})"
        ") as built left join {marts}.admission_features as stays"
        " on built.admission_id = stays.admission_id",
        at_least=workers,
    )
    count = min(workers, len(batches))
    work(
        [
            Share(run_id=run_id, as_of=as_of, absent=checked.absent, number=number, of=count)
            for number in range(count)
        ]
    )
    Board(site, warehouse, run_id, as_of, checked.absent).record()
    if everyone:
        for table in (*_RUN_TABLES, "score_terms"):
            warehouse.analyze("{ledger}." + table)
    return {
        "admissions_scored": sum(batch.size for batch in batches),
        "revisions_added": warehouse.value(
            "select count(*) from {ledger}.score_revisions where run_id = :run", run=run_id
        ),
    }


def score_share(site: Site, warehouse: Warehouse, share: Share, say: Callable[[str], None]) -> None:
    releases = {model: coverages(site, warehouse, model) for model in MODELS}
    findings = read_findings(warehouse, share.run_id)
    batches = stored_batches(warehouse)
    room = REVISIONS_PER_RUN // len(batches)
    for place in range(share.number, len(batches), share.of):
        batch = batches[place]
        say(f"Scoring: batch {place + 1} of {len(batches)}" if place else "Scoring")
        exposures = read_exposures(warehouse, findings, batch.condition)
        applied = list(apply_models(batch, share.as_of, releases, share.absent, exposures))
        # Earlier runs' current scores are a record of those runs, and are never revised. Any that
        # lie ahead, after a rewind, are withdrawn.
        shown = batch.read(
            SHOWN_COLUMNS,
            "{ledger}.score_revisions",
            "kind != 'current' or prediction_time >= :as_of",
            as_of=share.as_of,
        )
        # A discredited score needs a new revision even if it comes out the same.
        marked = batch.read(["revision_id"], "{reporting}.discredited_scores")["revision_id"]
        shown["digest"] = shown["digest"].mask(shown["revision_id"].isin(marked), 0)
        results = [each.result for each in applied] or [_no_scores()]
        first_id = share.run_id * REVISIONS_PER_RUN + place * room
        changed = changes(results, shown, share.as_of, first_id)
        if len(changed.revisions) > room:
            raise WardcastError(f"A run can add at most {room:,} scores for one batch of patients.")
        # A worker can outlive its run, and must then add nothing.
        refuse_overtaken(warehouse, share.run_id)
        append_rows(warehouse, "score_revisions", changed.revisions, share.run_id)
        append_rows(warehouse, "score_terms", changed.terms, share.run_id)
        mark_faulty_scores(
            batch, share.run_id, share.as_of, shown, changed.revisions, releases, exposures
        )
        _record_outcomes(batch, share.run_id)
        keep_board_scores(batch, applied, share.as_of)


def _no_scores() -> Scores:
    columns = columns_needed("news2", None, ADMISSIONS)
    return score("news2", pd.DataFrame(columns=columns), None)


def _discard_unpublished(warehouse: Warehouse, last_run: int) -> None:
    discard_unpublished(warehouse, _RUN_TABLES)
    warehouse.execute(
        "delete from {ledger}.score_terms where revision_id >= :first",
        first=(last_run + 1) * REVISIONS_PER_RUN,
    )


def _record_outcomes(batch: Batch, run_id: int) -> None:
    batch.warehouse.execute(
        f"""
        insert into {{ledger}}.admission_outcomes
            (run_id, admission_id, ended_at, outcome, spell_ended_at)
        with known as (
            select admission_id, ended_at, outcome, spell_ended_at from {{marts}}.admission_features
            where {batch.condition}
        ),
        versions as (
            select *, row_number() over (partition by admission_id order by run_id desc) as recency
            from {{ledger}}.admission_outcomes where {batch.condition}
        ),
        shown as (select * from versions where recency = 1 and outcome is distinct from 'withdrawn')
        select :run, coalesce(known.admission_id, shown.admission_id), known.ended_at,
            case when known.admission_id is null then 'withdrawn' else known.outcome end,
            known.spell_ended_at
        from known full join shown on known.admission_id = shown.admission_id
        where known.admission_id is null or shown.admission_id is null
            or known.ended_at is distinct from shown.ended_at
            or known.outcome is distinct from shown.outcome
            or known.spell_ended_at != coalesce(shown.spell_ended_at, shown.ended_at)
        """,
        run=run_id,
    )
