"""The findings of each run and the acceptances, as the ledger keeps them."""

import getpass
import hashlib
import json

import pyarrow as pa

from orchestration.core.errors import ConfigurationError, NothingYetError
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.steps.quality.reversals import outcomes_not_reversed
from orchestration.warehouse import Warehouse
from scoring.feeds.causes import group_by_cause, name_of
from scoring.feeds.findings import Acceptance, Finding, distinct_faults, hour_of

LAST_CHECKED_RUN = (
    "select run_id, as_of from {ledger}.run_ends where as_of is not null and run_id in"
    " (select run_id from {ledger}.quality_results where tool != 'dbt')"
    " order by run_id desc limit 1"
)
FINDINGS_OF_RUN = (
    "select * from {ledger}.findings where run_id = :run order by noticed, check_name, feed, place"
)
REVERSALS_OF_RUN = (
    "select finding, message from {ledger}.quality_results"
    f" where run_id = :run and check_name = '{outcomes_not_reversed.name}' and not passed"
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


def rules_digest(site: Site, acceptances: list[Acceptance]) -> str:
    """Return a digest of everything but the data that could change a finding."""
    settings = site.settings
    parts = [settings.checks.model_dump(), settings.input.shifted_dates, len(acceptances)]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def accept(warehouse: Warehouse, name: str, reason: str) -> list[Acceptance]:
    """Record that a finding of the last checked run, or a group of them, is a real change."""
    runs = warehouse.execute(LAST_CHECKED_RUN)
    if not runs:
        raise NothingYetError
    run_id, hour = runs[0]["run_id"], hour_of(runs[0]["as_of"])
    findings = distinct_faults(read_findings(warehouse, run_id))
    groups = {name_of(each): each for each in group_by_cause(findings)}
    groups |= {each.name: [each] for each in findings}
    earlier = read_acceptances(warehouse)
    if name in groups:
        unaccepted = [each for each in groups[name] if not any(a.covers(each) for a in earlier)]
        new = {
            finding.name: Acceptance.of(finding, number, hour)
            for number, finding in enumerate(unaccepted, len(earlier) + 1)
        }
    elif name in [row["finding"] for row in warehouse.execute(REVERSALS_OF_RUN, run=run_id)]:
        event = outcomes_not_reversed.name, "admissions", "", (), hour
        new = {name: Acceptance(*event, len(earlier) + 1, hour, is_lasting=False)}
        if warehouse.execute("select 1 from {ledger}.acceptances where finding = :name", name=name):
            new = {}
    else:
        raise ConfigurationError(
            f"The last run has no finding named {name!r}. `wardcast quality list` gives the names."
        )
    if not new:
        raise ConfigurationError(f"{name} is already accepted. `wardcast run` applies that.")
    record = {"made_at": now(), "made_by": getpass.getuser(), "reason": reason}
    for finding, acceptance in new.items():
        warehouse.insert("{ledger}.acceptances", **acceptance.as_row(), finding=finding, **record)
    return list(new.values())
