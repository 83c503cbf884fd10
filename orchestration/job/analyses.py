"""The bed forecast and monitoring, which a run publishes with its scores but can do without."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from threadpoolctl import threadpool_limits

from orchestration.errors import PassingFaultError
from orchestration.forecasting import forecast
from orchestration.job.failures import DEBUG_VARIABLE, explained
from orchestration.ledger.rows import discard_unpublished
from orchestration.monitoring import monitor
from orchestration.warehouse import Warehouse


@dataclass(frozen=True)
class Warnings:
    forecast: list[str]
    calibration: list[str]


def record_analyses(warehouse: Warehouse, run_id: int, as_of: datetime) -> Warnings:
    def attempt(
        name: str,
        tables: Iterable[str],
        record: Callable[[Warehouse, int, datetime], None],
        record_failure: Callable[[Warehouse, int, str], None],
    ) -> None:
        discard_unpublished(warehouse, tables)
        try:
            with warehouse.transaction(), threadpool_limits(1):
                record(warehouse, run_id, as_of)
        except Exception as error:
            # Without the warehouse nothing can publish, so that is for the step's retry.
            if isinstance(explained(error, name), PassingFaultError):
                raise
            # The error's own text may quote a patient's row.
            reason = (
                f"{name} failed ({type(error).__name__}). The scores are not affected. "
                f"Run again with {DEBUG_VARIABLE}=1 to see the whole error."
            )
            record_failure(warehouse, run_id, reason)

    attempt(
        "The bed forecast", forecast.TABLES, forecast.record_forecast, forecast.record_no_forecast
    )
    attempt("Monitoring", monitor.TABLES, monitor.record_monitoring, monitor.record_no_monitoring)

    def messages(query: str) -> list[str]:
        return sorted({row["message"] for row in warehouse.execute(query, run=run_id)})

    return Warnings(
        forecast=messages(
            "select reason as message from {ledger}.forecast_rows"
            " where run_id = :run and status = 'failed'"
        ),
        calibration=messages(
            "select message from {ledger}.calibration_rows"
            " where run_id = :run and state in ('miscalibrated', 'failed')"
        ),
    )
