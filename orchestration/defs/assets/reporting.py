"""The reporting views, whose one step publishes a run."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import dagster as dg

from orchestration.core.site import Site
from orchestration.defs.metadata import ROW_COUNT, Metadata, rows_of_run, ui_metadata
from orchestration.defs.names import FORECAST, MONITORING, SCORES, Namespace
from orchestration.defs.resource import session_of
from orchestration.ledger.views import View, reporting_views
from orchestration.steps import publish
from orchestration.steps.forecasting import forecast
from orchestration.steps.monitoring import monitor
from orchestration.warehouse import Warehouse

# The asset that writes each table of the ledger. Commands such as `promote` write the others.
_WRITERS = {
    **dict.fromkeys(
        ["quality_results", "row_accounts", "input_accounts"], ("marts", "run_profile")
    ),
    **dict.fromkeys(
        ["score_revisions", "score_terms", "faulty_scores", "admission_outcomes"], SCORES
    ),
    **dict.fromkeys(["board_patients", "board_scores", "ward_rows", "admission_details"], SCORES),
    **dict.fromkeys(forecast.TABLES, FORECAST),
    **dict.fromkeys(monitor.TABLES, MONITORING),
}


def assets(site: Site, names: Namespace) -> dg.AssetsDefinition:
    views = {names.key("reporting", view.name): view for view in reporting_views()}

    def parents(view: View) -> set[dg.AssetKey]:
        written = (_WRITERS[table] for table in view.reads("ledger") if table in _WRITERS)
        read = (("reporting", name) for name in view.reads("reporting"))
        return {names.key(*path) for path in (*written, *read)}

    @dg.multi_asset(
        name=names.name("publish"),
        specs=[
            dg.AssetSpec(
                key,
                deps=parents(view),
                description=view.description,
                group_name=names.name("reporting"),
            )
            for key, view in views.items()
        ],
        # One insert publishes every view, whichever are chosen.
        can_subset=True,
        required_resource_keys={names.resource},
    )
    def published(context: dg.AssetExecutionContext) -> Iterator[Any]:
        session = session_of(context, names)
        with session.step(context) as run_id:
            publish.publish(session.site, run_id, session.say)
        chosen = {key: view for key, view in views.items() if key in context.selected_asset_keys}
        counts = ui_metadata(
            context, session.site, partial(_counts, views=chosen.values(), run_id=run_id)
        )
        for key, view in chosen.items():
            yield dg.MaterializeResult(
                asset_key=key, metadata={"run_id": run_id, **counts[view.name]}
            )

    return published


def _counts(warehouse: Warehouse, views: Iterable[View], run_id: int) -> Metadata:
    columns = warehouse.columns_by_table("{reporting}", views=True)
    counts: Metadata = {}
    for view in views:
        own, relation = columns[view.name], "{reporting}." + view.name
        schema = dg.TableSchema([dg.TableColumn(name, "", text) for name, text in own.items()])
        counts[view.name] = {"dagster/column_schema": schema}
        if "run_id" in own:
            counts[view.name] |= rows_of_run(warehouse, relation, run_id)
        # To count a view of all admissions would work through the whole history in every run.
        elif "admission_id" not in own:
            counts[view.name][ROW_COUNT] = warehouse.count_rows(relation)
    return counts
