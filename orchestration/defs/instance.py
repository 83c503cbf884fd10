"""Dagster's own settings and state for a site."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dagster as dg
from filelock import FileLock, Timeout
from sqlalchemy.engine import make_url
from sqlalchemy.exc import ArgumentError

from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.core.urls import refuse_password
from orchestration.defs.names import QUEUE_TAG

URL_VARIABLE = "WARDCAST_DAGSTER_URL"
PASSWORD_VARIABLE = "WARDCAST_DAGSTER_PASSWORD"
_SETTINGS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Daily runs wait their turn, and so do fits, but a long fit does not hold up the daily job.
    "concurrency": {
        "runs": {
            "tag_concurrency_limits": [
                {"key": QUEUE_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}
            ]
        }
    },
    # A run that hangs must not hold that turn for ever.
    "run_monitoring": {"enabled": True, "max_runtime_seconds": 12 * 3600},
    "run_launcher": {"module": "orchestration.defs.launcher", "class": "StandbyLauncher"},
    "run_retries": {"enabled": True},
}


def open_instance(home: Path) -> dg.DagsterInstance:
    """Writes dagster.yaml, and creates Dagster's tables if there are none."""
    file, text = home / "dagster.yaml", json.dumps(_SETTINGS | _storage(home), indent=2)
    # The daemon and the web server may be starting side by side.
    if not file.exists() or file.read_text(encoding="utf-8") != text:
        file.write_text(text, encoding="utf-8")
    if not os.environ.get(URL_VARIABLE):
        return dg.DagsterInstance.from_config(str(home))
    from dagster_postgres.utils import DagsterPostgresException

    try:
        return dg.DagsterInstance.from_config(str(home))
    except DagsterPostgresException:
        raise WardcastError(
            "Dagster's database cannot be reached. Check that the server is up, and check "
            f"{URL_VARIABLE} and {PASSWORD_VARIABLE}."
        ) from None


def fail_abandoned_runs(instance: dg.DagsterInstance) -> None:
    """Dagster would queue new runs behind one that died with its machine."""
    for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        with suppress(Timeout), process_lock(instance, run.run_id):
            instance.report_run_failed(run, "The run's process had gone when Dagster started.")


@contextmanager
def process_lock(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Held by a run's process while it lives."""
    path = Path(instance.root_directory, f"{run_id}.lock")
    with FileLock(path, timeout=0):
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def _storage(home: Path) -> dict[str, Any]:
    if not (text := os.environ.get(URL_VARIABLE)):
        kind = {"module": "orchestration.defs.event_log", "class": "PooledEventLog"}
        # Dagster's own place for these files.
        folder = home.resolve() / "history" / "runs"
        return {"event_log_storage": kind | {"config": {"base_dir": str(folder)}}}
    refuse_password(text, URL_VARIABLE, PASSWORD_VARIABLE)
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if not (url and url.drivername == "postgresql" and url.username and url.host and url.database):
        raise ConfigurationError(
            f"{URL_VARIABLE} cannot be read. Use postgresql://USER@HOST:PORT/DATABASE."
        )
    if not find_spec("dagster_postgres"):
        raise ConfigurationError(f"{URL_VARIABLE} needs wardcast's `deploy` extra. Install that.")
    database = {
        # Dagster's NOTIFY statement fails under psycopg 3, which is SQLAlchemy's default.
        "scheme": "postgresql+psycopg2",
        "username": url.username,
        "password": {"env": PASSWORD_VARIABLE} if os.environ.get(PASSWORD_VARIABLE) else "",
        "hostname": url.host,
        "port": url.port or 5432,
        "db_name": url.database,
        "params": {"connect_timeout": "10", **url.query},
    }
    return {"storage": {"postgres": {"postgres_db": database}}}
