"""Keeping a person's query to `reporting` and `marts`, by the engine's own parse of it.

A read-only session is not enough. A DuckDB query can hold a COPY, and on PostgreSQL the job's
account may be a superuser, whose SET ROLE any query can undo.
"""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

from orchestration.core.errors import QueryError
from orchestration.core.site import Site

if TYPE_CHECKING:
    import duckdb
    import psycopg

ONLY_READS = "Give one query that only reads, such as a SELECT."
_LISTINGS = ("schemata", "tables", "views", "columns")
_DUCKDB_READS = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE")
_DUCKDB_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")
_POSTGRES_RELATIONS = """
    select nspname, relname from pg_class
    inner join pg_namespace on pg_namespace.oid = relnamespace
    where pg_class.oid = any(cast(%s as oid[]))"""
# Whatever writes, opens a file or runs text as SQL is volatile, apart from the XML exports.
# The stable functions of an extension may do anything, and those named pg_ look into the server.
_POSTGRES_UNSAFE_FUNCTIONS = """
    select proname from pg_proc
    where oid = any(cast(%s as oid[])) and provolatile <> 'i' and not (
        pronamespace = cast('pg_catalog' as regnamespace) and (
            provolatile = 's' and proname !~ '^pg_|_to_xml|^current_setting$'
            or proname in ('random', 'gen_random_uuid', 'clock_timestamp', 'pg_typeof')
        )
    )"""


def confine_on_duckdb(site: Site, connection: duckdb.DuckDBPyConnection, sql: str) -> None:
    def check(node: dict[str, Any]) -> dict[str, Any]:
        kind = str(node.get("type"))
        if kind.endswith("_NODE") and kind not in _DUCKDB_READS:
            raise QueryError(ONLY_READS)
        if kind == "TABLE_FUNCTION":
            name = node["function"]["function_name"]
            if name.lower() not in _DUCKDB_TABLE_FUNCTIONS:
                raise _refusal(site, f"call {name}")
        # A bare name is on the search path or in a WITH, unless its ending makes it a file's.
        if kind == "BASE_TABLE" and (node["schema_name"] or "." in node["table_name"]):
            _check_relation(site, node["schema_name"].lower(), node["table_name"].lower())
        return node

    # This gives a syntax error in DuckDB's usual words.
    connection.extract_statements(sql)
    ((tree,),) = connection.execute("select json_serialize_sql(?)", [sql]).fetchall()
    if json.loads(tree, object_hook=check)["error"]:
        raise QueryError(ONLY_READS)


def confine_on_postgres(site: Site, connection: psycopg.Connection[Any], sql: str) -> None:
    """The server resolves every name in a function's body without running it."""
    from psycopg.errors import FeatureNotSupported

    function = f"create function pg_temp.query() returns void begin atomic {sql}\n; end"
    with connection.transaction(force_rollback=True):
        connection.execute("set transaction read write")
        try:
            # Asking for binary results makes the server refuse a second statement.
            connection.execute(function, binary=True)
        except FeatureNotSupported as error:
            if error.diag.source_function != "interpret_AS_clause":
                raise
            raise QueryError(ONLY_READS) from None
        ((tree,),) = connection.execute(
            "select cast(prosqlbody as text) from pg_proc"
            " where pronamespace = pg_my_temp_schema() and proname = 'query'"
        )
    # 1 is a SELECT. A tree in a form that is not known here is refused too.
    if set(re.findall(r":commandType (\d+)", tree)) != {"1"}:
        raise QueryError(ONLY_READS)
    relations = re.findall(r":relid (\d+)", tree)
    for schema, name in connection.execute(_POSTGRES_RELATIONS, [relations]):
        _check_relation(site, schema, name)
    functions = re.findall(r":(?:funcid|opfuncid|aggfnoid|winfnoid) (\d+)", tree)
    if unsafe := connection.execute(_POSTGRES_UNSAFE_FUNCTIONS, [functions]).fetchone():
        raise _refusal(site, f"call {unsafe[0]}")


def _schemas(site: Site) -> list[str]:
    return [site.settings.warehouse.schema_prefix + name for name in ("reporting", "marts")]


def _check_relation(site: Site, schema: str, name: str) -> None:
    if schema not in _schemas(site) and not (schema == "information_schema" and name in _LISTINGS):
        raise _refusal(site, f"read {schema}.{name}" if schema else f"read {name}")


def _refusal(site: Site, action: str) -> QueryError:
    return QueryError(
        f"A query here cannot {action}. It can only read {' and '.join(_schemas(site))}, whose "
        "tables are listed in information_schema.tables."
    )
