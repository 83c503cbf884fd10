"""dbt outside a run, from `wardcast dbt` or for some of Dagster's assets alone.

Such a build changes `staging` and `marts`, and publishes nothing. So it leaves a mark in the
ledger, by which `fit` refuses the marts and the next run rebuilds every patient.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from dbt.cli.exceptions import DbtUsageException

from orchestration.core.errors import BlockedError, ConfigurationError, DbtError, NothingYetError
from orchestration.core.failures import explained
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ledger import runs
from orchestration.ledger.schema import migrate
from orchestration.steps.access import holding
from orchestration.steps.build import dbt_test_result
from orchestration.steps.erasures import finish_erasures
from orchestration.steps.state import reopen_steps
from orchestration.transform.dbt import DbtProject, NodeResult, node_results
from orchestration.warehouse import Warehouse

_BUILDING_COMMANDS = ("build", "run", "seed")


def run_dbt(site: Site, arguments: list[str]) -> bool:
    """Run a dbt command, which prints its own output. Return whether it succeeded."""
    project = DbtProject(site)
    if arguments[:2] == ["docs", "serve"]:
        outcome = project.serve_docs(arguments)
    elif arguments[0] in _BUILDING_COMMANDS:
        is_full = not {"--full-refresh", "-f"}.isdisjoint(arguments)
        with _building(site, project, is_full) as (warehouse, variables, results):
            # run_results.json would keep a database's error, which can quote a row.
            outcome = project.invoke(warehouse, [*arguments, "--no-write-json"], variables)
            if outcome.exception and not isinstance(outcome.exception, DbtUsageException):
                raise DbtError(str(outcome.exception))
            results += node_results(outcome)
    else:
        options = [] if arguments[0] in ("docs", "compile") else ["--no-write-json"]
        with holding(site) as warehouse:
            migrate(site, warehouse)
            outcome = project.invoke(warehouse, [*arguments, *options], _variables(site, warehouse))
    if isinstance(outcome.exception, DbtUsageException):
        raise ConfigurationError(str(outcome.exception))
    return outcome.success


def build_models(
    site: Site,
    names: Sequence[str],
    report: Callable[[list[NodeResult]], object] = lambda results: None,
) -> None:
    """Build and test these models and seeds. `report` is given every result, failures too."""
    try:
        project = DbtProject(site)
        with _building(site, project, is_full=False) as (warehouse, variables, results):
            arguments = ["build", "--exclude-resource-type", "unit_test", "--select", *names]
            results += project.run(warehouse, arguments, variables)
        report(results)
        project.raise_first_error(results)
    except Exception as error:
        raise explained(error, "build") from None
    if failed := [dbt_test_result(each).message for each in results if each.status == "fail"]:
        raise BlockedError(" ".join(failed))


@contextmanager
def _building(
    site: Site, project: DbtProject, is_full: bool
) -> Iterator[tuple[Warehouse, dict[str, Any], list[NodeResult]]]:
    """Yield dbt's variables, and a list for the caller to fill with dbt's results."""
    own_downstream = project.own_nodes.keys() - project.upstream_nodes.keys()
    with holding(site) as warehouse:
        migrate(site, warehouse)
        finish_erasures(site, warehouse)
        variables = _variables(site, warehouse)
        if not (run_id := variables["run_id"]):
            raise NothingYetError
        if not is_full and (published := runs.last_publication(warehouse)):
            variables["published_load_id"] = published.run_id
        [plan] = warehouse.execute(
            "select fingerprint, rebuilds_everyone from {ledger}.run_starts where run_id = :run",
            run=run_id,
        )
        # The mark comes first, since the build may be killed.
        with warehouse.transaction():
            reopen_steps(warehouse, "build")
            runs.record_plan(warehouse, run_id, runs.CHANGED_BY_HAND, plan["rebuilds_everyone"])
        results: list[NodeResult] = []
        yield warehouse, variables, results
        built = {each.unique_id for each in results if not each.is_test}
        if built <= own_downstream:
            runs.record_plan(warehouse, run_id, **plan)


def _variables(site: Site, warehouse: Warehouse) -> dict[str, Any]:
    """Return the variables of the last publication. With these alone, dbt reads every patient."""
    published = runs.last_publication(warehouse)
    return {
        "run_id": runs.newest_run(warehouse) or 0,
        "clock": None if site.settings.input.shifted_dates else now(),
        **dict.fromkeys(["requested_as_of", "published_as_of"], published and published.as_of),
    }
