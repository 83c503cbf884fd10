"""Excel workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time, timedelta
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from orchestration.core.errors import InputError
from orchestration.core.settings.sections import InputSettings
from orchestration.ingest import limits
from orchestration.ingest.input_file import InputFile
from orchestration.ingest.input_table import plain_name
from orchestration.ingest.reading.cells import Cells
from orchestration.ingest.reading.header import Header
from orchestration.ingest.reading.numbers import float_text

# A cell that is only formatted has an empty element.
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^>]*?\s)??r=["']([A-Z]{1,3})(\d{1,10})[^>]*(?<!/)>""")
_BLOCK_BYTES = 2**20
# A spreadsheet keeps fifteen digits of a number.
_EXACT_BELOW = 1e15


def read_cells(file: InputFile, settings: InputSettings) -> Iterator[Cells]:
    with _opened(file) as book:
        sheet, header = _find_sheet(file, book)
        places = header.columns(file.name, file.table)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        _fill_merged_cells(sheet, rows)
    first = header.row + 2
    cells = Cells(pa.array(range(first, len(rows) + 1), pa.int64()))
    for column, place in places.items():
        values = [row[place] for row in rows[first - 1 :]]
        if column in file.table.times:
            values = _as_times(file, sheet.name, first, place, values)
        numbers = pa.array([v if type(v) in (int, float) else None for v in values], pa.float64())
        typed = float_text(numbers, _EXACT_BELOW)
        written = pa.array(map(_text, values), pa.string())
        if column in file.table.times:
            # A number here, such as 20250302, is one more way to write a date.
            cells.written[column] = pc.coalesce(typed, written)
        else:
            cells.typed[column], cells.written[column] = typed, written
    yield cells


def top_rows(file: InputFile) -> list[list[Any]]:
    """Return the first rows of each visible sheet, among which is its header."""
    with _opened(file) as book:
        return [row for _, top in _visible_sheets(book) for row in top]


@contextmanager
def _opened(file: InputFile) -> Iterator[CalamineWorkbook]:
    try:
        _check_size(file)
        with file.path.open("rb") as content, CalamineWorkbook.from_filelike(content) as book:
            yield book
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{file.name} is a damaged workbook. Save it again as .xlsx.") from None


def _visible_sheets(book: CalamineWorkbook) -> Iterator[tuple[CalamineSheet, list[list[Any]]]]:
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            yield sheet, sheet.to_python(skip_empty_area=False, nrows=limits.HEADER_ROWS)


def _check_size(file: InputFile) -> None:
    with zipfile.ZipFile(file.path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
            raise InputError(
                f"{file.name} unpacks to over {limits.WORKBOOK_UNPACKED_BYTES // 10**9} GB, "
                "the limit for a workbook. Save it as CSV."
            )
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    _check_extent(file, sheet)


def _check_extent(file: InputFile, sheet: IO[bytes]) -> None:
    """Refuse a sheet that reaches too far, by its cells, as the range it states may be wrong."""
    columns: set[bytes] = set()
    filled_rows, last_row, carried = 0, 0, b""
    while block := sheet.read(_BLOCK_BYTES):
        text, mark, rest = (carried + block).rpartition(b"<")
        carried = (mark + rest)[:_BLOCK_BYTES]
        if cells := _FILLED_CELL.findall(text):
            letters, numbers = map(set, zip(*cells, strict=True))
            columns |= letters
            filled_rows += len(numbers)
            last_row = max(last_row, *map(int, numbers))
    last_column = max(columns, key=_column_number, default=b"A")
    allowed = max(limits.SHEET_FREE_CELLS, limits.SHEET_RATIO * filled_rows * len(columns))
    if _column_number(last_column) * last_row > min(allowed, limits.SHEET_CELLS):
        raise InputError(
            f"{file.name} has a sheet that reaches to {last_column.decode()}{last_row}, which is "
            "over the limit. Delete the rows and columns outside the table, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _find_sheet(file: InputFile, book: CalamineWorkbook) -> tuple[CalamineSheet, Header]:
    """The visible sheet named after the table, or else the only one with its header."""
    found = [(sheet, Header.best_of(top, file.table)) for sheet, top in _visible_sheets(book)]
    if not found:
        raise InputError(f"{file.name} has no visible sheet. Unhide the one with the table.")
    fitting = [pair for pair in found if not pair[1].lacks(file.table)]
    named = [pair for pair in fitting if plain_name(pair[0].name) == plain_name(file.table.name)]
    alike = [pair for pair in fitting if named and pair[1].places == named[0][1].places]
    if len(alike or fitting) > 1:
        raise InputError(
            f"{file.name} has more than one sheet of {file.table.name}. "
            "Save each as a file of its own, or hide those that should not load."
        )
    return max(named or fitting or found, key=lambda pair: len(pair[1].places))


def _fill_merged_cells(sheet: CalamineSheet, rows: list[list[Any]]) -> None:
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top : bottom + 1]:
            for place in range(left, min(right + 1, len(row))):
                row[place] = rows[top][left]


def _as_times(file: InputFile, sheet: str, first: int, place: int, values: list[Any]) -> list[Any]:
    """Correct calamine's reading of a column of times, with the help of openpyxl.

    It gives a midnight as a date, whatever the cell's format, and it keeps to itself the day from
    which a date that has lost its format is counted.
    """
    kinds = [type(value) for value in values]
    if not {date, int, float}.intersection(kinds):
        return values
    import openpyxl  # type: ignore[import-untyped, unused-ignore]

    with (
        file.path.open("rb") as content,
        closing(openpyxl.load_workbook(content, read_only=True)) as book,
    ):
        epoch, shows_time = book.epoch, False
        if date in kinds:
            style = book[sheet].cell(first + kinds.index(date), place + 1).number_format
            shows_time = openpyxl.styles.numbers.is_datetime(style) == "datetime"

    def settled(value: Any) -> Any:
        if type(value) in (int, float) and 10_000 <= value < 100_000:
            moment = openpyxl.utils.datetime.from_excel(value, epoch)
            return moment if value % 1 else moment.date()
        return datetime.combine(value, time()) if shows_time and type(value) is date else value

    return [settled(value) for value in values]


def _text(value: Any) -> str | None:
    if type(value) in (int, float):
        return None
    if isinstance(value, datetime):
        # Times are stored as fractions of a day, which miss the second by a little.
        return str((value + timedelta(milliseconds=500)).replace(microsecond=0))
    return str(value)
