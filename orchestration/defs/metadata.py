"""Counts of rows for Dagster's UI."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from orchestration.core.failures import unexpected
from orchestration.core.site import Site
from orchestration.defs.resource import Context
from orchestration.warehouse import Warehouse, connect

ROW_COUNT = "dagster/row_count"
Metadata = dict[str, dict[str, Any]]
"""By the last part of an asset's key."""


def ui_metadata(context: Context, site: Site, count: Callable[[Warehouse], Metadata]) -> Metadata:
    """Count only if Dagster keeps the answer. A failure to count does not fail the run."""
    counts: Metadata = defaultdict(dict)
    if not context.instance.is_ephemeral:
        try:
            with connect(site, is_only_writer=False) as warehouse:
                counts |= count(warehouse)
        except Exception as error:
            context.log.warning(str(unexpected(error, "Rows could not be counted")))
    return counts


def rows_of_run(warehouse: Warehouse, relation: str, run_id: int) -> dict[str, Any]:
    """For a relation that holds history, which would cost more to count with every run."""
    rows = warehouse.value(f"select count(*) from {relation} where run_id = {run_id}")
    return {"rows_of_run": int(rows)}
