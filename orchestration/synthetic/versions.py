"""Tables that keep every version of a row, so that they can be read as of any moment.

Beside the contract's columns, a version has `shown_at`, when the hospital's systems first showed
it, and `replaced_at`, when a newer one took its place. Times are minutes, as in `clock`.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestration.synthetic.clock import Clock


def versions(
    shown_at: np.ndarray, replaced_at: np.ndarray | None = None, **columns: pa.Array | np.ndarray
) -> pa.Table:
    table = pa.table({**columns, "shown_at": shown_at})
    return table if replaced_at is None else table.append_column("replaced_at", [replaced_at])


def open_then_closed(
    started_at: np.ndarray, ended_at: np.ndarray, **columns: pa.Array | np.ndarray
) -> pa.Table:
    """Return two versions of each span: open while it lasts, and then with its end."""
    return concatenate(
        versions(started_at, ended_at, **columns, started_at=started_at),
        versions(ended_at, **columns, started_at=started_at, ended_at=ended_at),
    )


def concatenate(*tables: pa.Table) -> pa.Table:
    """Stack tables, leaving empty the columns that some lack."""
    return pa.concat_tables(tables, promote_options="default")


def shown_between(table: pa.Table, since: int | None, until: int) -> pa.Table:
    """Return the versions in force at `until` that appeared after `since`, oldest first."""
    keep = pc.field("shown_at") <= until
    if since is not None:
        keep &= pc.field("shown_at") > since
    if "replaced_at" in table.column_names:
        keep &= pc.field("replaced_at").is_null() | (pc.field("replaced_at") > until)
    return table.filter(keep).sort_by("shown_at")


def as_exported(table: pa.Table, columns: list[str], clock: Clock) -> pa.Table:
    """Return the named columns, with times on the wall clock."""

    def export(name: str) -> pa.Array | pa.ChunkedArray:
        if name not in table.column_names:
            return pa.nulls(len(table), pa.string())
        if not name.endswith("_at"):
            return table[name]
        local = clock.local(table[name].fill_null(0).to_numpy())
        return pa.array(60 * local, pa.timestamp("s"), mask=table[name].is_null().to_numpy())

    return pa.table({name: export(name) for name in columns})
