"""Each run's reading of each table. It is stored, compared and counted as a file is."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from orchestration.core.errors import ConfigurationError, InputError
from orchestration.core.site import Site
from orchestration.ingest.database.engines import (
    EmbeddedTables,
    Relation,
    ServerTables,
    input_schema,
    open_tables,
)
from orchestration.ingest.history import FileHistory, NewFile, withdrawn_files
from orchestration.ingest.input_table import InputTable, plain_name
from orchestration.ingest.reading.cells import Cells
from orchestration.ingest.reading.cleaning import Cleaner
from orchestration.ingest.reading.conventions import Conventions
from orchestration.ingest.reading.header import Header
from orchestration.ingest.reading.typed import add_column
from orchestration.ingest.tables import tables_of
from orchestration.warehouse import Warehouse

Database = ServerTables | EmbeddedTables


@contextmanager
def new_readings(
    site: Site, warehouse: Warehouse, history: FileHistory, load_id: int
) -> Iterator[list[NewFile]]:
    settings, tables = site.settings.input, tables_of(site)
    if unknown := settings.change_columns.keys() - {table.name for table in tables}:
        raise ConfigurationError(
            f"input.change_columns names {', '.join(sorted(unknown))}. "
            f"This source's tables are: {', '.join(table.name for table in tables)}."
        )
    with open_tables(site) as database:
        readings = []
        for table in tables:
            if relation := find_relation(site, database, table):
                read = _reader(site, database, relation, table)
                read = partial(read, _changed_rows(site, warehouse, database, relation, table))
                name, file_id = str(relation), history.next_file_id()
                readings.append(NewFile(file_id, table, name, read, f"load {load_id}"))
            elif table.must_exist or table.headings or history.has_loaded(table):
                raise _not_found(table)
        yield readings


def read_whole(site: Site, table: InputTable) -> Iterator[pa.Table]:
    """Yield all of a table's rows, outside any load."""
    with open_tables(site) as database:
        if not (relation := find_relation(site, database, table)):
            raise _not_found(table)
        yield from _reader(site, database, relation, table)(None)


def _not_found(table: InputTable) -> InputError:
    return InputError(
        f"The input's database has no table or view {table.file_pattern or table.name} that this "
        "account can see. Check input.path and input.database_schema in wardcast.toml. "
        "`wardcast inspect` lists what is there."
    )


def find_relation(site: Site, database: Database, table: InputTable) -> Relation | None:
    schema, _, name = (table.file_pattern or table.name).rpartition(".")
    found = database.relations(schema or input_schema(site))
    alike = [relation for relation in found if relation.name.lower() == name.lower()]
    return min(alike, key=lambda relation: relation.name != name, default=None)


def _reader(
    site: Site, database: Database, relation: Relation, table: InputTable
) -> Callable[..., Iterator[pa.Table]]:
    """Check the columns now, and return a function from a filter, or None, to cleaned batches."""
    name, headings = str(relation), list(database.columns(relation))
    header = Header.best_of([headings], table)
    if missing := header.lacks(table):
        raise InputError(
            f"{name} has no column named {', '.join(missing)}. "
            f"Its columns are {', '.join(headings)}."
        )
    places = header.columns(name, table)

    def read(where: sa.ColumnElement[bool] | None) -> Iterator[pa.Table]:
        # The order of dates held as text is inferred from the batch in hand.
        conventions = Conventions(name, table, site.settings.input, lambda: iter([cells]))
        cleaner, first = Cleaner(name, table, conventions), 1
        for arrays in database.batches(relation, [headings[at] for at in places.values()], where):
            cells = Cells(pa.array(np.arange(first, first + len(arrays[0]))))
            for column, values in zip(places, arrays, strict=True):
                add_column(name, cells, column, values)
            first += len(cells.lines)
            yield cleaner.clean(cells)

    return read


def _changed_rows(
    site: Site, warehouse: Warehouse, database: Database, relation: Relation, table: InputTable
) -> sa.ColumnElement[bool] | None:
    """Return the filter for changed rows, or None to read them all.

    The tally is taken before the rows are read, so a row written in between is read next time too.
    """
    settings = site.settings.input
    wanted = settings.change_columns.get(table.name)
    if not wanted or table.name in settings.snapshots or isinstance(database, EmbeddedTables):
        return None
    headings = {plain_name(heading): heading for heading in database.columns(relation)}
    if plain_name(wanted) not in headings:
        raise ConfigurationError(
            f"{relation} has no column {wanted}. Correct input.change_columns."
        )
    change, tally = database.tally(relation, headings[plain_name(wanted)])
    withdrawn = withdrawn_files(warehouse)
    # When any of these changes, what was read before no longer stands for what is stored.
    basis = json.dumps(
        [settings.path, str(relation), wanted, change.width, table.layout, withdrawn]
    )
    last = warehouse.value(
        "select tally from {raw}.tallies where table_name = :name and basis = :basis",
        name=table.name,
        basis=basis,
    )
    warehouse.execute("delete from {raw}.tallies where table_name = :name", name=table.name)
    warehouse.insert(
        "{raw}.tallies", table_name=table.name, basis=basis, tally=json.dumps(list(tally.items()))
    )
    return change.condition(dict(json.loads(last or "[]")), tally)
