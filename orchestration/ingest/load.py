"""One load: what is new in the input, into the raw tables, all or nothing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import duckdb

from orchestration.core.errors import InputError
from orchestration.core.site import Site
from orchestration.ingest.batching import ahead, gathered
from orchestration.ingest.erasure.keeping_out import ErasureFilter
from orchestration.ingest.exported_ids import should_mend_ids, with_mended_ids
from orchestration.ingest.files import list_input, unmatched_names
from orchestration.ingest.hashes import first_comparable_load
from orchestration.ingest.history import History, NewFile
from orchestration.ingest.input_file import IncompleteFileError, InputFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.layouts import adopt_layout
from orchestration.ingest.snapshots import check_snapshot_names, withdraw_absent
from orchestration.ingest.sources import source_of
from orchestration.ingest.store import Delivery, index_raw_table, raw_relation
from orchestration.ingest.tables import tables_of
from orchestration.warehouse import Warehouse

_PROGRESS_ROWS = 5_000_000
_QUIET_SECONDS = 2
_NAMED_FILES = 10


@dataclass(frozen=True)
class LoadSummary:
    new_files: int
    rows_read: int
    rows_stored: int
    rows_withdrawn: int
    """Cancelled copies of rows that a snapshot no longer holds, besides those stored."""
    absent_tables: tuple[str, ...]
    """Tables that must exist, and have no file in the folder now."""
    unmatched_files: tuple[str, ...] = ()
    withdrawn_files: tuple[str, ...] = ()
    """Files that this load looked at and passed over, as they have been withdrawn."""

    def notes(self) -> list[str]:
        """Sentences that name the files which were not read."""
        causes = {
            "they match no table": self.unmatched_files,
            "they have been withdrawn": self.withdrawn_files,
        }
        return [
            f"Not read, as {cause}: {', '.join(names[:_NAMED_FILES])}"
            + (f" and {more:,} more." if (more := len(names[_NAMED_FILES:])) else ".")
            for cause, names in causes.items()
            if names
        ]


def load_input(
    site: Site, warehouse: Warehouse, load_id: int, progress: Callable[[str], None]
) -> LoadSummary:
    tables = tables_of(site)
    check_snapshot_names(site.settings.input.snapshots, tables)
    is_database = site.settings.input.is_database
    listed = [] if is_database else list_input(site)
    absent = [] if is_database else [t for t in tables if t not in {file.table for file in listed}]
    with warehouse.local_duckdb() as bench, warehouse.transaction():
        warehouse.execute("create schema if not exists {raw}")
        history = History(site, warehouse, listed)
        _refuse_unseen(site, [table for table in absent if not history.has_loaded(table)])
        hashed_since = first_comparable_load(warehouse, bench, load_id)
        sieve = ErasureFilter(site, warehouse, tables)
        mends_ids = should_mend_ids(site, warehouse, tables)

        def store(load_id: int, since: int, files: list[NewFile]) -> None:
            for file in files if mends_ids else ():
                file.read = partial(with_mended_ids, file.table, file.read)
            _store(site, warehouse, bench, sieve, load_id, since, files, progress)

        laid_out_since = {
            table: adopt_layout(warehouse, history, table, load_id, store, progress)
            for table in tables
        }
        if is_database:
            from orchestration.ingest.database.readings import new_readings

            arrivals = new_readings(site, warehouse, history, load_id)
        else:
            arrivals = _new_files(site, history)
        with arrivals as new:
            # Admissions come first, so that the sieve knows of any that are a forgotten patient's.
            for table in sorted(tables, key=lambda table: not table.lists_admissions):
                if files := [each for each in new if each.table == table]:
                    store(load_id, max(hashed_since, laid_out_since[table]), files)
                    index_raw_table(warehouse, table)
        history.record(load_id, new)
        sieve.erase_stored()
    return LoadSummary(
        new_files=len(new),
        rows_read=sum(each.rows_read for each in new),
        rows_stored=sum(each.rows_stored for each in new),
        rows_withdrawn=sum(each.rows_withdrawn for each in new),
        absent_tables=tuple(table.name for table in absent if table.must_exist),
        unmatched_files=() if is_database else tuple(unmatched_names(site, listed)),
        withdrawn_files=tuple(history.withdrawn_names),
    )


def _refuse_unseen(site: Site, unseen: list[InputTable]) -> None:
    if never := [table.name for table in unseen if table.must_exist or table.headings]:
        raise InputError(
            f"{site.input_folder} has no file of {' or '.join(never)}. "
            f"{source_of(site).missing_file_cure}, or correct "
            "input.path and input.source in wardcast.toml."
        )


@contextmanager
def _new_files(site: Site, history: History) -> Iterator[list[NewFile]]:
    touched = history.touched_files()
    _wait_for_quiet(site, touched)
    yield history.choose_new(touched)
    _refuse_changed(touched)


def _store(
    site: Site,
    warehouse: Warehouse,
    bench: duckdb.DuckDBPyConnection,
    sieve: ErasureFilter,
    load_id: int,
    since: int,
    files: list[NewFile],
    progress: Callable[[str], None],
) -> None:
    table = files[0].table
    is_snapshot = table.name in site.settings.input.snapshots
    has_earlier_rows = warehouse.value(
        f"select 1 from {raw_relation(table)} where _load_id between {since} and {load_id} limit 1"
    )
    compare = bool(is_snapshot or has_earlier_rows or len(files) > 1)
    # Each snapshot is compared with the one before it, as if it had a run of its own.
    for group in [[file] for file in files] if is_snapshot else [files]:
        delivery = Delivery(warehouse, bench, table, load_id, since, compare)
        for new in group:
            _read_into(delivery, sieve, new, progress)
        stored = delivery.store_changes()
        for new in group:
            new.rows_stored = stored.get(new.file_id, 0)
            if is_snapshot:
                is_newest = new is files[-1]
                new.rows_withdrawn = withdraw_absent(
                    site, warehouse, bench, load_id, new, is_newest
                )
        delivery.close()
    sieve.learn_admissions()


def _read_into(
    delivery: Delivery, sieve: ErasureFilter, new: NewFile, progress: Callable[[str], None]
) -> None:
    progress(f"Reading {new.name}")
    # The rows that a reader makes of one line stay together, to be counted once.
    with ahead(gathered(new.read(), may_cut=not new.table.has_parts)) as batches:
        for batch in batches:
            kept, forgotten = sieve.sift(new, batch)
            new.rows_forgotten += forgotten
            new.rows_read += delivery.add(new.file_id, kept) + forgotten
            if new.rows_read % _PROGRESS_ROWS < len(batch) < new.rows_read:
                progress(f"Reading {new.name}: {new.rows_read:,} rows")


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
