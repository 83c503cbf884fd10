"""The job's connection to Trino."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

import pyarrow as pa
from sqlglot import exp
from trino.exceptions import TrinoUserError

from orchestration.core.errors import ConfigurationError
from orchestration.core.settings.sections import PASSWORD_VARIABLE
from orchestration.core.site import Site
from orchestration.warehouse.base import SCHEMAS, Row, identifier, quoted
from orchestration.warehouse.remote import RemoteWarehouse
from orchestration.warehouse.trino.cluster import (
    cluster_address,
    connect_to_cluster,
    connection_errors,
)
from orchestration.warehouse.trino.compaction import compact_tables
from orchestration.warehouse.trino.dialect import statements, text_of
from orchestration.warehouse.trino.lease import PREFIX, Lease
from orchestration.warehouse.trino.transfer import Transfer, restored_column
from orchestration.warehouse.trino.undo import UndoLog

_ARROW_TYPES = {
    "boolean": pa.bool_(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}
# Tables without a schema are temporary, and Iceberg has no such thing, so they are kept here.
_SCRATCH = "scratch"
_FETCH_ROWS = 50_000
# A run adds, takes back and mostly reads the rows of one load or run.
_PARTITION_COLUMNS = ("_load_id", "run_id")
_LARGE_LEDGER_TABLES = ("score_revisions", "admission_outcomes", "admission_details")


class TrinoWarehouse(RemoteWarehouse):
    """Partitions and each file's extremes take the place of indexes."""

    sqlalchemy_url = "trino://unused"
    check_address = staticmethod(cluster_address)
    _column_comment = "c.comment"

    def __init__(self, site: Site, *, is_only_writer: bool) -> None:
        super().__init__(site)
        self._transfer = Transfer(site, self._run)
        self._connection = connect_to_cluster(site, _SCRATCH, source=self._source)
        self._undo = UndoLog(self._run, self._exists, self._stop_leftover_queries)
        self._column_types: dict[str, dict[str, str]] = {}
        self._has_failed = False
        self._lease = self._take_lease()
        if is_only_writer:
            try:
                self._become_only_writer()
            except BaseException as error:
                self.__exit__(error)
                raise

    def _take_lease(self) -> Lease:
        try:
            return Lease(self._site, self._query)
        except TrinoUserError:
            self._query(f"create schema if not exists {self._connection.schema}")
            return Lease(self._site, self._query)

    def _become_only_writer(self) -> None:
        """Refuse a live writer, and clear up after a dead one."""
        found = self._run(
            "select table_name, table_type from information_schema.tables"
            f" where table_schema = {quoted(self._connection.schema)}"
        )
        if len(found) == 1:
            # Only this writer's lease, so the last one ended well.
            return
        self._lease.refuse_others([row["table_name"] for row in found])
        self._undo.roll_back()
        self._transfer.clear()
        for row in found:
            if row["table_type"] == "BASE TABLE":
                self._run("drop table {table_name}".format(**row))

    @staticmethod
    def open_driver(site: Site) -> Any:
        return connect_to_cluster(site, "staging")

    @staticmethod
    def check_backups() -> None:
        raise ConfigurationError(
            "wardcast backs up DuckDB and PostgreSQL sites. Copy this site's folder, and back up "
            "its warehouse with the tools of its storage."
        )

    @staticmethod
    def in_dialect(query: str) -> str:
        (statement,) = statements(query, {})
        return text_of(statement)

    def execute(self, sql: str, **parameters: Any) -> list[Row]:
        rows: list[Row] = []
        for statement in statements(self.qualify(sql), parameters):
            if self._prepare(statement):
                rows = self._run(text_of(statement))
        return rows

    def read(self, sql: str, **parameters: Any) -> pa.Table:
        (query,) = statements(self.qualify(sql), parameters)
        with connection_errors():
            cursor = self._connection.cursor().execute(text_of(query))
            schema = pa.schema(
                (column.name, _ARROW_TYPES.get(column.type_code.partition("(")[0], pa.string()))
                for column in cursor.description
            )
            batches = [
                pa.record_batch(list(zip(*rows, strict=True)), schema=schema)
                for rows in iter(lambda: cursor.fetchmany(_FETCH_ROWS), [])
            ]
        return pa.Table.from_batches(batches, schema)

    def append(self, table: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        table = self.qualify(table)
        with self._transfer.table_of(rows) as source:
            if source is None:
                return
            if not (types := self._column_types.get(table)):
                described = self._run(f"describe {table}")
                types = self._column_types[table] = {
                    row["Column"]: row["Type"] for row in described
                }
            names = ", ".join(map(identifier, rows.schema.names))
            values = ", ".join(
                f"cast({restored_column(field)} as {types[field.name]})" for field in rows.schema
            )
            self._before_writing(table)
            self._run(f"insert into {table} ({names}) select {values} from {source}")

    def transaction(self) -> AbstractContextManager[object]:
        return self._undo.transaction()

    def compact(self) -> None:
        self._compact(keep_days=7, below="100MB")

    def purge(self, say: Callable[[str], None]) -> None:
        """Rewrite every file and drop every earlier snapshot, as both keep deleted rows."""
        self._compact(keep_days=0, below="1000GB")

    def dbt_target(self) -> dict[str, Any]:
        has_password = bool(os.environ.get(PASSWORD_VARIABLE))
        login = {"method": "ldap", "password": "{{ env_var('" + PASSWORD_VARIABLE + "') }}"}
        return {
            "type": "trino",
            "timezone": "UTC",
            "threads": 4,
            **cluster_address(self._site),
            **(login if has_password else {"method": "none"}),
        }

    def __exit__(self, *raised: object) -> None:
        self._has_failed |= any(raised)
        self.close()

    def close(self) -> None:
        self._lease.release(is_tidy=not self._has_failed)
        self._connection.close()

    @property
    def _source(self) -> str:
        return self.qualify("wardcast job {ledger}")

    def _stop_leftover_queries(self) -> None:
        """Kill a dead client's statements, which could otherwise commit after later ones."""
        schemas = self.qualify(f'"{self._connection.catalog}"[.]"({{staging}}|{{marts}})"')
        while running := self._run(
            "select query_id from system.runtime.queries where user = current_user"
            " and state not in ('FINISHED', 'FAILED') and query not like '%system.runtime.%'"
            f" and query not like 'create or replace view {PREFIX}%'"
            f" and (source = '{self._source}'"
            f" or source like 'dbt-trino%' and regexp_like(query, '{schemas}'))"
        ):
            for query in running:
                # It may have ended meanwhile.
                with suppress(TrinoUserError):
                    self._run("call system.runtime.kill_query('{query_id}', '')".format(**query))

    def _tables_in(self, schemas: list[str]) -> list[str]:
        rows = self._run(
            "select table_schema, table_name from information_schema.tables"
            f" where table_schema in ({', '.join(map(quoted, schemas))})"
            " and table_type = 'BASE TABLE'"
        )
        return ["{table_schema}.{table_name}".format(**row) for row in rows]

    def _compact(self, keep_days: int, below: str) -> None:
        tables = self._tables_in([self.qualify(f"{{{name}}}") for name in SCHEMAS])
        compact_tables(self._run, self._connection.catalog, tables, keep_days, below)

    def _run(self, sql: str) -> list[Row]:
        """Run SQL in Trino's own dialect, unchanged, unless the lease has lapsed."""
        self._lease.require()
        return self._query(sql)

    def _query(self, sql: str) -> list[Row]:
        with connection_errors():
            cursor = self._connection.cursor().execute(sql)
            rows = cursor.fetchall()
        names = [column.name for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in rows] if names else []

    def _exists(self, table: str) -> bool:
        schema, _, name = table.rpartition(".")
        return self.has_table(schema or self._connection.schema, name)

    def _before_writing(self, table: str) -> None:
        # A table without a schema is scratch, and is not worth rolling back.
        if "." in table:
            self._undo.before_writing(table)

    def _prepare(self, statement: exp.Expr) -> bool:
        """Suit a statement that writes to Iceberg. Returns whether it still needs to run."""
        is_new_table = isinstance(statement, exp.Create) and statement.kind == "TABLE"
        if isinstance(statement, exp.Alter | exp.Create):
            self._column_types.clear()
        if isinstance(statement, exp.Alter):
            # A rollback restores rows and not columns, so a migration may add one twice.
            for column in statement.find_all(exp.ColumnDef):
                column.set("exists", True)
        if not (is_new_table or isinstance(statement, exp.Insert | exp.Update | exp.Delete)):
            return True
        target = statement.this if isinstance(statement.this, exp.Table) else statement.this.this
        table = ".".join(part.name for part in target.parts)
        if is_new_table:
            if statement.args.get("exists") and self._exists(table):
                return False
            if statement.find(exp.TemporaryProperty):
                self._run(f"drop table if exists {table}")
            _suit_to_iceberg(statement, target.name)
        self._before_writing(table)
        return True


def _suit_to_iceberg(create: exp.Expr, name: str) -> None:
    """Remove TEMP and primary keys, which Iceberg lacks, and partition the large tables."""
    create.set("properties", None)
    for key in list(create.find_all(exp.PrimaryKeyColumnConstraint)):
        key.replace(exp.NotNullColumnConstraint())
    columns = [column.name for column in create.find_all(exp.ColumnDef)]
    if "_load_id" in columns or name in _LARGE_LEDGER_TABLES:
        partition = exp.convert([each for each in _PARTITION_COLUMNS if each in columns][:1])
        layout = exp.Property(this=exp.var("partitioning"), value=partition)
        create.set("properties", exp.Properties(expressions=[layout]))
