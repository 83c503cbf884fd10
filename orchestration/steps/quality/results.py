"""The results of checks, and their record in the ledger."""

from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Literal

import pyarrow as pa

from orchestration.core.errors import BlockedError
from orchestration.ledger.check_failures import failures_by_cause
from orchestration.warehouse import Warehouse
from scoring.feeds.checks import Category, Severity


@dataclass(frozen=True)
class CheckResult:
    tool: Literal["dbt", "great_expectations", "wardcast"]
    check_name: str
    subject: str
    severity: Severity
    passed: bool
    observed: float | None
    message: str
    category: Category = "conformance"
    unit: str = "rows"
    lowest: float | None = None
    highest: float | None = 0
    since: datetime | None = None
    finding: str | None = None
    summary: str | None = None
    """One message for all the failures that share this one's cause."""


def record_verdict(warehouse: Warehouse, run_id: int, results: list[CheckResult]) -> None:
    """Store one step's results, and raise BlockedError if any of them blocks."""
    rows = [{"run_id": run_id, **asdict(result)} for result in results]
    # A repeated step replaces its results. A new build also outdates those of the check step.
    outdated = "true" if all(result.tool == "dbt" for result in results) else "tool != 'dbt'"
    with warehouse.transaction():
        warehouse.execute(
            f"delete from {{ledger}}.quality_results where run_id = :run and {outdated}", run=run_id
        )
        if rows:
            warehouse.append("{ledger}.quality_results", pa.Table.from_pylist(rows))
    if blocking := failures_by_cause(row for row in rows if row["severity"] == "block"):
        raise BlockedError("The run was blocked. " + " ".join(blocking))


def read_results(warehouse: Warehouse, run_id: int) -> list[CheckResult]:
    rows = warehouse.execute(
        f"select {', '.join(field.name for field in fields(CheckResult))}"
        " from {ledger}.quality_results where run_id = :run order by check_name, subject, message",
        run=run_id,
    )
    return [CheckResult(**row) for row in rows]
