"""The record of runs."""

from dataclasses import dataclass
from datetime import datetime

from orchestration.times import now
from orchestration.warehouse import Warehouse


@dataclass(frozen=True)
class Publication:
    run_id: int
    as_of: datetime
    faults: str


def last_publication(warehouse: Warehouse) -> Publication | None:
    rows = warehouse.execute(
        "select run_id, as_of, faults from {ledger}.run_ends"
        " where status = 'published' order by run_id desc limit 1"
    )
    return Publication(**rows[0]) if rows else None


def close_interrupted_runs(warehouse: Warehouse) -> None:
    """Call only while holding the site's lock, when no other run can be alive."""
    warehouse.execute(
        "insert into {ledger}.run_ends (run_id, status, finished_at, message)"
        " select run_id, 'failed', :now, 'The run was interrupted.' from {ledger}.run_starts"
        " where run_id not in (select run_id from {ledger}.run_ends)",
        now=now(),
    )


def marts_can_be_kept(warehouse: Warehouse, published: Publication, fingerprint: str) -> bool:
    """Whether no run since the last publication has used other settings or begun a rebuild."""
    return not warehouse.value(
        "select count(*) from {ledger}.run_starts where run_id >= :published"
        " and (fingerprint != :fingerprint or (rebuilds_everyone and run_id > :published))",
        published=published.run_id,
        fingerprint=fingerprint,
    )
