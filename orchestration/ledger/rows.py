"""Adding a run's rows to the ledger, and taking back those that were never published."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from orchestration.ledger.runs import last_publication
from orchestration.warehouse import Warehouse


def append_rows(warehouse: Warehouse, table: str, rows: pd.DataFrame, run_id: int) -> None:
    """Add the columns that the table has, as its types. The rest are left null."""
    if len(rows):
        schema = warehouse.read(f"select * from {{ledger}}.{table} limit 0").schema
        arrow = pa.Table.from_pandas(rows.assign(run_id=run_id), preserve_index=False)
        shared = pa.schema(field for field in schema if field.name in arrow.column_names)
        warehouse.append("{ledger}." + table, arrow.select(shared.names).cast(shared))


def discard_unpublished(warehouse: Warehouse, tables: Iterable[str]) -> None:
    """Rows left by a run that stopped were never shown, so they are not history."""
    published = last_publication(warehouse)
    for table in tables:
        warehouse.execute(
            f"delete from {{ledger}}.{table} where run_id > :run",
            run=published.run_id if published else 0,
        )
