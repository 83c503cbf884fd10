"""What starts the job under `wardcast serve`: the clock, and an extract that has arrived."""

import hashlib
import json
import time
from datetime import UTC, datetime

import dagster as dg

from orchestration.admin.alerts.record import Failure
from orchestration.admin.alerts.watching import watch
from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.ingest.files import InputFile, is_whole, list_input
from orchestration.ingest.tables import tables_of

JOB_NAME = "daily"
_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]
# A run whose process dies is started once more. One that fails or is blocked is not.
_RESTART_ONCE = {
    "dagster/max_retries": "1",
    "dagster/retry_strategy": "ALL_STEPS",
    "dagster/retry_on_asset_or_op_failure": "false",
}


def schedules(site: Site) -> list[dg.ScheduleDefinition]:
    return [daily_schedule(site)]


def sensors(site: Site) -> list[dg.SensorDefinition]:
    return [extract_sensor(site), failure_sensor(site)]


def daily_schedule(site: Site) -> dg.ScheduleDefinition:
    at = site.settings.schedule.at
    cron: str | list[str] = f"{at.minute} {at.hour} * * *"
    if at.hour in (23, 0):
        # Dagster's shortcut for a daily schedule fails where the clocks change at midnight. Its
        # general iterator is right, and is used for part of a month.
        cron = [f"{at.minute} {at.hour} {days} * *" for days in ("1-15", "16-31")]
    return dg.ScheduleDefinition(
        name="every_day",
        job_name=JOB_NAME,
        cron_schedule=cron,
        execution_timezone=site.settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        tags=_RESTART_ONCE,
    )


def failure_sensor(site: Site) -> dg.SensorDefinition:
    @dg.run_failure_sensor(default_status=dg.DefaultSensorStatus.RUNNING)
    def run_failed(context: dg.RunFailureSensorContext) -> None:
        """Raises the alert, also for a run that never reached the warehouse."""
        run = context.instance.get_run_record_by_id(context.dagster_run.run_id)
        if run and run.dagster_run.job_name == JOB_NAME:
            started_at, ended_at = (
                datetime.fromtimestamp(moment or time.time(), UTC).replace(tzinfo=None)
                for moment in (run.start_time, run.end_time)
            )
            message = f"Dagster's run {run.dagster_run.run_id} gives the cause."
            watch(site.folder, Failure(started_at=started_at, ended_at=ended_at, message=message))

    return run_failed


def extract_sensor(site: Site) -> dg.SensorDefinition:
    settle_seconds = site.settings.schedule.settle_seconds

    @dg.sensor(
        job_name=JOB_NAME,
        minimum_interval_seconds=min(30, max(settle_seconds, 1)),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def extract_arrived(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Runs the job once new files have stopped changing and the extract is whole."""
        if site.settings.input.is_database:
            return dg.SkipReason("The input is a database, which the schedule reads.")
        try:
            files = list_input(site)
        except WardcastError as error:
            return dg.SkipReason(str(error))
        # Copying can keep a file's times, so the sensor times the quiet by its own clock.
        seen = json.loads(context.cursor or "{}")
        signatures, ran = _signatures(files), seen.get("ran", {})
        if signatures != seen.get("signatures"):
            seen |= {"signatures": signatures, "since": time.time()}
            context.update_cursor(json.dumps(seen))
            return dg.SkipReason("The input has just changed, and may still be arriving.")
        required = [table for table in tables_of(site) if table.must_exist]
        unchanged = [
            table for table in required if signatures.get(table.name) == ran.get(table.name)
        ]
        # A day may pass without an admission, but not without an observation. So a run does not
        # wait for admissions, and another follows if they come after all.
        caught_up = set(seen.get("behind", ())) - {table.name for table in unchanged}
        awaited = [
            table.name
            for table in required
            if table.name not in signatures
            or (table.holds_observations and table in unchanged and not caught_up)
        ]
        if awaited:
            return dg.SkipReason(f"Waiting for new {' and '.join(awaited)}.")
        if time.time() - seen["since"] < settle_seconds:
            return dg.SkipReason("Waiting for the input to settle.")
        if context.instance.get_run_records(
            dg.RunsFilter(job_name=JOB_NAME, statuses=_UNFINISHED), limit=1
        ):
            return dg.SkipReason("Waiting for the run in progress.")
        fresh = [file for file in files if file.ctime_ns > seen.get("newest", 0)]
        if cut := [file.name for file in fresh if not is_whole(site, file)]:
            return dg.SkipReason(f"{cut[0]} has not arrived whole.")
        newest = max(file.ctime_ns for file in files)
        behind = [table.name for table in unchanged if not table.holds_observations]
        context.update_cursor(
            json.dumps(seen | {"ran": signatures, "newest": newest, "behind": behind})
        )
        return dg.RunRequest(tags=_RESTART_ONCE)

    return extract_arrived


def _signatures(files: list[InputFile]) -> dict[str, str]:
    """For each table, a value that changes when any of its files does."""
    listings: dict[str, str] = {}
    for file in files:
        entry = f"{file.name} {file.size} {file.mtime_ns}\n"
        listings[file.table.name] = listings.get(file.table.name, "") + entry
    return {table: hashlib.sha256(text.encode()).hexdigest() for table, text in listings.items()}
