"""The bed forecast and monitoring, which a run publishes with its scores but can do without."""

from collections.abc import Callable, Iterable
from datetime import datetime

from threadpoolctl import threadpool_limits

from orchestration.core.errors import TransientError
from orchestration.core.failures import DEBUG_VARIABLE, explained
from orchestration.core.site import Site
from orchestration.ledger.rows import discard_unpublished
from orchestration.steps.forecasting import forecast
from orchestration.steps.monitoring import monitor
from orchestration.steps.monitoring.verdicts import record_no_verdicts
from orchestration.steps.state import Checked, Say, step
from orchestration.warehouse import Warehouse


def analyse(site: Site, run_id: int, say: Say) -> None:
    with step(site, run_id, "analyse") as (warehouse, state):
        say("Forecasting beds and monitoring the models")
        _record_analyses(site, warehouse, run_id, state.result(Checked).as_of)
        state.finish()


def _record_analyses(site: Site, warehouse: Warehouse, run_id: int, as_of: datetime) -> None:
    def attempt(
        name: str,
        tables: Iterable[str],
        record: Callable[[Site, Warehouse, int, datetime], None],
        record_failure: Callable[[Warehouse, int, str], None],
    ) -> None:
        discard_unpublished(warehouse, tables)
        try:
            with warehouse.transaction(), threadpool_limits(1):
                record(site, warehouse, run_id, as_of)
        except Exception as error:
            # Without the warehouse nothing can publish, so that is for the step's retry.
            if isinstance(explained(error, name), TransientError):
                raise
            # The error's own text may quote a patient's row.
            reason = (
                f"{name} failed ({type(error).__name__}). The scores are not affected. "
                f"Run again with {DEBUG_VARIABLE}=1 to see the whole error."
            )
            record_failure(warehouse, run_id, reason)

    attempt("The bed forecast", forecast.TABLES, forecast.record_forecast, forecast.record_failure)
    attempt("Monitoring", monitor.TABLES, monitor.record_monitoring, record_no_verdicts)
