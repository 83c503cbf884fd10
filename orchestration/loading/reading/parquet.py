"""Parquet files."""

import io
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from orchestration.errors import InputError
from orchestration.loading import limits
from orchestration.loading.files import IncompleteFileError, InputFile
from orchestration.loading.reading.cells import Cells
from orchestration.loading.reading.header import Header
from orchestration.loading.reading.numbers import float_text
from orchestration.loading.reading.times import timestamp_text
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
                    _add_column(file, cells, column, batch[heading])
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


def _add_column(file: InputFile, cells: Cells, column: str, values: pa.Array) -> None:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    kind = values.type
    try:
        if pa.types.is_timestamp(kind):
            cells.typed[column] = timestamp_text(values)
        elif pa.types.is_floating(kind):
            cells.typed[column] = float_text(values)
        elif pa.types.is_decimal(kind):
            cells.typed[column] = pc.replace_substring_regex(values.cast(pa.string()), r"\.0*$", "")
        else:
            cells.written[column] = values.cast(pa.string())
    except pa.ArrowException:
        raise InputError(
            f"{file.name} holds {column} as {kind}, which cannot be read as text. "
            "Export it as text, numbers or times."
        ) from None
