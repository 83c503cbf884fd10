"""The job's connection to Trino."""

import os
from contextlib import AbstractContextManager
from typing import Any

import pyarrow as pa
from sqlglot import exp

from orchestration.settings.warehouse import PASSWORD_VARIABLE
from orchestration.site import Site
from orchestration.warehouse.base import SCHEMAS, Row
from orchestration.warehouse.remote import RemoteWarehouse
from orchestration.warehouse.trino.cluster import cluster_address, connect_to_cluster, reaching
from orchestration.warehouse.trino.dialect import statements, text_of
from orchestration.warehouse.trino.transfer import Transfer
from orchestration.warehouse.trino.undo import UndoLog

_ARROW_TYPES = {
    "boolean": pa.bool_(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}
_FETCH_ROWS = 50_000
# A run adds, takes back and mostly reads the rows of one load or run.
_PARTITION_COLUMNS = ("_load_id", "run_id")
_LARGE_LEDGER_TABLES = ("score_revisions", "board_rows", "admission_outcomes", "admission_details")


class TrinoWarehouse(RemoteWarehouse):
    def __init__(self, site: Site, *, is_only_writer: bool) -> None:
        super().__init__(site)
        self._transfer = Transfer(site, self._run)
        self._connection = connect_to_cluster(site, "staging")
        self._undo = UndoLog(self._run, self._exists)
        if is_only_writer:
            self._run(self.qualify("create schema if not exists {staging}"))
            self._undo.roll_back()
            self._transfer.clear()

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
            values = ", ".join(f'cast("{name}" as {types[name]})' for name in rows.schema.names)
            self._before_writing(table)
            self._run(f"insert into {table} ({names}) select {values} from {source}")

    def transaction(self) -> AbstractContextManager[object]:
        return self._undo.transaction()

    def create_index(self, table: str, *columns: str) -> None:
        """Partitions and each file's extremes take the place of indexes."""

    def analyze(self, table: str) -> None:
        """Trino keeps its statistics as it writes."""

    def compact(self, keep_days: int = 7) -> None:
        """Each write leaves files and a snapshot, which would slow every later query."""
        self._run(f"set session {self._catalog}.expire_snapshots_min_retention = '0d'")
        self._run(f"set session {self._catalog}.remove_orphan_files_min_retention = '0d'")
        schemas = ", ".join(f"'{{{name}}}'" for name in SCHEMAS)
        for row in self.execute(
            "select table_schema, table_name from information_schema.tables"
            f" where table_schema in ({schemas}) and table_type = 'BASE TABLE'"
        ):
            alter = "alter table {table_schema}.{table_name} execute".format(**row)
            self._run(f"{alter} optimize")
            for step in ("expire_snapshots", "remove_orphan_files"):
                self._run(f"{alter} {step}(retention_threshold => '{keep_days}d')")

    def dbt_target(self) -> dict[str, Any]:
        has_password = bool(os.environ.get(PASSWORD_VARIABLE))
        login = {"method": "ldap", "password": "{{ env_var('" + PASSWORD_VARIABLE + "') }}"}
        return {
            "type": "trino",
            "timezone": "UTC",
            "threads": 4,
            **cluster_address(self.site),
            **(login if has_password else {"method": "none"}),
        }

    def close(self) -> None:
        self._connection.close()

    @property
    def _catalog(self) -> str:
        return self._connection.catalog

    def _run(self, sql: str) -> list[Row]:
        """Trino's own SQL, as it stands."""
        with reaching():
            cursor = self._connection.cursor().execute(sql)
            rows = cursor.fetchall()
        names = [column.name for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in rows] if names else []

    def _exists(self, table: str) -> bool:
        schema, _, name = table.rpartition(".")
        return self.has_table(schema or "{staging}", name)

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
