"""The data dictionary, read from the database's own catalogue."""

from itertools import groupby

from orchestration.core.site import Site
from orchestration.warehouse.reader import Reader

_DUCKDB = """
    select
        columns.table_name as view_name, views.comment as view_description,
        columns.column_name, columns.data_type, columns.comment as description
    from duckdb_columns() as columns
    inner join duckdb_views() as views on columns.table_oid = views.view_oid
    where columns.schema_name = '{reporting}'
    order by columns.table_name, columns.column_index
"""
_POSTGRES = """
    select
        views.relname as view_name, obj_description(views.oid, 'pg_class') as view_description,
        columns.attname as column_name, format_type(columns.atttypid, null) as data_type,
        col_description(views.oid, columns.attnum) as description
    from pg_class as views
    inner join pg_attribute as columns on views.oid = columns.attrelid and columns.attnum > 0
    where views.relnamespace = cast('{reporting}' as regnamespace) and views.relkind = 'v'
    order by views.relname, columns.attnum
"""
_TRINO = """
    select
        columns.table_name as view_name, views.comment as view_description,
        columns.column_name, columns.data_type, columns.comment as description
    from information_schema.columns as columns
    inner join system.metadata.table_comments as views
        on columns.table_catalog = views.catalog_name and columns.table_name = views.table_name
    where columns.table_schema = '{reporting}' and views.schema_name = '{reporting}'
    order by columns.table_name, columns.ordinal_position
"""
_QUERIES = {"duckdb": _DUCKDB, "postgres": _POSTGRES, "trino": _TRINO}
_TYPES = {
    "varchar": "text",
    "character varying": "text",
    "bigint": "integer",
    "hugeint": "integer",
    "double": "number",
    "double precision": "number",
    "numeric": "number",
    "timestamp without time zone": "timestamp",
}
_OPENING = """\
# Data dictionary

The views of the `reporting` schema, as `wardcast dictionary` prints them from the database. Times
are UTC unless a column's name ends in `_local`. See also the [SQL recipes](sql-recipes.md).
"""


def data_dictionary(site: Site, reader: Reader) -> str:
    """As Markdown, the same on every engine."""
    rows = reader.rows(_QUERIES[site.engine])
    index, sections = ["| View | Holds |", "|---|---|"], []
    for (view, holds), columns in groupby(
        rows, lambda row: (row["view_name"], row["view_description"] or "")
    ):
        index.append(f"| [`{view}`](#{view}) | {holds} |")
        sections += ["", f"## {view}", "", "| Column | Type | Meaning |", "|---|---|---|"]
        for column in columns:
            kind = column["data_type"].lower().partition("(")[0]
            sections.append(
                f"| `{column['column_name']}` | {_TYPES.get(kind, kind)} "
                f"| {column['description'] or ''} |"
            )
    return "\n".join([_OPENING, *index, *sections])
