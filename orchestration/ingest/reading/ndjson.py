"""FHIR resources, one on each line."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from orchestration.core.settings.sections import InputSettings
from orchestration.ingest.input_file import IncompleteFileError, InputFile
from orchestration.ingest.input_table import plain_name
from orchestration.ingest.reading.cells import Cells
from orchestration.ingest.reading.resources import FLATTEN
from orchestration.ingest.reading.text import line_blocks, open_text

# A number keeps the digits that it was sent with.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def read_cells(file: InputFile, settings: InputSettings) -> Iterator[Cells]:
    flatten, resource_type = FLATTEN[file.table.name], plain_name(file.table.name)
    number = 0
    with open_text(file, settings.encoding) as stream:
        for block in line_blocks(file, stream):
            rows: list[dict[str, Any]] = []
            lines, faults = [], []
            for line in block.removesuffix("\n").split("\n"):
                number += 1
                if not (line := line.strip(" \t\ufeff\x1a")):
                    continue
                try:
                    resource = _DECODER.decode(line)
                    if resource["resourceType"].lower() != resource_type:
                        faults.append((number, "other_resource_type", line))
                        continue
                    parts = [_as_text(part, resource["id"]) for part in flatten(resource)]
                except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
                    faults.append((number, "unreadable_resource", line))
                    continue
                rows += parts
                lines += [number] * len(parts)
            if not block.endswith("\n") and faults[-1:] == [(number, "unreadable_resource", line)]:
                raise IncompleteFileError(file.name, f"its last line, {number}, is cut short")
            written = {
                column: pa.array([row.get(column) for row in rows], pa.string())
                for column in file.table.columns
            }
            yield Cells(pa.array(lines, pa.int64()), written, faults=faults)


def _as_text(part: dict[str, Any], resource_id: str) -> dict[str, str]:
    """Drop the nulls. Raise on a value that is not text, or holds half a surrogate pair."""
    row = {name: value for name, value in {**part, "id": resource_id}.items() if value is not None}
    "".join(row.values()).encode()
    return row
