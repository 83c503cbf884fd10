"""Making PostgreSQL give up the bytes of rows that have been deleted."""

import time
from collections.abc import Callable

from psycopg.errors import LockNotAvailable

from orchestration.core.errors import TransientError
from orchestration.warehouse.base import Warehouse

WAIT_SECONDS = 30


def purge(warehouse: Warehouse, say: Callable[[str], None]) -> None:
    """Rewrite the tables, their indexes and the planner's statistics, which keep common values."""
    tables = warehouse.all_tables()
    for table in tables:
        _renew_statistics(warehouse, table)
    if warehouse.value(
        "select pg_has_role(datdba, 'usage') from pg_database where datname = current_database()"
    ):
        tables.append("pg_catalog.pg_statistic")
    else:
        say(
            "Old planner statistics may stay on the server's disk until the database's owner "
            "runs: vacuum full pg_statistic"
        )
    _wait_for_older_transactions(warehouse)
    warehouse.execute(f"set lock_timeout = '{WAIT_SECONDS}s'")
    try:
        for table in tables:
            warehouse.execute(f"vacuum full {table}")
    except LockNotAvailable:
        raise _blocked_error() from None
    warehouse.execute("reset lock_timeout")


def _renew_statistics(warehouse: Warehouse, table: str) -> None:
    if warehouse.execute(f"select 1 from {table} limit 1"):
        warehouse.analyze(table)
        return
    # Analysing an empty table leaves its statistics as they were, so it is lent a blank row.
    columns = warehouse.execute(
        "select case when not attnotnull then 'null' when typcategory = 'D' then '''epoch'''"
        " else '''0''' end as blank from pg_attribute inner join pg_type on atttypid = pg_type.oid"
        " where attrelid = cast(:table as regclass) and attnum > 0 and not attisdropped"
        " order by attnum",
        table=warehouse.qualify(table),
    )
    with warehouse.transaction():
        blanks = ", ".join(column["blank"] for column in columns)
        warehouse.execute(f"insert into {table} values ({blanks})")
        warehouse.analyze(table)
        warehouse.execute(f"delete from {table}")


def _wait_for_older_transactions(warehouse: Warehouse) -> None:
    """Wait for open transactions, a standby's too, as a vacuum keeps the rows that they can see."""
    deleted_by = warehouse.value("select cast(cast(pg_current_xact_id() as xid) as text)")
    deadline = time.monotonic() + WAIT_SECONDS
    while warehouse.execute(
        """
        select 1 from (
            select backend_xid as horizon from pg_stat_activity where usesysid is not null
            union all
            select backend_xmin from pg_stat_activity
            where usesysid is not null and pid != pg_backend_pid()
                and coalesce(datname, current_database()) = current_database()
            union all
            select xmin from pg_replication_slots
            union all
            select transaction from pg_prepared_xacts
        ) as horizons
        where age(horizon) > age(cast(:xid as xid))
        """,
        xid=deleted_by,
    ):
        if time.monotonic() > deadline:
            raise _blocked_error()
        time.sleep(0.1)


def _blocked_error() -> TransientError:
    return TransientError(
        "The forgotten patient's rows are deleted, but an open transaction on the server keeps "
        "them on its disk. End it (pg_stat_activity lists them), and repeat the command."
    )
