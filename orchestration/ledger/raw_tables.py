"""The raw tables of input rows, whose columns depend on the site's source or mapping."""

from collections.abc import Iterable

from orchestration.warehouse.base import Warehouse, identifier


def is_live(file_id: str = "_file_id") -> str:
    """Return SQL that is true unless the file was withdrawn. Its rows then stay in raw, unread."""
    return f"{file_id} not in (select file_id from {{raw}}.withdrawals)"


LIVE_FILES = f"select * from {{raw}}.files where {is_live('file_id')}"


def column_definitions(columns: Iterable[str]) -> str:
    return "".join(f"{identifier(column)} text, " for column in columns) + (
        "_load_id integer, _file_id integer, _line bigint, _fault text,"
        " _key_hash bigint, _row_hash bigint"
    )


def declare_raw_table(warehouse: Warehouse, table: str, columns: tuple[str, ...]) -> None:
    """Create the table, or add the columns that it lacks. None is ever dropped."""
    warehouse.execute(f"create table if not exists {table} ({column_definitions(columns)})")
    present = warehouse.read(f"select * from {table} limit 0").column_names
    for column in columns:
        if column not in present:
            warehouse.execute(f"alter table {table} add column {identifier(column)} text")
