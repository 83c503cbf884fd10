"""The bed forecast and monitoring, with checks that warn and never block."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import dagster as dg

from orchestration.core.site import Site
from orchestration.defs.metadata import Metadata, rows_of_run, ui_metadata
from orchestration.defs.names import FORECAST, MONITORING, SCORES, Namespace
from orchestration.defs.resource import session_of
from orchestration.steps import analyse
from orchestration.warehouse import Warehouse, connect

# Each is the asset, the description and a query for the messages that fail it.
_CHECKS = {
    "forecast_did_not_fail": (
        FORECAST,
        "There is a forecast, or too little history for one.",
        "select reason as message from {ledger}.forecast_rows where status = 'failed'",
    ),
    "no_sustained_miscalibration": (
        MONITORING,
        "No release in use has been miscalibrated for eight weeks.",
        "select message from {ledger}.calibration_rows where state in ('miscalibrated', 'failed')",
    ),
    "no_fall_in_discrimination": (
        MONITORING,
        "No release in use has ranked patients clearly worse for eight weeks.",
        "select message from {ledger}.discrimination_rows where state in ('fallen', 'failed')",
    ),
}


def assets(site: Site, names: Namespace) -> dg.AssetsDefinition:
    scores, group = names.key(*SCORES), names.name("scores")

    @dg.multi_asset(
        name=names.name("analyse"),
        specs=[
            dg.AssetSpec(
                names.key(*FORECAST),
                deps=[scores, *(names.key("marts", m) for m in ("census", "planned_admissions"))],
                group_name=group,
                description="Beds, and the chances of discharge. Scores publish without it.",
            ),
            dg.AssetSpec(
                names.key(*MONITORING),
                deps=[scores],
                group_name=group,
                description="Live scores against their outcomes. Scores publish without it.",
            ),
        ],
        check_specs=[
            dg.AssetCheckSpec(name, asset=names.key(*asset), description=description)
            for name, (asset, description, _) in _CHECKS.items()
        ],
        can_subset=True,
        required_resource_keys={names.resource},
    )
    def analyses(context: dg.AssetExecutionContext) -> Iterator[Any]:
        session = session_of(context, names)
        with session.step(context) as run_id:
            analyse.analyse(session.site, run_id, session.say)
        counts = ui_metadata(context, session.site, partial(_counts, run_id=run_id))
        for key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key, metadata=counts[key.path[-1]])
        with connect(session.site) as warehouse:
            for name, (asset, _, query) in _CHECKS.items():
                if (
                    dg.AssetCheckKey(names.key(*asset), name)
                    not in context.selected_asset_check_keys
                ):
                    continue
                rows = warehouse.execute(query + " and run_id = :run", run=run_id)
                yield dg.AssetCheckResult(
                    asset_key=names.key(*asset),
                    check_name=name,
                    passed=not rows,
                    description=" ".join(sorted({row["message"] for row in rows})) or None,
                    severity=dg.AssetCheckSeverity.WARN,
                )

    return analyses


def _counts(warehouse: Warehouse, run_id: int) -> Metadata:
    return {
        FORECAST[-1]: rows_of_run(warehouse, "{ledger}.forecast_rows", run_id),
        MONITORING[-1]: rows_of_run(warehouse, "{ledger}.performance_rows", run_id),
    }
