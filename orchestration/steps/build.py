"""The build step: dbt makes the marts and tests them."""

from collections.abc import Callable

from orchestration.core.errors import DbtError
from orchestration.core.site import Site
from orchestration.steps.check import import_checks_meanwhile
from orchestration.steps.plan import plan_run
from orchestration.steps.quality.results import dbt_test_result, record_verdict
from orchestration.steps.state import Built, Say, retractions, step
from orchestration.transform.dbt import DbtProject, NodeResult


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
        plan = plan_run(site, warehouse, run_id)
        arguments = ["build", "--exclude-resource-type", "unit_test"]
        # A change to a seed rebuilds everyone, so other runs can leave the seeds be.
        arguments += (
            ["--full-refresh"] if plan.rebuilds_everyone else ["--exclude-resource-type", "seed"]
        )
        say("Building the marts")
        import_checks_meanwhile()
        results = DbtProject(site).run(warehouse, arguments, plan.variables, show_progress)
        report(results)
        for result in results:
            if result.status == "error":
                raise DbtError(result.message)
        tests = [result for result in results if result.is_test and result.status != "skipped"]
        record_verdict(warehouse, run_id, [dbt_test_result(test) for test in tests])
        state.finish(
            Built(rebuilds_everyone=plan.rebuilds_everyone, retractions=retractions(warehouse))
        )
