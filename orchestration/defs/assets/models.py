"""dbt's models as assets, and its tests as asset checks."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, dbt_assets

from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.defs.metadata import ROW_COUNT, Metadata, ui_metadata
from orchestration.defs.names import Namespace
from orchestration.defs.resource import session_of
from orchestration.steps import build
from orchestration.steps.manual_build import build_models
from orchestration.transform.dbt import DbtProject, NodeResult
from orchestration.transform.project import group_of
from orchestration.warehouse import Warehouse

_UNIQUE_ID = "dagster_dbt/unique_id"


def assets(site: Site, names: Namespace) -> dg.AssetsDefinition:
    class Translator(DagsterDbtTranslator):
        def get_asset_key(self, node: Any) -> dg.AssetKey:
            return names.key(*super().get_asset_key(node).path)

        def get_group_name(self, node: Any) -> str:
            return names.name(group_of(node))

    manifest = json.loads(DbtProject(site).manifest_file().read_bytes())

    @dbt_assets(
        name=names.name("build"),
        manifest=manifest,
        dagster_dbt_translator=Translator(),
        required_resource_keys={names.resource},
    )
    def models(context: dg.AssetExecutionContext) -> Iterator[Any]:
        session, results = session_of(context, names), list[NodeResult]()
        try:
            with session.step(context) as run_id:
                build.build(session.site, run_id, session.say, results.extend)
                return
            # Only a published run gets here, and it has no build left to do.
            session.unlock()
            _build_by_hand(context, session.site, manifest, results)
        finally:
            built = [
                manifest["nodes"][each.unique_id] for each in results if each.status == "success"
            ]
            # With nothing built, the warehouse may be another command's.
            counts = (
                ui_metadata(context, session.site, partial(_counts, nodes=built)) if built else {}
            )
            yield from _dbt_events(context, results, counts)

    return models


def _build_by_hand(
    context: dg.AssetExecutionContext, site: Site, manifest: Any, results: list[NodeResult]
) -> None:
    chosen = [
        spec.metadata[_UNIQUE_ID]
        for spec in (*context.assets_def.specs, *context.assets_def.check_specs)
        if spec.key in context.selected_asset_keys or spec.key in context.selected_asset_check_keys
    ]
    try:
        build_models(site, [manifest["nodes"][id]["name"] for id in chosen], results.extend)
    except WardcastError as error:
        raise dg.Failure(str(error)) from None


def _dbt_events(
    context: dg.AssetExecutionContext, results: list[NodeResult], counts: Metadata
) -> Iterator[Any]:
    assets = {spec.metadata[_UNIQUE_ID]: spec.key for spec in context.assets_def.specs}
    checks = {spec.metadata[_UNIQUE_ID]: spec for spec in context.assets_def.check_specs}
    for result in results:
        key, test = assets.get(result.unique_id), checks.get(result.unique_id)
        if result.status == "success" and key in context.selected_asset_keys:
            yield dg.MaterializeResult(
                asset_key=key, metadata={"seconds": result.seconds, **counts[result.name]}
            )
        elif result.status != "skipped" and test and test.key in context.selected_asset_check_keys:
            yield dg.AssetCheckResult(
                asset_key=test.asset_key,
                check_name=test.name,
                passed=result.status == "pass",
                severity=dg.AssetCheckSeverity["WARN" if result.status == "warn" else "ERROR"],
                metadata={"failing_rows": result.failures or 0},
            )


def _counts(warehouse: Warehouse, nodes: Iterable[dict[str, Any]]) -> Metadata:
    """A view is not counted, since that would run its query once more."""
    return {
        node["name"]: {ROW_COUNT: warehouse.count_rows(f'{node["schema"]}."{node["alias"]}"')}
        for node in nodes
        if node["config"]["materialized"] in ("table", "incremental", "seed")
    }
