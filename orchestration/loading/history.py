"""Which files are new. `files` lists those that loaded, and `sightings` every file looked at."""

import hashlib
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import pyarrow as pa

from orchestration.loading.files import InputFile, name_order, series_of
from orchestration.loading.reading import opening
from orchestration.loading.tables import InputTable
from orchestration.warehouse import Warehouse

_DEFINITIONS = (
    """create table if not exists {raw}.files (
        file_id integer not null, load_id integer not null, table_name text not null,
        path text not null, content_hash text not null, size bigint not null,
        rows_read bigint not null, rows_stored bigint not null, rows_withdrawn bigint not null,
        loaded_at timestamp not null)""",
    """create table if not exists {raw}.sightings (
        load_id integer not null, table_name text not null, path text not null,
        content_hash text not null, size bigint not null,
        mtime_ns bigint not null, ctime_ns bigint not null)""",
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
    file_id: int
    file: InputFile
    content_hash: str
    rows_read: int = 0
    rows_stored: int = 0
    rows_withdrawn: int = 0


class History:
    def __init__(self, warehouse: Warehouse, listed: list[InputFile]) -> None:
        self._warehouse = warehouse
        self._listed = listed
        self._present = {file.name for file in listed}
        self._fresh: list[Sighting] = []
        self._at_path: dict[str, Sighting] = {}
        self._of_content: dict[str, list[Sighting]] = defaultdict(list)
        self._series_end: dict[str, str] = {}
        for statement in _DEFINITIONS:
            warehouse.execute(statement)
        for row in warehouse.read("select * from {raw}.sightings order by load_id").to_pylist():
            del row["load_id"]
            self._remember(Sighting(**row))
        self._last_loaded: dict[tuple[str, str], int] = {
            (row["table_name"], row["content_hash"]): row["file_id"]
            for row in warehouse.read(
                "select table_name, content_hash, file_id from {raw}.files order by file_id"
            ).to_pylist()
        }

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
        file_id = max(self._last_loaded.values(), default=0)
        new = []
        for file in touched:
            with opening(file), file.path.open("rb") as content:
                seen = _sighting(file, hashlib.file_digest(content, "sha256").hexdigest())
            if self._is_new(seen):
                file_id += 1
                self._last_loaded[seen.table_name, seen.content_hash] = file_id
                new.append(NewFile(file_id, file, seen.content_hash))
            self._remember(seen)
            self._fresh.append(seen)
        return new

    def record(self, load_id: int, loaded: list[NewFile]) -> None:
        now = datetime.now(UTC).replace(tzinfo=None)
        files = [
            {
                "file_id": new.file_id,
                "table_name": new.file.table.name,
                "path": new.file.name,
                "content_hash": new.content_hash,
                "size": new.file.size,
                "rows_read": new.rows_read,
                "rows_stored": new.rows_stored,
                "rows_withdrawn": new.rows_withdrawn,
                "loaded_at": now,
            }
            for new in loaded
        ]
        for name, rows in (("files", files), ("sightings", list(map(asdict, self._fresh)))):
            if rows:
                tagged = pa.Table.from_pylist([{"load_id": load_id, **row} for row in rows])
                self._warehouse.append("{raw}." + name, tagged)

    def _is_new(self, seen: Sighting) -> bool:
        loaded_as = self._last_loaded.get((seen.table_name, seen.content_hash))
        if loaded_as is None:
            return True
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


def _sighting(file: InputFile, content_hash: str) -> Sighting:
    return Sighting(
        file.table.name, file.name, content_hash, file.size, file.mtime_ns, file.ctime_ns
    )
