"""CSV and other delimited files, plain or gzipped, read a block of lines at a time."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.csv

from orchestration.core.errors import InputError
from orchestration.core.settings.sections import InputSettings
from orchestration.ingest import limits
from orchestration.ingest.input_file import IncompleteFileError, InputFile
from orchestration.ingest.reading.cells import Cells
from orchestration.ingest.reading.header import Header
from orchestration.ingest.reading.quoting import ends_in_quotes, one_record_a_line, split_line
from orchestration.ingest.reading.text import line_blocks, open_text

SEPARATORS = (",", ";", "\t", "|")
_SAMPLE_ROWS = 20
_START_CHARACTERS = 2**16
_BLANK = ' \t\xa0"\x1a'

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


@dataclass(frozen=True)
class _Layout:
    separator: str
    header_lines: int
    width: int
    places: dict[str, int]


def read_cells(file: InputFile, settings: InputSettings) -> Iterator[Cells]:
    with open_text(file, settings.encoding) as stream:
        blocks = line_blocks(file, stream)
        start = next(blocks, "").removeprefix("\ufeff")
        layout = _find_layout(file, start, settings)
        body = "".join(start.split("\n", layout.header_lines)[layout.header_lines :])
        line, carried = layout.header_lines + 1, ""
        for block in chain([body], blocks, [None]):
            if text := carried + (block or ""):
                text = _padded(text, layout) if file.is_typed_by_hand else text
                cells, carried = _split_block(text, line, layout, is_last=block is None)
                line += len(cells.lines) + len(cells.faults)
                faults = [row for row in cells.faults if row[2].strip(_BLANK + layout.separator)]
                stops_mid_line = not carried and not text.endswith("\n")
                if stops_mid_line and any(number == line - 1 for number, _, _ in faults):
                    raise IncompleteFileError(file.name, f"its last line, {line - 1}, is cut short")
                yield replace(cells, faults=faults)


def is_other_text(file: InputFile, settings: InputSettings) -> bool:
    """Whether it is a note or a checksum, say, that is only named after the table."""
    try:
        with open_text(file, settings.encoding) as stream:
            start = stream.read(_START_CHARACTERS)
        header = _find_header(file, start, settings.model_copy(update={"separator": None}))[1]
    except (InputError, OSError):
        # Reading it gives the cause.
        return False
    return "\0" not in start and len(header.places) < 2 and bool(header.lacks(file.table))


def _find_header(file: InputFile, start: str, settings: InputSettings) -> tuple[str, Header]:
    """Return the separator that finds the most of the table's columns, and that header."""
    lines = start.split("\n", limits.HEADER_ROWS)[: limits.HEADER_ROWS]
    headers = {
        mark: Header.best_of((split_line(line, mark) for line in lines), file.table)
        for mark in ([settings.separator] if settings.separator else SEPARATORS)
    }
    return max(headers.items(), key=lambda pair: len(pair[1].places))


def _find_layout(file: InputFile, start: str, settings: InputSettings) -> _Layout:
    lines = start.split("\n", limits.HEADER_ROWS + _SAMPLE_ROWS)[
        : limits.HEADER_ROWS + _SAMPLE_ROWS
    ]
    if start.count("\0", 0, 20) > 5:
        # UTF-16 without a byte-order mark passes for UTF-8, with every other byte zero.
        raise UnicodeError
    separator, header = _find_header(file, start, settings)
    if "\n" not in start and header.lacks(file.table):
        raise IncompleteFileError(file.name, "it ends inside its header")
    hint = " If it looks right, check input.separator and input.encoding in wardcast.toml."
    places = header.columns(file.name, file.table, hint)
    headings, *rows = (split_line(line, separator) for line in lines[header.row :] if line.strip())
    return _Layout(separator, header.row + 1, _width(headings, rows), places)


def _width(headings: list[str], rows: list[list[str]]) -> int:
    """Count a row's fields. Some programs end only the header, or only the rows, in a separator."""
    widths = {len(row) for row in rows}
    if len(widths) == 1:
        shared = min(len(headings), *widths)
        if not any(cell.strip() for row in (headings, *rows) for cell in row[shared:]):
            return widths.pop()
    return len(headings)


def _padded(text: str, layout: _Layout) -> str:
    """Add the empty fields that a person leaves off the end of a line."""
    lines = text.split("\n")
    for place, line in enumerate(lines):
        if line and line.count('"') % 2 == 0:
            lacking = layout.width - len(split_line(line, layout.separator))
            lines[place] += layout.separator * lacking
    return "\n".join(lines)


def _split_block(text: str, first: int, layout: _Layout, is_last: bool) -> tuple[Cells, str]:
    """Return the block's rows, and the start of any record that runs on into the next block."""
    cells = _parse(text, first, layout, {})
    if '"' not in text:
        return cells, ""
    last_line = text[text.rfind("\n", 0, -1) + 1 :]
    line_count = text.count("\n") + (not text.endswith("\n"))
    if len(cells.lines) + len(cells.faults) == line_count and not ends_in_quotes(
        last_line, layout.separator
    ):
        return cells, ""
    mended, unclosed, carried = one_record_a_line(text, layout.separator, layout.width, is_last)
    return _parse(mended, first, layout, unclosed), carried


def _parse(text: str, first: int, layout: _Layout, unclosed: dict[int, str]) -> Cells:
    if not text:
        return Cells(pa.array([], pa.int64()))
    faults = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        faults.append((first + row.number - 1, "wrong_number_of_columns", row.text))
        return "skip"

    data = text.encode()
    wanted = {str(place): column for column, place in layout.places.items()}
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        # Only a single thread numbers the rows that it sets aside.
        pyarrow.csv.ReadOptions(
            column_names=[str(place) for place in range(layout.width)],
            use_threads=False,
            block_size=len(data) + 1,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.string()),
            include_columns=list(wanted),
            check_utf8=False,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    lines = np.arange(first, first + len(table) + len(faults))
    lines = np.delete(lines, [line - first for line, _, _ in faults])
    written = {column: table[place].combine_chunks() for place, column in wanted.items()}
    if unclosed:
        # Each stands in the text as an empty line.
        kept = ~np.isin(lines - first, list(unclosed))
        lines, written = lines[kept], {name: cells.filter(kept) for name, cells in written.items()}
        faults += [(first + place, "unclosed_quote", line) for place, line in unclosed.items()]
    return Cells(
        pa.array(lines), written, faults=faults, decimal_comma_likely=layout.separator == ";"
    )
