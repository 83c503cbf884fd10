"""Reaching the input's database, for reading only, with its password kept out of every message."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa

from orchestration.core.errors import (
    ConfigurationError,
    InputError,
    TransientError,
    connection_cause,
)
from orchestration.core.settings.sections import IN_WAREHOUSE
from orchestration.core.site import Site
from orchestration.core.urls import refuse_password
from orchestration.warehouse import adapter_of

PASSWORD_VARIABLE = "WARDCAST_SOURCE_PASSWORD"
# OpenSSL's words, which libpq and Microsoft's ODBC driver both pass on.
_UNTRUSTED = re.compile("certificate verify failed")


def source_url(site: Site) -> sa.URL:
    """Parse input.path, and refuse it if it holds a password."""
    refuse_password(site.settings.input.path, "The input's URL", PASSWORD_VARIABLE)
    try:
        return sa.make_url(site.settings.input.path)
    except (sa.exc.ArgumentError, ValueError):
        raise ConfigurationError(
            "input.path cannot be read as a URL. Use DIALECT://USER@HOST:PORT/DATABASE."
        ) from None


@contextmanager
def reading_connection(site: Site) -> Iterator[sa.Connection]:
    engine = _engine(site)
    try:
        connection = engine.connect()
    except sa.exc.DBAPIError as error:
        cause = connection_cause(error.orig)
        if password := os.environ.get(PASSWORD_VARIABLE):
            cause = cause.replace(password, "…")
        if _UNTRUSTED.search(str(error.orig)):
            raise ConfigurationError(
                f"The input's database has a certificate that is not trusted here: {cause}. "
                "Install the certificate of its authority, and use the host name that it bears. "
                'See "Certificates" in docs/databases.md.'
            ) from None
        raise TransientError(
            f"The input's database cannot be reached: {cause}. Check that it is up, and check "
            f"input.path in wardcast.toml and the password in {PASSWORD_VARIABLE}."
        ) from None
    with connection:
        if engine.dialect.name == "postgresql":
            # Every table is then seen as it stood at one moment.
            connection.execution_options(
                isolation_level="REPEATABLE READ", postgresql_readonly=True
            )
            connection.exec_driver_sql("set local timezone = 'UTC'")
        yield connection


@contextmanager
def database_errors(
    table_name: str, to_check: str = "the account can select every row of it"
) -> Iterator[None]:
    """Replace a driver's error, whose message can quote a row, with one that gives its kind."""
    try:
        yield
    except sa.exc.SQLAlchemyError as error:
        kind = type(getattr(error, "orig", error)).__name__
        passing = getattr(error, "connection_invalidated", False)
        raise (TransientError if passing else InputError)(
            f"{table_name} cannot be read from the input's database ({kind}), so nothing was "
            f"loaded. Check that {to_check}, and run again."
        ) from None


def _engine(site: Site) -> sa.Engine:
    options: dict[str, Any] = {"poolclass": sa.NullPool, "hide_parameters": True}
    adapter = adapter_of(site)
    if site.settings.input.path.startswith(IN_WAREHOUSE) and adapter.sqlalchemy_url:
        return sa.create_engine(
            adapter.sqlalchemy_url, creator=lambda: adapter.open_driver(site), **options
        )
    url = source_url(site)
    if url.get_backend_name() == "sqlite":
        path = quote(str(site.folder / (url.database or "")))
        url = url.set(database=f"file:{path}", query={"mode": "ro", "uri": "true"})
        options["connect_args"] = {"check_same_thread": False}
    elif url.username:
        url = url.set(password=os.environ.get(PASSWORD_VARIABLE))
    try:
        if url.get_driver_name() == "psycopg":
            # Behind a pooler, a prepared statement would stay in a session that others then use.
            options["connect_args"] = {"prepare_threshold": None}
        return sa.create_engine(url, **options)
    except sa.exc.NoSuchModuleError:
        raise ConfigurationError(
            f"SQLAlchemy has no dialect {url.drivername}. Correct input.path, or install it."
        ) from None
    except ImportError as error:
        cure = (
            "Install wardcast[sqlserver], unixODBC and Microsoft's ODBC driver"
            if url.get_backend_name() == "mssql"
            else "Install it"
        )
        raise ConfigurationError(
            f"The driver for {url.drivername} cannot be loaded: {error}. {cure}."
        ) from None
