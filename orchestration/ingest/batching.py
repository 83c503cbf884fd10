"""Moving batches of rows from one stage of a load to the next."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import pyarrow as pa

from orchestration.warehouse.embedded.writer import GROUP_ROWS

_WRITE_ROWS = 4 * GROUP_ROWS
Batch = TypeVar("Batch")


@contextmanager
def ahead(batches: Iterator[Batch]) -> Iterator[Iterator[Batch]]:
    """Another thread makes the next batch while the caller works on this one."""

    def fetched() -> Iterator[Batch]:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch

    with ThreadPoolExecutor(1) as thread:
        yield fetched()


def gathered(batches: Iterator[pa.Table], may_cut: bool) -> Iterator[pa.Table]:
    """Enough rows at a time to write several row groups at once, and whole ones if `may_cut`."""
    waiting: list[pa.Table] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= _WRITE_ROWS:
            rows = pa.concat_tables(waiting)
            size = len(rows) // GROUP_ROWS * GROUP_ROWS if may_cut else len(rows)
            waiting = [rows[size:]] if size < len(rows) else []
            yield rows[:size].combine_chunks()
    if waiting:
        yield pa.concat_tables(waiting).combine_chunks()
