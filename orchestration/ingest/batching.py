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
def prefetched(batches: Iterator[Batch]) -> Iterator[Iterator[Batch]]:
    """Make the next batch in another thread while the caller works on this one."""

    def results() -> Iterator[Batch]:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch

    with ThreadPoolExecutor(1) as thread:
        yield results()


def rebatched(batches: Iterator[pa.Table], may_split: bool) -> Iterator[pa.Table]:
    """Join batches until they fill several row groups, and exactly so if `may_split`."""
    waiting: list[pa.Table] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= _WRITE_ROWS:
            rows = pa.concat_tables(waiting)
            size = len(rows) // GROUP_ROWS * GROUP_ROWS if may_split else len(rows)
            waiting = [rows[size:]] if size < len(rows) else []
            yield rows[:size].combine_chunks()
    if waiting:
        yield pa.concat_tables(waiting).combine_chunks()
