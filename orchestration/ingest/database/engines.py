"""Listing and streaming a database's tables: through SQLAlchemy, or in a DuckDB warehouse."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

import duckdb
import pyarrow as pa
import sqlalchemy as sa

from orchestration.core.settings.sections import IN_WAREHOUSE
from orchestration.core.site import Site
from orchestration.ingest.database.changes import ChangeColumn, Tally
from orchestration.ingest.database.connection import database_errors, reading_connection
from orchestration.warehouse import adapter_of
from orchestration.warehouse.base import identifier

BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Relation:
    schema: str | None
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name


class ServerTables:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._inspector = sa.inspect(connection)

    def relations(self, schema: str | None) -> list[Relation]:
        with database_errors("The list of tables"):
            names = self._inspector.get_table_names(schema) + self._inspector.get_view_names(schema)
            if self._connection.dialect.name == "postgresql":
                names += self._inspector.get_materialized_view_names(schema)
        return [Relation(schema, name) for name in sorted(names)]

    def columns(self, relation: Relation) -> dict[str, Any]:
        with database_errors(str(relation)):
            found = self._inspector.get_columns(relation.name, relation.schema)
        return {column["name"]: column["type"] for column in found}

    def tally(self, relation: Relation, heading: str) -> tuple[ChangeColumn, Tally]:
        change = ChangeColumn(sa.column(heading), self.columns(relation)[heading])
        to_check = f"{heading} holds times, dates or whole numbers, and the account can select it"
        with database_errors(f"The change column of {relation}", to_check):
            if change.is_counter:
                extent = self._select(change.extent_query(), relation).one()
                change.fit(extent[0], extent[1])
            rows: Sequence[Any] = self._select(change.tally_query(), relation).all()
        return change, {int(at): f"{count} {total}" for at, count, total in rows if at is not None}

    def batches(
        self, relation: Relation, headings: list[str], where: sa.ColumnElement[bool] | None
    ) -> Iterator[list[pa.Array]]:
        # The columns have no types, so that values come as the driver gives them.
        query: sa.Select = sa.select(*map(sa.column, headings)).execution_options(
            yield_per=BATCH_ROWS
        )
        query = query if where is None else query.where(where)
        with database_errors(str(relation)), self._select(query, relation) as result:
            for rows in result.partitions():
                yield [as_array(values) for values in zip(*rows, strict=True)]

    def _select(self, query: sa.Select, relation: Relation) -> sa.CursorResult:
        table = sa.table(relation.name, schema=relation.schema)
        return self._connection.execute(query.select_from(table))


class EmbeddedTables:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def relations(self, schema: str | None) -> list[Relation]:
        query = "select table_name from information_schema.tables where table_schema = ? order by 1"
        names = self._connection.execute(query, [schema]).fetchall()
        return [Relation(schema, name) for (name,) in names]

    def columns(self, relation: Relation) -> dict[str, Any]:
        query = self._connection.sql(f"from {_quoted(relation.schema, relation.name)}")
        return dict(zip(query.columns, query.types, strict=True))

    def batches(
        self, relation: Relation, headings: list[str], where: object
    ) -> Iterator[list[pa.Array]]:
        """The whole table, which costs less to compare here than to tally."""
        columns = ", ".join(map(_quoted, headings))
        query = f"select {columns} from {_quoted(relation.schema, relation.name)}"
        for batch in self._connection.sql(query).to_arrow_reader(BATCH_ROWS):
            yield batch.columns


@contextmanager
def open_tables(site: Site) -> Iterator[ServerTables | EmbeddedTables]:
    adapter = adapter_of(site)
    if site.settings.input.path.startswith(IN_WAREHOUSE) and not adapter.sqlalchemy_url:
        with adapter.open_driver(site) as embedded:
            yield EmbeddedTables(embedded)
    else:
        with reading_connection(site) as connection:
            yield ServerTables(connection)


def input_schema(site: Site) -> str | None:
    settings = site.settings.input
    is_in_warehouse = settings.path.startswith(IN_WAREHOUSE)
    return settings.path.removeprefix(IN_WAREHOUSE) if is_in_warehouse else settings.database_schema


def as_array(values: Sequence[Any]) -> pa.Array:
    """Convert a driver's values. Arrow turns times with offsets (datetimeoffset) into UTC."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 and kinds <= {str, bool, float, datetime}:
        return pa.array(values)
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def _text(value: Any) -> str:
    if isinstance(value, Decimal):
        # Decimal.normalize would round to 28 digits, and a column can hold longer ids.
        text = format(value, "f")
        return text.rstrip("0").removesuffix(".") if "." in text else text
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.hex() if isinstance(value, bytes) else str(value)


def _quoted(*names: str | None) -> str:
    return ".".join(identifier(str(name)) for name in names)
