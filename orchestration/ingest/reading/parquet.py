"""Parquet files."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from orchestration.core.errors import InputError
from orchestration.core.settings.sections import InputSettings
from orchestration.ingest import limits
from orchestration.ingest.input_file import InputFile
from orchestration.ingest.reading.cells import Cells
from orchestration.ingest.reading.header import Header
from orchestration.ingest.reading.typed import add_column

_BATCH_ROWS = 125_000
# Text that is stored as its difference from the row before cannot be measured until it is read.
_PREFIXED_BATCH_ROWS = 2_000


def read_cells(file: InputFile, settings: InputSettings) -> Iterator[Cells]:
    """Rows are numbered from 1, as the format has no lines."""
    try:
        metadata = pyarrow.parquet.read_metadata(file.path)
        _check_size(file, metadata)
        headings = metadata.schema.to_arrow_schema().names
        places = Header.best_of([headings], file.table).columns(file.name, file.table)
        wanted = {column: headings[place] for column, place in places.items()}
        with pyarrow.parquet.ParquetFile(
            file.path,
            metadata=metadata,
            pre_buffer=False,
            coerce_int96_timestamp_unit="us",
            read_dictionary=_dictionary_columns(file, metadata, set(wanted.values())),
        ) as source:
            first, rows = 1, _PREFIXED_BATCH_ROWS if _shares_prefixes(metadata) else _BATCH_ROWS
            for batch in source.iter_batches(rows, columns=list(wanted.values())):
                size = sum(map(_decoded_bytes, batch.columns))
                _refuse_long_text(file, size * _BATCH_ROWS // rows)
                cells = Cells(pa.array(np.arange(first, first + len(batch))))
                for column, heading in wanted.items():
                    add_column(file.name, cells, column, batch[heading])
                first += len(batch)
                yield cells
    except (pa.ArrowException, OSError):
        raise InputError(f"{file.name} is damaged Parquet. Deliver it again.") from None


def _check_size(file: InputFile, metadata: pyarrow.parquet.FileMetaData) -> None:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    unpacked = sum(group.total_byte_size for group in groups)
    if unpacked > limits.UNPACKED_BYTES or metadata.num_rows > limits.PARQUET_ROWS:
        raise InputError(
            f"{file.name} is over the limit of {limits.UNPACKED_BYTES // 10**9} GB unpacked or "
            f"{limits.PARQUET_ROWS:,} rows for one file. Split it into several."
        )


def _dictionary_columns(
    file: InputFile, metadata: pyarrow.parquet.FileMetaData, wanted: set[str]
) -> list[str]:
    """List the columns to read as dictionaries, whose size can be checked before decoding.

    Other text is measured here, from the file's own figures.
    """
    shared = set(wanted)
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        columns = map(group.column, range(group.num_columns))
        chunks = {each.path_in_schema: each for each in columns if each.path_in_schema in wanted}
        size = sum(chunk.total_uncompressed_size for chunk in chunks.values())
        _refuse_long_text(file, size * _BATCH_ROWS // max(group.num_rows, _BATCH_ROWS))
        shared &= {
            name
            for name, chunk in chunks.items()
            if chunk.physical_type == "BYTE_ARRAY"
            and chunk.has_dictionary_page
            and not any(encoding.startswith("DELTA") for encoding in chunk.encodings)
        }
    return sorted(shared) if metadata.num_row_groups else []


def _shares_prefixes(metadata: pyarrow.parquet.FileMetaData) -> bool:
    return any(
        "DELTA_BYTE_ARRAY" in group.column(place).encodings
        for group in map(metadata.row_group, range(metadata.num_row_groups))
        for place in range(group.num_columns)
    )


def _decoded_bytes(values: pa.Array) -> int:
    if not pa.types.is_dictionary(values.type):
        return int(values.nbytes)
    lengths = pc.binary_length(values.dictionary).take(values.indices)
    return int(pc.sum(lengths, min_count=0).as_py())


def _refuse_long_text(file: InputFile, batch_bytes: int) -> None:
    if batch_bytes > limits.PARQUET_BATCH_BYTES:
        raise InputError(
            f"{file.name} holds over {limits.PARQUET_BATCH_BYTES // 10**6} MB of text in "
            f"{_BATCH_ROWS:,} rows, the limit. Leave out long free text."
        )
