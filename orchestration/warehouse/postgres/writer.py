"""The job's connection to PostgreSQL."""

import io
import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.csv
from psycopg.rows import dict_row

from orchestration.core.errors import TransientError
from orchestration.core.settings.sections import PASSWORD_VARIABLE
from orchestration.core.site import Site
from orchestration.warehouse.base import BATCH_ROWS, DUMP_FILE, PARAMETER, SCHEMAS, Row, identifier
from orchestration.warehouse.postgres.clients import run_client
from orchestration.warehouse.postgres.purge import purge
from orchestration.warehouse.postgres.server import connect_to_server, server_address
from orchestration.warehouse.remote import RemoteWarehouse

_MOST_ROWS_COUNTED = 1_000_000
_ARROW_TYPES = {
    "bool": pa.bool_(),
    "int2": pa.int16(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float8": pa.float64(),
    "numeric": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}


class PostgresWarehouse(RemoteWarehouse):
    sqlalchemy_url = "postgresql+psycopg://"
    check_address = staticmethod(server_address)
    open_driver = staticmethod(connect_to_server)
    purge = purge
    _column_comment = (
        "col_description("
        "cast(format('%I.%I', c.table_schema, c.table_name) as regclass), c.ordinal_position)"
    )

    def __init__(self, site: Site, *, is_only_writer: bool) -> None:
        super().__init__(site)
        self._driver = connect_to_server(site)
        if is_only_writer:
            self._become_only_writer()
        # Compiling a query takes longer than running it, and a day's rows are in cache.
        self._driver.execute(
            "set jit = off; set random_page_cost = 1.1; set work_mem = '64MB';"
            " set maintenance_work_mem = '256MB'; set default_statistics_target = 20"
        )

    def _become_only_writer(self) -> None:
        """Take the server's lock. The site's lock file cannot keep out a copy of its folder."""
        try:
            with self._driver.transaction():
                # The server frees the last holder's lock a moment after that client has gone.
                self._driver.execute("set local lock_timeout = '3s'")
                self._driver.execute(
                    "select pg_advisory_lock(hashtextextended(%s, 0))",
                    [self.qualify("wardcast {ledger}")],
                )
        except psycopg.errors.LockNotAvailable:
            self._driver.close()
            raise TransientError(
                "Another wardcast command is writing to this warehouse. "
                "Try again when it has ended."
            ) from None

    def _native(self, sql: str, parameters: dict[str, Any]) -> str:
        return self.qualify(PARAMETER.sub(r"%(\1)s", sql.replace("%", "%%")) if parameters else sql)

    def execute(self, sql: str, **parameters: Any) -> list[Row]:
        with self._driver.cursor(row_factory=dict_row) as cursor:
            cursor.execute(self._native(sql, parameters), parameters or None)
            return cursor.fetchall() if cursor.description else []

    def read(self, sql: str, **parameters: Any) -> pa.Table:
        cursor = psycopg.ClientCursor(self._driver)
        sql = cursor.mogrify(self._native(sql, parameters), parameters or None)
        cursor.execute(f"select * from ({sql}) as query limit 0")
        types = {
            column.name: _ARROW_TYPES.get(column.type_display, pa.string())
            for column in cursor.description or ()
        }
        text = io.BytesIO()
        with cursor.copy(f"copy ({sql}) to stdout (format csv, header)") as copy:
            text.writelines(copy)
        text.seek(0)
        return pyarrow.csv.read_csv(
            text,
            parse_options=pyarrow.csv.ParseOptions(
                newlines_in_values=True, ignore_empty_lines=False
            ),
            convert_options=pyarrow.csv.ConvertOptions(
                column_types=types,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
                true_values=["t"],
                false_values=["f"],
            ),
        )

    def append(self, table: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        columns = ", ".join(map(identifier, rows.schema.names))
        batches = rows.to_batches(BATCH_ROWS) if isinstance(rows, pa.Table) else rows
        statement = f"copy {self.qualify(table)} ({columns}) from stdin (format csv)"
        with self._driver.cursor().copy(statement) as copy:
            for batch in batches:
                text = pa.BufferOutputStream()
                pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
                copy.write(memoryview(text.getvalue()).cast("B"))

    def transaction(self) -> AbstractContextManager[object]:
        return self._driver.transaction()

    def create_index(self, table: str, *columns: str) -> None:
        name = "_".join([table.rpartition(".")[2], *columns])
        self.execute(f"create index if not exists {name} on {table} ({', '.join(columns)})")

    def analyze(self, table: str) -> None:
        self.execute(f"analyze {table}")

    def count_rows(self, relation: str) -> int:
        estimate = self.value(
            "select reltuples from pg_class where oid = cast(:name as regclass)",
            name=self.qualify(relation),
        )
        return int(estimate) if estimate > _MOST_ROWS_COUNTED else super().count_rows(relation)

    def back_up(self, folder: Path) -> None:
        schemas = [self.qualify(f"--schema={{{schema}}}") for schema in SCHEMAS]
        dump = f"--file={folder / DUMP_FILE}"
        run_client(self._site, "pg_dump", "--format=custom", dump, *schemas)

    @staticmethod
    def restore(site: Site, backup: Path) -> None:
        # Without its grants, no reader sees it before the forgotten are erased again.
        options = ("--single-transaction", "--no-owner", "--no-privileges")
        run_client(site, "pg_restore", *options, str(backup / DUMP_FILE))

    def dbt_target(self) -> dict[str, Any]:
        info = self._driver.info
        address = server_address(self._site)
        return {
            "type": "postgres",
            "host": info.host,
            "port": info.port,
            "user": info.user,
            "database": info.dbname,
            "threads": min(4, os.cpu_count() or 1),
            "password": "{{ env_var('" + PASSWORD_VARIABLE + "', '') }}",
            **{
                name: address[name]
                for name in ("sslmode", "sslcert", "sslkey", "sslrootcert")
                if name in address
            },
        }

    def close(self) -> None:
        self._driver.close()
