"""A query as a Superset dataset, whose values read well on the page and in a download."""

from typing import Any

from orchestration.pages.dashboards.definitions import Column, Panel, Query

_TYPES = {"text": "VARCHAR", "link": "VARCHAR", "count": "BIGINT", "flag": "BOOLEAN"}
_TYPES |= {"time": "TIMESTAMP", "month": "TIMESTAMP"}
_PLACES = {"decimal": 1, "precise": 2}
# A download has no banner, so each of its rows carries the data's time and origin.
_PROVENANCE = [
    Column(label, f"(select {sql} from {{reporting}}.publications where is_shown)", kind)
    for label, sql, kind in [
        Column("Data as of", "as_of_local", "time"),
        Column("Data", "case when is_synthetic then 'synthetic' else 'real' end"),
    ]
]


def dataset(query: Query) -> dict[str, Any]:
    keys = [column for column, _ in sort_keys(query)]
    columns = query.columns + hidden_columns(query)
    values = [*(_readable(column, query) for column in columns), *(key.sql for key in keys)]
    select = ",\n".join(
        f'    {sql} as "{column.label}"' for sql, column in zip(values, columns + keys, strict=True)
    )
    return {
        "sql": f"select\n{select}\nfrom {query.source.strip()}",
        "columns": [
            {
                "column_name": column.label,
                "type": _TYPES.get(column.kind, "DOUBLE PRECISION"),
                "is_dttm": column.kind in ("time", "month"),
                "groupby": True,
                "filterable": True,
            }
            for column in columns + keys
        ],
        "metrics": [
            {"metric_name": "order", "expression": f'min("{key.label}")'} for key in keys[:1]
        ],
    }


def hidden_columns(query: Query) -> list[Column]:
    return query.hidden + (_PROVENANCE if _is_table(query) else [])


def sort_keys(query: Query) -> list[tuple[Column, bool]]:
    """Return each key with whether it rises."""
    return [
        (Column(f"order_{place}", key.removesuffix(" desc"), "decimal"), not key.endswith(" desc"))
        for place, key in enumerate(query.order)
    ]


def _is_table(query: Query) -> bool:
    return isinstance(query, Panel) and query.kind == "table"


def _readable(column: Column, query: Query) -> str:
    """A download ignores the page's formats, so a table's values are rounded here."""
    sql = column.sql.strip()
    if column.kind == "text":
        # Superset would draw a tag as HTML. An invisible word joiner keeps it text.
        return f"regexp_replace({sql}, '<([^0-9 ])', '<\u2060\\1', 'g')"
    if not _is_table(query):
        return sql
    if column.kind in _PLACES:
        return f"cast(cast({sql} as decimal(18, {_PLACES[column.kind]})) as double precision)"
    return f"date_trunc('minute', {sql})" if column.kind == "time" else sql
