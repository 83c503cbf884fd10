"""Reaching a Trino cluster, for the job, its scoring workers and readers alike."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import trino

from orchestration.core.errors import ConfigurationError, TransientError
from orchestration.core.settings.sections import PASSWORD_VARIABLE
from orchestration.core.site import Site
from orchestration.core.urls import refuse_password

# The client would announce each transaction on the terminal.
logging.getLogger("trino").setLevel(logging.WARNING)
_FORM = "Use trino+https://USER@HOST:PORT/CATALOG, or trino:// for a cluster without TLS."


def cluster_address(site: Site) -> dict[str, Any]:
    return read_address(site.settings.warehouse.url or "", "warehouse.url", PASSWORD_VARIABLE)


def read_address(text: str, setting: str, password_variable: str) -> dict[str, Any]:
    """Return the address under the keys of a dbt profile, without the password."""
    refuse_password(text, setting, password_variable)
    url = urlsplit(text)
    is_secure, options = url.scheme == "trino+https", dict(parse_qsl(url.query))
    try:
        port = url.port or (443 if is_secure else 8080)
    except ValueError:
        raise ConfigurationError(f"{setting} has a wrong port. {_FORM}") from None
    if not (url.username and url.hostname and url.path[1:].isidentifier()):
        raise ConfigurationError(f"{setting} lacks a user, a host or a catalogue. {_FORM}")
    if options.keys() - {"cert"}:
        raise ConfigurationError("The only option of a Trino URL is ?cert=, a certificate's path.")
    if os.environ.get(password_variable) and not is_secure:
        raise ConfigurationError(f"Trino takes {password_variable} only over TLS. {_FORM}")
    return {
        "host": url.hostname,
        "port": port,
        "user": unquote(url.username),
        "database": url.path[1:],
        "http_scheme": "https" if is_secure else "http",
        "cert": options.get("cert", True),
    }


def connect_to_cluster(
    site: Site, schema: str, source: str = "wardcast", **options: Any
) -> trino.dbapi.Connection:
    """Connect, with `schema` as the default for names that have none."""
    address, password = cluster_address(site), os.environ.get(PASSWORD_VARIABLE)
    return trino.dbapi.connect(
        catalog=address.pop("database"),
        verify=address.pop("cert"),
        schema=site.settings.warehouse.schema_prefix + schema,
        auth=trino.auth.BasicAuthentication(address["user"], password) if password else None,
        source=source,
        timezone="UTC",
        **address,
        **options,
    )


@contextmanager
def connection_errors() -> Iterator[None]:
    try:
        yield
    except (trino.exceptions.TrinoConnectionError, trino.exceptions.HttpError) as error:
        raise TransientError(
            f"Trino cannot be reached ({type(error).__name__}). Check that it is up, and check "
            f"warehouse.url in wardcast.toml and the password in {PASSWORD_VARIABLE}."
        ) from None
