"""Read-only queries of a DuckDB site, through its reader file."""

import json
from pathlib import Path
from typing import Any

import duckdb

from orchestration.core.errors import NothingYetError, QueryError
from orchestration.core.site import Site
from orchestration.warehouse.base import quoted, with_schemas
from orchestration.warehouse.confinement import ONLY_READS, check_relation, refusal
from orchestration.warehouse.reader import Reader, Result, query_errors, result_of

DATA_FOLDER_VARIABLE = "wardcast_data_folder"
_READS = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE")
_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")


def own_reader_file(site: Site) -> Path:
    return site.published_folder / "data" / "reader.duckdb"


class DuckDBReader(Reader):
    placeholder = r"$\1"
    descriptions_sql = """
        select
            columns.table_name as view_name, views.comment as view_description,
            columns.column_name, columns.data_type, columns.comment as description
        from duckdb_columns() as columns
        inner join duckdb_views() as views on columns.table_oid = views.view_oid
        where columns.schema_name = '{reporting}'
        order by columns.table_name, columns.column_index
    """

    def __init__(self, site: Site) -> None:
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
        with query_errors(duckdb.Error):
            kinds = [statement.type for statement in self._connection.extract_statements(sql)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise QueryError(ONLY_READS)
            cursor = self._connection.execute(sql, parameters)
        return result_of(cursor, duckdb.Error)

    def confined_query(self, sql: str) -> Result:
        with query_errors(duckdb.Error):
            _confine(self._site, self._connection, sql)
        return self.query(sql)

    def close(self) -> None:
        self._connection.close()


def _confine(site: Site, connection: duckdb.DuckDBPyConnection, sql: str) -> None:
    def check(node: dict[str, Any]) -> dict[str, Any]:
        kind = str(node.get("type"))
        if kind.endswith("_NODE") and kind not in _READS:
            raise QueryError(ONLY_READS)
        if kind == "TABLE_FUNCTION":
            name = node["function"]["function_name"]
            if name.lower() not in _TABLE_FUNCTIONS:
                raise refusal(site, f"call {name}")
        # A bare name is on the search path or in a WITH, unless its ending makes it a file's.
        if kind == "BASE_TABLE" and (node["schema_name"] or "." in node["table_name"]):
            check_relation(site, node["schema_name"].lower(), node["table_name"].lower())
        return node

    # This gives a syntax error in DuckDB's usual words.
    connection.extract_statements(sql)
    ((tree,),) = connection.execute("select json_serialize_sql(?)", [sql]).fetchall()
    if json.loads(tree, object_hook=check)["error"]:
        raise QueryError(ONLY_READS)
