"""A run's check step: the account of rows, the findings, the verdict and the Data Docs."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib import import_module
from threading import Thread

from orchestration.core.site import Site
from orchestration.core.times import shown
from orchestration.ledger.runs import Publication
from orchestration.steps.quality import history
from orchestration.steps.quality.accounts import record_row_accounts
from orchestration.steps.quality.feeds import feed_faults, read_feeds
from orchestration.steps.quality.profile import Profile, profile_run
from orchestration.steps.quality.results import CheckResult
from orchestration.warehouse import Warehouse
from scoring.faults import Fault
from scoring.feeds.findings import Finding, distinct_faults, hour_of, withholding
from scoring.feeds.tracking import track
from scoring.withholding import WINDOW_HOURS

# A fault is reported for as long after its end as a score's window can hold it.
_REPORTED_HOURS = max(WINDOW_HOURS.values())


@dataclass(frozen=True)
class Checked:
    profile: Profile
    results: list[CheckResult]
    absent: dict[str, Fault]
    findings: list[Finding]
    changed: list[Finding]
    """Those that withhold in this run or in the last published one, and not alike in both."""
    rules: str


def import_checks_meanwhile() -> None:
    """Great Expectations takes seconds to import, which can pass while the warehouse works."""
    Thread(target=import_module, args=["orchestration.steps.quality.data_docs"]).start()


def check_run(
    site: Site,
    warehouse: Warehouse,
    run_id: int,
    published: Publication | None,
    *,
    rebuilt: bool,
    absent_tables: tuple[str, ...],
    clock: datetime | None,
) -> Checked:
    from orchestration.steps.quality.data_docs import write_data_docs
    from orchestration.steps.quality.suites import judge

    settings = site.settings
    record_row_accounts(site, warehouse, run_id)
    as_of = warehouse.value("select as_of from {marts}.run_profile")
    earlier = history.read_findings(warehouse, published.run_id) if published else []
    findings, rules = _find(site, warehouse, as_of, None if rebuilt else published, earlier)
    history.record_findings(warehouse, run_id, findings)

    known = {finding.name for finding in earlier}
    reported = [
        finding
        for finding in distinct_faults(findings)
        if finding.name not in known
        or finding.until + _REPORTED_HOURS * finding.withholds > hour_of(as_of)
    ]
    profile = profile_run(site, warehouse, run_id, published, absent_tables, clock, reported)
    verdict = judge(profile, settings)
    title = f"Data quality of run {run_id}"
    title += f", as of {shown(as_of, settings.zone)}" if as_of else ""
    write_data_docs(site, run_id, title, verdict)
    changed = list(set(withholding(earlier)) ^ set(withholding(findings)))
    absent = feed_faults(site, warehouse, profile.feeds)
    return Checked(profile, verdict.results, absent, findings, changed, rules)


def _find(
    site: Site,
    warehouse: Warehouse,
    as_of: datetime | None,
    kept: Publication | None,
    earlier: list[Finding],
) -> tuple[list[Finding], str]:
    """`kept` is the last publication, unless the profile has been built anew since."""
    acceptances = history.read_acceptances(warehouse)
    rules = history.rules_digest(site, warehouse, acceptances)
    # With shifted dates the patients share no calendar, and so the site has no usual day.
    if as_of is None or site.settings.input.shifted_dates:
        return [], rules
    if kept and rules != warehouse.value(
        "select quality_rules from {ledger}.run_ends where run_id = :run", run=kept.run_id
    ):
        kept = None
    first_changed = warehouse.value(
        "select min(hour_number) from {staging}.hourly_profile where run_id > :run",
        run=kept.run_id if kept else 0,
    )
    first = hour_of(kept.as_of if kept else as_of)
    first = first if first_changed is None else min(first, first_changed)
    feeds, earlier = partial(read_feeds, warehouse), earlier if kept else []
    return track(site.settings.checks, feeds, earlier, first, hour_of(as_of), acceptances), rules
