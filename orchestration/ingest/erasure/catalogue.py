"""The raw tables that a warehouse holds, the ids in them, and tables of ids to join them to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.ingest.input_table import ABSENT, IdKind, InputTable
from orchestration.ingest.mapping.document import MAPPING_FILE
from orchestration.ingest.sources import SOURCES
from orchestration.ingest.store import raw_relation
from orchestration.ingest.tables import tables_of
from orchestration.warehouse import Warehouse


def stored_tables(site: Site, warehouse: Warehouse) -> list[InputTable]:
    """Describe every raw table of input rows as stored, also those of an earlier mapping."""
    fixed = [table for source in SOURCES.values() for table in source.tables]
    known = {table.raw_name: table for table in (*fixed, *tables_of(site))}
    stored = []
    for name, columns in warehouse.columns_by_table("{raw}").items():
        if "_row_hash" not in columns:
            continue
        own = tuple(column for column in columns if not column.startswith("_"))
        # Nothing reads a table that has left the mapping, and any of its columns may hold the ids.
        table = known.get(name) or InputTable(
            name, own, (), own, own[0], absence=ABSENT, patient_ids=own, admission_ids=own
        )
        stored.append(replace(table, required=own, optional=()))
    return stored


def stored_ids(site: Site, warehouse: Warehouse, kind: IdKind) -> set[str]:
    queries = [
        f'select distinct "{column}" from {raw_relation(table)}'
        for table in stored_tables(site, warehouse)
        for column in table.naming(kind)
    ]
    queries.append(f"select distinct {kind}_id from {{ledger}}.admission_details")
    return {each for query in queries for each in warehouse.read(query)[0].to_pylist() if each}


def refuse_hidden_patients(tables: tuple[InputTable, ...]) -> None:
    if hiding := [table.name for table in tables if table.hides_patients]:
        raise ConfigurationError(
            f"A forgotten patient's rows cannot be found in {', '.join(hiding)}, which only the "
            f"site's own SQL reads. Under [tables.{hiding[0]}] in {MAPPING_FILE}, give the heading "
            'of its patient_id or admission_id, or set holds = "no_patients".'
        )


@contextmanager
def id_table(warehouse: Warehouse, name: str, ids: dict[str, int]) -> Iterator[None]:
    """Hold ids in a temporary table, which keeps them out of statements and their logs."""
    with warehouse.temporary_table(name, "(id text, file_id integer)"):
        if ids:
            warehouse.append(name, pa.table({"id": list(ids), "file_id": list(ids.values())}))
            warehouse.analyze(name)
        yield
