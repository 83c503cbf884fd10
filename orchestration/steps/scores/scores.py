"""A run's scores, written to the ledger, where no reader sees them until the run publishes."""

from collections.abc import Mapping
from datetime import datetime, timedelta

import pandas as pd

from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.ledger.releases import coverages, shadows
from orchestration.ledger.rows import append_rows, discard_unpublished
from orchestration.ledger.runs import last_publication, refuse_overtaken
from orchestration.steps.quality.exposures import admissions_to_rescore, read_exposures
from orchestration.steps.quality.feeds import faults_as_text
from orchestration.steps.quality.history import read_findings
from orchestration.steps.scores import board, inpatient_scores
from orchestration.steps.scores.applying import apply_models
from orchestration.steps.scores.batches import Batch, plan_batches
from orchestration.steps.scores.discredited import mark_faulty_scores
from orchestration.steps.scores.revisions import SHOWN_COLUMNS, changes
from orchestration.steps.scores.shadows import shadow_scores
from orchestration.steps.scores.shared_terms import share_terms
from orchestration.warehouse import Warehouse
from scoring.apply import Scores, columns_needed, score
from scoring.faults import Fault
from scoring.registry import MODELS, POINTS_SCORES

_BATCH_TABLES = ("score_revisions", "admission_outcomes", "faulty_scores")
_RUN_TABLES = (*_BATCH_TABLES, *board.TABLES)
_REVISIONS_THAT_OUTDATE_STATISTICS = 50_000
# A daily run's scores share too few terms with yesterday's to be worth comparing.
_OLDEST_BASE = timedelta(hours=13)
# A revision's id is its run's id times this, plus its place in the run. It fits a double exactly.
REVISIONS_PER_RUN = 10**10


def choose_batches(
    warehouse: Warehouse, run_id: int, absent: Mapping[str, Fault], workers: int
) -> list[Batch]:
    """Discard any unpublished scores, and split the admissions that this run must score."""
    published = last_publication(warehouse)
    discard_unpublished(warehouse, _RUN_TABLES)
    warehouse.execute(
        "delete from {ledger}.score_terms where revision_id >= :first",
        first=(published.run_id + 1 if published else 1) * REVISIONS_PER_RUN,
    )
    for table in inpatient_scores.TABLES:
        warehouse.execute(f"delete from {table}")
    # Patients with no new rows may need scoring too: all of them if a feed has appeared or gone,
    # and otherwise those whom a changed finding can reach.
    also = "true"
    if published and published.faults == faults_as_text(absent):
        also = admissions_to_rescore(warehouse, run_id, published.run_id)
    return plan_batches(
        warehouse,
        "select built.admission_id, stays.patient_id from ("
        " select admission_id from {staging}.builds"
        f" where admission_id != '' and (run_id = {run_id} or {also})"
        ") as built left join {marts}.admission_features as stays"
        " on built.admission_id = stays.admission_id",
        at_least=workers,
    )


def revision_ids(run_id: int, batch: Batch, batches: list[Batch]) -> range:
    """Return the ids that one batch may give its revisions. No two batches share any."""
    room = REVISIONS_PER_RUN // len(batches)
    first = run_id * REVISIONS_PER_RUN + batches.index(batch) * room
    return range(first, first + room)


def discard_batch(batch: Batch, run_id: int, ids: range) -> None:
    """Delete whatever an earlier attempt at `score_batch` wrote."""
    execute = batch.warehouse.execute
    execute(f"delete from {{ledger}}.score_terms where revision_id between {ids[0]} and {ids[-1]}")
    for table in _BATCH_TABLES:
        execute(f"delete from {{ledger}}.{table} where run_id = {run_id} and {batch.condition}")
    for table in inpatient_scores.TABLES:
        execute(f"delete from {table} where {batch.condition}")


def score_batch(
    site: Site, batch: Batch, run_id: int, as_of: datetime, absent: Mapping[str, Fault], ids: range
) -> None:
    warehouse = batch.warehouse
    releases = {model: coverages(site, warehouse, model) for model in MODELS}
    findings = read_findings(warehouse, run_id)
    exposures = read_exposures(warehouse, findings, batch.condition)
    applied = list(apply_models(batch, as_of, releases, absent, exposures))
    # Earlier runs' current scores are a record of those runs, and are never revised. Any that
    # lie ahead, after a rewind, are withdrawn.
    shown = batch.read(
        [*SHOWN_COLUMNS, "shadow_of"],
        "{ledger}.score_revisions",
        "kind != 'current' or prediction_time >= :as_of",
        as_of=as_of,
    )
    # A discredited score needs a new revision even if it comes out the same.
    marked = batch.read(["revision_id"], "{reporting}.discredited_scores")["revision_id"]
    shown["digest"] = shown["digest"].mask(shown["revision_id"].isin(marked), 0)
    shadow_of, in_shadow = shown.pop("shadow_of"), shadows(warehouse)
    results = [each.result for each in applied] or [_no_scores()]
    revisions, terms = changes(results, shown[shadow_of.isna()], as_of, ids.start)
    bases = batch.read(
        ["admission_id", "model", "revision_id"],
        "{ledger}.score_revisions",
        "kind = 'current' and status in ('scored', 'rank_only') and shadow_of is null"
        " and terms_base_id is null and prediction_time > :since",
        since=as_of - _OLDEST_BASE,
    )
    revisions, terms = share_terms(warehouse, revisions, terms, bases)
    for release in in_shadow:
        results = shadow_scores(site, batch, release, as_of, absent, exposures) or [_no_scores()]
        stored = shown[shadow_of == release.release_id]
        added, _ = changes(results, stored, as_of, ids.start + len(revisions))
        revisions = pd.concat([revisions, added.assign(shadow_of=release.release_id)])
    if len(revisions) > len(ids):
        raise WardcastError(f"A run can add at most {len(ids):,} scores for one batch of patients.")
    # A worker can outlive its run, and must then add nothing.
    refuse_overtaken(warehouse, run_id)
    append_rows(warehouse, "score_revisions", revisions, run_id)
    append_rows(warehouse, "score_terms", terms, run_id)
    used = [each.release for listed in releases.values() for each in listed if each.release]
    mark_faulty_scores(batch, run_id, as_of, shown, revisions, used + in_shadow, exposures)
    _record_outcomes(batch, run_id)
    inpatient_scores.keep_for_board(batch, applied, exposures)


def finish_scoring(
    site: Site, warehouse: Warehouse, run_id: int, as_of: datetime, absent: Mapping[str, Fault]
) -> int:
    """Record the board, once every batch is scored. Returns the number of revisions added."""
    (added,) = warehouse.execute(
        "select count(*) as revisions, count(distinct revision_id) as ids,"
        " count(shadow_of) as unseen from {ledger}.score_revisions where run_id = :run",
        run=run_id,
    )
    if added["revisions"] != added["ids"]:
        raise WardcastError("Two workers scored the same patients. Start a new run.")
    board.record_board(site, warehouse, run_id, as_of, absent)
    if added["revisions"] > _REVISIONS_THAT_OUTDATE_STATISTICS or not last_publication(warehouse):
        for table in (*_RUN_TABLES, "score_terms"):
            warehouse.analyze("{ledger}." + table)
    return added["revisions"] - added["unseen"]


def _no_scores() -> Scores:
    """Return an empty result, for a batch whose admissions have all left the marts."""
    model = next(iter(POINTS_SCORES.values()))
    columns = columns_needed(model.name, None, model.rows[0].mart)
    return score(model.name, pd.DataFrame(columns=columns), None)


def _record_outcomes(batch: Batch, run_id: int) -> None:
    """Add a version of each outcome that differs from the published one."""
    batch.warehouse.execute(
        f"""
        insert into {{ledger}}.admission_outcomes
            (run_id, admission_id, ended_at, outcome, spell_ended_at)
        with known as (
            select admission_id, ended_at, outcome, spell_ended_at from {{marts}}.admission_features
            where {batch.condition}
        ),
        shown as (select * from {{reporting}}.admission_outcomes where {batch.condition})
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
