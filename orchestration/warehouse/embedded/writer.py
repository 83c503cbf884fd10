"""The job's connection to DuckDB, which needs neither indexes nor `analyze`."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from orchestration.core.errors import ConfigurationError, TransientError
from orchestration.core.files import replace_durably
from orchestration.core.site import Site
from orchestration.warehouse.base import PARAMETER, Row, Warehouse, quoted

# DuckDB's row group. It writes any other size twice, the second time to merge the remnants.
GROUP_ROWS = 122_880
# Connections in one process share a database only if their options are equal, so dbt gets these.
_OPTIONS: dict[str, Any] = {"autoinstall_known_extensions": False}
# DuckDB and dbt read the path as a URL, and dbt as a template too.
_UNUSABLE_IN_PATH = re.compile(r"[?#]|\{[{%]")


def open_duckdb(site: Site, database: str = ":memory:") -> duckdb.DuckDBPyConnection:
    """Connect, with the site's memory limit and its own folder for what spills to disk."""
    connection = duckdb.connect(database, config=_OPTIONS)
    site.state_folder.mkdir(exist_ok=True)
    for name, value in {
        "memory_limit": f"{site.settings.warehouse.memory_limit_gb}GB",
        "temp_directory": site.state_folder / "spill",
        "preserve_insertion_order": False,
        "TimeZone": "UTC",
    }.items():
        connection.execute(f"set global {name} = {quoted(value)}")
    connection.execute("set enable_progress_bar = false")
    return connection


def streamed(rows: pa.Table) -> pa.RecordBatchReader:
    """Wrap rows to be read once, as DuckDB holds a registered table until the transaction ends."""
    return pa.RecordBatchReader.from_batches(rows.schema, iter(rows.to_batches(GROUP_ROWS)))


class DuckDBWarehouse(Warehouse):
    _column_comment = "c.column_comment"

    def __init__(self, site: Site, *, is_only_writer: bool = True) -> None:
        super().__init__(site)
        if mark := _UNUSABLE_IN_PATH.search(str(site.duckdb_file)):
            raise ConfigurationError(
                f'A DuckDB warehouse cannot have "{mark[0]}" in its path, {site.duckdb_file}. '
                "Rename that folder, or move the site."
            )
        try:
            self.connection = self.open_driver(site)
        except duckdb.IOException as error:
            if "lock" not in str(error):
                raise
            raise TransientError(
                f"Another program has {site.duckdb_file} open. Close it there, and read "
                f"{site.published_file} instead, which never blocks a run."
            ) from None

    @staticmethod
    def open_driver(site: Site) -> duckdb.DuckDBPyConnection:
        return open_duckdb(site, str(site.duckdb_file))

    def _native(self, sql: str, parameters: dict[str, Any]) -> str:
        return self.qualify(PARAMETER.sub(r"$\1", sql) if parameters else sql)

    def execute(self, sql: str, **parameters: Any) -> list[Row]:
        result = self.connection.execute(self._native(sql, parameters), parameters)
        names = [column[0] for column in result.description or ()]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def read(self, sql: str, **parameters: Any) -> pa.Table:
        query = self.connection.sql(self._native(sql, parameters), params=parameters or None)
        return query.to_arrow_table()

    def append(self, table: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        self.connection.register("appended_rows", rows)
        self.append_query(table, self.connection, "select * from appended_rows")
        self.connection.unregister("appended_rows")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.connection.begin()
        try:
            yield
        except BaseException:
            self.connection.rollback()
            raise
        self.connection.commit()

    def back_up(self, folder: Path) -> None:
        self.execute("checkpoint")

    def purge(self, say: Callable[[str], None]) -> None:
        """Copy the database to a new file, since deleted rows stay in the old one's blocks."""
        path = self._site.duckdb_file.resolve()
        draft = path.with_suffix(".draft")
        drafts = (draft, draft.with_suffix(".draft.wal"))
        for each in drafts:
            each.unlink(missing_ok=True)
        # The old file's write-ahead log must not outlive it.
        self.execute("checkpoint")
        self.close()
        try:
            with open_duckdb(self._site) as copier:
                # dbt's views name the database, and look-ups are quick because of the rows' order.
                name = self._site.duckdb_file.stem
                copier.execute(
                    "set preserve_insertion_order = true;"
                    f" attach {quoted(path)} as {name} (read_only);"
                    f" attach {quoted(draft)} as draft; copy from database {name} to draft;"
                    " checkpoint draft; detach draft"
                )
                shutil.copymode(path, draft)
                replace_durably(draft, path)
        finally:
            for each in drafts:
                each.unlink(missing_ok=True)
            self.connection = self.open_driver(self._site)

    def local_duckdb(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        return nullcontext(self.connection)

    def append_query(self, table: str, local: duckdb.DuckDBPyConnection, sql: str) -> None:
        local.execute(f"insert into {self.qualify(table)} by name {sql}")

    def dbt_target(self) -> dict[str, Any]:
        return {
            "type": "duckdb",
            "path": str(self._site.duckdb_file),
            "database": self._site.duckdb_file.stem,
            "config_options": _OPTIONS,
            # Each query already uses every core, and two at once would need twice the memory.
            "threads": 1,
        }

    def close(self) -> None:
        self.connection.close()
