"""What the warehouses on a server share: rows are prepared in a DuckDB of the job's own."""

from contextlib import AbstractContextManager

import duckdb

from orchestration.warehouse.base import BATCH_ROWS, Warehouse
from orchestration.warehouse.embedded.writer import open_duckdb


class RemoteWarehouse(Warehouse):
    def local_duckdb(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        return open_duckdb(self._site)

    def append_query(self, table: str, local: duckdb.DuckDBPyConnection, sql: str) -> None:
        self.append(table, local.sql(sql).to_arrow_reader(BATCH_ROWS))
