"""Read-only queries of `reporting` and `marts`. They start quickly and never hold up a run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from orchestration.core.errors import NothingYetError, QueryError
from orchestration.core.site import Site
from orchestration.warehouse.base import PARAMETER, Row, quoted, with_schemas
from orchestration.warehouse.confinement import ONLY_READS, confine_on_duckdb, confine_on_postgres

DATA_FOLDER_VARIABLE = "wardcast_data_folder"
_FETCH_ROWS = 10_000
_BEGIN = "begin isolation level repeatable read read only"
Result = tuple[list[str], Iterator[tuple[Any, ...]]]


class Reader(ABC):
    """Sees one publication throughout, even if a run publishes meanwhile."""

    placeholder: str

    def __init__(self, site: Site) -> None:
        self._site = site

    def rows(self, sql: str, **parameters: Any) -> list[Row]:
        """Run wardcast's own SQL, which names schemas as `{marts}` and parameters as `:name`."""
        sql = with_schemas(PARAMETER.sub(self.placeholder, sql), self._site)
        names, rows = self.query(sql, parameters or None)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def stored_format(self) -> int:
        """The warehouse's format, or 0 for the earliest, which do not show theirs."""
        if not self.rows(
            "select 1 from information_schema.tables"
            " where table_schema = '{reporting}' and table_name = 'warehouse_format'"
        ):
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


def own_reader_file(site: Site) -> Path:
    return site.published_folder / "data" / "reader.duckdb"


class _DuckDBReader(Reader):
    placeholder = r"$\1"

    def __init__(self, site: Site) -> None:
        import duckdb

        super().__init__(site)
        path = own_reader_file(site)
        if not path.exists():
            raise NothingYetError
        # Attaching opens the file that is there now; `connect` would reuse one already open.
        self._connection = duckdb.connect(config={"autoinstall_known_extensions": False})
        folder = quoted(path.parent)
        self._connection.execute(
            with_schemas(
                f"attach {quoted(path)} as wardcast (read_only); use wardcast;"
                " set search_path = '{reporting},{marts}'; set enable_progress_bar = false;"
                f" set variable {DATA_FOLDER_VARIABLE} = {folder};"
                f" set temp_directory = {quoted(site.state_folder / 'reader-spill')};"
                f" set allowed_directories = [{folder}]; set TimeZone = 'UTC';"
                " set python_enable_replacements = false;"
                " set enable_external_access = false; set lock_configuration = true",
                site,
            )
        )

    def query(self, sql: str, parameters: dict[str, Any] | None = None) -> Result:
        import duckdb

        with refusals(duckdb.Error):
            kinds = [statement.type for statement in self._connection.extract_statements(sql)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise QueryError(ONLY_READS)
            cursor = self._connection.execute(sql, parameters)
        return fetched(cursor, duckdb.Error)

    def confined_query(self, sql: str) -> Result:
        import duckdb

        with refusals(duckdb.Error):
            confine_on_duckdb(self._site, self._connection, sql)
        return self.query(sql)

    def close(self) -> None:
        self._connection.close()


class _PostgresReader(Reader):
    placeholder = r"%(\1)s"

    def __init__(self, site: Site) -> None:
        from orchestration.warehouse.server import connect_to_server

        super().__init__(site)
        self._connection = connect_to_server(site)
        # A monitor must not hang behind a run that is itself waiting for a lock.
        settings = "set search_path = {reporting}, {marts}; set jit = off; set lock_timeout = '60s'"
        self._connection.execute(with_schemas(settings, site))
        self._connection.execute(_BEGIN)
        if not self.rows("select to_regclass('{reporting}.runs') as found")[0]["found"]:
            self.close()
            raise NothingYetError

    def query(self, sql: str, parameters: dict[str, Any] | None = None) -> Result:
        import psycopg

        # A cursor on the server takes one query and nothing else, and sends its rows in batches.
        cursor = self._connection.cursor("query")
        with refusals(psycopg.Error):
            cursor.execute(sql, parameters)
        names, rows = fetched(cursor, psycopg.Error)
        return names, _closing(rows, cursor)

    def confined_query(self, sql: str) -> Result:
        import psycopg

        # The check makes a temporary function, which a read-only transaction cannot.
        self._connection.rollback()
        try:
            with refusals(psycopg.Error):
                confine_on_postgres(self._site, self._connection, sql)
        finally:
            self._connection.execute(_BEGIN)
        return self.query(sql)

    def close(self) -> None:
        self._connection.close()


@contextmanager
def refusals(driver_error: type[Exception]) -> Iterator[None]:
    try:
        yield
    except driver_error as error:
        cause = str(error).partition("\nLINE ")[0].strip()
        raise QueryError(f"The query failed. {cause}") from None


def fetched(cursor: Any, driver_error: type[Exception]) -> Result:
    def rows() -> Iterator[tuple[Any, ...]]:
        with refusals(driver_error):
            while batch := cursor.fetchmany(_FETCH_ROWS):
                yield from batch

    return [column[0] for column in cursor.description or ()], rows()


def _closing(rows: Iterator[tuple[Any, ...]], cursor: Any) -> Iterator[tuple[Any, ...]]:
    with cursor:
        yield from rows


def open_reader(site: Site) -> Reader:
    if site.engine == "trino":
        from orchestration.warehouse.trino.reader import TrinoReader

        return TrinoReader(site)
    return _DuckDBReader(site) if site.is_embedded else _PostgresReader(site)
