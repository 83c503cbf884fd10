"""The settings of a panel's chart, in Superset's terms."""

import json
from typing import Any

from orchestration.pages.dashboards.datasets import hidden_columns, sort_keys
from orchestration.pages.dashboards.definitions import Column, Panel

_NUMBER_FORMATS = {"count": ",d", "percent": ".0%", "decimal": ",.1f", "precise": ",.2f"}
_TIME_FORMATS = {"time": "%a %-d %b %Y, %H:%M", "month": "%b %Y"}
_AXIS_FORMATS = {"time": "%-d %b %H:%M", "month": "%b %Y"}
# No tone is green, and each cell says in words what its colour says.
_TONES = {"alarm": "#f9c0bb", "caution": "#ffe2a3", "unknown": "#ddd3f5", "apart": "#cfdfee"}
_ROW_LIMIT, _MOST_BARS = 10_000, 15


def chart_settings(panel: Panel) -> dict[str, Any]:
    return {"row_limit": _ROW_LIMIT} | {"line": _line, "bars": _bars}.get(panel.kind, _table)(panel)


def _table(panel: Panel) -> dict[str, Any]:
    columns = panel.columns + hidden_columns(panel)
    # A download leaves out the links, so the hidden patient's number takes their place.
    columns.sort(key=lambda column: column.label != "Patient number")
    return {
        "viz_type": "table",
        "query_mode": "raw",
        "all_columns": [column.label for column in columns],
        "order_by_cols": [json.dumps([key.label, rises]) for key, rises in sort_keys(panel)],
        # The search box works in the browser alone, so a download would ignore it.
        "include_search": False,
        "allow_render_html": any(column.kind == "link" for column in columns),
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
    if column.label in panel.widths:
        settings["columnWidth"] = panel.widths[column.label]
    return settings


def _line(panel: Panel) -> dict[str, Any]:
    time, *values = panel.columns
    if panel.by_default:
        flag = f'"{panel.by_default}"'
        flagged = f'max(case when {flag} then "{{0}}" end)'
        value = f'case when bool_or({flag}) then {flagged} else max("{{0}}") end'
    else:
        # Without its filter a line would blend patients, or models. It is left empty instead.
        is_of_one = " and ".join(
            f'min(min("{label}")) over () = max(max("{label}")) over ()'
            for label, _, _ in panel.hidden
        )
        # Each time has one row, so the maximum is that row's value.
        value = f'case when {is_of_one or "true"} then max("{{0}}") end'
    return _plot(values, value) | {
        "viz_type": "echarts_timeseries_line",
        "x_axis": time.label,
        "time_grain_sqla": "P1M" if time.kind == "month" else None,
        # A time with no value must break the line.
        "show_empty_columns": True,
        "truncate_metric": True,
        "markerEnabled": not panel.by_default,
        "markerSize": 6,
        "truncateYAxis": bool(panel.by_default),
        "show_legend": len(values) > 1,
        "x_axis_time_format": "%-d %b" if panel.by_default else _AXIS_FORMATS[time.kind],
        "tooltipTimeFormat": _TIME_FORMATS[time.kind],
    }


def _bars(panel: Panel) -> dict[str, Any]:
    name, *values = panel.columns
    return _plot(values, 'max("{0}")') | {
        "viz_type": "echarts_timeseries_bar",
        "orientation": "horizontal",
        "x_axis": name.label,
        "timeseries_limit_metric": "order",
        "order_desc": False,
        "row_limit": _MOST_BARS,
        "x_axis_sort": "order",
        # The first bar is drawn at the bottom.
        "x_axis_sort_asc": False,
        "xAxisLabelInterval": "0",
        "show_legend": True,
    }


def _plot(values: list[Column], sql: str) -> dict[str, Any]:
    """`sql` gives a series' value, with its column's label in place of {0}."""
    return {
        "metrics": [
            {"expressionType": "SQL", "sqlExpression": sql.format(label), "label": label}
            for label, _, _ in values
        ],
        # No series is named from the data, since Superset saves each name with its colour.
        "groupby": [],
        "rich_tooltip": True,
        "showTooltipTotal": False,
        "showTooltipPercentage": False,
        "y_axis_format": {"percent": ".3~%"}.get(values[0].kind, ",.2~f"),
    }
