"""A check's result, as `reporting.quality_results` shows it."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import pyarrow as pa

from orchestration.warehouse import Warehouse
from scoring.feeds.checks import Category, Severity

if TYPE_CHECKING:
    from orchestration.transform.dbt import NodeResult


@dataclass(frozen=True)
class CheckResult:
    check_name: str
    subject: str
    severity: Severity
    passed: bool
    observed: float | None
    message: str
    category: Category = "conformance"
    since: datetime | None = None
    finding: str | None = None

    @property
    def blocks(self) -> bool:
        return self.severity == "block" and not self.passed


def dbt_test_result(test: "NodeResult") -> CheckResult:
    passed = test.status == "pass"
    message = (
        "No row fails this dbt test."
        if passed
        else f"{test.failures:,} rows fail the dbt test {test.name}. Run again with "
        "--full-refresh, and report it as a fault in wardcast if that does not clear it."
    )
    severity: Severity = "warn" if test.status == "warn" else "block"
    return CheckResult(test.name, test.tested_model, severity, passed, test.failures, message)


def record_results(
    warehouse: Warehouse, run_id: int, tool: str, results: list[CheckResult]
) -> None:
    rows = [{"run_id": run_id, "tool": tool, **asdict(result)} for result in results]
    with warehouse.transaction():
        # A retried step records its results once.
        warehouse.execute(
            "delete from {ledger}.quality_results where run_id = :run and tool = :tool",
            run=run_id,
            tool=tool,
        )
        if rows:
            warehouse.append("{ledger}.quality_results", pa.Table.from_pylist(rows))
