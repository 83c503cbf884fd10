"""Deleting a patient's rows from every table, and recording that it was done."""

from collections.abc import Collection
from pathlib import Path

from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ingest.erasure.catalogue import id_table, stored_tables
from orchestration.ingest.erasure.files import remove_reports
from orchestration.ingest.erasure.finding import LastFiles, Traces, movable_id, names_one_of
from orchestration.ingest.erasure.register import Entry, ErasureRequest, mark_applied
from orchestration.ingest.input_table import ID_KINDS, InputTable
from orchestration.ingest.store import raw_relation
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import relation

# By each column that can say whose a derived row is, the values that are a forgotten patient's.
_ERASED_IDS = {
    "patient_id": "select id from erased_patients",
    "admission_id": "select id from erased_admissions",
    "owner": (
        "select 'patient:' || id from erased_patients"
        " union all select 'admission:' || id from erased_admissions"
    ),
}


def erase(
    site: Site, warehouse: Warehouse, traces: Traces, request: ErasureRequest, entries: list[Entry]
) -> None:
    """Call inside a transaction. The record that it leaves makes the next run rebuild everyone."""
    with (
        id_table(warehouse, "erased_patients", dict.fromkeys(traces.patients, 0)),
        id_table(warehouse, "erased_admissions", dict.fromkeys(traces.admissions, 0)),
    ):
        input_rows = sum(
            _erase_input(warehouse, table, traces) for table in stored_tables(site, warehouse)
        )
        _erase_undone_merges(site, warehouse)
        patients = sum(entry.kind == "patient" for entry in entries)
        if patients or input_rows:
            _remove_reports(site, warehouse)
            _erase_staging(warehouse)
            _empty_site_marts(warehouse)
            warehouse.insert(
                "{ledger}.erasures",
                erasure_id=warehouse.value("select count(*) + 1 from {ledger}.erasures"),
                **request._asdict(),
                erased_at=now(),
                patients=patients,
                admissions=sum(entry.kind == "admission" for entry in entries),
                input_rows=input_rows,
                derived_rows=_erase_results(warehouse),
                is_purged=False,
            )
    mark_applied(warehouse, entries)


def _erase_input(warehouse: Warehouse, table: InputTable, traces: Traces) -> int:
    """Delete a raw table's rows, and count them as forgotten in their files' accounts."""
    raw, results = raw_relation(table), traces.results.get(table.raw_name, LastFiles())
    lines = f"select _file_id, _line, {table.is_absence} as is_absence from {raw} as stored"
    found = []
    if traces.patients or traces.admissions:
        found.append(f"{lines} where {names_one_of(table, *ID_KINDS)}")
    if results:
        found.append(
            f"{lines} inner join (select id as _id, file_id as _last from erased_results) as moved"
            f" on {movable_id(table)} = _id and _file_id <= _last"
        )
    if not found:
        return 0
    query = f"as select distinct * from ({' union all '.join(found)}) as found"
    with (
        id_table(warehouse, "erased_results", results),
        warehouse.temporary_table("erased_lines", query),
    ):
        counts = warehouse.execute(
            "select _file_id as file, count(*) filter (where not is_absence) as stored,"
            " count(*) filter (where is_absence) as absent from erased_lines group by _file_id"
        )
        for count in counts:
            warehouse.execute(
                "update {raw}.files set rows_stored = rows_stored - :stored,"
                " rows_forgotten = rows_forgotten + :stored,"
                " rows_withdrawn = rows_withdrawn - :absent where file_id = :file",
                **count,
            )
        if counts:
            warehouse.analyze("erased_lines")
            warehouse.execute(
                f"delete from {raw} where (_file_id, _line) in"
                " (select _file_id, _line from erased_lines)"
            )
    return sum(count["stored"] + count["absent"] for count in counts)


def _erase_undone_merges(site: Site, warehouse: Warehouse) -> None:
    """Blank a forgotten id in other patients' rows, where a reversed merge has left it."""
    for table in stored_tables(site, warehouse):
        columns = {column for merge in table.merges for column in merge}
        for column in columns & {*table.columns} - {*table.naming("patient")}:
            warehouse.execute(
                f'update {raw_relation(table)} set "{column}" = :empty'
                f' where "{column}" in (select id from erased_patients)',
                empty="",
            )


def _remove_reports(site: Site, warehouse: Warehouse) -> None:
    """Delete the patient's reports while the ledger can still tell which they are."""
    shown = warehouse.read(
        "select distinct admission_id from {ledger}.board_patients"
        f" where {_is_erased(['patient_id', 'admission_id'])}"
    )
    remove_reports(site, shown[0].to_pylist())


def _erase_staging(warehouse: Warehouse) -> None:
    """Delete the patient's staged rows, and empty the tables with no ids until the rebuild."""
    seeds = _packaged("seeds/**/*.csv")
    # A source's own models may name the patient in any column, or under an earlier id.
    of_sources = _packaged("models/sources/**/*.sql") - _packaged("models/sources/derived/*.sql")
    for name, columns in warehouse.columns_by_table("{staging}").items():
        if name not in seeds:
            where = "true" if name in of_sources else _is_erased(columns) or "true"
            warehouse.execute(f"delete from {relation('{staging}', name)} where {where}")


def _empty_site_marts(warehouse: Warehouse) -> None:
    """Empty the site's own marts until the rebuild, as any of their columns may name a patient."""
    for name in warehouse.columns_by_table("{marts}").keys() - _packaged("models/**/*.sql"):
        warehouse.execute(f"delete from {relation('{marts}', name)}")


def _packaged(pattern: str) -> set[str]:
    """Return the names of wardcast's own seeds or models."""
    return {path.stem for path in (Path(__file__).parents[3] / "dbt_project").glob(pattern)}


def _erase_results(warehouse: Warehouse) -> int:
    """Delete from marts and ledger, by id or by revision. Tables with neither hold only totals."""
    revisions = (
        "revision_id in (select revision_id from {ledger}.score_revisions"
        f" where {_is_erased(['patient_id', 'admission_id'])})"
    )
    by_revision, by_id = [], []
    for schema in ("{marts}", "{ledger}"):
        for name, columns in warehouse.columns_by_table(schema).items():
            if where := _is_erased(columns):
                by_id.append(f"from {relation(schema, name)} where {where}")
            elif "revision_id" in columns:
                by_revision.append(f"from {relation(schema, name)} where {revisions}")
    erased = 0
    for rows in by_revision + by_id:
        if count := warehouse.value(f"select count(*) {rows}"):
            warehouse.execute(f"delete {rows}")
            erased += count
    return erased


def _is_erased(columns: Collection[str]) -> str:
    return " or ".join(
        f"cast({column} as varchar) in ({values})"
        for column, values in _ERASED_IDS.items()
        if column in columns
    )
