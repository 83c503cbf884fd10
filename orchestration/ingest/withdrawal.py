"""Withdrawing a bad load, so that the site stands as if it had never come."""

import getpass
from collections import Counter
from dataclasses import dataclass, field

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.store import raw_relation
from orchestration.ingest.tables import tables_of
from orchestration.ledger.raw_tables import LIVE_FILES, is_live
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row


@dataclass
class Withdrawal:
    files: list[Row] = field(default_factory=list)
    kept_tables: list[str] = field(default_factory=list)
    """The tables that were not withdrawn, as the same files were delivered again later."""
    rows_kept: Counter[int] = field(default_factory=Counter)
    """By load, the rows that it had delivered again unchanged, and that now count as its own."""


def list_loads(warehouse: Warehouse) -> list[Row]:
    """Return one row for each table of each load, newest first."""
    if not warehouse.has_table("{raw}", "withdrawals"):
        return []
    return warehouse.read("""
        select load_id, min(loaded_at) as loaded_at, table_name, min(path) as path,
            count(*) as files, cast(sum(rows_read) as bigint) as rows_read,
            cast(sum(rows_stored) as bigint) as rows_stored, min(reason) as reason,
            min(withdrawn_by) as withdrawn_by, min(withdrawn_at) as withdrawn_at
        from {raw}.files left join {raw}.withdrawals using (file_id)
        group by load_id, table_name order by load_id desc, table_name""").to_pylist()


def withdraw_load(
    site: Site, warehouse: Warehouse, load_id: int, table_names: tuple[str, ...], reason: str
) -> Withdrawal:
    """Call inside a transaction. With no names, every table of the load is withdrawn."""
    if not reason.strip():
        raise ConfigurationError("Give a reason. It is kept with the withdrawal.")
    live = [
        row["table_name"]
        for row in list_loads(warehouse)
        if row["load_id"] == load_id and not row["reason"]
    ]
    if not live or set(table_names) - set(live):
        raise ConfigurationError(
            f"The tables of load {load_id} that can be withdrawn are: "
            f"{', '.join(live) or 'none'}. `wardcast loads list` shows the loads."
        )
    done = Withdrawal()
    for name in dict.fromkeys(table_names or live):
        files = warehouse.execute(
            f"{LIVE_FILES} and load_id = :load and table_name = :name", load=load_id, name=name
        )
        if not table_names and all(_was_redelivered(warehouse, file) for file in files):
            done.kept_tables.append(name)
            continue
        note = {"reason": reason.strip(), "withdrawn_by": getpass.getuser(), "withdrawn_at": now()}
        done.rows_kept.update(withdraw_files(site, warehouse, files, note))
        done.files += files
    return done


def withdraw_files(site: Site, warehouse: Warehouse, files: list[Row], note: Row) -> dict[int, int]:
    """Withdraw all of one load's files of one table. Return `Withdrawal.rows_kept`."""
    tables = {table.name: table for table in tables_of(site)}
    table = tables.get(files[0]["table_name"])
    kept = _reassign_repeated_rows(site, warehouse, table, files[0]["load_id"]) if table else {}
    for file in files:
        warehouse.insert("{raw}.withdrawals", file_id=file["file_id"], **note)
    return kept


def _was_redelivered(warehouse: Warehouse, file: Row) -> bool:
    """Whether a later load passed over a fresh copy of the file, as one seen before."""
    return bool(
        warehouse.value(
            """
            select count(*) from {raw}.sightings as later
            where content_hash = :content and load_id > :load and coalesce(is_delivery, true)
                and mtime_ns not in (select mtime_ns from {raw}.sightings
                    where content_hash = :content and load_id <= :load)
                and load_id not in (select load_id from {raw}.files where content_hash = :content)
            """,
            content=file["content_hash"],
            load=file["load_id"],
        )
    )


def _reassign_repeated_rows(
    site: Site, warehouse: Warehouse, table: InputTable, load_id: int
) -> dict[int, int]:
    """Copy each of the load's rows to the first later file that was skipped for being equal to it.

    A key that came again before it was next stored must have come unchanged. So must a row's
    absence from a snapshot. The copies have negative line numbers.
    """
    raw = raw_relation(table)
    columns = ", ".join(f'"{name}"' for name in (*table.stored_columns, "_fault", "_key_hash"))
    is_snapshot = table.name in site.settings.input.snapshots
    query = f"""
        with ranked as (
            select *, rank() over (partition by _key_hash order by _file_id desc) as recency,
                row_number() over (partition by _key_hash, _file_id, _row_hash
                    order by _file_id, _line) as copy_number
            from {raw} where _load_id = {load_id}
        ), bad as (
            select * from ranked where recency = 1 and copy_number = 1
        ), later_files as (
            {LIVE_FILES} and table_name = '{table.name}' and load_id > {load_id}
        ), versions as (
            select _key_hash, _load_id, _file_id, _line from {raw}
            where _key_hash in (select _key_hash from bad)
        ), sightings as (
            select versions._key_hash, repeats.file_id
            from {{raw}}.repeats as repeats
            inner join versions on versions._file_id = repeats.of_file_id
                and versions._line between repeats.first_line and repeats.last_line
            where repeats.file_id in (select file_id from later_files)
            union all
            select _key_hash, (select min(file_id) from later_files) from bad
            where {is_snapshot} and {table.is_absence}
        ), new_owners as (
            select firsts._key_hash as repeated_key, later_files.file_id, later_files.load_id
            from (select _key_hash, min(file_id) as file_id from sightings group by 1) as firsts
            inner join later_files on firsts.file_id = later_files.file_id
            where not exists (
                select 1 from versions
                where versions._key_hash = firsts._key_hash and _load_id > {load_id} and {is_live()}
                    and _file_id <= later_files.file_id)
        )
        select {columns}, _row_hash, file_id, load_id, {table.is_absence} as is_absence,
            dense_rank() over (partition by file_id order by _file_id, _line) as place
        from bad inner join new_owners on _key_hash = repeated_key"""
    kept: Counter[int] = Counter()
    with warehouse.temporary_table("reassigned", f"as {query}"):
        for file in warehouse.execute("""
            select file_id, load_id, count(distinct place) filter (where is_absence) as absences,
                count(distinct place) filter (where not is_absence) as stored
            from reassigned group by file_id, load_id"""):
            load = file.pop("load_id")
            lowest = warehouse.value(
                f"select least(0, min(_line)) from {raw} where _load_id = {load}"
            )
            warehouse.execute(f"""
                insert into {raw} ({columns}, _row_hash, _file_id, _load_id, _line)
                select {columns}, _row_hash, file_id, load_id, {lowest} - place
                from reassigned where file_id = {file["file_id"]}""")
            warehouse.execute(
                "update {raw}.files set rows_stored = rows_stored + :stored,"
                " rows_withdrawn = rows_withdrawn + :absences where file_id = :file_id",
                **file,
            )
            kept[load] += file["stored"] + file["absences"]
    return kept
