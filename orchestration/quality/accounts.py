"""The account of what became of every row that was ever read."""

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
