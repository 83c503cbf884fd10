"""Which files are new. `files` lists those that loaded, and `sightings` every file looked at."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import count

import pyarrow as pa

from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ingest.file_names import stem_and_suffix
from orchestration.ingest.input_file import InputFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading import opening, read_file
from orchestration.ingest.reading.text import unpacked_hash
from orchestration.ingest.recognition import Recogniser, Sighting
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row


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
    """The rows read that were a forgotten patient's."""

    @property
    def counts(self) -> dict[str, int]:
        """Its counts, by their columns in `raw.files`."""
        return {name: value for name, value in vars(self).items() if name.startswith("rows_")}


def withdrawn_files(warehouse: Warehouse) -> list[int]:
    if not warehouse.has_table("{raw}", "withdrawals"):
        return []
    return warehouse.read("select file_id from {raw}.withdrawals order by file_id")[0].to_pylist()


def next_file_id(warehouse: Warehouse) -> int:
    return int(warehouse.value("select coalesce(max(file_id), 0) + 1 from {raw}.files"))


class FileHistory:
    def __init__(self, site: Site, warehouse: Warehouse, listed: list[InputFile]) -> None:
        self._site = site
        self._warehouse = warehouse
        self._present = {file.name: file for file in listed}
        self._new_sightings: list[Row] = []
        self._hash = cache(_content_hash)
        self.withdrawn_names: list[str] = []
        """The files that were passed over in this load because they have been withdrawn."""
        self._file_ids = count(next_file_id(warehouse))
        self._rehash_packed_files()
        self._known = Recogniser(
            set(withdrawn_files(warehouse)), self._site.settings.input.date_order
        )
        for row in warehouse.read("select * from {raw}.files order by file_id").to_pylist():
            content = row["table_name"], row["content_hash"]
            self._known.note_loaded(row["file_id"], content, row["path"])
        for row in warehouse.read("select * from {raw}.sightings order by load_id").to_pylist():
            del row["load_id"]
            is_delivery = row.pop("is_delivery")
            self._known.note_seen(Sighting(**row), is_delivery)

    def next_file_id(self) -> int:
        return next(self._file_ids)

    def find_in_folder(self, loaded: Row) -> NewFile | None:
        """Return the file that holds the content of this row of `files`, if it is still there."""
        content = loaded["table_name"], loaded["content_hash"]
        seen_as = [seen.path for seen in self._known.sightings[content]]
        # It may have been moved or packed since the last load.
        for name in [*seen_as, *(file.name for file in self.touched_files())]:
            file = self._present.get(name)
            if file and file.table.name == content[0] and self._hash(file) == content[1]:
                return self._new_file(loaded["file_id"], file, content[1])
        return None

    def has_loaded(self, table: InputTable) -> bool:
        return any(name == table.name for name, _ in self._known.last_file_id)

    def touched_files(self) -> list[InputFile]:
        """Return the files that are new, or whose size or times differ from when last seen."""
        return [
            file
            for file in self._present.values()
            if not (seen := self._known.at_path.get(file.name))
            or seen != _sighting(file, seen.content_hash)
        ]

    def choose_new(self, touched: list[InputFile]) -> list[NewFile]:
        """Hash the files, and number those that must load."""
        known, new = self._known, []
        folder = {name: known.at_path[name] for name in self._present if name in known.at_path}
        folder |= {file.name: _sighting(file, self._hash(file)) for file in touched}
        were_copied = set(known.at_path) if known.is_copied_folder(folder) else set()
        for file in touched:
            seen = folder[file.name]
            is_delivery = file.name not in were_copied and known.is_delivery(seen, folder)
            if is_delivery and known.changes_anything(seen):
                file_id = self.next_file_id()
                known.note_loaded(file_id, seen.content, file.name)
                new.append(self._new_file(file_id, file, seen.content_hash))
            elif known.is_withdrawn(seen):
                self.withdrawn_names.append(file.name)
            known.note_seen(seen, is_delivery)
            self._new_sightings.append(asdict(seen) | {"is_delivery": is_delivery})
        return new

    def record(self, load_id: int, loaded: list[NewFile]) -> None:
        loaded_at = now()
        files = [
            {
                "file_id": new.file_id,
                "table_name": new.table.name,
                "path": new.name,
                "content_hash": new.content_hash,
                "size": new.size,
                "loaded_at": loaded_at,
                **new.counts,
            }
            for new in loaded
        ]
        for name, rows in (("files", files), ("sightings", self._new_sightings)):
            if rows:
                tagged = pa.Table.from_pylist([{"load_id": load_id, **row} for row in rows])
                self._warehouse.append("{raw}." + name, tagged)

    def _new_file(self, file_id: int, file: InputFile, content_hash: str) -> NewFile:
        read = partial(read_file, file, self._site.settings.input)
        return NewFile(file_id, file.table, file.name, read, content_hash, file.size)

    def _rehash_packed_files(self) -> None:
        """Rehash gzip files by their content. Versions before 0.3.0 hashed the packed bytes."""
        earlier = self._warehouse.read(
            "select * from {raw}.sightings where is_delivery is null order by load_id"
        ).to_pylist()
        if not earlier:
            return
        packed = {row["path"]: row for row in earlier if row["path"].lower().endswith(".gz")}
        by_hash = {row["content_hash"] for row in earlier if row["path"] in packed}
        # Unpacking a file keeps its time.
        by_time = {
            (stem_and_suffix(path)[0], row["mtime_ns"] // 10**9): row["content_hash"]
            for path, row in packed.items()
            if path not in self._present
        }
        for file in self._present.values() if packed else ():
            if file.is_packed:
                old = _stored_bytes_hash(file)
            else:
                old = by_time.get((stem_and_suffix(file.name)[0], file.mtime_ns // 10**9), "")
            for table in ("files", "sightings") if old in by_hash else ():
                self._warehouse.execute(
                    f"update {{raw}}.{table} set content_hash = :new where content_hash = :old",
                    new=self._hash(file),
                    old=old,
                )
        self._warehouse.execute(
            "update {raw}.sightings set is_delivery = true where is_delivery is null"
        )


def _content_hash(file: InputFile) -> str:
    if not file.is_packed:
        return _stored_bytes_hash(file)
    with opening(file):
        return unpacked_hash(file)


def _stored_bytes_hash(file: InputFile) -> str:
    with opening(file), file.path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _sighting(file: InputFile, content_hash: str) -> Sighting:
    return Sighting(
        file.table.name, file.name, content_hash, file.size, file.mtime_ns, file.ctime_ns
    )
