"""Read-only queries of `reporting` and `marts`. They start quickly and never hold up a run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from orchestration.core.errors import QueryError
from orchestration.core.site import Site
from orchestration.warehouse.base import PARAMETER, Row, quoted, with_schemas

_FETCH_ROWS = 10_000
Result = tuple[list[str], Iterator[tuple[Any, ...]]]


class Reader(ABC):
    """Sees one publication throughout, even if a run publishes meanwhile."""

    placeholder: str
    descriptions_sql: str
    """Lists the columns of the reporting views, with their types and descriptions."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def rows(self, sql: str, **parameters: Any) -> list[Row]:
        """Run wardcast's own SQL, which names schemas as `{marts}` and parameters as `:name`."""
        sql = with_schemas(PARAMETER.sub(self.placeholder, sql), self._site)
        names, rows = self.query(sql, parameters or None)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def has_view(self, name: str) -> bool:
        query = "select 1 from information_schema.tables where table_schema = '{reporting}'"
        return bool(self.rows(f"{query} and table_name = {quoted(name)}"))

    def stored_format(self) -> int:
        """The warehouse's format, or 0 for the earliest, which do not show theirs."""
        if not self.has_view("warehouse_format"):
            return 0
        return self.rows("select * from {reporting}.warehouse_format")[0]["version"]

    @abstractmethod
    def query(self, sql: str, parameters: dict[str, Any] | None = None) -> Result:
        """Run one query exactly as written. Returns its column names, and its rows as they come."""

    def confined_query(self, sql: str) -> Result:
        """Run a person's query. An engine whose `query` could reach too far checks it first."""
        return self.query(sql)

    @abstractmethod
    def close(self) -> None: ...


@contextmanager
def query_errors(driver_error: type[Exception]) -> Iterator[None]:
    try:
        yield
    except driver_error as error:
        cause = str(error).partition("\nLINE ")[0].strip()
        raise QueryError(f"The query failed. {cause}") from None


def result_of(cursor: Any, driver_error: type[Exception]) -> Result:
    def rows() -> Iterator[tuple[Any, ...]]:
        with query_errors(driver_error):
            while batch := cursor.fetchmany(_FETCH_ROWS):
                yield from batch

    return [column[0] for column in cursor.description or ()], rows()
