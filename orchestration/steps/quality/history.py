"""The findings of each run and the acceptances, as the ledger keeps them."""

import getpass
import hashlib
import json

import pyarrow as pa

from orchestration.core.errors import ConfigurationError, NothingYetError
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.steps.quality import reversals
from orchestration.warehouse import Warehouse
from scoring.feeds.findings import Acceptance, Finding, distinct_faults, hour_of

LAST_CHECKED_RUN = (
    "select run_id, as_of from {ledger}.run_ends"
    " where quality_rules is not null and as_of is not null order by run_id desc limit 1"
)
FINDINGS_OF_RUN = (
    "select * from {ledger}.findings where run_id = :run order by noticed, check_name, feed, place"
)
REVERSALS_OF_RUN = (
    "select finding, message from {ledger}.quality_results"
    f" where run_id = :run and check_name = '{reversals.CHECK_NAME}' and not passed"
)


def read_findings(warehouse: Warehouse, run_id: int) -> list[Finding]:
    return [Finding.from_row(row) for row in warehouse.execute(FINDINGS_OF_RUN, run=run_id)]


def record_findings(warehouse: Warehouse, run_id: int, findings: list[Finding]) -> None:
    with warehouse.transaction():
        warehouse.execute("delete from {ledger}.findings where run_id = :run", run=run_id)
        if findings:
            rows = [finding.as_row() | {"run_id": run_id} for finding in findings]
            warehouse.append("{ledger}.findings", pa.Table.from_pylist(rows))


def read_acceptances(warehouse: Warehouse) -> list[Acceptance]:
    rows = warehouse.execute("select * from {ledger}.acceptances order by acceptance_id")
    return [Acceptance.from_row(row) for row in rows]


def rules_digest(site: Site, warehouse: Warehouse, acceptances: list[Acceptance]) -> str:
    """Changes with whatever, besides the data, could change a finding."""
    settings = site.settings
    parts = [settings.checks.model_dump(), settings.input.shifted_dates, len(acceptances)]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def accept(warehouse: Warehouse, name: str, reason: str) -> None:
    """Record that a finding of the last checked run is a real change."""
    runs = warehouse.execute(LAST_CHECKED_RUN)
    if not runs:
        raise NothingYetError
    run_id, hour = runs[0]["run_id"], hour_of(runs[0]["as_of"])
    findings = {each.name: each for each in distinct_faults(read_findings(warehouse, run_id))}
    earlier = read_acceptances(warehouse)
    number = len(earlier) + 1
    if finding := findings.get(name):
        is_accepted = any(each.covers(finding) for each in earlier)
        acceptance = Acceptance(
            finding.check_name,
            finding.feed,
            finding.place,
            finding.confined_to,
            finding.began,
            acceptance_id=number,
            last_hour=min(finding.until, hour),
            is_lasting=finding.ended is None,
        )
    elif name in [row["finding"] for row in warehouse.execute(REVERSALS_OF_RUN, run=run_id)]:
        is_accepted = bool(
            warehouse.execute("select 1 from {ledger}.acceptances where finding = :name", name=name)
        )
        acceptance = Acceptance(
            reversals.CHECK_NAME, "admissions", "", (), hour, number, hour, is_lasting=False
        )
    else:
        raise ConfigurationError(
            f"The last run has no finding named {name!r}. `wardcast quality list` gives the names."
        )
    if is_accepted:
        raise ConfigurationError(f"{name} is already accepted. `wardcast run` applies that.")
    warehouse.insert(
        "{ledger}.acceptances",
        **acceptance.as_row(),
        finding=name,
        made_at=now(),
        made_by=getpass.getuser(),
        reason=reason,
    )
