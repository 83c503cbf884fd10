"""Columns that come with a type, from Parquet or a database."""

import pyarrow as pa
import pyarrow.compute as pc

from orchestration.core.errors import InputError
from orchestration.ingest.reading.cells import Cells
from orchestration.ingest.reading.numbers import float_text
from orchestration.ingest.reading.times import timestamp_text


def add_column(origin: str, cells: Cells, column: str, values: pa.Array) -> None:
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
            f"{origin} holds {column} as {kind}, which cannot be read as text. "
            "Export it as text, numbers or times."
        ) from None
