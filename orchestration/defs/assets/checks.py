"""The data-quality checks, as asset checks on the marts."""

from collections.abc import Iterator

import dagster as dg

from orchestration.core.site import Site
from orchestration.defs.names import Namespace
from orchestration.defs.resource import ERROR_KIND, session_of
from orchestration.steps import check
from orchestration.warehouse import connect


def assets(site: Site, names: Namespace) -> dg.AssetsDefinition:
    profiles = [names.key("staging", name) for name in ("hourly_profile", "place_spells")]

    @dg.multi_asset_check(
        name=names.name("check"),
        specs=[
            dg.AssetCheckSpec(
                each.name,
                asset=names.key("marts", each.mart),
                additional_deps=profiles,
                description=each.description,
                blocking=each.can_block,
            )
            for each in check.ASSET_CHECKS
        ],
        required_resource_keys={names.resource},
    )
    def checks(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        session, run_id = session_of(context, names), None
        try:
            with session.step(context) as run_id:
                check.check(session.site, run_id, session.say)
        except dg.Failure as failure:
            if failure.metadata[ERROR_KIND].value == "BlockedError" and run_id:
                yield from _check_events(session.site, names, run_id)
            raise
        yield from _check_events(session.site, names, run_id)

    return checks


def _check_events(site: Site, names: Namespace, run_id: int) -> Iterator[dg.AssetCheckResult]:
    with connect(site) as warehouse:
        results = check.results_by_asset_check(warehouse, run_id)
    for each, own in results.items():
        failed = [result for result in own if not result.passed]
        blocks = any(result.severity == "block" for result in failed)
        yield dg.AssetCheckResult(
            asset_key=names.key("marts", each.mart),
            check_name=each.name,
            passed=not failed,
            description=" ".join(dict.fromkeys(r.summary or r.message for r in failed)) or None,
            severity=dg.AssetCheckSeverity["ERROR" if blocks else "WARN"],
            metadata={
                "passed": len(own) - len(failed),
                "failed": {f"{r.check_name} on {r.subject}": r.observed for r in failed},
            },
        )
