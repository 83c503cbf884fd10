"""One load: the new files in the input folder, into the raw tables, all or nothing."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from orchestration.errors import InputError
from orchestration.loading.files import IncompleteFileError, InputFile, list_input
from orchestration.loading.history import History, NewFile
from orchestration.loading.reading import read_file
from orchestration.loading.snapshots import check_snapshot_names, withdraw_absent
from orchestration.loading.store import Delivery, create_raw_table, index_raw_table
from orchestration.loading.tables import TABLES
from orchestration.site import Site
from orchestration.warehouse import Warehouse

# Enough rows for DuckDB to write several of its row groups at once.
_WRITE_ROWS = 500_000
_PROGRESS_ROWS = 5_000_000
_QUIET_SECONDS = 2


@dataclass(frozen=True)
class LoadSummary:
    new_files: int
    rows_read: int
    rows_stored: int
    rows_withdrawn: int
    """Cancelled copies of rows that a snapshot no longer holds, besides those stored."""
    absent_tables: tuple[str, ...]
    """Tables that must exist, and have no file in the folder now."""


def load_input(
    site: Site, warehouse: Warehouse, load_id: int, progress: Callable[[str], None]
) -> LoadSummary:
    tables = TABLES[site.settings.input.source]
    check_snapshot_names(site.settings.input.snapshots, tables)
    listed = list_input(site)
    present = {file.table for file in listed}
    absent = [table for table in tables if table.must_exist and table not in present]
    with warehouse.workbench() as bench, warehouse.transaction():
        warehouse.execute("create schema if not exists {raw}")
        history = History(warehouse, listed)
        if never := [table.name for table in absent if not history.has_loaded(table)]:
            raise InputError(
                f"{site.input_folder} has no file of {' or '.join(never)}. Add one whose name "
                "starts with the table's and ends in .csv, .csv.gz, .parquet or .xlsx, or correct "
                "input.path and input.source in wardcast.toml."
            )
        empty = {table for table in tables if not history.has_loaded(table)}
        touched = history.touched_files()
        _wait_for_quiet(site, touched)
        new = history.choose_new(touched)
        for table in tables:
            is_created = not warehouse.has_table("{raw}", table.raw_name)
            create_raw_table(warehouse, table)
            if files := [each for each in new if each.file.table == table]:
                _load_table(site, warehouse, bench, load_id, files, table in empty, progress)
            if files or is_created:
                index_raw_table(warehouse, table)
        _refuse_changed(touched)
        history.record(load_id, new)
    return LoadSummary(
        new_files=len(new),
        rows_read=sum(each.rows_read for each in new),
        rows_stored=sum(each.rows_stored for each in new),
        rows_withdrawn=sum(each.rows_withdrawn for each in new),
        absent_tables=tuple(table.name for table in absent),
    )


def _load_table(
    site: Site,
    warehouse: Warehouse,
    bench: duckdb.DuckDBPyConnection,
    load_id: int,
    files: list[NewFile],
    is_first: bool,
    progress: Callable[[str], None],
) -> None:
    table = files[0].file.table
    is_snapshot = table.name in site.settings.input.snapshots
    compare = is_snapshot or not is_first or (len(files) > 1 and not table.pools_files)
    delivery = Delivery(warehouse, bench, table, load_id, compare)
    for new in files:
        progress(f"Reading {new.file.name}")
        for batch in _ahead(_gathered(read_file(new.file, site.settings.input))):
            delivery.add(new.file_id, batch)
            new.rows_read += len(batch)
            if new.rows_read % _PROGRESS_ROWS < len(batch) < new.rows_read:
                progress(f"Reading {new.file.name}: {new.rows_read:,} rows")
    stored = delivery.store_changes()
    for new in files:
        new.rows_stored = stored.get(new.file_id, 0)
    if is_snapshot:
        files[-1].rows_withdrawn = withdraw_absent(warehouse, bench, load_id, files[-1])
    delivery.close()


def _gathered(batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= _WRITE_ROWS:
            yield pa.concat_tables(waiting)
            waiting = []
    if waiting:
        yield pa.concat_tables(waiting)


def _ahead(batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Read the next batch while the caller writes this one."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            yield batch


def _wait_for_quiet(site: Site, files: list[InputFile]) -> None:
    """Give a file that was written a moment ago the chance to show that it is still growing."""
    quiet = min(_QUIET_SECONDS, site.settings.schedule.settle_seconds)
    age = time.time() - max((file.mtime for file in files), default=0)
    time.sleep(min(max(quiet - age, 0), quiet))
    _refuse_changed(files)


def _refuse_changed(files: list[InputFile]) -> None:
    for file in files:
        if file.has_changed():
            raise IncompleteFileError(file.name, "it is still being written")
