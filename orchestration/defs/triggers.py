"""What starts the daily job: the clock, files that have arrived, or a hospital's own assets."""

import datetime
import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress

import dagster as dg

from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.defs.names import Namespace
from orchestration.ingest.file_names import stem_and_suffix
from orchestration.ingest.files import data_files
from orchestration.ingest.input_file import InputFile, is_cut_short
from orchestration.ingest.sources import source_of
from orchestration.ingest.tables import tables_of

# A run whose process dies is started once more. One that fails or is blocked is not.
_RESTART_ONCE = {
    "dagster/max_retries": "1",
    "dagster/retry_strategy": "ALL_STEPS",
    "dagster/retry_on_asset_or_op_failure": "false",
}


def daily_schedule(site: Site, names: Namespace) -> dg.ScheduleDefinition:
    times = site.settings.schedule.times
    return dg.ScheduleDefinition(
        name=names.name("every_day"),
        job_name=names.job,
        cron_schedule=_cron(times),
        # Frequent runs would pile up behind a slow one. A lone daily run waits for its turn.
        should_execute=lambda tick: len(times) == 1 or not names.has_unfinished_run(tick.instance),
        execution_timezone=site.settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        tags=_RESTART_ONCE,
    )


def _cron(times: Sequence[datetime.time]) -> str | list[str]:
    crons = []
    for minute in sorted({each.minute for each in times}):
        hours = [each.hour for each in times if each.minute == minute]
        # A wildcard also runs in both of the hours that the clocks repeat.
        listed = "*" if len(hours) == 24 else ",".join(map(str, hours))
        # Dagster's shortcut for a daily schedule fails where the clocks change at midnight. Its
        # general iterator is right, and is used for part of a month.
        days = ("1-15", "16-31") if hours in ([23], [0]) else ("*",)
        crons += [f"{minute} {listed} {each} * *" for each in days]
    return crons[0] if len(crons) == 1 else crons


def upstream_sensor(upstream: Sequence[dg.AssetKey], names: Namespace) -> dg.SensorDefinition:
    @dg.sensor(
        name=names.name("extract_materialised"),
        job_name=names.job,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def extract_materialised(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Runs the job once every upstream asset has been materialised since the last time."""
        events = {
            key.to_user_string(): context.instance.get_latest_materialization_event(key)
            for key in upstream
        }
        times = {name: event and event.timestamp for name, event in events.items()}
        ran = json.loads(context.cursor or "{}")
        if awaited := [name for name in times if times[name] == ran.get(name)]:
            return dg.SkipReason(f"Waiting for {' and '.join(awaited)}.")
        if names.has_unfinished_run(context.instance):
            return dg.SkipReason("Waiting for the run in progress.")
        context.update_cursor(json.dumps(times))
        return dg.RunRequest(tags=_RESTART_ONCE)

    return extract_materialised


def extract_sensor(site: Site, names: Namespace) -> dg.SensorDefinition:
    settle_seconds = site.settings.schedule.settle_seconds

    @dg.sensor(
        name=names.name("extract_arrived"),
        job_name=names.job,
        minimum_interval_seconds=min(30, max(settle_seconds, 1)),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def extract_arrived(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Runs the job once new files have stopped changing and the extract is whole."""
        if site.settings.input.is_database:
            return dg.SkipReason("The input is a database, which the schedule reads.")
        try:
            files = _files_by_name(site)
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
        if names.has_unfinished_run(context.instance):
            return dg.SkipReason("Waiting for the run in progress.")
        fresh = [file for file in files if file.ctime_ns > seen.get("newest", 0)]
        if cut := [file.name for file in fresh if is_cut_short(file)]:
            return dg.SkipReason(f"{cut[0]} has not arrived whole.")
        newest = max(file.ctime_ns for file in files)
        behind = [table.name for table in unchanged if not table.holds_observations]
        context.update_cursor(
            json.dumps(seen | {"ran": signatures, "newest": newest, "behind": behind})
        )
        return dg.RunRequest(tags=_RESTART_ONCE)

    return extract_arrived


def _files_by_name(site: Site) -> list[InputFile]:
    """List the input without parsing it, which for a large export would outlast a tick.

    Where only a file's content tells its table, its name is a hint. With no hint it may be any's.
    """
    tables, is_by_content, files = tables_of(site), source_of(site).table_by_content, []
    for name, path in data_files(site):
        stem = stem_and_suffix(name)[0]
        if is_by_content:
            possible = [table for table in tables if table.name.lower() in stem] or list(tables)
        else:
            possible = [table for table in tables if table.holds(name, stem)]
        with suppress(FileNotFoundError):
            files += [InputFile.at(path, name, table) for table in possible]
    return files


def _signatures(files: list[InputFile]) -> dict[str, str]:
    """For each table, a value that changes when any of its files does."""
    listings: dict[str, str] = {}
    for file in files:
        entry = f"{file.name} {file.size} {file.mtime_ns}\n"
        listings[file.table.name] = listings.get(file.table.name, "") + entry
    return {table: hashlib.sha256(text.encode()).hexdigest() for table, text in listings.items()}
