"""A panel in Superset's terms: a dataset that holds its SQL, and the settings of its chart."""

import json
from typing import Any

from orchestration.pages.dashboards.definitions import Column, Panel, Query

_TYPES = {"text": "VARCHAR", "count": "BIGINT", "time": "TIMESTAMP", "month": "TIMESTAMP"}
_NUMBER_FORMATS = {"count": ",d", "percent": ".1%", "decimal": ",.1f", "precise": ",.2f"}
_TIME_FORMATS = {"time": "%a %-d %b %Y, %H:%M", "month": "%b %Y"}
# No tone is green, and each cell says in words what its colour says.
_TONES = {"alarm": "#f9c0bb", "caution": "#ffe2a3", "unknown": "#ddd3f5", "apart": "#cfdfee"}
# A download has no banner, so each of its rows carries the data's time and origin.
_PROVENANCE = [
    Column(label, f"(select {sql} from {{reporting}}.publications where is_shown)", kind)
    for label, sql, kind in [
        Column("Data as of", "as_of_local", "time"),
        Column("Data", "case when is_synthetic then 'synthetic' else 'real' end"),
    ]
]


def dataset(query: Query) -> dict[str, Any]:
    columns = query.columns + _hidden_columns(query) + [column for column, _ in _sort_keys(query)]
    select = ",\n".join(f'    {column.sql.strip()} as "{column.label}"' for column in columns)
    return {
        "sql": f"select\n{select}\nfrom {query.source.strip()}",
        "columns": [
            {
                "column_name": column.label,
                "type": _TYPES.get(column.kind, "DOUBLE PRECISION"),
                "is_dttm": column.kind in _TIME_FORMATS,
                "groupby": True,
                "filterable": True,
            }
            for column in columns
        ],
        "metrics": [
            {"metric_name": "order", "expression": f'min("{column.label}")'}
            for column, _ in _sort_keys(query)[:1]
        ],
    }


def chart_settings(panel: Panel) -> dict[str, Any]:
    return _line(panel) if panel.kind == "line" else _table(panel)


def _hidden_columns(query: Query) -> list[Column]:
    is_table = isinstance(query, Panel) and query.kind == "table"
    return query.hidden + (_PROVENANCE if is_table else [])


def _sort_keys(query: Query) -> list[tuple[Column, bool]]:
    return [
        (Column(f"order_{place}", key.removesuffix(" desc"), "decimal"), not key.endswith(" desc"))
        for place, key in enumerate(query.order)
    ]


def _table(panel: Panel) -> dict[str, Any]:
    columns = panel.columns + _hidden_columns(panel)
    return {
        "viz_type": "table",
        "query_mode": "raw",
        "all_columns": [column.label for column in columns],
        "order_by_cols": [json.dumps([key.label, rises]) for key, rises in _sort_keys(panel)],
        "row_limit": 10_000,
        "include_search": panel.search,
        "allow_render_html": False,
        "show_cell_bars": False,
        "column_config": {column.label: _column_settings(panel, column) for column in columns},
        "conditional_formatting": [
            {
                "column": label,
                "operator": "begins with",
                "targetValue": start,
                "colorScheme": _TONES[tone],
                "useGradient": False,
            }
            for label, tones in panel.tones.items()
            for start, tone in tones.items()
        ],
    }


def _column_settings(panel: Panel, column: Column) -> dict[str, Any]:
    settings: dict[str, Any] = {"visible": column in panel.columns}
    if column.kind in _NUMBER_FORMATS:
        settings["d3NumberFormat"] = _NUMBER_FORMATS[column.kind]
    if column.kind in _TIME_FORMATS:
        settings["d3TimeFormat"] = _TIME_FORMATS[column.kind]
    if column.label in panel.clipped:
        settings |= {"columnWidth": panel.clipped[column.label], "truncateLongCells": True}
    return settings


def _line(panel: Panel) -> dict[str, Any]:
    time, *values = panel.columns
    # Without its filter a line would blend patients, or models. It is left empty instead.
    is_of_one = " and ".join(
        f'min(min("{label}")) over () = max(max("{label}")) over ()' for label, _, _ in panel.hidden
    )
    return {
        "viz_type": "echarts_timeseries_line",
        "x_axis": time.label,
        "time_grain_sqla": "P1M" if time.kind == "month" else None,
        "groupby": [],
        # Each time has one row, so the maximum is that row's value.
        "metrics": [
            {
                "expressionType": "SQL",
                "sqlExpression": f'case when {is_of_one or "true"} then max("{column.label}") end',
                "label": column.label,
            }
            for column in values
        ],
        "row_limit": 10_000,
        # A time with no value must break the line.
        "show_empty_columns": True,
        "truncate_metric": True,
        "markerEnabled": True,
        "markerSize": 7,
        "show_legend": len(values) > 1,
        "rich_tooltip": True,
        "showTooltipTotal": False,
        "showTooltipPercentage": False,
        "x_axis_time_format": "%-d %b %H:%M" if time.kind == "time" else "%b %Y",
        "tooltipTimeFormat": _TIME_FORMATS[time.kind],
        "y_axis_format": {"percent": ".3~%"}.get(values[0].kind, ",.2~f"),
    }
