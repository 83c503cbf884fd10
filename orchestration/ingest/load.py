"""One load: what is new in the input, into the raw tables, all or nothing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from orchestration.core.errors import InputError
from orchestration.core.site import Site
from orchestration.ingest.erasure.load_filter import ErasureFilter
from orchestration.ingest.exported_ids import should_mend_ids
from orchestration.ingest.files import list_input, unmatched_names
from orchestration.ingest.hashes import first_comparable_load
from orchestration.ingest.history import FileHistory, NewFile
from orchestration.ingest.input_file import IncompleteFileError, InputFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.loader import Loader
from orchestration.ingest.snapshots import check_snapshot_names
from orchestration.ingest.sources import source_of
from orchestration.ingest.store import index_raw_table
from orchestration.ingest.tables import tables_of
from orchestration.warehouse import Warehouse

_QUIET_SECONDS = 2
_NAMED_FILES = 10


@dataclass(frozen=True)
class LoadSummary:
    new_files: int
    rows_read: int
    rows_stored: int
    rows_withdrawn: int
    """Cancelled copies of rows that a snapshot no longer holds, not counted in `rows_stored`."""
    absent_tables: tuple[str, ...]
    """Tables that must exist, and have no file in the folder now."""
    unmatched_files: tuple[str, ...] = ()
    withdrawn_files: tuple[str, ...] = ()
    """Files that this load looked at and passed over, as they have been withdrawn."""

    def notes(self) -> list[str]:
        """Return sentences that name the files which were not read."""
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
    with warehouse.local_duckdb() as local, warehouse.transaction():
        history = FileHistory(site, warehouse, listed)
        _refuse_never_loaded(site, [table for table in absent if not history.has_loaded(table)])
        hashed_since = first_comparable_load(warehouse, local, load_id)
        erasures = ErasureFilter(site, warehouse, tables)
        mends_ids = should_mend_ids(site, warehouse, tables)
        loader = Loader(site, warehouse, local, history, erasures, mends_ids, progress)
        laid_out_since = {table: loader.adopt_layout(table, load_id) for table in tables}
        if is_database:
            # SQLAlchemy is slow to import.
            from orchestration.ingest.database.readings import new_readings

            arrivals = new_readings(site, warehouse, history, load_id)
        else:
            arrivals = _new_files(site, history)
        with arrivals as new:
            # Admissions come first, so that the filter knows which are a forgotten patient's.
            for table in sorted(tables, key=lambda table: not table.lists_admissions):
                if files := [each for each in new if each.table == table]:
                    loader.store(load_id, max(hashed_since, laid_out_since[table]), files)
                    index_raw_table(warehouse, table)
        history.record(load_id, new)
        erasures.erase_stored()
    return LoadSummary(
        new_files=len(new),
        rows_read=sum(each.rows_read for each in new),
        rows_stored=sum(each.rows_stored for each in new),
        rows_withdrawn=sum(each.rows_withdrawn for each in new),
        absent_tables=tuple(table.name for table in absent if table.must_exist),
        unmatched_files=() if is_database else tuple(unmatched_names(site, listed)),
        withdrawn_files=tuple(history.withdrawn_names),
    )


def _refuse_never_loaded(site: Site, unseen: list[InputTable]) -> None:
    if never := [table.name for table in unseen if table.must_exist or table.headings]:
        raise InputError(
            f"{site.input_folder} has no file of {' or '.join(never)}. "
            f"{source_of(site).missing_file_cure}, or correct "
            "input.path and input.source in wardcast.toml."
        )


@contextmanager
def _new_files(site: Site, history: FileHistory) -> Iterator[list[NewFile]]:
    touched = history.touched_files()
    _wait_for_quiet(site, touched)
    yield history.choose_new(touched)
    _refuse_changed(touched)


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
