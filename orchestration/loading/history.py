"""Which files are new. `files` lists those that loaded, and `sightings` every file looked at."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import count

import pyarrow as pa

from orchestration.loading.files import InputFile, name_order, series_of
from orchestration.loading.input_table import InputTable
from orchestration.loading.reading import opening, read_file
from orchestration.loading.store import IS_LIVE
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row

LIVE_FILES = "select * from {raw}.files where " + IS_LIVE.removeprefix("_")
_DEFINITIONS = (
    """create table if not exists {raw}.files (
        file_id integer not null, load_id integer not null, table_name text not null,
        path text not null, content_hash text not null, size bigint not null,
        rows_read bigint not null, rows_stored bigint not null, rows_withdrawn bigint not null,
        loaded_at timestamp not null, rows_forgotten bigint)""",
    """create table if not exists {raw}.sightings (
        load_id integer not null, table_name text not null, path text not null,
        content_hash text not null, size bigint not null,
        mtime_ns bigint not null, ctime_ns bigint not null, is_delivery boolean)""",
    """create table if not exists {raw}.withdrawals (
        file_id integer not null, reason text not null, withdrawn_by text not null,
        withdrawn_at timestamp not null)""",
    """create table if not exists {raw}.repeats (
        file_id integer not null, of_file_id integer not null,
        first_line bigint not null, last_line bigint not null)""",
)
_ADDED_COLUMNS = (
    ("{raw}.files", "rows_forgotten", "bigint default 0"),
    ("{raw}.sightings", "is_delivery", "boolean"),
)


@dataclass(frozen=True)
class Sighting:
    table_name: str
    path: str
    content_hash: str
    size: int
    mtime_ns: int
    ctime_ns: int


@dataclass
class NewFile:
    """A file to load, or one reading of a database's table."""

    file_id: int
    table: InputTable
    name: str
    read: Callable[[], Iterator[pa.Table]]
    content_hash: str = ""
    size: int = 0
    rows_read: int = 0
    rows_stored: int = 0
    rows_withdrawn: int = 0
    rows_forgotten: int = 0
    """Those of the rows read that were kept out, or have since been erased."""


def create_history_tables(warehouse: Warehouse) -> None:
    """They come with the first load and not with the ledger, so they are kept up to date here."""
    for statement in _DEFINITIONS:
        warehouse.execute(statement)
    for table, column, kind in _ADDED_COLUMNS:
        if column not in warehouse.read(f"select * from {table} limit 0").column_names:
            warehouse.execute(f"alter table {table} add column {column} {kind}")


def withdrawn_files(warehouse: Warehouse) -> list[int]:
    if not warehouse.has_table("{raw}", "withdrawals"):
        return []
    return warehouse.read("select file_id from {raw}.withdrawals order by file_id")[0].to_pylist()


class History:
    def __init__(self, warehouse: Warehouse, listed: list[InputFile]) -> None:
        self._warehouse = warehouse
        self._listed = listed
        self._present = {file.name: file for file in listed}
        self._fresh: list[Sighting] = []
        self._at_path: dict[str, Sighting] = {}
        self._of_content: dict[str, list[Sighting]] = defaultdict(list)
        self._series_end: dict[str, str] = {}
        create_history_tables(warehouse)
        for row in warehouse.read("select * from {raw}.sightings order by load_id").to_pylist():
            del row["load_id"], row["is_delivery"]
            self._remember(Sighting(**row))
        self._last_loaded: dict[tuple[str, str], int] = {
            (row["table_name"], row["content_hash"]): row["file_id"]
            for row in warehouse.read(
                "select table_name, content_hash, file_id from {raw}.files order by file_id"
            ).to_pylist()
        }
        self._withdrawn = set(withdrawn_files(warehouse))
        self._file_ids = count(max(self._last_loaded.values(), default=0) + 1)

    def next_file_id(self) -> int:
        return next(self._file_ids)

    def found_again(self, loaded: Row) -> NewFile | None:
        """A row of `files` as a file to read once more, if its content is still in the folder."""
        for seen in self._of_content[loaded["content_hash"]]:
            file = self._present.get(seen.path)
            if (
                file
                and (file.table.name, file.size) == (loaded["table_name"], loaded["size"])
                and _content_hash(file) == seen.content_hash
            ):
                return self._new_file(loaded["file_id"], file, seen.content_hash)
        return None

    def has_loaded(self, table: InputTable) -> bool:
        return any(name == table.name for name, _ in self._last_loaded)

    def touched_files(self) -> list[InputFile]:
        """The files that may hold something other than they did when last seen."""
        return [
            file
            for file in self._listed
            if not (seen := self._at_path.get(file.name))
            or seen != _sighting(file, seen.content_hash)
        ]

    def choose_new(self, touched: list[InputFile]) -> list[NewFile]:
        """Hash the files, and number those that must load."""
        new = []
        for file in touched:
            seen = _sighting(file, _content_hash(file))
            if self._is_new(seen):
                file_id = self.next_file_id()
                self._last_loaded[seen.table_name, seen.content_hash] = file_id
                new.append(self._new_file(file_id, file, seen.content_hash))
            self._remember(seen)
            self._fresh.append(seen)
        return new

    def record(self, load_id: int, loaded: list[NewFile]) -> None:
        now = datetime.now(UTC).replace(tzinfo=None)
        files = [
            {
                "file_id": new.file_id,
                "table_name": new.table.name,
                "path": new.name,
                "content_hash": new.content_hash,
                "size": new.size,
                "rows_read": new.rows_read,
                "rows_stored": new.rows_stored,
                "rows_withdrawn": new.rows_withdrawn,
                "rows_forgotten": new.rows_forgotten,
                "loaded_at": now,
            }
            for new in loaded
        ]
        for name, rows in (("files", files), ("sightings", list(map(asdict, self._fresh)))):
            if rows:
                tagged = pa.Table.from_pylist([{"load_id": load_id, **row} for row in rows])
                self._warehouse.append("{raw}." + name, tagged)

    def _new_file(self, file_id: int, file: InputFile, content_hash: str) -> NewFile:
        read = partial(read_file, file, self._warehouse.site.settings.input)
        return NewFile(file_id, file.table, file.name, read, content_hash, file.size)

    def _is_new(self, seen: Sighting) -> bool:
        loaded_as = self._last_loaded.get((seen.table_name, seen.content_hash))
        if loaded_as is None:
            return True
        if loaded_as in self._withdrawn:
            # Only if it has been written anew, and not merely left in the folder or moved.
            return all(seen.mtime_ns != old.mtime_ns for old in self._of_content[seen.content_hash])
        if before := self._at_path.get(seen.path):
            return self._last_loaded.get((before.table_name, before.content_hash), 0) > loaded_as
        previous = self._series_end.get(series_of(seen.path))
        return (
            previous is not None
            and name_order(previous) < name_order(seen.path)
            and self._at_path[previous].content_hash != seen.content_hash
            and not self._is_renamed(seen)
        )

    def _is_renamed(self, seen: Sighting) -> bool:
        """A rename keeps the time of last writing, which a fresh extract of equal content lacks."""
        return any(
            other.mtime_ns == seen.mtime_ns and other.path not in self._present
            for other in self._of_content[seen.content_hash]
        )

    def _remember(self, seen: Sighting) -> None:
        self._at_path[seen.path] = seen
        self._of_content[seen.content_hash].append(seen)
        series = series_of(seen.path)
        end = self._series_end.get(series, seen.path)
        self._series_end[series] = max(end, seen.path, key=name_order)


def _content_hash(file: InputFile) -> str:
    with opening(file), file.path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _sighting(file: InputFile, content_hash: str) -> Sighting:
    return Sighting(
        file.table.name, file.name, content_hash, file.size, file.mtime_ns, file.ctime_ns
    )
