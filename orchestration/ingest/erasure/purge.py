"""Making each engine give up the bytes of rows that have been deleted."""

import shutil
import time
from collections.abc import Callable

from orchestration.core.errors import TransientError
from orchestration.core.site import Site
from orchestration.ingest.erasure.catalogue import columns_by_table, relation
from orchestration.ingest.erasure.register import replace_durably
from orchestration.warehouse.base import SCHEMAS, Warehouse, quoted
from orchestration.warehouse.embedded import DuckDBWarehouse, open_duckdb

Say = Callable[[str], None]
WAIT_SECONDS = 30


def purge(site: Site, warehouse: Warehouse, say: Say) -> None:
    """Call outside a transaction. It is safe to stop at any point, and to repeat."""
    _PURGES[site.engine](site, warehouse, say)


def _purge_duckdb(site: Site, warehouse: Warehouse, say: Say) -> None:
    """Deleted rows stay in their blocks, and old blocks in the file. So copy it to a new one."""
    assert isinstance(warehouse, DuckDBWarehouse)
    path = site.duckdb_file.resolve()
    draft = path.with_suffix(".draft")
    drafts = (draft, draft.with_suffix(".draft.wal"))
    for each in drafts:
        each.unlink(missing_ok=True)
    # The old file's write-ahead log must not outlive it.
    warehouse.execute("checkpoint")
    warehouse.close()
    try:
        with open_duckdb(site) as copier:
            # dbt's views name the database, and look-ups are quick because of the rows' order.
            name = site.duckdb_file.stem
            copier.execute(
                f"set preserve_insertion_order = true; attach {quoted(path)} as {name} (read_only);"
                f" attach {quoted(draft)} as draft; copy from database {name} to draft;"
                " checkpoint draft; detach draft"
            )
            shutil.copymode(path, draft)
            replace_durably(draft, path)
    finally:
        for each in drafts:
            each.unlink(missing_ok=True)
        warehouse.connection = open_duckdb(site, str(site.duckdb_file))


def _purge_postgres(site: Site, warehouse: Warehouse, say: Say) -> None:
    """Deleted rows stay in tables and indexes, and common values in the planner's statistics."""
    from sqlalchemy.exc import OperationalError

    schemas = [f"{{{schema}}}" for schema in SCHEMAS]
    tables = [
        relation(each, name) for each in schemas for name in columns_by_table(warehouse, each)
    ]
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
    except OperationalError as error:
        if "lock timeout" not in str(error):
            raise
        raise _held_up() from None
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
    """Even a full vacuum keeps the rows that an open transaction, or a standby's, could see."""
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
            raise _held_up()
        time.sleep(0.1)


def _held_up() -> TransientError:
    return TransientError(
        "The forgotten patient's rows are deleted, but an open transaction on the server keeps "
        "them on its disk. End it (pg_stat_activity lists them), and repeat the command."
    )


def _purge_trino(site: Site, warehouse: Warehouse, say: Say) -> None:
    """Deleted rows stay in their files, and old files in earlier snapshots."""
    from orchestration.warehouse.trino.writer import TrinoWarehouse

    assert isinstance(warehouse, TrinoWarehouse)
    warehouse.compact(keep_days=0, below="1000GB")


_PURGES = {"duckdb": _purge_duckdb, "postgres": _purge_postgres, "trino": _purge_trino}
