"""Parquet files."""

import io
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from orchestration.errors import InputError
from orchestration.loading import limits
from orchestration.loading.files import IncompleteFileError, InputFile
from orchestration.loading.reading.cells import Cells
from orchestration.loading.reading.header import Header
from orchestration.loading.reading.typed import add_column
from orchestration.settings.input import InputSettings

_BATCH_ROWS = 125_000
_MAGIC = b"PAR1"


def read_cells(file: InputFile, settings: InputSettings) -> Iterator[Cells]:
    """Rows are numbered from 1, as the format has no lines."""
    check_ending(file, settings)
    try:
        with pyarrow.parquet.ParquetFile(
            file.path, pre_buffer=False, coerce_int96_timestamp_unit="us"
        ) as source:
            _check_size(file, source.metadata)
            headings = source.schema_arrow.names
            places = Header.best_of([headings], file.table).columns(file.name, file.table)
            wanted = {column: headings[place] for column, place in places.items()}
            first = 1
            for batch in source.iter_batches(_BATCH_ROWS, columns=list(wanted.values())):
                cells = Cells(pa.array(np.arange(first, first + len(batch))))
                for column, heading in wanted.items():
                    add_column(file.name, cells, column, batch[heading])
                first += len(batch)
                yield cells
    except (pa.ArrowException, OSError):
        raise InputError(f"{file.name} is damaged Parquet. Deliver it again.") from None


def check_ending(file: InputFile, settings: InputSettings) -> None:
    with file.path.open("rb") as content:
        if not _MAGIC.startswith(content.read(len(_MAGIC))):
            raise InputError(f"{file.name} is not in Parquet format. Correct its name's ending.")
        content.seek(-min(file.size, len(_MAGIC)), io.SEEK_END)
        if file.size <= len(_MAGIC) or content.read() != _MAGIC:
            raise IncompleteFileError(file.name, "it lacks the Parquet footer")


def _check_size(file: InputFile, metadata: pyarrow.parquet.FileMetaData) -> None:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    unpacked = sum(group.total_byte_size for group in groups)
    if unpacked > limits.UNPACKED_BYTES or metadata.num_rows > limits.PARQUET_ROWS:
        raise InputError(
            f"{file.name} is over the limit of {limits.UNPACKED_BYTES // 10**9} GB unpacked or "
            f"{limits.PARQUET_ROWS:,} rows for one file. Split it into several."
        )
