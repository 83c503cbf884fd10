"""Reaching a PostgreSQL server, for the job and for readers alike."""

import os
import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from orchestration.errors import ConfigurationError, PassingFaultError, connection_cause
from orchestration.settings.warehouse import PASSWORD_VARIABLE
from orchestration.site import Site


def server_address(site: Site) -> dict[str, Any]:
    if site.engine == "trino":
        from orchestration.warehouse.trino.cluster import cluster_address

        return cluster_address(site)
    url = (site.settings.warehouse.url or "").replace("postgresql+psycopg:", "postgresql:", 1)
    try:
        address = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        raise ConfigurationError(
            "warehouse.url cannot be read. Use postgresql://USER@HOST:PORT/DATABASE."
        ) from None
    # A / in a password ends the host, and leaves the @ in what passes for the database's name.
    if {"password", "sslpassword"} & address.keys() or re.match(r"\w+://[^/@]*:[^/@]*/[^?]*@", url):
        raise ConfigurationError(
            f"The warehouse URL holds a password. Take it out, and set {PASSWORD_VARIABLE} instead."
        )
    return address


def connect_to_server(site: Site) -> psycopg.Connection[Any]:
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
        raise PassingFaultError(
            f"PostgreSQL cannot be reached: {cause}. Check that the server is up, and check "
            f"warehouse.url in wardcast.toml and the password in {PASSWORD_VARIABLE}."
        ) from None
    # Bulk reads parse the server's text, which these settings shape.
    connection.execute("set timezone = 'UTC'; set datestyle = 'ISO'; set extra_float_digits = 3")
    return connection
