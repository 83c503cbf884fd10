"""A file's date order and decimal mark: from the settings, or else from its own plain cases."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from orchestration.core.errors import InputError
from orchestration.core.settings.sections import InputSettings
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading.cells import Cells, first_line, may_hold
from orchestration.ingest.reading.numbers import DECIMAL, EITHER
from orchestration.ingest.reading.times import SHORT_YEAR, UNORDERED

# A few slips of the hand do not put a file's habit in doubt.
_CLEAR_MAJORITY = 20
_ENOUGH_CASES = 1000


@dataclass
class Conventions:
    _file_name: str
    _table: InputTable
    _settings: InputSettings
    _read_again: Callable[[], Iterator[Cells]]

    def date_order(self, column: str, values: pa.Array, cells: Cells) -> str | None:
        """Return the order of day and month. Raise if it matters and is in doubt."""
        if self._settings.date_order:
            return self._settings.date_order
        cure = 'Set input.date_order in wardcast.toml to "day_first" or "month_first".'
        if (short := pc.match_substring_regex(values, SHORT_YEAR)).true_count:
            cause = "has a two-digit year, so the order of its parts is in doubt"
            raise self._ambiguity_error(column, cells, short, cause, cure)
        differing = pc.not_equal(*_day_and_month(values))
        if not differing.true_count:
            return None
        if order := _clear_winner(self._date_cases):
            return order
        cause = "could be day first or month first, and the file does not settle which"
        raise self._ambiguity_error(column, cells, differing, cause, cure)

    def decimal_mark(self, column: str, values: pa.Array, cells: Cells) -> str | None:
        """Return the decimal mark, or None if each value shows its own."""
        if self._settings.decimal_mark:
            return self._settings.decimal_mark
        for mark in ",.":
            if not may_hold(values, mark.encode()) or not _count(pc.unique(values), EITHER[mark]):
                continue
            if winner := _clear_winner(self._decimal_cases):
                return winner
            commas_lead = self._decimal_cases[","] > self._decimal_cases["."]
            if mark == "," or cells.decimal_comma_likely or commas_lead:
                raise self._ambiguity_error(
                    column,
                    cells,
                    pc.match_substring_regex(values, EITHER[mark]),
                    f'has a "{mark}" that could mark decimals or thousands',
                    'Set input.decimal_mark in wardcast.toml to "." or ",".',
                )
        return None

    @cached_property
    def _date_cases(self) -> Counter[str]:
        def count(values: pa.Array) -> dict[str, int]:
            first, second = (pc.greater(part, 12) for part in _day_and_month(values))
            return {
                "day_first": pc.and_not(first, second).true_count,
                "month_first": pc.and_not(second, first).true_count,
            }

        return self._survey(self._table.times, count)

    @cached_property
    def _decimal_cases(self) -> Counter[str]:
        return self._survey(
            self._table.numbers, lambda values: {m: _count(values, DECIMAL[m]) for m in DECIMAL}
        )

    def _survey(
        self, columns: tuple[str, ...], count: Callable[[pa.Array], dict[str, int]]
    ) -> Counter[str]:
        cases: Counter[str] = Counter()
        for cells in self._read_again():
            for column in cells.written.keys() & columns:
                cases.update(count(pc.utf8_trim_whitespace(cells.written[column])))
            if cases.total() >= _ENOUGH_CASES:
                break
        return cases

    def _ambiguity_error(
        self, column: str, cells: Cells, found: pa.Array, cause: str, cure: str
    ) -> InputError:
        line = first_line(cells.lines, found)
        heading = self._table.heading(column)
        return InputError(f"{self._file_name}, line {line}: {heading} {cause}. {cure}")


def _day_and_month(values: pa.Array) -> list[pa.Array]:
    return [part.cast(pa.int8()) for part in pc.extract_regex(values, UNORDERED).flatten()[:2]]


def _count(values: pa.Array, pattern: str) -> int:
    return int(pc.match_substring_regex(values, pattern).true_count)


def _clear_winner(cases: Counter[str]) -> str | None:
    for name, count in cases.items():
        if count > _CLEAR_MAJORITY * (cases.total() - count):
            return name
    return None
