"""The record of runs."""

from dataclasses import dataclass
from datetime import datetime

from orchestration.core.errors import OvertakenError
from orchestration.core.times import now
from orchestration.warehouse import Warehouse

# Replaces the newest run's fingerprint once dbt has changed its marts outside a run.
CHANGED_BY_HAND = "changed by hand"


@dataclass(frozen=True)
class Publication:
    run_id: int
    as_of: datetime
    """The run's own, unless it has been rewound since."""
    faults: str


@dataclass(frozen=True)
class Request:
    as_of: str | None = None
    """A local time or `latest`, as it was typed."""
    full_refresh: bool = False


def last_publication(warehouse: Warehouse) -> Publication | None:
    rows = warehouse.execute(
        "select run_id, coalesce(min(rewinds.to_as_of), as_of) as as_of, faults from ("
        " select * from {ledger}.run_ends where status = 'published' order by run_id desc limit 1"
        ") as last left join (select after_run, to_as_of from {ledger}.rewinds) as rewinds"
        " on after_run = run_id group by run_id, as_of, faults"
    )
    return Publication(**rows[0]) if rows else None


def newest_run(warehouse: Warehouse) -> int | None:
    return warehouse.value("select max(run_id) from {ledger}.run_starts")


def start_run(warehouse: Warehouse, request: Request, dagster_run_id: str | None) -> int:
    """Call only while holding the site's lock: any run that has not ended is taken as dead."""
    warehouse.execute(
        "insert into {ledger}.run_ends (run_id, status, finished_at, message)"
        " select run_id, 'failed', :now, 'The run was interrupted.' from {ledger}.run_starts"
        " where run_id not in (select run_id from {ledger}.run_ends)",
        now=now(),
    )
    published = last_publication(warehouse)
    warehouse.execute(
        "delete from {ledger}.run_steps where step_run_id != :shown",
        shown=published.run_id if published else 0,
    )
    run_id = (newest_run(warehouse) or 0) + 1
    warehouse.insert(
        "{ledger}.run_starts",
        run_id=run_id,
        started_at=now(),
        dagster_run_id=dagster_run_id,
        rebuilds_everyone=False,
        requested_as_of=request.as_of,
        full_refresh=request.full_refresh,
    )
    return run_id


def read_request(warehouse: Warehouse, run_id: int) -> Request:
    (row,) = warehouse.execute("select * from {ledger}.run_starts where run_id = :run", run=run_id)
    return Request(row["requested_as_of"], bool(row["full_refresh"]))


def end_run(warehouse: Warehouse, run_id: int, **columns: object) -> None:
    """Write a run's one row of `run_ends`. A resumed run keeps its failures in the message."""
    columns["finished_at"] = now()
    earlier = warehouse.execute("select * from {ledger}.run_ends where run_id = :run", run=run_id)
    if not earlier:
        warehouse.insert("{ledger}.run_ends", run_id=run_id, **columns)
    elif earlier[0]["status"] != "published":
        cause, before = columns["message"], earlier[0]["message"]
        is_repeat = cause and before.startswith(cause)
        columns["message"] = (
            before if is_repeat else f"{cause or ''} Resumed after: {before}".strip()
        )
        changes = ", ".join(f"{name} = :{name}" for name in columns)
        warehouse.execute(
            f"update {{ledger}}.run_ends set {changes} where run_id = :run", run=run_id, **columns
        )


def record_plan(
    warehouse: Warehouse, run_id: int, fingerprint: str, rebuilds_everyone: bool
) -> None:
    """Call before a run changes any mart. Until then it has no fingerprint."""
    warehouse.execute(
        "update {ledger}.run_starts set fingerprint = :fingerprint, rebuilds_everyone = :rebuilds"
        " where run_id = :run",
        fingerprint=fingerprint,
        rebuilds=rebuilds_everyone,
        run=run_id,
    )


def refuse_overtaken(warehouse: Warehouse, run_id: int) -> None:
    """Only the newest run may go on, since a later one may have rebuilt the marts."""
    if newest_run(warehouse) != run_id:
        raise OvertakenError(
            f"Another run has started on this warehouse since run {run_id}, which therefore "
            "cannot go on. Resume the newest run, or start a new one."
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
    """Whether the last run to start has published, and dbt has built nothing by hand since."""
    published = last_publication(warehouse)
    return published is not None and not warehouse.value(
        "select count(*) from {ledger}.run_starts"
        " where run_id > :run or (run_id = :run and fingerprint = :mark)",
        run=published.run_id,
        mark=CHANGED_BY_HAND,
    )
