"""The check step: whether the data is fit to publish, and which feeds are at fault."""

from collections import defaultdict
from importlib import import_module
from threading import Thread
from typing import NamedTuple

from orchestration.core.site import Site
from orchestration.ledger.runs import read_request
from orchestration.steps.plan import refuse_outdated_build, run_timing
from orchestration.steps.quality import feeds
from orchestration.steps.quality.accounts import record_row_accounts
from orchestration.steps.quality.checks import RUN_CHECKS
from orchestration.steps.quality.messages import with_summaries
from orchestration.steps.quality.profile import RunProfile
from orchestration.steps.quality.results import CheckResult, read_results, record_verdict
from orchestration.steps.quality.suites import OWN_EXPECTATIONS
from orchestration.steps.state import Built, Checked, Loaded, Say, step
from orchestration.warehouse import Warehouse
from scoring.feeds.findings import distinct_faults


class AssetCheck(NamedTuple):
    """What an orchestrator declares before a run. A site's expectations are known only later."""

    mart: str
    name: str
    description: str
    can_block: bool


_SUITE_OWNERS = {"wardcast_expectations": "wardcast's", "site_expectations": "the site's"}
ASSET_CHECKS = [
    *(
        AssetCheck("run_profile", each.name, each.description, each.severity == "block")
        for each in (*RUN_CHECKS, *feeds.HISTORY_CHECKS)
    ),
    *(
        AssetCheck(mart, name, f"The rows that the run built meet {whose} expectations.", True)
        for mart in OWN_EXPECTATIONS
        for name, whose in _SUITE_OWNERS.items()
    ),
]


def import_checks_meanwhile() -> None:
    """Great Expectations takes seconds to import, which can pass while the warehouse works."""
    Thread(target=import_module, args=["orchestration.steps.quality.validation"]).start()


def check(site: Site, run_id: int, say: Say) -> None:
    from orchestration.steps.quality.validation import validate_features

    with step(site, run_id, "check") as (warehouse, state):
        refuse_outdated_build(site, warehouse, run_id, state.result(Built))
        say("Checking the data")
        timing = run_timing(site, warehouse, read_request(warehouse, run_id).as_of)
        absent_tables = state.result(Loaded).absent_tables
        run = RunProfile(site, warehouse, run_id, timing.published, absent_tables, timing.fresh_at)
        record_row_accounts(site, warehouse, run_id)
        findings, rules = feeds.update_findings(run, state.result(Built).rebuilds_everyone)
        findings = distinct_faults(findings)
        results = [result for each in RUN_CHECKS for result in each.results(each.measure(run))]
        results += feeds.feed_results(run, findings) + validate_features(run)
        record_verdict(warehouse, run_id, with_summaries(results, findings, site.settings.zone))
        state.finish(
            Checked(
                as_of=run.totals["as_of"],
                census=run.totals["census"],
                absent=feeds.absent_feed_faults(run),
                quality_rules=rules,
            )
        )


def results_by_asset_check(
    warehouse: Warehouse, run_id: int
) -> dict[AssetCheck, list[CheckResult]]:
    """Return the check step's results, whether or not it passed."""
    found = defaultdict(list)
    for result in read_results(warehouse, run_id):
        if result.tool == "wardcast":
            found["run_profile", result.check_name].append(result)
        elif result.tool == "great_expectations":
            # The name of a site's expectation begins with that of its file, and a dot.
            name = "site_expectations" if "." in result.check_name else "wardcast_expectations"
            found[result.subject, name].append(result)
    return {each: found[each.mart, each.name] for each in ASSET_CHECKS}
