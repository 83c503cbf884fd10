"""Undoing an export's formatting of ids, which would stop them matching other tables'.

pandas writes 123 as 123.0 in a column with a gap, and reports write ="00123" for Excel's sake.
"""

import pyarrow as pa
import pyarrow.compute as pc

from orchestration.core.site import Site
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading.cells import may_hold
from orchestration.ingest.sources import source_of
from orchestration.ingest.store import raw_relation
from orchestration.warehouse import Warehouse

_FORMATTED = r'^(?:(\d+)\.0|="(.+)")$'


def should_mend_ids(site: Site, warehouse: Warehouse, tables: tuple[InputTable, ...]) -> bool:
    """Whether to mend ids: not if formatted ones, stored before 0.3.0, must go on matching."""
    if not source_of(site).mends_ids:
        return False
    mends = warehouse.value("select mends_ids from {raw}.id_rules")
    if mends is None:
        mends = not any(_has_formatted_ids(warehouse, t) for t in tables if t.lists_admissions)
        warehouse.insert("{raw}.id_rules", mends_ids=mends)
    return bool(mends)


def mend_ids(table: InputTable, batch: pa.Table) -> pa.Table:
    for name in _id_columns(table):
        if any(may_hold(chunk, b".=") for chunk in batch[name].chunks):
            mended = pc.replace_substring_regex(batch[name], _FORMATTED, r"\1\2")
            batch = batch.set_column(batch.column_names.index(name), name, mended)
    return batch


def _id_columns(table: InputTable) -> set[str]:
    return {*table.naming("patient"), *table.naming("admission"), "merged_into"} & {*table.columns}


def _has_formatted_ids(warehouse: Warehouse, table: InputTable) -> bool:
    if not warehouse.has_table("{raw}", table.raw_name):
        return False
    stored = warehouse.read(f"select * from {raw_relation(table)}")
    return any(
        pc.any(pc.match_substring_regex(stored[name], _FORMATTED)).as_py()
        for name in _id_columns(table) & {*stored.column_names}
    )
