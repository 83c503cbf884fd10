"""The account of what became of every row that was ever read."""

import pandas as pd

from orchestration.core.site import Site
from orchestration.warehouse import Warehouse

_STAGED = """
    select table_name, disposition, reason, sum(row_count) as row_count
    from {marts}.row_counts group by table_name, disposition, reason"""
_NOT_STORED = "".join(
    f" union all select table_name, {fate}, sum({count}) from {{raw}}.files"
    f" group by table_name having sum({count}) > 0"
    for fate, count in {
        "'duplicate', 'unchanged'": "rows_read - rows_stored - rows_forgotten",
        "'not_needed', 'forgotten'": "rows_forgotten",
    }.items()
)


def record_row_accounts(site: Site, warehouse: Warehouse, run_id: int) -> None:
    """By the contract's tables, and by the input's own. For native files they are the same."""
    is_native = site.settings.input.source == "native"
    contract = _STAGED + (_NOT_STORED if is_native else "")
    accounts = {
        "row_accounts": contract,
        "input_accounts": contract if is_native else "select * from {marts}.input_account",
    }
    with warehouse.transaction():
        for table, query in accounts.items():
            warehouse.execute(f"delete from {{ledger}}.{table} where run_id = :run", run=run_id)
            warehouse.execute(
                f"insert into {{ledger}}.{table} select :run, table_name, disposition, reason,"
                f" row_count from ({query}) as account",
                run=run_id,
            )


def unaccounted_rows(warehouse: Warehouse, run_id: int) -> dict[str, int]:
    """For each table of the input, the rows that came in less those in the account."""
    rows = warehouse.execute(
        """
        select table_name, sum(row_count) as row_count from (
            select table_name, rows_read + rows_withdrawn as row_count from {raw}.files
            union all
            select table_name, -row_count from {ledger}.input_accounts where run_id = :run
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
        where run_id in (:run, :published)
            and coalesce(reason, '') not in ('unchanged', 'forgotten')
        group by table_name, disposition, reason
        """,
        run=run_id,
        published=published_run_id,
    ).to_pandas()
