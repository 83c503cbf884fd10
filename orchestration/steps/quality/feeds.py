"""Applying the rules in `scoring.feeds` to dbt's profiles of the feeds."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial

from orchestration.steps.quality import history
from orchestration.steps.quality.messages import describe
from orchestration.steps.quality.profile import Check, Measurement, RunProfile
from orchestration.steps.quality.results import CheckResult
from orchestration.warehouse import Warehouse
from scoring.faults import Fault
from scoring.feeds.absence import PATIENTS_IN_OXYGEN_SILENCE, absent_feeds
from scoring.feeds.checks import FEED_CHECKS, severity_of
from scoring.feeds.findings import Finding, hour_of, start_of
from scoring.feeds.series import PROFILE_SUMS, Feed, build_feeds
from scoring.feeds.tracking import track
from scoring.registry import LONGEST_WINDOW_HOURS

HISTORY_CHECKS = [
    Check(
        each.name,
        min(each.feeds) if len(each.feeds) == 1 else "feeds",
        each.category,
        each.severity,
        "hours at fault",
        each.description,
    )
    for each in FEED_CHECKS.values()
]


def read_feeds(warehouse: Warehouse, start: int, end: int) -> Iterator[Feed]:
    """Return the hours in [start, end) of each feed that has rows in them."""
    bounds = {"start": start, "end": end}
    rows = warehouse.read(
        f"select feed, hospital, ward, hour_number, {', '.join(PROFILE_SUMS)}"
        " from {staging}.hourly_profile where hour_number >= :start and hour_number < :end",
        **bounds,
    )
    spells = warehouse.read(
        "select hospital, ward, start_hour, end_hour from {staging}.place_spells"
        " where end_hour > :start and start_hour < :end and start_hour < end_hour",
        **bounds,
    )
    return build_feeds(rows.to_pandas(), spells.to_pandas(), start, end)


def update_findings(run: RunProfile, is_rebuilt: bool) -> tuple[list[Finding], str]:
    """Record and return this run's findings, with the digest of the rules that gave them."""
    warehouse, settings, as_of = run.warehouse, run.site.settings, run.totals["as_of"]
    acceptances = history.read_acceptances(warehouse)
    rules = history.rules_digest(run.site, acceptances)
    findings = []
    # With shifted dates the patients share no calendar, and so the site has no usual day.
    if as_of and not settings.input.shifted_dates:
        # The last publication's findings hold up to the first hour that has changed since.
        kept_run, first_hour = 0, hour_of(as_of)
        published_rules = warehouse.value(
            "select quality_rules from {ledger}.run_ends where run_id = :run",
            run=run.published_run_id,
        )
        if run.published and not is_rebuilt and rules == published_rules:
            kept_run, first_hour = run.published.run_id, hour_of(run.published.as_of)
        first_changed = warehouse.value(
            "select min(hour_number) from {staging}.hourly_profile where run_id > :run",
            run=kept_run,
        )
        findings = track(
            settings.checks,
            partial(read_feeds, warehouse),
            history.read_findings(warehouse, kept_run),
            first_hour if first_changed is None else min(first_hour, first_changed),
            hour_of(as_of),
            acceptances,
        )
    history.record_findings(warehouse, run.run_id, findings)
    return findings, rules


def feed_results(run: RunProfile, findings: list[Finding]) -> list[CheckResult]:
    """Return a failure for each finding that is new or can still be in a score's window."""
    known = {each.name for each in history.read_findings(run.warehouse, run.published_run_id)}
    failures = defaultdict(list)
    for finding in findings:
        hour = hour_of(run.totals["as_of"])
        is_recent = finding.until + LONGEST_WINDOW_HOURS * finding.withholds > hour
        if is_recent or finding.name not in known:
            failures[finding.check_name].append(
                Measurement(
                    min(finding.until, hour + 1) - finding.began,
                    describe([finding], run.site.settings.zone),
                    subject=finding.feed,
                    severity=severity_of(finding, run.totals["census"]),
                    since=start_of(finding.began),
                    finding=finding.name,
                )
            )
    return [result for check in HISTORY_CHECKS for result in check.results(failures[check.name])]


def absent_feed_faults(run: RunProfile) -> dict[str, Fault]:
    """Return the absent feeds that withhold this run's scores."""
    faults = absent_feeds(run.feeds)
    if run.site.settings.input.shifted_dates and (until := faults["oxygen"].until):
        patients = run.warehouse.value(
            "select count(*) from {staging}.int_feed_spans"
            " where feed = 'spo2' and first_at < :until",
            until=until,
        )
        if patients < PATIENTS_IN_OXYGEN_SILENCE:
            del faults["oxygen"]
    return faults


def faults_as_text(faults: Mapping[str, Fault]) -> str:
    content = {feed: asdict(fault) for feed, fault in faults.items()}
    return json.dumps(content, sort_keys=True, default=str)
