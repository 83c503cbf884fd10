"""The start of a run, and its first step: new input into the raw tables."""

from orchestration.core.site import Site
from orchestration.ingest.load import load_input
from orchestration.ingest.withdrawal_list import apply_withdrawals, save_withdrawals
from orchestration.ledger import runs
from orchestration.ledger.schema import migrate
from orchestration.steps.erasures import finish_erasures
from orchestration.steps.plan import run_timing
from orchestration.steps.quality.data_docs import mark_outdated
from orchestration.steps.state import Loaded, Say, step
from orchestration.warehouse import connect


def start(site: Site, request: runs.Request, dagster_run_id: str | None = None) -> int:
    """Record a new run, and return its id. Call this and each step with the site's lock."""
    with connect(site) as warehouse:
        migrate(site, warehouse)
        # A wrong as-of time is a slip in the command, and no run to warn readers of.
        run_timing(site, warehouse, request.as_of)
        return runs.start_run(warehouse, request, dagster_run_id)


def load(site: Site, run_id: int, say: Say) -> list[str]:
    """Returns notes on the files that were not read."""
    with step(site, run_id, "load") as (warehouse, state):
        mark_outdated(site)
        finish_erasures(site, warehouse, say)
        apply_withdrawals(site, warehouse)
        loaded = load_input(site, warehouse, run_id, say)
        save_withdrawals(site, warehouse)
        # A load can show that stored rows are a forgotten patient's.
        finish_erasures(site, warehouse, say, only_new=True)
        state.finish(
            Loaded(
                files_loaded=loaded.new_files,
                rows_read=loaded.rows_read,
                rows_stored=loaded.rows_stored,
                absent_tables=loaded.absent_tables,
            )
        )
        return loaded.notes()
