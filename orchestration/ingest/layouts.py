"""Keeping a raw table in step with the columns that the source or mapping now reads."""

import json
from collections.abc import Callable
from itertools import groupby

from orchestration.ingest.history import FileHistory, NewFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.store import index_raw_table, raw_relation
from orchestration.ledger.raw_tables import LIVE_FILES, declare_raw_table
from orchestration.warehouse import Warehouse

Store = Callable[[int, int, list[NewFile]], None]


def layout_of(table: InputTable) -> str:
    """Return, as JSON, every setting of the table that decides what is stored of a file."""
    roles = (table.columns, table.key, table.owners, table.times, table.clocks, table.numbers)
    return json.dumps([*map(sorted, (*roles, table.keeps_na)), table.holds_observations])


def adopt_layout(
    warehouse: Warehouse,
    history: FileHistory,
    table: InputTable,
    load_id: int,
    store: Store,
    progress: Callable[[str], None],
) -> int:
    """Bring the raw table up to date. Return the first load whose rows all have this layout.

    `store` takes a load, the earliest load to compare it with, and its files.
    """
    layout = layout_of(table)
    last = warehouse.execute(
        "select since, layout from {raw}.layouts where raw_name = :name"
        " order by load_id desc limit 1",
        name=table.raw_name,
    )
    if last and last[0]["layout"] == layout:
        return int(last[0]["since"])
    raw, since = raw_relation(table), 0
    declare_raw_table(warehouse, raw, table.stored_columns)
    if last:
        since = _read_again(warehouse, history, table, store, progress) or load_id
        for column in table.owners:
            warehouse.execute(f"update {raw} set {column} = '' where {column} is null")
        index_raw_table(warehouse, table)
    warehouse.insert(
        "{raw}.layouts", raw_name=table.raw_name, load_id=load_id, since=since, layout=layout
    )
    return since


def _read_again(
    warehouse: Warehouse,
    history: FileHistory,
    table: InputTable,
    store: Store,
    progress: Callable[[str], None],
) -> int | None:
    """Reload each load whose files are still there, under its old number to keep its order."""
    loaded = warehouse.read(
        f"{LIVE_FILES} and table_name = :name order by file_id", name=table.name
    ).to_pylist()
    since, lost = None, 0
    for load_id, rows in groupby(loaded, key=lambda row: row["load_id"]):
        found = [history.find_in_folder(row) for row in rows]
        files = [file for file in found if file]
        if len(files) < len(found):
            since, lost = None, lost + 1
            continue
        since = since or load_id
        warehouse.execute(f"delete from {raw_relation(table)} where _load_id = {load_id}")
        store(load_id, since, files)
        for file in files:
            counts = ", ".join(f"{name} = {count}" for name, count in file.counts.items())
            warehouse.execute(f"update {{raw}}.files set {counts} where file_id = {file.file_id}")
    if lost:
        progress(
            f"{lost} earlier loads of {table.name} cannot be read again, so their rows lack any "
            "newly mapped column"
        )
    return since
