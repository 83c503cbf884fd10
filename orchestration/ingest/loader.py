"""Bringing one raw table up to date: its columns, and then its new files' rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import duckdb

from orchestration.core.site import Site
from orchestration.ingest.batching import prefetched, rebatched
from orchestration.ingest.erasure.load_filter import ErasureFilter
from orchestration.ingest.exported_ids import mend_ids
from orchestration.ingest.history import FileHistory, NewFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.snapshots import withdraw_absent
from orchestration.ingest.store import IncomingRows, index_raw_table, raw_relation
from orchestration.ledger.raw_tables import LIVE_FILES, declare_raw_table
from orchestration.warehouse import Warehouse

_PROGRESS_ROWS = 5_000_000


@dataclass(frozen=True)
class Loader:
    site: Site
    warehouse: Warehouse
    local: duckdb.DuckDBPyConnection
    history: FileHistory
    erasures: ErasureFilter
    mends_ids: bool
    progress: Callable[[str], None]

    def store(self, load_id: int, since: int, files: list[NewFile]) -> None:
        """Store what one table's files change, compared with the loads from `since` on."""
        table = files[0].table
        is_snapshot = table.name in self.site.settings.input.snapshots
        earlier = f"{raw_relation(table)} where _load_id between {since} and {load_id}"
        has_earlier_rows = self.warehouse.value(f"select 1 from {earlier} limit 1")
        compare = bool(is_snapshot or has_earlier_rows or len(files) > 1)
        # Each snapshot is compared with the one before it, as if it had a run of its own.
        for group in [[file] for file in files] if is_snapshot else [files]:
            incoming = IncomingRows(self.warehouse, self.local, table, load_id, since, compare)
            for new in group:
                self._read_into(incoming, new)
            stored = incoming.store_changes()
            for new in group:
                new.rows_stored = stored.get(new.file_id, 0)
                if is_snapshot:
                    new.rows_withdrawn = withdraw_absent(
                        self.site, self.warehouse, self.local, load_id, new, new is files[-1]
                    )
            incoming.close()
        self.erasures.learn_admissions()

    def _read_into(self, incoming: IncomingRows, new: NewFile) -> None:
        self.progress(f"Reading {new.name}")
        read = map(partial(mend_ids, new.table), new.read()) if self.mends_ids else new.read()
        # The rows that a reader makes of one line stay together, to be counted once.
        with prefetched(rebatched(read, may_split=not new.table.has_parts)) as batches:
            for batch in batches:
                kept, forgotten = self.erasures.filter(new, batch)
                new.rows_forgotten += forgotten
                new.rows_read += incoming.add(new.file_id, kept) + forgotten
                if new.rows_read % _PROGRESS_ROWS < len(batch) < new.rows_read:
                    self.progress(f"Reading {new.name}: {new.rows_read:,} rows")

    def adopt_layout(self, table: InputTable, load_id: int) -> int:
        """Follow the source or mapping. Return the first load whose rows all have its layout."""
        warehouse, raw, since = self.warehouse, raw_relation(table), 0
        last = warehouse.execute(
            "select since, layout from {raw}.layouts where raw_name = :name"
            " order by load_id desc limit 1",
            name=table.raw_name,
        )
        if last and last[0]["layout"] == table.layout:
            return int(last[0]["since"])
        declare_raw_table(warehouse, raw, table.stored_columns)
        if last:
            since = self._read_again(table) or load_id
            for column in table.owners:
                warehouse.execute(f"update {raw} set {column} = '' where {column} is null")
            index_raw_table(warehouse, table)
        adopted = {"load_id": load_id, "since": since, "layout": table.layout}
        warehouse.insert("{raw}.layouts", raw_name=table.raw_name, **adopted)
        return since

    def _read_again(self, table: InputTable) -> int | None:
        """Reload each load whose files are still there, under its old number to keep its order."""
        execute, query = self.warehouse.execute, f"{LIVE_FILES} and table_name = :name"
        loaded = self.warehouse.read(f"{query} order by file_id", name=table.name).to_pylist()
        since, lost = None, 0
        for load_id, rows in groupby(loaded, key=lambda row: row["load_id"]):
            found = [self.history.find_in_folder(row) for row in rows]
            files = [file for file in found if file]
            if len(files) < len(found):
                since, lost = None, lost + 1
                continue
            since = since or load_id
            execute(f"delete from {raw_relation(table)} where _load_id = {load_id}")
            self.store(load_id, since, files)
            for file in files:
                counts = ", ".join(f"{name} = {count}" for name, count in file.counts.items())
                execute(f"update {{raw}}.files set {counts} where file_id = {file.file_id}")
        if lost:
            self.progress(
                f"{lost} earlier loads of {table.name} cannot be read again, so their rows lack "
                "any newly mapped column"
            )
        return since
