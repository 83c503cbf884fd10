"""Which of the stored ids, admissions and results are a forgotten patient's."""

from dataclasses import dataclass, field

from orchestration.core.site import Site
from orchestration.ingest.erasure.catalogue import id_table, stored_ids, stored_tables
from orchestration.ingest.erasure.merges import staged_merges
from orchestration.ingest.erasure.register import Entry, Register
from orchestration.ingest.input_table import ID_KINDS, IdKind, InputTable
from orchestration.ingest.store import raw_relation
from orchestration.ledger.raw_tables import is_live
from orchestration.warehouse import Warehouse

# Between the columns of an id that has several.
SEPARATOR = "\x1f"
LastFiles = dict[str, int]
"""Ids, each with the last file that gave it to a forgotten patient."""


@dataclass
class Traces:
    patients: set[str] = field(default_factory=set)
    admissions: set[str] = field(default_factory=set)
    results: dict[str, LastFiles] = field(default_factory=dict)
    """By raw table. Their versions up to that file go too, or a misfiled one would count again."""


def names_one_of(table: InputTable, *kinds: IdKind) -> str:
    """Return SQL that tests a raw row for an id in `erased_patients` or `erased_admissions`."""
    tests = [
        f'"{column}" in (select id from erased_{kind}s)'
        for kind in kinds
        for column in table.naming(kind)
    ]
    return f"({' or '.join(tests) or 'false'})"


def movable_id(table: InputTable) -> str:
    """Return SQL that joins the columns of a result's id. It is null if any part is missing."""
    parts = [f'"{column}"' for column in table.movable_id if column in table.columns]
    return f" || chr({ord(SEPARATOR)}) || ".join(parts) or "cast(null as varchar)"


def find_traces(
    site: Site, warehouse: Warehouse, register: Register, entries: list[Entry]
) -> Traces:
    """Find the stored ids of the patients in `entries`. Call inside a transaction."""
    patients, admissions = (
        register.among(kind, stored_ids(site, warehouse, kind), entries) for kind in ID_KINDS
    )
    # A merge that was only inferred erases the old id's rows, but does not keep that id out.
    patients |= {old for old, new in staged_merges(warehouse, declared=False) if new in patients}
    traces = Traces(patients, admissions)
    with id_table(warehouse, "erased_patients", dict.fromkeys(patients, 0)):
        # Only the ledger knows the admission ids that the site's own SQL has made.
        claims = _last_files(
            warehouse,
            "select admission_id, 0 as file_id from {ledger}.admission_details"
            " where patient_id in (select id from erased_patients)",
        )
        for table in stored_tables(site, warehouse):
            theirs = f"from {raw_relation(table)} where {names_one_of(table, 'patient')}"
            last_file = f"max(case when {is_live()} then _file_id else 0 end)"
            if table.lists_admissions:
                for column in table.naming("admission"):
                    query = f'select "{column}", {last_file} {theirs} group by 1'
                    note_last_files(claims, _last_files(warehouse, query))
            elif table.movable_id:
                query = f"select {movable_id(table)}, {last_file} {theirs} group by 1"
                traces.results[table.raw_name] = _last_files(warehouse, query)
    traces.admissions |= undisputed(site, warehouse, register, claims)
    return traces


def undisputed(site: Site, warehouse: Warehouse, register: Register, claims: LastFiles) -> set[str]:
    """Return the admissions that neither the same file nor a later one gives to someone else."""
    disputed = set()
    with id_table(warehouse, "claims", claims):
        for table in stored_tables(site, warehouse):
            for admission in table.naming("admission") if table.lists_admissions else ():
                for patient in table.naming("patient"):
                    rows = warehouse.execute(f"""
                        select distinct claims.id, stored."{patient}" as patient
                        from {raw_relation(table)} as stored inner join claims
                            on stored."{admission}" = claims.id and _file_id >= claims.file_id
                        where stored."{patient}" != '' and {is_live()}""")
                    forgotten = register.among("patient", [row["patient"] for row in rows])
                    disputed |= {row["id"] for row in rows if row["patient"] not in forgotten}
    return claims.keys() - disputed


def note_last_files(known: LastFiles, more: LastFiles) -> None:
    for each, file_id in more.items():
        known[each] = max(file_id, known.get(each, 0))


def _last_files(warehouse: Warehouse, query: str) -> LastFiles:
    ids, files = (column.to_pylist() for column in warehouse.read(query).columns)
    return {each: file_id for each, file_id in zip(ids, files, strict=True) if each}
