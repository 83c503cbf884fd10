"""Each asset's own counts, for Dagster's UI. History is counted only where that is cheap."""

from collections.abc import Iterable
from typing import Any

import dagster as dg

from orchestration.core.site import Site
from orchestration.ingest.codes import read_codes
from orchestration.ingest.tables import tables_of
from orchestration.ingest.words import read_words
from orchestration.ledger.views import View
from orchestration.warehouse import Warehouse

Metadata = dict[str, dict[str, Any]]
"""By the last part of an asset's key."""
_ROW_COUNT = "dagster/row_count"


def of_raw_tables(site: Site, warehouse: Warehouse, run_id: int) -> Metadata:
    rows = warehouse.execute(
        "select table_name, count(*) as files, sum(rows_stored + rows_withdrawn) as stored,"
        " sum(case when load_id = :run then rows_stored + rows_withdrawn else 0 end) as added"
        " from {raw}.files group by table_name",
        run=run_id,
    )
    loaded = {row["table_name"]: row for row in rows}
    counts = {
        "files": {_ROW_COUNT: sum(row["files"] for row in rows)},
        "site_codes": {_ROW_COUNT: len(read_codes(site))},
        "site_words": {_ROW_COUNT: len(read_words(site))},
    }
    for table in tables_of(site):
        row = loaded.get(table.name, {"stored": 0, "added": 0})
        counts[table.raw_name] = {_ROW_COUNT: int(row["stored"]), "rows_of_run": int(row["added"])}
    return counts


def of_dbt_nodes(warehouse: Warehouse, nodes: Iterable[dict[str, Any]]) -> Metadata:
    """A view is not counted, since that would run its query once more."""
    return {
        node["name"]: {_ROW_COUNT: _count(warehouse, f'{node["schema"]}."{node["alias"]}"')}
        for node in nodes
        if node["config"]["materialized"] in ("table", "incremental", "seed")
    }


def of_run(warehouse: Warehouse, relation: str, run_id: int) -> dict[str, Any]:
    return {"rows_of_run": _count(warehouse, f"{relation} where run_id = {run_id}")}


def of_views(warehouse: Warehouse, views: Iterable[View], run_id: int) -> Metadata:
    columns, counts = warehouse.columns_by_table("{reporting}", views=True), {}
    for view in views:
        own, relation = columns[view.name], "{reporting}." + view.name
        schema = dg.TableSchema([dg.TableColumn(name, "", text) for name, text in own.items()])
        counts[view.name] = {"dagster/column_schema": schema} | (
            of_run(warehouse, relation, run_id)
            if "run_id" in own
            else {_ROW_COUNT: _count(warehouse, relation)}
        )
    return counts


def _count(warehouse: Warehouse, rows: str) -> int:
    return int(warehouse.value(f"select count(*) from {rows}"))
