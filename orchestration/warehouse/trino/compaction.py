"""Merging Iceberg's small files, and removing the files that they replace."""

import re
from collections.abc import Callable

from orchestration.warehouse.base import Row

# A writer may have at most 100 partitions open.
_PARTITIONS_AT_ONCE = 50
_CLEAN_UPS = ("expire_snapshots", "remove_orphan_files")
RunSql = Callable[[str], list[Row]]


def compact_tables(
    run: RunSql, catalog: str, tables: list[str], keep_days: int, below: str
) -> None:
    """Rewrite the files `below` a size, and drop the snapshots that held the old ones."""
    for step in _CLEAN_UPS:
        run(f"set session {catalog}.{step}_min_retention = '0d'")
    for table in tables:
        for where in _partition_ranges(run, table):
            run(f"alter table {table} execute optimize(file_size_threshold => '{below}') {where}")
        for step in _CLEAN_UPS:
            run(f"alter table {table} execute {step}(retention_threshold => '{keep_days}d')")


def _partition_ranges(run: RunSql, table: str) -> list[str]:
    """Return WHERE clauses that together cover the table, each over few enough partitions."""
    (row,) = run(f"show create table {table}")
    if not (found := re.search(r"partitioning = ARRAY\['(\w+)'\]", row["Create Table"])):
        return [""]
    schema, name = table.split(".")
    (row,) = run(f'select max(partition.{found[1]}) as last from {schema}."{name}$partitions"')
    return [
        f"where {found[1]} between {first} and {first + _PARTITIONS_AT_ONCE - 1}"
        for first in range(0, (row["last"] or 0) + 1, _PARTITIONS_AT_ONCE)
    ]
