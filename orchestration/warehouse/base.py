"""What the job needs of a warehouse engine."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Self

from orchestration.core.site import Site

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

SCHEMAS = ("raw", "staging", "marts", "ledger", "reporting")
BATCH_ROWS = 250_000
Row = dict[str, Any]

_SCHEMA_MARK = re.compile(r"\{(" + "|".join(SCHEMAS) + r")\}")
# A colon that is part of a cast or of a time of day does not start a parameter.
PARAMETER = re.compile(r"(?<![:\w]):([a-z_]\w*)")


def with_schemas(sql: str, site: Site) -> str:
    """Replace `{raw}`, `{marts}` and the like with the site's schema names."""
    return _SCHEMA_MARK.sub(site.settings.warehouse.schema_prefix + r"\1", sql)


def quoted(text: object) -> str:
    """An SQL string literal, for the few statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Warehouse(ABC):
    """One writing connection. SQL names schemas as `{raw}` and parameters as `:name`."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def qualify(self, sql: str) -> str:
        return with_schemas(sql, self._site)

    def value(self, sql: str, **parameters: Any) -> Any:
        """The first column of the first row, or None when there is no row."""
        rows = self.execute(sql, **parameters)
        return next(iter(rows[0].values())) if rows else None

    def has_table(self, schema: str, table: str) -> bool:
        return bool(
            self.execute(
                "select 1 from information_schema.tables"
                " where table_schema = :schema and table_name = :name",
                schema=self.qualify(schema),
                name=table,
            )
        )

    def insert(self, table: str, **row: Any) -> None:
        values = ", ".join(f":{column}" for column in row)
        self.execute(f"insert into {table} ({', '.join(row)}) values ({values})", **row)

    def compact(self) -> None:  # noqa: B027
        """Tidy the stored files, on an engine that does not do so by itself."""

    @abstractmethod
    def execute(self, sql: str, **parameters: Any) -> list[Row]:
        """Run one statement and return its rows, of which there should be few."""

    @abstractmethod
    def read(self, sql: str, **parameters: Any) -> pa.Table:
        """Fetch a query's rows in bulk."""

    @abstractmethod
    def append(self, table: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        """Add rows in bulk, matching columns by name."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[object]:
        """Make the statements inside take effect together or not at all."""

    @abstractmethod
    def create_index(self, table: str, *columns: str) -> None:
        """Speed up look-ups by these columns, on engines that need an index for it."""

    @abstractmethod
    def analyze(self, table: str) -> None:
        """Tell the planner about a table that has grown, on engines that need telling."""

    @abstractmethod
    def workbench(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        """A DuckDB connection for preparing rows in temporary tables, within the memory limit."""

    @abstractmethod
    def append_query(self, table: str, bench: duckdb.DuckDBPyConnection, sql: str) -> None:
        """Add the rows of a query on the workbench, matching columns by name."""

    @abstractmethod
    def dbt_target(self) -> dict[str, Any]:
        """This warehouse as an output of a dbt profile, without its password."""

    @abstractmethod
    def close(self) -> None: ...
