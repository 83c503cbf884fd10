"""The data dictionary, read from the database's own catalogue."""

from itertools import groupby

from orchestration.warehouse.reader import Reader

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


def data_dictionary(reader: Reader) -> str:
    """Return the dictionary as Markdown, which is the same on every engine."""
    rows = reader.rows(reader.descriptions_sql)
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
