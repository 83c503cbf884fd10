"""The end of a run: one row in the ledger shows it to readers, or says why it stopped."""

from contextlib import suppress

from orchestration.core.errors import (
    BlockedError,
    OutOfTurnError,
    PublishedError,
    StoppedError,
    WardcastError,
)
from orchestration.core.failures import explained
from orchestration.core.site import Site
from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.ledger.runs import end_run, newest_run
from orchestration.pages.reports.morning import write_morning_report
from orchestration.steps.access import lock_site
from orchestration.steps.plan import refuse_outdated_build
from orchestration.steps.quality.data_docs import write_data_docs
from orchestration.steps.quality.feeds import faults_as_text
from orchestration.steps.state import Built, Checked, RunState, Say, step
from orchestration.warehouse import Warehouse, connect

_RUNS_BETWEEN_COMPACTIONS = 30
_STOPPED = "The run was stopped before it published."
_RECORDED = (
    *("files_loaded", "rows_read", "rows_stored", "as_of", "census", "quality_rules"),
    *("admissions_scored", "revisions_added"),
)


def publish(site: Site, run_id: int, say: Say) -> None:
    """Refuses unless the ledger shows that every step has passed on the marts as they now are."""
    # A run may be resumed because it was recorded, and its readers' files were not written.
    with suppress(PublishedError), step(site, run_id, "publish") as (warehouse, state):
        refuse_outdated_build(site, warehouse, run_id, state.result(Built))
        _record_end(warehouse, run_id, state, "published", None)
    try:
        with connect(site) as warehouse:
            # Every view joins this table, which is too small for PostgreSQL to analyse by itself.
            # Its planner would then expect one row in 200, and join row by row.
            warehouse.analyze("{ledger}.run_ends")
            _show_to_readers(site, warehouse, run_id, has_new_marts=False)
            if run_id % _RUNS_BETWEEN_COMPACTIONS == 0:
                say("Compacting the warehouse")
                warehouse.compact()
    except Exception as error:
        raise explained(
            error, "publish", "after the run was recorded, so readers may not see it yet"
        ) from None


def record_failure(site: Site, run_id: int, error: WardcastError | None) -> None:
    # If this cannot be written either, the next run records the interruption.
    with suppress(Exception), connect(site, is_only_writer=False) as warehouse:
        # A refused attempt to resume must not hide why the run stopped.
        is_known = isinstance(error, OutOfTurnError) and warehouse.execute(
            "select 1 from {ledger}.run_ends where run_id = :run", run=run_id
        )
        if newest_run(warehouse) == run_id and not is_known:
            state = RunState(warehouse, run_id)
            status = "blocked" if isinstance(error, BlockedError) else "failed"
            message = str(error) if error and not isinstance(error, StoppedError) else _STOPPED
            _record_end(warehouse, run_id, state, status, message)
            _show_to_readers(site, warehouse, run_id, has_new_marts="build" in state.finished)


def record_stop(site: Site, dagster_run_id: str, error: WardcastError | None = None) -> None:
    """End the run that a Dagster run began, if that ended where no step could record it."""
    with suppress(Exception), lock_site(site):
        with connect(site) as warehouse:
            run_id = warehouse.value(
                "select max(run_id) from {ledger}.run_starts where dagster_run_id = :id"
                " and run_id not in (select run_id from {ledger}.run_ends)",
                id=dagster_run_id,
            )
        if run_id:
            record_failure(site, run_id, error)


def _record_end(
    warehouse: Warehouse, run_id: int, state: RunState, status: str, message: str | None
) -> None:
    counts = state.counts()
    if "build" in state.finished and "check" not in state.finished:
        (profile,) = warehouse.execute("select as_of, census from {marts}.run_profile")
        counts |= profile
    absent = state.result(Checked).absent if "check" in state.finished else {}
    recorded = {name: counts[name] for name in _RECORDED if name in counts}
    end_run(
        warehouse, run_id, status=status, message=message, faults=faults_as_text(absent), **recorded
    )


def _show_to_readers(site: Site, warehouse: Warehouse, run_id: int, has_new_marts: bool) -> None:
    refresh_reader_file(site, warehouse, with_marts=has_new_marts)
    write_morning_report(site)
    write_data_docs(site, warehouse, run_id)
