"""How Superset reaches a site's `reporting` schema."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy import create_engine
from sqlalchemy.engine import URL, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from orchestration.core.errors import (
    ConfigurationError,
    NothingYetError,
    WardcastError,
    connection_cause,
)
from orchestration.core.settings.sections import PASSWORD_VARIABLE as JOB_PASSWORD_VARIABLE
from orchestration.core.site import Site
from orchestration.core.urls import refuse_password
from orchestration.warehouse.base import with_schemas

PASSWORD_VARIABLE = "WARDCAST_DASHBOARDS_PASSWORD"
# Superset asks for the password when it imports a URL that holds this in its place.
_MASK = "X" * 10
# The time limit keeps a dashboard's locks from holding up a run that replaces the views.
_SESSION = "-c default_transaction_read_only=on -c statement_timeout=60s -c jit=off"
_UNREADABLE = (
    "The dashboards cannot read the warehouse: {}. Check the server, the account's password, and "
    "its right to read the reporting views."
)


@dataclass(frozen=True)
class Database:
    url: str
    connect_args: dict[str, Any]
    password: str | None = field(default=None, repr=False)


def database_of(site: Site, own_url: str | None) -> Database:
    """Return Superset's connection, as the account in `own_url` or else as the job's."""
    url = own_url or site.settings.warehouse.url
    if url is None:
        return _published_file(site)
    variable = PASSWORD_VARIABLE if own_url else JOB_PASSWORD_VARIABLE
    if site.engine == "trino":
        return _trino(url, variable)
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() != "postgresql":
        raise ConfigurationError(
            "The dashboards' database URL cannot be read. Use postgresql://USER@HOST:PORT/DATABASE."
        )
    refuse_password(url, "The database URL", variable)
    password = os.environ.get(variable)
    address = address.set(drivername="postgresql+psycopg2", password=_MASK if password else None)
    return Database(
        address.render_as_string(hide_password=False),
        {"options": _SESSION, "connect_timeout": 10, "application_name": "wardcast dashboards"},
        password,
    )


def require_readable(site: Site, database: Database) -> None:
    """Test the connection, to give one clear message in place of an error on every chart."""
    if database.url.startswith("duckdb:"):
        if not Path(database.url.removeprefix("duckdb:///")).exists():
            raise NothingYetError
        return
    if site.engine == "trino":
        _require_readable_cluster(site, database)
        return
    url = database.url.replace("+psycopg2", "", 1)
    try:
        with psycopg.connect(url, password=database.password, **database.connect_args) as session:
            session.execute(with_schemas("select from {reporting}.data_status", site))
    except psycopg.errors.UndefinedTable:
        raise NothingYetError from None
    except psycopg.Error as error:
        raise WardcastError(_UNREADABLE.format(connection_cause(error))) from None


def _trino(url: str, password_variable: str) -> Database:
    from orchestration.warehouse.trino.cluster import read_address

    found = read_address(url, "The database URL", password_variable)
    password = os.environ.get(password_variable)
    account = found["user"], _MASK if password else None
    address = URL.create("trino", *account, found["host"], found["port"], found["database"])
    return Database(
        address.render_as_string(hide_password=False),
        {
            "http_scheme": found["http_scheme"],
            "verify": found["cert"],
            "timezone": "UTC",
            # Trino plans a view again at each use, which takes the meeting's past its usual 150.
            "session_properties": {"query_max_stage_count": "300"},
        },
        password,
    )


def _require_readable_cluster(site: Site, database: Database) -> None:
    from trino.exceptions import HttpError

    url = make_url(database.url).set(password=database.password)
    try:
        with create_engine(url, connect_args=database.connect_args).connect() as session:
            session.exec_driver_sql(with_schemas("select 1 from {reporting}.data_status", site))
    except (DBAPIError, HttpError) as error:
        cause = getattr(getattr(error, "orig", None), "error_name", None) or "no answer"
        if cause in ("SCHEMA_NOT_FOUND", "TABLE_NOT_FOUND"):
            raise NothingYetError from None
        raise WardcastError(_UNREADABLE.format(cause)) from None


def _published_file(site: Site) -> Database:
    if "?" in str(site.folder):
        raise ConfigurationError("Superset cannot open a path with a ? in it. Rename the folder.")
    # Only another Superset uses these arguments: superset_config.py opens the file in its own way.
    return Database(f"duckdb:///{site.published_file}", {"read_only": True})
