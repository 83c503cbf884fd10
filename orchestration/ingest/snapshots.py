"""Tables delivered whole each time, where a row's absence withdraws it."""

import duckdb

from orchestration.core.errors import ConfigurationError, InputError
from orchestration.core.site import Site
from orchestration.ingest import limits
from orchestration.ingest.hashes import key_hash, row_hash
from orchestration.ingest.history import NewFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.store import key_table, raw_relation
from orchestration.ledger.raw_tables import is_live
from orchestration.warehouse import Warehouse


def check_snapshot_names(names: tuple[str, ...], tables: tuple[InputTable, ...]) -> None:
    possible = [table.name for table in tables if table.absence]
    if wrong := [name for name in names if name not in possible]:
        raise ConfigurationError(
            f"input.snapshots names {', '.join(wrong)}, whose rows cannot be withdrawn. "
            f"The tables of this source that can be snapshots are: {', '.join(possible) or 'none'}."
        )


def withdraw_absent(
    site: Site,
    warehouse: Warehouse,
    local: duckdb.DuckDBPyConnection,
    load_id: int,
    file: NewFile,
    is_newest: bool,
) -> int:
    """Add a cancelled copy of each live row whose key the file lacks, and count them.

    The copies have negative line numbers. The file's rows must be in the local `incoming`
    table, and already stored. A file that lacks too many is refused, unless a newer one has
    followed it, and then it withdraws nothing.
    """
    table = file.table
    raw = raw_relation(table)
    in_file = f"from incoming where _file_id = {file.file_id}"
    with key_table(warehouse, local, f"_file_id = {file.file_id}"):
        unmatched = warehouse.read(f"""
            select * from {raw} as stored
            where _fault is null and _load_id <= {load_id} and {is_live()} and not exists (
                select 1 from incoming_keys where incoming_keys._key_hash = stored._key_hash)""")
        present = warehouse.value("select count(*) from incoming_keys")
    local.register("unmatched", unmatched)
    # Keys are hashed again, as older rows' hashes may be another function's. A line that could not
    # be split may be the very row that seems to be missing.
    copies = f"""
        with rekeyed as (
            select * replace ({key_hash(table)} as _key_hash)
            from (select *, null::varchar as _text from unmatched)
        ), absent as (
            from rekeyed anti join ({in_file}) as present using (_key_hash)
            qualify _file_id = max(_file_id) over (partition by _key_hash)
        )
        select distinct * exclude (_load_id, _file_id, _line, _row_hash)
            replace ('cancelled' as {table.absence})
        from absent
        where lower(coalesce({table.absence}, '')) not in ('cancelled', 'canceled')
        and not exists (
            select 1 {in_file} and _text is not null and contains(_text, absent.{table.owner}))"""
    rows, keys = local.sql(
        f"select count(*), count(distinct _key_hash) from ({copies})"
    ).fetchall()[0]
    share = site.settings.input.snapshot_loss_share
    allowed = max(limits.SNAPSHOT_FREE_KEYS, share * (present + keys))
    if keys > (allowed if present else 0):
        local.unregister("unmatched")
        if not is_newest:
            return 0
        raise InputError(
            f"{file.name} is a full snapshot, but lacks {keys:,} rows of {table.name} and "
            f"holds {present:,}. Too many would be withdrawn at once, so nothing was loaded. "
            "Deliver the whole table. If the rows really have gone, raise "
            "input.snapshot_loss_share in wardcast.toml for one run."
        )
    warehouse.append_query(
        raw,
        local,
        f"""select * exclude (_text), {load_id} as _load_id, {file.file_id} as _file_id,
            -row_number() over (order by _key_hash) as _line, {row_hash(table)} as _row_hash
            from ({copies})""",
    )
    local.unregister("unmatched")
    return int(rows)
