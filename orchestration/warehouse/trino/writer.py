"""The job's connection to Trino."""

import os
import re
from contextlib import AbstractContextManager, suppress
from typing import Any

import pyarrow as pa
from sqlglot import exp
from trino.exceptions import TrinoUserError

from orchestration.core.settings.warehouse import PASSWORD_VARIABLE
from orchestration.core.site import Site
from orchestration.warehouse.base import SCHEMAS, Row, quoted
from orchestration.warehouse.remote import RemoteWarehouse
from orchestration.warehouse.trino.cluster import cluster_address, connect_to_cluster, reaching
from orchestration.warehouse.trino.dialect import statements, text_of
from orchestration.warehouse.trino.transfer import Transfer, as_sent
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
# A writer may have at most 100 partitions open.
_PARTITIONS_AT_ONCE = 50
_FETCH_ROWS = 50_000
# A run adds, takes back and mostly reads the rows of one load or run.
_PARTITION_COLUMNS = ("_load_id", "run_id")
_LARGE_LEDGER_TABLES = ("score_revisions", "board_rows", "admission_outcomes", "admission_details")


class TrinoWarehouse(RemoteWarehouse):
    def __init__(self, site: Site, *, is_only_writer: bool) -> None:
        super().__init__(site)
        self._transfer = Transfer(site, self._run)
        self._connection = connect_to_cluster(site, _SCRATCH, source=self._source)
        self._undo = UndoLog(self._run, self._exists, self._stop_leftover_queries)
        if is_only_writer:
            self._run(f"create schema if not exists {self._connection.schema}")
            self._undo.roll_back()
            self._transfer.clear()
            for table in self._tables_in([self._connection.schema]):
                self._run(f"drop table {table}")

    def execute(self, sql: str, **parameters: Any) -> list[Row]:
        rows: list[Row] = []
        for statement in statements(self.qualify(sql), parameters):
            if self._prepare(statement):
                rows = self._run(text_of(statement))
        return rows

    def read(self, sql: str, **parameters: Any) -> pa.Table:
        (query,) = statements(self.qualify(sql), parameters)
        with reaching():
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
            types = {row["Column"]: row["Type"] for row in self._run(f"describe {table}")}
            names = ", ".join(f'"{name}"' for name in rows.schema.names)
            values = ", ".join(
                f"cast({as_sent(field)} as {types[field.name]})" for field in rows.schema
            )
            self._before_writing(table)
            self._run(f"insert into {table} ({names}) select {values} from {source}")

    def transaction(self) -> AbstractContextManager[object]:
        return self._undo.transaction()

    def create_index(self, table: str, *columns: str) -> None:
        """Partitions and each file's extremes take the place of indexes."""

    def analyze(self, table: str) -> None:
        """Trino keeps its statistics as it writes."""

    def compact(self, keep_days: int = 7, below: str = "100MB") -> None:
        """Rewrite the files `below` a size, and drop the snapshots that held the old ones."""
        for step in ("expire_snapshots", "remove_orphan_files"):
            self._run(f"set session {self._connection.catalog}.{step}_min_retention = '0d'")
        for table in self._tables_in([self.qualify(f"{{{name}}}") for name in SCHEMAS]):
            for part in self._parts_of(table):
                self._run(
                    f"alter table {table} execute optimize(file_size_threshold => '{below}') {part}"
                )
            for step in ("expire_snapshots", "remove_orphan_files"):
                self._run(
                    f"alter table {table} execute {step}(retention_threshold => '{keep_days}d')"
                )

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

    def close(self) -> None:
        self._connection.close()

    @property
    def _source(self) -> str:
        return self.qualify("wardcast job {ledger}")

    def _stop_leftover_queries(self) -> None:
        """A statement outlives its client, and could commit after what was meant to follow it."""
        schemas = self.qualify(f'"{self._connection.catalog}"[.]"({{staging}}|{{marts}})"')
        while running := self._run(
            "select query_id from system.runtime.queries where user = current_user"
            " and state not in ('FINISHED', 'FAILED') and query not like '%system.runtime.%'"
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

    def _parts_of(self, table: str) -> list[str]:
        """WHERE clauses that together cover the table, each over few enough partitions."""
        (row,) = self._run(f"show create table {table}")
        if not (found := re.search(r"partitioning = ARRAY\['(\w+)'\]", row["Create Table"])):
            return [""]
        schema, name = table.split(".")
        (row,) = self._run(
            f'select max(partition.{found[1]}) as last from {schema}."{name}$partitions"'
        )
        return [
            f"where {found[1]} between {first} and {first + _PARTITIONS_AT_ONCE - 1}"
            for first in range(0, (row["last"] or 0) + 1, _PARTITIONS_AT_ONCE)
        ]

    def _run(self, sql: str) -> list[Row]:
        """Trino's own SQL, as it stands."""
        with reaching():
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
            _lay_out(statement, target.name)
        self._before_writing(table)
        return True


def _lay_out(create: exp.Expr, name: str) -> None:
    """Iceberg has neither temporary tables nor keys."""
    create.set("properties", None)
    for key in list(create.find_all(exp.PrimaryKeyColumnConstraint)):
        key.replace(exp.NotNullColumnConstraint())
    columns = [column.name for column in create.find_all(exp.ColumnDef)]
    if "_load_id" in columns or name in _LARGE_LEDGER_TABLES:
        partition = exp.convert([each for each in _PARTITION_COLUMNS if each in columns][:1])
        layout = exp.Property(this=exp.var("partitioning"), value=partition)
        create.set("properties", exp.Properties(expressions=[layout]))
