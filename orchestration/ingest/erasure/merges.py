"""The other ids of a forgotten patient whose records were merged."""

from collections import Counter
from collections.abc import Iterable

from orchestration.core.site import Site
from orchestration.ingest.erasure.catalogue import stored_ids, stored_tables
from orchestration.ingest.erasure.register import Entry, ErasureRequest, Register
from orchestration.ingest.store import raw_relation
from orchestration.ledger.raw_tables import is_live
from orchestration.warehouse import Warehouse

Merge = tuple[str, str]
"""An id, and the id that it was merged into."""
# As in stg_merges: an id that more records than this point to is a filler.
_MOST_RECORDS = 10


def add_merged_ids(
    site: Site,
    warehouse: Warehouse,
    register: Register,
    entries: list[Entry],
    request: ErasureRequest,
    unstored: Iterable[Merge] = (),
) -> list[Entry]:
    """Register every id that a declared merge joins to those of `entries`. Return the new ones."""
    merges = {*_stored_merges(site, warehouse), *staged_merges(warehouse, declared=True), *unstored}
    if not merges:
        return []
    ids = register.among("patient", {each for merge in merges for each in merge}, entries)
    real = stored_ids(site, warehouse, "patient") | ids
    records = Counter(survivor for _, survivor in merges)
    joined = [{old, new} for old, new in merges if new in real and records[new] <= _MOST_RECORDS]
    while more := {each for pair in joined if pair & ids for each in pair} - ids:
        ids |= more
    return register.add("patient", ids, request)


def staged_merges(warehouse: Warehouse, declared: bool) -> list[Merge]:
    """Return the merges that builds have used: declared, or else implied by a moved admission."""
    if not warehouse.has_table("{staging}", "stg_people"):
        return []
    rows = warehouse.execute(
        "select patient_id, person_id from {staging}.stg_people"
        " where admission_id is null and is_declared = :declared",
        declared=declared,
    )
    return [(row["patient_id"], row["person_id"]) for row in rows]


def _stored_merges(site: Site, warehouse: Warehouse) -> Iterable[Merge]:
    """Yield the merges that the newest version of each raw row declares."""
    for table in stored_tables(site, warehouse):
        key = ", ".join(f'"{column}"' for column in table.key)
        for old, new in table.merges:
            if {old, new, *table.key} <= {*table.columns}:
                rows = warehouse.execute(f"""
                    select old_id, new_id from (
                        select "{old}" as old_id, "{new}" as new_id, {table.is_absence} as is_gone,
                            rank() over (partition by {key} order by _file_id desc) as recency
                        from {raw_relation(table)} where {is_live()} and _fault is null
                    ) as versions
                    where recency = 1 and not is_gone and '' not in (old_id, new_id)
                        and new_id != old_id""")
                yield from ((row["old_id"], row["new_id"]) for row in rows)
