"""The scoring steps: split the patients into batches, score them in workers, record the board."""

from orchestration.core.site import Site
from orchestration.steps.scores import scores
from orchestration.steps.scores.batches import stored_batches
from orchestration.steps.state import Batched, Checked, Say, Scored, step


def split_into_batches(site: Site, run_id: int, say: Say) -> None:
    with step(site, run_id, "batch") as (warehouse, state):
        workers = site.settings.warehouse.scoring_workers
        batches = scores.choose_batches(warehouse, run_id, state.result(Checked).absent, workers)
        say(f"Scoring, in {workers} workers" if workers > 1 else "Scoring")
        state.finish(Batched(admissions_scored=sum(each.size for each in batches), workers=workers))


def score(site: Site, run_id: int, say: Say, worker: int = 0) -> None:
    """Score one worker's batches. Several workers may run at once, sharing the site's lock."""
    is_alone = site.settings.warehouse.scoring_workers == 1
    with step(site, run_id, "score", is_only_writer=is_alone) as (warehouse, state):
        # The setting may have been raised since the batches were shared out.
        workers = state.result(Batched).workers
        if f"score/{worker}" in state.finished or worker >= workers:
            return
        checked, batches = state.result(Checked), stored_batches(warehouse)
        is_retry = f"score/{worker}/begun" in state.finished
        state.finish(part=f"{worker}/begun")
        for batch in batches[worker::workers]:
            if len(batches) > 1:
                say(f"Scoring: batch {batches.index(batch) + 1} of {len(batches)}")
            ids = scores.revision_ids(run_id, batch, batches)
            if is_retry:
                scores.discard_batch(batch, run_id, ids)
            scores.score_batch(site, batch, run_id, checked.as_of, checked.absent, ids)
        state.finish(part=str(worker))


def record_board(site: Site, run_id: int, say: Say) -> None:
    with step(site, run_id, "board") as (warehouse, state):
        checked = state.result(Checked)
        added = scores.finish_scoring(site, warehouse, run_id, checked.as_of, checked.absent)
        state.finish(Scored(revisions_added=added))
