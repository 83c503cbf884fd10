"""The dashboards as the ZIP file that Superset's importer reads."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from orchestration.core.site import Site
from orchestration.pages.dashboards.charts import chart_settings
from orchestration.pages.dashboards.database import Database
from orchestration.pages.dashboards.datasets import dataset
from orchestration.pages.dashboards.definitions import Dashboard, read_dashboards
from orchestration.pages.dashboards.layout import identifier, page
from orchestration.warehouse import adapter_of
from orchestration.warehouse.base import with_schemas

# Never cache, whatever the importing Superset's default: a cached figure is a stale one.
_UNCACHED = {"cache_timeout": -1}
_DATABASE = identifier("database")


def write_bundle(path: Path, site: Site, database: Database) -> None:
    documents = {"metadata": {"type": "Dashboard"}, "databases/wardcast": _connection(database)}
    for dashboard in read_dashboards():
        documents |= _documents(dashboard, site)
    with ZipFile(path, "w") as bundle:
        for name, document in documents.items():
            # JSON is YAML too.
            text = json.dumps(document | {"version": "1.0.0"}, indent=2, ensure_ascii=False)
            bundle.writestr(f"wardcast/{name}.yaml", text)


def _connection(database: Database) -> dict[str, Any]:
    refused = ["expose_in_sqllab", "allow_ctas", "allow_cvas", "allow_dml", "allow_csv_upload"]
    return {
        "database_name": "wardcast",
        "uuid": _DATABASE,
        "sqlalchemy_uri": database.url,
        "extra": {
            "engine_params": {"connect_args": database.connect_args},
            "disable_drill_to_detail": True,
        },
        **dict.fromkeys(refused, False),
        **_UNCACHED,
    }


def _documents(dashboard: Dashboard, site: Site) -> Iterator[tuple[str, dict[str, Any]]]:
    slug = dashboard.slug
    charts = [panel for panel in dashboard.panels if panel.kind != "note"]
    for place, query in enumerate(filter(None, [*charts, dashboard.choices])):
        document = dataset(query) | _UNCACHED
        document |= {
            "table_name": f"{dashboard.title} - {query.title}",
            "uuid": identifier("dataset", slug, query.title),
            "database_uuid": _DATABASE,
            "schema": with_schemas("{reporting}", site),
            "sql": adapter_of(site).in_dialect(with_schemas(document["sql"], site)),
        }
        yield f"datasets/wardcast/{slug}-{place}", document
    for place, panel in enumerate(charts):
        settings = chart_settings(panel)
        document = {
            "slice_name": panel.title,
            "uuid": identifier("chart", slug, panel.title),
            "dataset_uuid": identifier("dataset", slug, panel.title),
            "viz_type": settings["viz_type"],
            "params": settings,
        }
        yield f"charts/{slug}-{place}", document | _UNCACHED
    yield f"dashboards/{slug}", page(dashboard) | {"uuid": identifier("dashboard", slug)}
