"""Adding a run's rows to the ledger, and taking back those that were never published."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from orchestration.ledger.runs import last_publication
from orchestration.warehouse import Warehouse


def append_rows(
    warehouse: Warehouse, table: str, rows: pd.DataFrame, run_id: int, run_column: str = "run_id"
) -> None:
    """Columns that `rows` lacks are left null."""
    if len(rows):
        arrow = pa.Table.from_pandas(rows.assign(**{run_column: run_id}), preserve_index=False)
        warehouse.append("{ledger}." + table, arrow)


def stored_part(warehouse: Warehouse, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Without the working columns that an analysis returns beside its results."""
    return rows.filter(warehouse.read(f"select * from {{ledger}}.{table} limit 0").column_names)


def discard_unpublished(warehouse: Warehouse, tables: Iterable[str]) -> None:
    """Rows left by a run that stopped were never shown, so they are not history."""
    published = last_publication(warehouse)
    for table in tables:
        warehouse.execute(
            f"delete from {{ledger}}.{table} where run_id > :run",
            run=published.run_id if published else 0,
        )
