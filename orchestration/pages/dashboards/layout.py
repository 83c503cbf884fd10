"""A dashboard in Superset's terms: its grid, its filters and its style sheet."""

import json
import uuid
from itertools import groupby
from typing import Any

from jinja2 import Template

from orchestration.pages.dashboards.definitions import FOLDER, Dashboard, Filter, Panel, filter_id

_NAMESPACE = uuid.UUID("6f1d0c5e-3b7a-4c59-9d0e-7a2f8b41c6d3")
_GRID_COLUMNS = 12
_GRID_PIXELS = 8
_LINE_COLOURS = ("#1d4f91", "#9aa5b1", "#9aa5b1", "#3f97d9", "#a3261c")
# A page left open must come to show the next run, or that it is late.
_REFRESH_SECONDS = 300


def identifier(*names: str) -> str:
    """Return a UUID that is the same on every export, so that a second import updates the first."""
    return str(uuid.uuid5(_NAMESPACE, json.dumps(names)))


def page(dashboard: Dashboard) -> dict[str, Any]:
    style = Template((FOLDER / "style.css.jinja").read_text(encoding="utf-8"))
    return {
        "dashboard_title": dashboard.title,
        "slug": dashboard.slug,
        "published": True,
        "css": style.render(dashboard=dashboard),
        "position": _grid(dashboard),
        "metadata": {
            "refresh_frequency": _REFRESH_SECONDS,
            # Otherwise the banner shows the new run's time for a minute above the old figures.
            "stagger_refresh": False,
            "cross_filters_enabled": False,
            # Superset saves any colours that it has to choose, which a viewer may not do.
            "label_colors": {
                column.label: colour
                for panel in dashboard.panels
                if panel.kind in ("line", "bars")
                for column, colour in zip(panel.columns[1:], _LINE_COLOURS, strict=False)
            },
            "map_label_colors": {},
            "filter_bar_orientation": "HORIZONTAL",
            "native_filter_configuration": [_filter(dashboard, each) for each in dashboard.filters],
        },
    }


def _grid(dashboard: Dashboard) -> dict[str, Any]:
    nodes: dict[str, Any] = {
        "DASHBOARD_VERSION_KEY": "v2",
        "HEADER_ID": {"id": "HEADER_ID", "type": "HEADER", "meta": {"text": dashboard.title}},
        "ROOT_ID": {"id": "ROOT_ID", "type": "ROOT", "children": [], "parents": []},
    }

    def add(parent: str, kind: str, name: str = "", **meta: Any) -> str:
        name = name or f"{kind}-{len(nodes)}"
        parents = [*nodes[parent]["parents"], parent]
        nodes[name] = {"id": name, "type": kind, "children": [], "parents": parents, "meta": meta}
        nodes[parent]["children"].append(name)
        return name

    grid, tabs = add("ROOT_ID", "GRID", "GRID_ID"), ""
    for tab, panels in groupby(dashboard.panels, lambda panel: panel.tab):
        if tab:
            tabs = tabs or add(grid, "TABS")
        parent, room = add(tabs, "TAB", text=tab) if tab else grid, 0
        for panel in panels:
            if panel.width > room:
                row, room = add(parent, "ROW", background="BACKGROUND_TRANSPARENT"), _GRID_COLUMNS
            room -= panel.width
            size: dict[str, Any] = {"width": panel.width, "height": panel.height // _GRID_PIXELS}
            if panel.kind == "note":
                add(row, "MARKDOWN", code=f"#### {panel.title}\n{panel.text}", **size)
            else:
                add(
                    row,
                    "CHART",
                    chartId=_chart_id(dashboard, panel),
                    uuid=identifier("chart", dashboard.slug, panel.title),
                    sliceName=panel.title,
                    **size,
                )
    return nodes


def _chart_id(dashboard: Dashboard, panel: Panel) -> int:
    """Return a placeholder id, which Superset's importer replaces."""
    return dashboard.panels.index(panel) + 1


def _filter(dashboard: Dashboard, chosen: Filter) -> dict[str, Any]:
    assert dashboard.choices, "a dashboard with filters needs choices"
    choices = identifier("dataset", dashboard.slug, dashboard.choices.title)
    unaffected = [panel for panel in dashboard.panels if chosen.column not in panel.labels]
    return {
        "id": filter_id(chosen.column),
        "name": chosen.column,
        "type": "NATIVE_FILTER",
        "filterType": "filter_select",
        "targets": [{"datasetUuid": choices, "column": {"name": chosen.column}}],
        "controlValues": {
            "multiSelect": False,
            "enableEmptyFilter": chosen.required,
            "defaultToFirstItem": chosen.required,
            "searchAllOptions": True,
            "sortAscending": True,
            "creatable": False,
        },
        # Holds the charts back until the first choice has been made.
        "requiredFirst": chosen.required,
        "sortMetric": "order" if dashboard.choices.order else None,
        "cascadeParentIds": list(map(filter_id, chosen.within)),
        "defaultDataMask": {"extraFormData": {}, "filterState": {}, "ownState": {}},
        "scope": {
            "rootPath": ["ROOT_ID"],
            "excluded": [_chart_id(dashboard, panel) for panel in unaffected],
        },
    }
