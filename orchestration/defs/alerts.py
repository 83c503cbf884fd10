"""The sensors that raise wardcast's alerts."""

import time
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg

from orchestration.admin.alerts.record import Failure
from orchestration.admin.alerts.watching import watch
from orchestration.defs.names import Namespace


def failure_sensor(folder: Path, names: Namespace) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        name=names.name("run_failed"), default_status=dg.DefaultSensorStatus.RUNNING
    )
    def run_failed(context: dg.RunFailureSensorContext) -> None:
        """Raises the alert, also for a run that never reached the warehouse."""
        run = context.instance.get_run_record_by_id(context.dagster_run.run_id)
        if run and run.dagster_run.job_name == names.job:
            started_at, ended_at = (
                datetime.fromtimestamp(moment or time.time(), UTC).replace(tzinfo=None)
                for moment in (run.start_time, run.end_time)
            )
            message = f"Dagster's run {run.dagster_run.run_id} gives the cause."
            watch(folder, Failure(started_at=started_at, ended_at=ended_at, message=message))

    return run_failed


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
