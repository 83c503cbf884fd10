"""Read-only queries of a PostgreSQL warehouse."""

import re
from collections.abc import Iterator
from typing import Any

import psycopg
from psycopg.errors import FeatureNotSupported

from orchestration.core.errors import NothingYetError, QueryError
from orchestration.core.site import Site
from orchestration.warehouse.base import with_schemas
from orchestration.warehouse.confinement import ONLY_READS, check_relation, refusal
from orchestration.warehouse.postgres.server import connect_to_server
from orchestration.warehouse.reader import Reader, Result, query_errors, result_of

_BEGIN = "begin isolation level repeatable read read only"
_RELATIONS = """
    select nspname, relname from pg_class
    inner join pg_namespace on pg_namespace.oid = relnamespace
    where pg_class.oid = any(cast(%s as oid[]))"""
# Whatever writes, opens a file or runs text as SQL is volatile, apart from the XML exports.
# The stable functions of an extension may do anything, and those named pg_ look into the server.
_UNSAFE_FUNCTIONS = """
    select proname from pg_proc
    where oid = any(cast(%s as oid[])) and provolatile <> 'i' and not (
        pronamespace = cast('pg_catalog' as regnamespace) and (
            provolatile = 's' and proname !~ '^pg_|_to_xml|^current_setting$'
            or proname in ('random', 'gen_random_uuid', 'clock_timestamp', 'pg_typeof')
        )
    )"""


class PostgresReader(Reader):
    placeholder = r"%(\1)s"
    descriptions_sql = """
        select
            views.relname as view_name, obj_description(views.oid, 'pg_class') as view_description,
            columns.attname as column_name, format_type(columns.atttypid, null) as data_type,
            col_description(views.oid, columns.attnum) as description
        from pg_class as views
        inner join pg_attribute as columns on views.oid = columns.attrelid and columns.attnum > 0
        where views.relnamespace = cast('{reporting}' as regnamespace) and views.relkind = 'v'
        order by views.relname, columns.attnum
    """

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._connection = connect_to_server(site)
        # A monitor must not hang behind a run that is itself waiting for a lock.
        settings = "set search_path = {reporting}, {marts}; set jit = off; set lock_timeout = '60s'"
        self._connection.execute(with_schemas(settings, site))
        self._connection.execute(_BEGIN)
        if not self.rows("select to_regclass('{reporting}.runs') as found")[0]["found"]:
            self.close()
            raise NothingYetError

    def query(self, sql: str, parameters: dict[str, Any] | None = None) -> Result:
        # A cursor on the server takes one query and nothing else, and sends its rows in batches.
        cursor = self._connection.cursor("query")
        with query_errors(psycopg.Error):
            cursor.execute(sql, parameters)
        names, rows = result_of(cursor, psycopg.Error)
        return names, _closing(rows, cursor)

    def confined_query(self, sql: str) -> Result:
        # The check makes a temporary function, which a read-only transaction cannot.
        self._connection.rollback()
        try:
            with query_errors(psycopg.Error):
                _confine(self._site, self._connection, sql)
        finally:
            self._connection.execute(_BEGIN)
        return self.query(sql)

    def close(self) -> None:
        self._connection.close()


def _closing(rows: Iterator[tuple[Any, ...]], cursor: Any) -> Iterator[tuple[Any, ...]]:
    with cursor:
        yield from rows


def _confine(site: Site, connection: psycopg.Connection[Any], sql: str) -> None:
    """Check a query as a function's body, whose names the server resolves without running it."""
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
    for schema, name in connection.execute(_RELATIONS, [relations]):
        check_relation(site, schema, name)
    functions = re.findall(r":(?:funcid|opfuncid|aggfnoid|winfnoid) (\d+)", tree)
    if unsafe := connection.execute(_UNSAFE_FUNCTIONS, [functions]).fetchone():
        raise refusal(site, f"call {unsafe[0]}")
