"""The sensors that raise wardcast's alerts."""

import time
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg

from orchestration.admin.alerts.record import Failure
from orchestration.admin.alerts.watching import watch
from orchestration.core.errors import OvertakenError
from orchestration.core.site import Site
from orchestration.defs.names import Namespace
from orchestration.defs.resource import error_of
from orchestration.steps.publish import record_stop


def failure_sensor(folder: Path, names: Namespace) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        name=names.name("run_failed"), default_status=dg.DefaultSensorStatus.RUNNING
    )
    def run_failed(context: dg.RunFailureSensorContext) -> None:
        """Raises the alert, also for a run that never reached the warehouse."""
        run = context.instance.get_run_record_by_id(context.dagster_run.run_id)
        # A run that gave way to a newer one leaves nothing undone.
        is_overtaken = any(
            isinstance(error_of(event), OvertakenError)
            for event in context.get_step_failure_events()
        )
        if run and run.dagster_run.job_name == names.job and not is_overtaken:
            started_at, ended_at = (
                datetime.fromtimestamp(moment or time.time(), UTC).replace(tzinfo=None)
                for moment in (run.start_time, run.end_time)
            )
            message = f"Dagster's run {run.dagster_run.run_id} gives the cause."
            watch(folder, Failure(started_at=started_at, ended_at=ended_at, message=message))

    return run_failed


def cancellation_sensor(folder: Path, names: Namespace) -> dg.SensorDefinition:
    @dg.run_status_sensor(
        run_status=dg.DagsterRunStatus.CANCELED,
        name=names.name("run_cancelled"),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def run_cancelled(context: dg.RunStatusSensorContext) -> None:
        """Tells readers of a run that was terminated between its steps."""
        if context.dagster_run.job_name == names.job:
            record_stop(Site.open(folder), context.dagster_run.run_id)

    return run_cancelled


def health_sensor(folder: Path, names: Namespace) -> dg.SensorDefinition:
    @dg.sensor(
        name=names.name("site_health"),
        minimum_interval_seconds=60,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def site_health() -> dg.SkipReason:
        """Alerts on a missed deadline, withheld scores and the site's other problems."""
        return dg.SkipReason(
            "Nothing is waiting to be sent." if watch(folder) else "Alerts failed."
        )

    return site_health
