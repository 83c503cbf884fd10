"""The SQL that gives a PostgreSQL site its three roles."""

import re
from pathlib import Path

import jinja2

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.warehouse.base import SCHEMAS
from orchestration.warehouse.postgres.server import server_address

# Names stand inside quotes of three kinds, and PostgreSQL would cut a longer one short.
_NAME = re.compile(r"[\w.@ -]+")
_NAME_BYTES = 63


def roles_sql(site: Site, analysts: str | None = None, dashboards: str | None = None) -> str:
    if site.engine != "postgres":
        raise ConfigurationError(
            "These roles are for PostgreSQL, and this site's warehouse is not. See docs/access.md."
        )
    address = server_address(site)
    if not {"user", "dbname"} <= address.keys():
        raise ConfigurationError(
            "warehouse.url must name the job's account and the database. "
            "Use postgresql://USER@HOST:PORT/DATABASE."
        )
    database, prefix = address["dbname"], site.settings.warehouse.schema_prefix
    # Roles belong to the whole server, and one site's readers must not be another's.
    roles = {
        "job": address["user"],
        "analysts": analysts or f"{database}_{prefix}analysts",
        "dashboards": dashboards or f"{database}_{prefix}dashboards",
    }
    for name in (database, *roles.values()):
        if not _NAME.fullmatch(name) or len(name.encode()) > _NAME_BYTES:
            raise ConfigurationError(
                f"The name {name!r} cannot be used. Keep to {_NAME_BYTES} letters, digits, spaces "
                "and _ . @ -, in warehouse.url, --analysts and --dashboards."
            )
    if len(set(roles.values())) < len(roles):
        raise ConfigurationError("The job, analysts and dashboards need a different name each.")
    text = Path(__file__).with_name("roles.sql.jinja").read_text(encoding="utf-8")
    return jinja2.Template(text, trim_blocks=True).render(
        roles, database=database, prefix=prefix, schemas=[prefix + name for name in SCHEMAS]
    )
