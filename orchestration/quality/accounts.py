"""The account of what became of every row that was ever read."""

import pandas as pd

from orchestration.warehouse import Warehouse


def record_row_accounts(warehouse: Warehouse, run_id: int) -> None:
    with warehouse.transaction():
        warehouse.execute("delete from {ledger}.row_accounts where run_id = :run", run=run_id)
        warehouse.execute(
            """
            insert into {ledger}.row_accounts (run_id, table_name, disposition, reason, row_count)
            select :run, table_name, disposition, reason, sum(row_count)
            from {marts}.row_counts
            group by table_name, disposition, reason
            union all
            select :run, table_name, 'duplicate', 'unchanged', sum(rows_read - rows_stored)
            from {raw}.files
            group by table_name
            having sum(rows_read - rows_stored) > 0
            """,
            run=run_id,
        )


def unaccounted_rows(warehouse: Warehouse, run_id: int) -> dict[str, int]:
    """For each table, the rows that came in less those in the account."""
    # Other sources join and split rows on their way to the contract.
    if warehouse.site.settings.input.source != "native":
        return {}
    rows = warehouse.execute(
        """
        select table_name, sum(row_count) as row_count from (
            select table_name, rows_read + rows_withdrawn as row_count from {raw}.files
            union all
            select table_name, -row_count from {ledger}.row_accounts where run_id = :run
        ) as both_sides
        group by table_name order by table_name
        """,
        run=run_id,
    )
    return {row["table_name"]: int(row["row_count"]) for row in rows}


def account_changes(warehouse: Warehouse, run_id: int, published_run_id: int) -> pd.DataFrame:
    """Each table's stored rows by fate: `earlier`, at the last publication, and `added` since."""
    return warehouse.read(
        """
        select table_name, disposition, reason,
            cast(sum(case when run_id = :run then 0 else row_count end) as bigint) as earlier,
            cast(sum(case when run_id = :run then 1 else -1 end * row_count) as bigint) as added
        from {ledger}.row_accounts
        where run_id in (:run, :published) and reason is distinct from 'unchanged'
        group by table_name, disposition, reason
        """,
        run=run_id,
        published=published_run_id,
    ).to_pandas()
