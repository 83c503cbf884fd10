"""The record of runs."""

from dataclasses import dataclass
from datetime import datetime

from orchestration.core.errors import WardcastError
from orchestration.core.times import now
from orchestration.warehouse import Warehouse


@dataclass(frozen=True)
class Publication:
    run_id: int
    as_of: datetime
    """The run's own, unless it has been rewound since."""
    faults: str


def last_publication(warehouse: Warehouse) -> Publication | None:
    rows = warehouse.execute(
        "select run_id, as_of, faults from {ledger}.run_ends"
        " where status = 'published' order by run_id desc limit 1"
    )
    if not rows:
        return None
    rewound_to = warehouse.value(
        "select min(to_as_of) from {ledger}.rewinds where after_run = :run", run=rows[0]["run_id"]
    )
    return Publication(**rows[0] | {"as_of": rewound_to or rows[0]["as_of"]})


def start_run(warehouse: Warehouse, dagster_run_id: str | None) -> int:
    """Call only while holding the site's lock: any run that has not ended is taken as dead."""
    warehouse.execute(
        "insert into {ledger}.run_ends (run_id, status, finished_at, message)"
        " select run_id, 'failed', :now, 'The run was interrupted.' from {ledger}.run_starts"
        " where run_id not in (select run_id from {ledger}.run_ends)",
        now=now(),
    )
    run_id: int = warehouse.value("select coalesce(max(run_id), 0) + 1 from {ledger}.run_starts")
    warehouse.insert(
        "{ledger}.run_starts",
        run_id=run_id,
        started_at=now(),
        dagster_run_id=dagster_run_id,
        rebuilds_everyone=False,
    )
    return run_id


def record_plan(
    warehouse: Warehouse, run_id: int, fingerprint: str, rebuilds_everyone: bool
) -> None:
    """Until this, a run has changed no mart, and has no fingerprint."""
    warehouse.execute(
        "update {ledger}.run_starts set fingerprint = :fingerprint, rebuilds_everyone = :rebuilds"
        " where run_id = :run",
        fingerprint=fingerprint,
        rebuilds=rebuilds_everyone,
        run=run_id,
    )


def refuse_overtaken(warehouse: Warehouse, run_id: int) -> None:
    """A server's lock is held step by step, so a copy of the site could start in between."""
    if warehouse.value("select max(run_id) from {ledger}.run_starts") != run_id:
        raise WardcastError(
            "Another run has started on this warehouse, so this one has stopped. "
            "Run the job from one site folder only."
        )


def marts_can_be_kept(warehouse: Warehouse, published: Publication, fingerprint: str) -> bool:
    """Whether no run since the last publication has used other settings or begun a rebuild."""
    return not warehouse.value(
        "select count(*) from {ledger}.run_starts where run_id >= :published"
        " and (fingerprint != :fingerprint or (rebuilds_everyone and run_id > :published))",
        published=published.run_id,
        fingerprint=fingerprint,
    )


def marts_are_published(warehouse: Warehouse) -> bool:
    """Whether the last run to start is the one that published."""
    published = last_publication(warehouse)
    started = warehouse.value("select max(run_id) from {ledger}.run_starts")
    return published is not None and published.run_id == started
