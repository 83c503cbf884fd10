"""Storing what changed. Rows arrive as Arrow batches of text, from whatever source."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

import duckdb
import pyarrow as pa

from orchestration.ingest.hashes import key_hash, row_hash
from orchestration.ingest.input_table import InputTable
from orchestration.ledger.raw_tables import column_definitions, is_live
from orchestration.warehouse import Warehouse
from orchestration.warehouse.embedded.writer import streamed

# The comparison takes about this many incoming rows at a time, which bounds its memory.
SLICE_ROWS = 2_000_000


def raw_relation(table: InputTable) -> str:
    return "{raw}." + table.raw_name


def index_raw_table(warehouse: Warehouse, table: InputTable) -> None:
    for column in (*table.owners, *table.lookups, "_key_hash", "_load_id"):
        warehouse.create_index(raw_relation(table), column)
    warehouse.analyze(raw_relation(table))


@contextmanager
def key_table(
    warehouse: Warehouse, local: duckdb.DuckDBPyConnection, condition: str
) -> Iterator[None]:
    """Copy the keys of the incoming rows that meet `condition` to the table `incoming_keys`."""
    with warehouse.temporary_table("incoming_keys", "(_key_hash bigint)"):
        keys = f"select distinct _key_hash from incoming where {condition}"
        warehouse.append_query("incoming_keys", local, keys)
        warehouse.analyze("incoming_keys")
        yield


@dataclass
class IncomingRows:
    """One load's rows for one table: `add` them all, then `store_changes`, then `close`."""

    _warehouse: Warehouse
    _local: duckdb.DuckDBPyConnection
    _table: InputTable
    _load_id: int
    _since: int
    """Rows are compared with those of the loads from this one on."""
    _compare: bool
    """If false, every row is known to be new, and goes straight to the raw table."""
    _added: dict[int, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        columns = column_definitions(self._table.stored_columns)
        self._local.execute(
            f"create temp table incoming ({columns}, _text text);"
            " create temp table changed (key bigint, file_id integer);"
            " create temp table repeated (file_id integer, of_file_id integer, line bigint)"
        )

    def add(self, file_id: int, batch: pa.Table) -> int:
        """Return the number of rows read."""
        for column in set(self._table.stored_columns) - set(self._table.columns):
            batch = batch.append_column(column, pa.nulls(len(batch), pa.string()))
        owners = ", ".join(f"coalesce({name}, '') as {name}" for name in self._table.owners)
        rows = f"""
            select * replace ({owners}),
                {self._load_id} as _load_id, {file_id} as _file_id,
                {key_hash(self._table)} as _key_hash, {row_hash(self._table)} as _row_hash
            from batch"""
        self._local.register("batch", streamed(batch))
        if self._compare:
            self._local.execute(f"insert into incoming by name {rows}")
        else:
            self._append(f"({rows})")
        self._local.unregister("batch")
        read = len(batch["_line"].unique() if self._table.has_parts else batch)
        self._added[file_id] = self._added.get(file_id, 0) + read
        return read

    def store_changes(self) -> dict[int, int]:
        """Store each key's rows where they differ from its last file's. Return counts by file."""
        if not self._compare:
            return self._added
        incoming = sum(self._added.values())
        stored = self._warehouse.value(
            "select sum(rows_stored) from {raw}.files where table_name = :name",
            name=self._table.name,
        )
        if not stored and self._is_all_new():
            self._append("incoming")
            return self._added
        reads_all = 2 * incoming > (stored or 0)
        slices = incoming // SLICE_ROWS + 1
        for low, high in pairwise(2**63 * step // slices for step in range(slices + 1)):
            self._find_changes(f"_key_hash between {low} and {high - 1}", reads_all)
        changed_rows = """(
            from incoming semi join changed on key = _key_hash and file_id = _file_id)"""
        self._append(changed_rows)
        self._record_repeats()
        # Each line counts once, however many rows the reader made of it.
        lines = "count(distinct _line)" if self._table.has_parts else "count(*)"
        counts = f"select _file_id, {lines} from {changed_rows} group by all"
        return dict(self._local.execute(counts).fetchall())

    def close(self) -> None:
        self._local.execute("drop table incoming; drop table changed; drop table repeated")

    def _is_all_new(self) -> bool:
        """Whether these are the table's first rows and no key is in two files, as in a history."""
        shared = "select 1 from incoming group by _key_hash having min(_file_id) < max(_file_id)"
        return not (
            self._warehouse.value(f"select 1 from {raw_relation(self._table)} limit 1")
            or self._local.execute(f"{shared} limit 1").fetchall()
        )

    def _append(self, rows: str) -> None:
        query = f"select * exclude (_text) from {rows}"
        self._warehouse.append_query(raw_relation(self._table), self._local, query)

    def _stored_hashes(self, in_slice: str, reads_all: bool) -> pa.Table:
        """Read the stored hashes of the incoming keys, or of all keys, where that is quicker."""
        query = (
            f"select _key_hash, _row_hash, _file_id, _line"
            f" from {raw_relation(self._table)} where {in_slice} and {is_live()}"
            f" and _load_id between {self._since} and {self._load_id}"
        )
        if reads_all:
            return self._warehouse.read(query)
        with key_table(self._warehouse, self._local, in_slice):
            return self._warehouse.read(
                f"{query} and _key_hash in (select _key_hash from incoming_keys)"
            )

    def _find_changes(self, in_slice: str, reads_all: bool) -> None:
        hashes = "_key_hash, _file_id, _row_hash"
        self._local.register("stored", self._stored_hashes(in_slice, reads_all))
        self._local.execute(f"""
            insert into changed
            with distinct_rows as (
                select {hashes}, false as is_incoming from stored
                union
                select {hashes}, true from incoming where {in_slice}
            ), sets as (
                select _key_hash, _file_id, is_incoming, sum(_row_hash) as digest
                from distinct_rows group by all
            )
            select _key_hash, _file_id from sets
            qualify is_incoming and digest is distinct from
                lag(digest) over (partition by _key_hash order by _file_id)""")
        self._local.execute(f"""
            insert into repeated
            select distinct firsts.file_id, stored._file_id, stored._line
            from stored join (
                select _key_hash, min(_file_id) as file_id from incoming where {in_slice}
                group by _key_hash
            ) as firsts using (_key_hash)""")
        self._local.unregister("stored")

    def _record_repeats(self) -> None:
        """Note which stored rows' keys came again, in case their own load is ever withdrawn.

        They are kept as ranges of lines. A full extract needs one range for each earlier file.
        """
        sizes = self._warehouse.read(
            "select file_id as of_file_id, rows_stored + rows_withdrawn as size"
            " from {raw}.files where table_name = :name",
            name=self._table.name,
        )
        self._local.register("sizes", sizes)
        ranges = """
            with spans as (
                select file_id, of_file_id, min(line) as first_line, max(line) as last_line
                from repeated join sizes using (of_file_id)
                group by file_id, of_file_id, size having count(*) = size
            ), numbered as (
                select *, line - row_number() over (
                    partition by file_id, of_file_id order by line) as run
                from repeated anti join spans using (file_id, of_file_id)
            )
            from spans
            union all
            select file_id, of_file_id, min(line), max(line) from numbered
            group by file_id, of_file_id, run"""
        self._warehouse.append_query("{raw}.repeats", self._local, f"from ({ranges})")
        self._local.unregister("sizes")
