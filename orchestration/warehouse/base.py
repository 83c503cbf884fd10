"""What the job needs of a warehouse engine."""

# A method with no body does nothing, on the engines that do not override it.
# ruff: noqa: B027

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from orchestration.core.site import Site

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

SCHEMAS = ("raw", "staging", "marts", "ledger", "reporting")
BATCH_ROWS = 250_000
# A server's part of a backup.
DUMP_FILE = "warehouse.dump"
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


def relation(schema: str, name: str) -> str:
    return f"{schema}.{identifier(name)}"


class Warehouse(ABC):
    """One writing connection. SQL names schemas as `{raw}` and parameters as `:name`."""

    sqlalchemy_url: ClassVar[str | None] = None
    """The dialect through which SQLAlchemy can use `open_driver`'s connection, if there is one."""
    _column_comment: ClassVar[str]
    """SQL for the description of the column `c` of information_schema.columns."""

    def __init__(self, site: Site, *, is_only_writer: bool = True) -> None:
        self._site = site

    @staticmethod
    def check_address(site: Site) -> object:
        """Refuse a warehouse.url that cannot be used, without connecting."""

    @staticmethod
    @abstractmethod
    def open_driver(site: Site) -> Any:
        """Open a DB-API connection that takes no writer's lock, to read input tables."""

    @staticmethod
    def in_dialect(query: str) -> str:
        """Return a query in the SQL that DuckDB and PostgreSQL share as this engine takes it."""
        return query

    @staticmethod
    def check_backups() -> None:
        """Refuse, on an engine that wardcast cannot back up."""

    @staticmethod
    def restore(site: Site, backup: Path) -> None:
        """Put back what `back_up` wrote, into an empty warehouse."""

    def back_up(self, folder: Path) -> None:
        """Write to `folder` whatever a copy of the site's own folder, made next, would lack."""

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

    def columns_by_table(self, schema: str, views: bool = False) -> dict[str, dict[str, str]]:
        """Return the columns of each table in a schema, in order, with their descriptions."""
        tables: dict[str, dict[str, str]] = {}
        for row in self.execute(
            f"select c.table_name, c.column_name, {self._column_comment} as description"
            " from information_schema.columns as c inner join information_schema.tables as t"
            " on c.table_schema = t.table_schema and c.table_name = t.table_name"
            " where t.table_schema = :schema and t.table_type in ('BASE TABLE', :other)"
            " order by c.table_name, c.ordinal_position",
            schema=self.qualify(schema),
            other="VIEW" if views else "",
        ):
            tables.setdefault(row["table_name"], {})[row["column_name"]] = row["description"] or ""
        return tables

    def all_tables(self) -> list[str]:
        """Return every table in wardcast's schemas, named as SQL would name it."""
        schemas = [f"{{{name}}}" for name in SCHEMAS]
        return [relation(each, name) for each in schemas for name in self.columns_by_table(each)]

    @contextmanager
    def temporary_table(self, name: str, definition: str) -> Iterator[None]:
        """`definition` is `(COLUMNS)` or `as QUERY`. After a failure, a rollback drops it."""
        self.execute(f"create temp table {name} {definition}")
        yield
        self.execute(f"drop table {name}")

    def create_index(self, table: str, *columns: str) -> None:
        """Speed up look-ups by these columns, on an engine that needs an index for it."""

    def analyze(self, table: str) -> None:
        """Tell the planner about a table that has grown, on an engine that needs telling."""

    def count_rows(self, relation: str) -> int:
        """An engine that would scan a very large table to count it gives an estimate."""
        return int(self.value(f"select count(*) from {relation}"))

    def compact(self) -> None:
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
    def purge(self, say: Callable[[str], None]) -> None:
        """Remove deleted rows from the disk. Call outside a transaction. Safe to stop or repeat."""

    @abstractmethod
    def local_duckdb(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        """A DuckDB connection for preparing rows in temporary tables, within the memory limit."""

    @abstractmethod
    def append_query(self, table: str, local: duckdb.DuckDBPyConnection, sql: str) -> None:
        """Add the rows of a query on `local_duckdb`, matching columns by name."""

    @abstractmethod
    def dbt_target(self) -> dict[str, Any]:
        """This warehouse as an output of a dbt profile, without its password."""

    @abstractmethod
    def close(self) -> None: ...
