"""Read-only queries of a Trino warehouse."""

from contextlib import suppress
from typing import Any

import sqlglot
import trino
from sqlglot import exp

from orchestration.core.errors import NothingYetError, QueryError
from orchestration.core.site import Site
from orchestration.warehouse.base import Row, with_schemas
from orchestration.warehouse.confinement import ONLY_READS
from orchestration.warehouse.reader import Reader, Result, query_errors, result_of
from orchestration.warehouse.trino.cluster import connect_to_cluster, connection_errors
from orchestration.warehouse.trino.dialect import statements, text_of


class TrinoReader(Reader):
    descriptions_sql = """
        select
            columns.table_name as view_name, views.comment as view_description,
            columns.column_name, columns.data_type, columns.comment as description
        from information_schema.columns as columns
        inner join system.metadata.table_comments as views
            on columns.table_catalog = views.catalog_name and columns.table_name = views.table_name
        where columns.table_schema = '{reporting}' and views.schema_name = '{reporting}'
        order by columns.table_name, columns.ordinal_position
    """

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        # A transaction holds each table as it first saw it, and the runs' ends decide the rest.
        isolation = trino.transaction.IsolationLevel.READ_COMMITTED
        self._connection = connect_to_cluster(site, "reporting", isolation_level=isolation)
        if not self.has_view("runs"):
            self.close()
            raise NothingYetError
        self.rows("select max(run_id) as run_id from {reporting}.runs")

    def rows(self, sql: str, **parameters: Any) -> list[Row]:
        (query,) = statements(with_schemas(sql, self._site), parameters)
        names, rows = self.query(text_of(query))
        return [dict(zip(names, row, strict=True)) for row in rows]

    def query(self, sql: str, parameters: dict[str, Any] | None = None) -> Result:
        with connection_errors(), query_errors(trino.exceptions.TrinoQueryError):
            cursor = self._connection.cursor().execute(sql)
            return result_of(cursor, trino.exceptions.TrinoQueryError)

    def confined_query(self, sql: str) -> Result:
        """Check a query's tables by name, as Trino cannot drop the job's rights for one query."""
        with query_errors(sqlglot.errors.SqlglotError):
            parsed = [each for each in sqlglot.parse(sql, "trino") if each]
        if len(parsed) != 1 or not isinstance(parsed[0], exp.Query):
            raise QueryError(ONLY_READS)
        schemas = with_schemas(" {reporting} {marts} information_schema", self._site).split(" ")
        for table in parsed[0].find_all(exp.Table):
            if table.catalog or table.db.lower() not in schemas or not table.name.isidentifier():
                raise QueryError("A query may read only the reporting and marts schemas.")
        if parsed[0].find(exp.TableFromRows):
            raise QueryError("A query may not call a table function.")
        return self.query(text_of(parsed[0]))

    def close(self) -> None:
        with suppress(trino.exceptions.Error, trino.exceptions.HttpError):
            self._connection.rollback()
        self._connection.close()
