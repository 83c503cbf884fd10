"""The build step: dbt makes the marts and tests them."""

from collections.abc import Callable

from orchestration.core.site import Site
from orchestration.steps.check import import_checks_meanwhile
from orchestration.steps.plan import plan_run
from orchestration.steps.quality.results import CheckResult, record_verdict
from orchestration.steps.state import Built, Say, step
from orchestration.transform.dbt import DbtProject, NodeResult
from orchestration.transform.project import is_own
from scoring.feeds.checks import Severity


def build(
    site: Site,
    run_id: int,
    say: Say,
    report: Callable[[list[NodeResult]], object] = lambda results: None,
) -> None:
    """`report` is given every node's result, also when a model fails or a test blocks the run."""

    def show_progress(done: int, total: int) -> None:
        if done % 10 == 0:
            say(f"Building the marts: step {done} of {total}")

    with step(site, run_id, "build") as (warehouse, state):
        project = DbtProject(site)
        plan = plan_run(site, warehouse, run_id, project)
        say("Building the marts")
        import_checks_meanwhile()
        results = []
        arguments = ["build", "--exclude-resource-type", "unit_test"]
        if plan.rebuilds_everyone:
            arguments += ["--full-refresh"]
        else:
            # A change to one of wardcast's seeds rebuilds everyone. The site's may change any day.
            arguments += ["--exclude-resource-type", "seed"]
            own = project.own_nodes.values()
            if seeds := [node["name"] for node in own if node["resource_type"] == "seed"]:
                results = project.run(warehouse, ["seed", "--full-refresh", "-s", *seeds], {})
                project.raise_first_error(results)
        results += project.run(warehouse, arguments, plan.variables, show_progress)
        report(results)
        project.raise_first_error(results)
        tests = [result for result in results if result.is_test and result.status != "skipped"]
        record_verdict(warehouse, run_id, [dbt_test_result(test) for test in tests])
        state.finish(Built(rebuilds_everyone=plan.rebuilds_everyone, inputs=plan.inputs))


def dbt_test_result(test: NodeResult) -> CheckResult:
    passed = test.status == "pass"
    cure = (
        f"It is this site's own, from {test.file}. Correct the data or the test, and run again."
        if is_own(test.file)
        else "Run again with --full-refresh, and report it as a fault in wardcast if that does "
        "not clear it."
    )
    message = (
        "No row fails this dbt test."
        if passed
        else f"{test.failures:,} rows fail the dbt test {test.name}. {cure}"
    )
    severity: Severity = "warn" if test.status == "warn" else "block"
    return CheckResult(
        "dbt", test.name, test.tested_model, severity, passed, test.failures, message
    )
