"""Ids that an export has dressed up, and that would then match no other table's.

pandas writes 123 as 123.0 in a column with a gap, and reports write ="00123" for Excel's sake.
"""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from orchestration.core.site import Site
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading.cells import may_hold
from orchestration.ingest.sources import source_of
from orchestration.ingest.store import raw_relation
from orchestration.warehouse import Warehouse

_DRESSED = r'^(?:(\d+)\.0|="(.+)")$'


def should_mend_ids(site: Site, warehouse: Warehouse, tables: tuple[InputTable, ...]) -> bool:
    """False where admissions were stored with such ids before 0.3.0: they must go on matching."""
    if not source_of(site).mends_ids:
        return False
    if not warehouse.has_table("{raw}", "id_rules"):
        has_such_ids = any(
            _has_dressed_ids(warehouse, table) for table in tables if table.lists_admissions
        )
        warehouse.execute("create table {raw}.id_rules (mends_ids boolean)")
        warehouse.insert("{raw}.id_rules", mends_ids=not has_such_ids)
    return bool(warehouse.value("select mends_ids from {raw}.id_rules"))


def with_mended_ids(
    table: InputTable, read: Callable[[], Iterator[pa.Table]]
) -> Iterator[pa.Table]:
    for batch in read():
        for name in _id_columns(table):
            if any(may_hold(chunk, b".=") for chunk in batch[name].chunks):
                mended = pc.replace_substring_regex(batch[name], _DRESSED, r"\1\2")
                batch = batch.set_column(batch.column_names.index(name), name, mended)
        yield batch


def _id_columns(table: InputTable) -> set[str]:
    return {*table.naming("patient"), *table.naming("admission"), "merged_into"} & {*table.columns}


def _has_dressed_ids(warehouse: Warehouse, table: InputTable) -> bool:
    if not warehouse.has_table("{raw}", table.raw_name):
        return False
    stored = warehouse.read(f"select * from {raw_relation(table)}")
    return any(
        pc.any(pc.match_substring_regex(stored[name], _DRESSED)).as_py()
        for name in _id_columns(table) & {*stored.column_names}
    )
