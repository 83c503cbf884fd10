"""Keeping a person's query to `reporting` and `marts`, by the engine's own parse of it.

A read-only session is not enough. A DuckDB query can hold a COPY, and on PostgreSQL the job's
account may be a superuser, whose SET ROLE any query can undo.
"""

from orchestration.core.errors import QueryError
from orchestration.core.site import Site

ONLY_READS = "Give one query that only reads, such as a SELECT."
_LISTINGS = ("schemata", "tables", "views", "columns")


def _schemas(site: Site) -> list[str]:
    return [site.settings.warehouse.schema_prefix + name for name in ("reporting", "marts")]


def check_relation(site: Site, schema: str, name: str) -> None:
    if schema not in _schemas(site) and not (schema == "information_schema" and name in _LISTINGS):
        raise refusal(site, f"read {schema}.{name}" if schema else f"read {name}")


def refusal(site: Site, action: str) -> QueryError:
    return QueryError(
        f"A query here cannot {action}. It can only read {' and '.join(_schemas(site))}, whose "
        "tables are listed in information_schema.tables."
    )
