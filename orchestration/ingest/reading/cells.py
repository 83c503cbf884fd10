"""What every format's reader yields, and the array helpers that they share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

NO_TEXT = pa.scalar(None, pa.string())


@dataclass(frozen=True)
class Cells:
    """Some rows of a file, by column. A column that the file lacks is in neither mapping."""

    lines: pa.Array
    written: dict[str, pa.Array] = field(default_factory=dict)
    """Text, spelled however its author chose."""
    typed: dict[str, pa.Array] = field(default_factory=dict)
    """Numbers and times that the format stored as such, already as canonical text."""
    faults: list[tuple[int, str, str]] = field(default_factory=list)
    """The line number, reason and text of each further row that could not be split."""
    decimal_comma_likely: bool = False


def may_hold(values: pa.Array, marks: bytes) -> bool:
    """False if no value has any of these bytes. Far quicker than a search value by value."""
    data = values.buffers()[2]
    text = data.to_pybytes() if data else b""
    return any(mark in text for mark in marks)


def map_distinct(
    values: pa.Array, convert: Callable[[str], Any], result: pa.DataType = NO_TEXT.type
) -> pa.Array:
    """Apply a Python function once to each different value."""
    encoded = values.dictionary_encode()
    converted = pa.array(map(convert, encoded.dictionary.to_pylist()), result)
    return converted.take(encoded.indices)


def without(values: pa.Array, unwanted: pa.Array) -> pa.Array:
    """Replace the values with null where `unwanted` is true."""
    return pc.if_else(unwanted, NO_TEXT, values) if unwanted.true_count else values


def first_line(lines: pa.Array, found: pa.Array) -> int:
    return int(lines.filter(found)[0].as_py())
