"""The check step: whether the data is fit to publish, and which feeds are at fault."""

from dataclasses import fields

from orchestration.core.errors import BlockedError
from orchestration.core.site import Site
from orchestration.ledger.runs import read_request
from orchestration.steps.plan import run_timing
from orchestration.steps.quality.checking import check_run
from orchestration.steps.quality.results import CheckResult, record_results
from orchestration.steps.state import Built, Checked, Loaded, Say, step
from orchestration.warehouse import Warehouse


def check(site: Site, run_id: int, say: Say) -> None:
    with step(site, run_id, "check") as (warehouse, state):
        say("Checking the data")
        timing = run_timing(site, warehouse, read_request(warehouse, run_id).as_of)
        checked = check_run(
            site,
            warehouse,
            run_id,
            timing.published,
            rebuilt=state.result(Built).rebuilds_everyone,
            absent_tables=state.result(Loaded).absent_tables,
            clock=timing.fresh_at,
        )
        record_verdict(warehouse, run_id, "great_expectations", checked.results)
        assert checked.profile.as_of, "a run with no as-of time is blocked"
        state.finish(
            Checked(
                as_of=checked.profile.as_of,
                census=checked.profile.census,
                absent=checked.absent,
                quality_rules=checked.rules,
            )
        )


def record_verdict(
    warehouse: Warehouse, run_id: int, tool: str, results: list[CheckResult]
) -> None:
    """Store one tool's results, and raise BlockedError if any of them blocks."""
    record_results(warehouse, run_id, tool, results)
    if blocking := [result.message for result in results if result.blocks]:
        raise BlockedError("The run was blocked. " + " ".join(blocking))


def stored_results(warehouse: Warehouse, run_id: int) -> list[CheckResult]:
    """The results of the check step, whether or not it passed."""
    rows = warehouse.execute(
        f"select {', '.join(field.name for field in fields(CheckResult))}"
        " from {ledger}.quality_results where run_id = :run and tool != 'dbt'"
        " order by check_name, subject, message",
        run=run_id,
    )
    return [CheckResult(**row) for row in rows]
