"""The hashes by which rows are compared, as SQL for the job's local DuckDB.

They use DuckDB's own function, which is over ten times quicker than MD5 but may change with its
version. So hashes are compared only across loads that hashed alike.
"""

from collections.abc import Iterable

import duckdb

from orchestration.ingest.input_table import InputTable
from orchestration.warehouse import Warehouse

PROBE = ("'short'", "'text too long to be stored inline'", "null::varchar")


def row_hash(table: InputTable) -> str:
    return _hash(f'"{column}"' for column in (*table.stored_columns, "_text"))


def key_hash(table: InputTable) -> str:
    """Hash the key, with codes normalised as in staging. An unsplit line is its own key."""
    parts = [
        f"nullif(\"{column}\", '')"
        if column in table.ids + table.times
        else f"lower(replace(\"{column}\", '.', ''))"
        for column in table.key
    ]
    whole_key = f"coalesce(_text, {table.row_id or 'null'})"
    return f"case when {whole_key} is null then {_hash(parts)} else {_hash([whole_key])} end"


def first_comparable_load(
    warehouse: Warehouse, local: duckdb.DuckDBPyConnection, load_id: int
) -> int:
    """Return the first load that used today's hash function. Older rows are stored afresh."""
    probe = local.sql(f"select {_hash(PROBE)}").fetchall()[0][0]
    last = warehouse.execute("select * from {raw}.hashers order by load_id desc limit 1")
    if last and last[0]["probe"] == probe:
        return int(last[0]["load_id"])
    warehouse.insert("{raw}.hashers", load_id=load_id, probe=probe)
    return load_id


def _hash(parts: Iterable[str]) -> str:
    # The second round mixes the last part in, so that sums of hashes do not coincide.
    return f"(hash(hash({', '.join(parts)})) >> 1)::bigint"
