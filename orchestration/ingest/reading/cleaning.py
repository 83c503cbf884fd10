"""From cells as a file holds them to the text that the raw tables hold."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestration.core.errors import InputError
from orchestration.ingest import limits
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading.cells import Cells, first_line, may_hold, without
from orchestration.ingest.reading.conventions import Conventions
from orchestration.ingest.reading.numbers import canonical_numbers
from orchestration.ingest.reading.times import canonical_clocks, canonical_times, quick_times

_DATABASE_NULLS = ["NULL", "null", "Null", "\\N"]
_NULLS = [*_DATABASE_NULLS, "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"]
_TIME_NULLS = [*_NULLS, "NaT", "None"]
_PADDING = " \t\r\n\0\x1a\xa0\u2007\u200b\u202f\u3000\ufeff"
_ROUNDED_ID = r"^\d([.,]\d+)?[eE]\+\d+$"


@dataclass
class Cleaner:
    """Cleans the batches of one file."""

    _file_name: str
    _table: InputTable
    _conventions: Conventions

    def clean(self, cells: Cells) -> pa.Table:
        nothing = pa.nulls(len(cells.lines), pa.string())
        columns = {name: self._column(name, cells, nothing) for name in self._table.columns}
        wanted = pc.and_not(
            reduce(pc.or_, map(pc.is_valid, columns.values())), self._repeats_header(columns)
        )
        faults = nothing
        for name in self._table.ids:
            self._refuse_rounded_ids(name, columns[name], cells)
            too_long = pc.greater(pc.binary_length(columns[name]), limits.ID_BYTES)
            if too_long.true_count:
                too_long = too_long.fill_null(False)
                faults = pc.if_else(too_long, "id_too_long", faults)
                columns[name] = without(columns[name], too_long)
        rows = pa.table({**columns, "_line": cells.lines, "_fault": faults, "_text": nothing})
        if wanted.false_count:
            rows = rows.filter(wanted)
        if not cells.faults:
            return rows
        unsplit = [
            dict(zip(("_line", "_fault", "_text"), row, strict=True)) for row in cells.faults
        ]
        return pa.concat_tables([rows, pa.Table.from_pylist(unsplit, rows.schema)])

    def _column(self, name: str, cells: Cells, nothing: pa.Array) -> pa.Array:
        typed = cells.typed.get(name)
        if typed is not None and name in self._table.clocks:
            typed = canonical_clocks(typed)
        if name not in cells.written:
            return nothing if typed is None else typed
        values = self._without_null_markers(name, _trimmed(cells.written[name]))
        if not name.endswith("_id") and may_hold(values, b"\xa0"):
            values = pc.replace_substring(values, "\xa0", " ")
        if name in self._table.times:
            values = self._times(name, values, cells)
        elif name in self._table.clocks:
            values = canonical_clocks(values)
        elif name in self._table.integers and may_hold(values, b".,"):
            values = pc.replace_substring_regex(values, r"[.,]0{1,2}$", "")
        elif name in self._table.numbers:
            values = canonical_numbers(values, self._conventions.decimal_mark(name, values, cells))
        return values if typed is None else pc.coalesce(typed, values)

    def _times(self, name: str, values: pa.Array, cells: Cells) -> pa.Array:
        if (quick := quick_times(values)) is not None:
            return quick
        order = self._conventions.date_order(name, values, cells)
        return canonical_times(values, order, is_birth=name in self._table.birth_dates)

    def _without_null_markers(self, name: str, values: pa.Array) -> pa.Array:
        if name in self._table.times + self._table.clocks:
            markers = _TIME_NULLS
        elif name not in self._table.keeps_na:
            markers = _NULLS
        else:
            # NA is a laboratory's code for sodium, and could be someone's id.
            markers = _DATABASE_NULLS
        if not may_hold(values, b"Nn"):
            return values
        return without(values, pc.is_in(values, pa.array(markers)))

    def _repeats_header(self, columns: dict[str, pa.Array]) -> pa.Array:
        """Mark the rows that repeat the header, as files that were concatenated do."""
        name = self._table.required[0]
        heading = self._table.plain(self._table.heading(name))
        initial = heading[0].encode()
        if not may_hold(columns[name], initial + initial.upper()):
            return pa.repeat(False, len(columns[name]))
        distinct = pc.unique(columns[name])
        alike = distinct.filter(pc.starts_with(distinct, heading[0], ignore_case=True))
        alike = alike.filter(pc.match_substring(alike, heading[-1], ignore_case=True))
        headings = [text for text in alike.to_pylist() if self._table.plain(text) == heading]
        return pc.is_in(columns[name], pa.array(headings, pa.string()))

    def _refuse_rounded_ids(self, name: str, ids: pa.Array, cells: Cells) -> None:
        if may_hold(ids, b"+") and (found := pc.match_substring_regex(ids, _ROUNDED_ID)).true_count:
            raise InputError(
                f"{self._file_name}, line {first_line(cells.lines, found)}: "
                f"{self._table.heading(name)} is in "
                "scientific notation. A spreadsheet has damaged the ids, and different ones may "
                "now look alike. Export the file again, with its ids as text."
            )


def _trimmed(values: pa.Array) -> pa.Array:
    if values.null_count == len(values):
        return values
    if may_hold(values, b"\0"):
        # PostgreSQL cannot store this character.
        values = pc.replace_substring(pc.utf8_trim(values, _PADDING), "\0", "\ufffd")
    elif _may_be_padded(values):
        values = pc.utf8_trim(values, _PADDING)
    return without(values, pc.equal(pc.binary_length(values), 0))


def _may_be_padded(values: pa.Array) -> bool:
    """False if every value starts and ends with a visible ASCII character."""
    _, offset_buffer, data = values.buffers()
    if not data:
        return False
    offsets = np.frombuffer(offset_buffer, np.int32, len(values) + 1, values.offset * 4)
    signed = np.frombuffer(data, np.int8)
    edges = (signed.take(places, mode="clip") for places in (offsets[:-1], offsets[1:] - 1))
    return any(edge.min() <= ord(" ") for edge in edges)
