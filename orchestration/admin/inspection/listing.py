"""The input's tables and their columns, whether or not the source reads them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from orchestration.core.errors import ConfigurationError, InputError
from orchestration.core.site import Site
from orchestration.ingest import limits
from orchestration.ingest.file_names import series_of
from orchestration.ingest.files import data_files, label_files, list_input
from orchestration.ingest.input_file import InputFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading import delimited, opening, workbook
from orchestration.ingest.reading.header import Header
from orchestration.ingest.reading.quoting import split_line
from orchestration.ingest.reading.text import line_blocks, open_text
from orchestration.ingest.tables import label_tables_of, tables_of

_ANY_TABLE = InputTable("", (), (), (), "")


@dataclass(frozen=True)
class FoundTable:
    name: str
    """A table of the database, or the first of a series of files."""
    files: int
    table: InputTable | None
    headings: list[str]

    @property
    def read(self) -> list[str]:
        places = Header.best_of([self.headings], self.table).places if self.table else {}
        return [self.headings[at[0]] for at in places.values()]


def found_tables(site: Site) -> list[FoundTable]:
    """List the input's tables. While the mapping is invalid, all are listed as unread."""
    tables: tuple[InputTable, ...] = ()
    with suppress(ConfigurationError):
        tables = (*label_tables_of(site), *tables_of(site))
    if site.settings.input.is_database:
        return _in_database(site, tables)
    table_of = {file.name: file.table for file in _files_read(site)} if tables else {}
    series: dict[object, list[tuple[str, Path]]] = {}
    for name, path in data_files(site):
        series.setdefault((series_of(name), table_of.get(name)), []).append((name, path))
    found = []
    for (name, path), *others in series.values():
        file = InputFile.at(path, name, table_of.get(name, _ANY_TABLE))
        found.append(FoundTable(name, 1 + len(others), table_of.get(name), _headings(site, file)))
    return found


def _files_read(site: Site) -> list[InputFile]:
    labelling = [file for table in label_tables_of(site) for file in label_files(site, table)]
    return [*labelling, *list_input(site)]


def _in_database(site: Site, tables: tuple[InputTable, ...]) -> list[FoundTable]:
    from orchestration.ingest.database.engines import input_schema, open_tables
    from orchestration.ingest.database.readings import find_relation

    with open_tables(site) as database:
        table_of = {find_relation(site, database, table): table for table in tables}
        relations = dict.fromkeys([*database.relations(input_schema(site)), *table_of])
        return [
            FoundTable(str(relation), 1, table_of.get(relation), list(database.columns(relation)))
            for relation in relations
            if relation
        ]


def _headings(site: Site, file: InputFile) -> list[str]:
    """Return the header of the file's table, or else the first of its fullest top rows."""
    # The load explains what is wrong with any file that matters.
    try:
        with opening(file):
            rows = [[str(cell).strip() for cell in row] for row in _top_rows(site, file)]
    except (InputError, pa.ArrowException):
        return []
    header = Header.best_of(rows, file.table)
    if header.places:
        return list(filter(None, rows[header.row]))
    return max((list(filter(None, row)) for row in rows), key=len, default=[])


def _top_rows(site: Site, file: InputFile) -> Sequence[Sequence[object]]:
    settings = site.settings.input
    if file.suffix == ".parquet":
        return [pyarrow.parquet.read_schema(file.path).names]
    if file.suffix == ".xlsx":
        return workbook.top_rows(file)
    if file.suffix.startswith(".ndjson"):
        return []
    with open_text(file, settings.encoding) as stream:
        start = next(line_blocks(file, stream), "").removeprefix("\ufeff")
    lines = start.split("\n", limits.HEADER_ROWS)[: limits.HEADER_ROWS]
    # Decimal commas or free text can outnumber the true separator on a line, but not on all alike.
    splits = [[split_line(line, mark) for line in lines] for mark in delimited.SEPARATORS]
    rows = max(splits, key=lambda rows: sum(len(row) == _usual_width(rows) > 1 for row in rows))
    table_rows = [row for row in rows if len(row) == _usual_width(rows)]
    is_prose = file.suffix.startswith(".txt") and 2 * len(table_rows) < sum(map(bool, lines))
    return [] if is_prose else table_rows


def _usual_width(rows: list[list[str]]) -> int:
    widths = [len(row) for row in rows if len(row) > 1]
    return max(widths, key=widths.count, default=1)
