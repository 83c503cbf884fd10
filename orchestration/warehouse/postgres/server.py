"""Reaching a PostgreSQL server, for the job and for readers alike."""

import os
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from orchestration.core.errors import ConfigurationError, TransientError, connection_cause
from orchestration.core.settings.sections import PASSWORD_VARIABLE
from orchestration.core.site import Site
from orchestration.core.urls import refuse_password

_POOLER_PROBES = 5


def server_address(site: Site) -> dict[str, Any]:
    url = (site.settings.warehouse.url or "").replace("postgresql+psycopg:", "postgresql:", 1)
    refuse_password(url, "The warehouse URL", PASSWORD_VARIABLE)
    try:
        return conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        raise ConfigurationError(
            "warehouse.url cannot be read. Use postgresql://USER@HOST:PORT/DATABASE."
        ) from None


def connect_to_server(site: Site) -> psycopg.Connection[Any]:
    connection = _connect(site)
    try:
        if _shares_its_session(site, connection):
            raise ConfigurationError(
                "warehouse.url leads to a connection pooler, such as PgBouncer, in transaction or "
                "statement mode. wardcast's lock, settings and temporary tables need a session of "
                "their own. Give the address of PostgreSQL itself, or of a pool in session mode."
            )
    except BaseException:
        connection.close()
        raise
    return connection


def _shares_its_session(site: Site, connection: psycopg.Connection[Any]) -> bool:
    """Whether a pooler moves this client between server processes, or lends its process out."""
    # A pooler greets its clients with a process id of its own making.
    if _server_process(connection) == connection.info.backend_pid:
        return False
    own, others = set(), set()
    with _connect(site) as other:
        for _ in range(_POOLER_PROBES):
            # Twice, or a pool that takes two processes in turn would give each client the same one.
            own |= {_server_process(connection), _server_process(connection)}
            others.add(_server_process(other))
    return len(own) > 1 or not own.isdisjoint(others)


def _server_process(connection: psycopg.Connection[Any]) -> int:
    return next(connection.execute("select pg_backend_pid()", prepare=False))[0]


def _connect(site: Site) -> psycopg.Connection[Any]:
    options = {"connect_timeout": 10, "application_name": "wardcast", **server_address(site)}
    try:
        connection = psycopg.connect(
            autocommit=True,
            client_encoding="utf8",
            password=os.environ.get(PASSWORD_VARIABLE),
            **options,
        )
    except psycopg.OperationalError as error:
        cause = connection_cause(error)
        raise TransientError(
            f"PostgreSQL cannot be reached: {cause}. Check that the server is up, and check "
            f"warehouse.url in wardcast.toml and the password in {PASSWORD_VARIABLE}."
        ) from None
    # Bulk reads parse the server's text, which these settings shape.
    connection.execute("set timezone = 'UTC'; set datestyle = 'ISO'; set extra_float_digits = 3")
    return connection
