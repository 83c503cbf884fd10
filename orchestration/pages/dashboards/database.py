"""How Superset reaches a site's `reporting` schema."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy.engine import make_url
from sqlalchemy.exc import ArgumentError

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


@dataclass(frozen=True)
class Database:
    url: str
    connect_args: dict[str, Any]
    password: str | None = field(default=None, repr=False)


def database_of(site: Site, own_url: str | None) -> Database:
    """Return Superset's connection, as the account in `own_url` or else as the job's."""
    if site.engine == "trino":
        raise ConfigurationError(
            "The Superset dashboards read DuckDB and PostgreSQL, and not Trino. Use the morning "
            "report, or point your own BI tool at the reporting schema."
        )
    url = own_url or site.settings.warehouse.url
    if url is None:
        return _published_file(site)
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() != "postgresql":
        raise ConfigurationError(
            "The dashboards' database URL cannot be read. Use postgresql://USER@HOST:PORT/DATABASE."
        )
    variable = PASSWORD_VARIABLE if own_url else JOB_PASSWORD_VARIABLE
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
    url = database.url.replace("+psycopg2", "", 1)
    try:
        with psycopg.connect(url, password=database.password, **database.connect_args) as session:
            session.execute(with_schemas("select from {reporting}.data_status", site))
    except psycopg.errors.UndefinedTable:
        raise NothingYetError from None
    except psycopg.Error as error:
        cause = connection_cause(error)
        raise WardcastError(
            f"The dashboards cannot read the warehouse: {cause}. Check the server, the account's "
            "password, and its right to read the reporting views."
        ) from None


def _published_file(site: Site) -> Database:
    if "?" in str(site.folder):
        raise ConfigurationError("Superset cannot open a path with a ? in it. Rename the folder.")
    # Only another Superset uses these arguments: superset_config.py opens the file in its own way.
    return Database(f"duckdb:///{site.published_file}", {"read_only": True})
