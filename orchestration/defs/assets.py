"""A run's steps as Dagster assets and checks, with lineage from the raw tables to reporting."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, dbt_assets

from orchestration.core.site import Site
from orchestration.defs import row_counts
from orchestration.defs.names import Namespace
from orchestration.defs.resource import Context, SiteSession, session_of
from orchestration.ingest.tables import tables_of
from orchestration.ledger.runs import Request
from orchestration.ledger.views import View, reporting_views
from orchestration.steps import analyse, build, check, load, publish, score
from orchestration.steps.forecasting import forecast
from orchestration.steps.monitoring import monitor
from orchestration.transform.dbt import DbtProject, NodeResult
from orchestration.warehouse import connect
from scoring.registry import MODELS
from scoring.specification import ADMISSIONS, LANDMARKS, TRAJECTORIES

_UNIQUE_ID = "dagster_dbt/unique_id"
_SCORED_MARTS = (
    LANDMARKS,
    ADMISSIONS,
    TRAJECTORIES,
    "inpatients",
    "inpatient_readings",
    "ward_beds",
    "run_profile",
)
_SCORES = ("ledger", "scores")
_FORECAST = ("ledger", "bed_forecast")
_MONITORING = ("ledger", "model_performance")
# The asset that writes each table of the ledger. Commands such as `promote` write the others.
_WRITERS = {
    **dict.fromkeys(
        ["quality_results", "row_accounts", "input_accounts"], ("marts", "run_profile")
    ),
    **dict.fromkeys(
        ["score_revisions", "score_terms", "faulty_scores", "admission_outcomes"], _SCORES
    ),
    **dict.fromkeys(["board_patients", "board_scores", "ward_rows", "admission_details"], _SCORES),
    **dict.fromkeys(forecast.TABLES, _FORECAST),
    **dict.fromkeys(monitor.TABLES, _MONITORING),
}
# Each is the asset, the description and a query for the messages that fail it.
_ANALYSIS_CHECKS = {
    "forecast_did_not_fail": (
        _FORECAST,
        "There is a forecast, or too little history for one.",
        "select reason as message from {ledger}.forecast_rows where status = 'failed'",
    ),
    "no_sustained_miscalibration": (
        _MONITORING,
        "No release in use has been miscalibrated for eight weeks.",
        "select message from {ledger}.calibration_rows where state in ('miscalibrated', 'failed')",
    ),
    "no_fall_in_discrimination": (
        _MONITORING,
        "No release in use has ranked patients clearly worse for eight weeks.",
        "select message from {ledger}.discrimination_rows where state in ('fallen', 'failed')",
    ),
}


class RunRequest(dg.Config):
    as_of: str | None = None
    full_refresh: bool = False


def daily_assets(
    site: Site, names: Namespace, upstream: Sequence[dg.AssetKey]
) -> list[dg.AssetsDefinition]:
    makers = (_dbt_assets, _checks, _scores, _analyses, _reporting_views)
    return [_raw_tables(site, names, upstream), *(make(site, names) for make in makers)]


def _raw_tables(
    site: Site, names: Namespace, upstream: Sequence[dg.AssetKey]
) -> dg.AssetsDefinition:
    descriptions = {
        "files": "Each file or database reading that has been loaded, with its counts of rows.",
        "site_codes": "The site's codes.csv: its local codes, and the concepts that they mean.",
        "site_words": "The site's words.csv: its local words, and the values that they mean.",
    } | {
        table.raw_name: f"Every version of each row of {table.name}, as text, with its load."
        for table in tables_of(site)
    }

    @dg.multi_asset(
        name=names.name("load"),
        specs=[
            dg.AssetSpec(
                names.key("raw", name),
                deps=upstream,
                description=text,
                group_name=names.name("raw"),
            )
            for name, text in descriptions.items()
        ],
        # A load is all or nothing, so it reads every table whichever are chosen.
        can_subset=True,
        required_resource_keys={names.resource},
    )
    def raw_tables(context: dg.AssetExecutionContext, config: RunRequest) -> Iterator[Any]:
        session = session_of(context, names)
        with session.step(context, Request(config.as_of, config.full_refresh)) as run_id:
            notes = load.load(session.site, run_id, session.say)
        counts = session.metadata(
            context, lambda warehouse: row_counts.of_raw_tables(session.site, warehouse, run_id)
        )
        counts["files"] |= {"run_id": run_id, "notes": "\n".join(notes)}
        for key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key, metadata=counts[key.path[-1]])

    return raw_tables


def _dbt_assets(site: Site, names: Namespace) -> dg.AssetsDefinition:
    class Translator(DagsterDbtTranslator):
        def get_asset_key(self, node: Any) -> dg.AssetKey:
            return names.key(*super().get_asset_key(node).path)

        def get_group_name(self, node: Any) -> str:
            return names.name("seeds" if node["resource_type"] == "seed" else node["fqn"][1])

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
        finally:
            built = [
                manifest["nodes"][each.unique_id] for each in results if each.status == "success"
            ]
            counts = session.metadata(context, partial(row_counts.of_dbt_nodes, nodes=built))
            yield from _dbt_events(context, results, counts)

    return models


def _dbt_events(
    context: dg.AssetExecutionContext, results: list[NodeResult], counts: row_counts.Metadata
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


def _checks(site: Site, names: Namespace) -> dg.AssetsDefinition:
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
            if failure.metadata["error_kind"].value == "BlockedError" and run_id:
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


def _scores(site: Site, names: Namespace) -> dg.AssetsDefinition:
    own_marts = [model.dbt_model for model in MODELS.values() if model.dbt_model]
    marts = [*_SCORED_MARTS, *own_marts]
    workers = site.settings.warehouse.scoring_workers

    def op(name: str, after: Sequence[str]) -> Any:
        return dg.op(
            name=names.name(name),
            ins={each: dg.In(dg.Nothing) for each in after},
            out=dg.Out(dg.Nothing),
            required_resource_keys={names.resource},
        )

    @op("batch", marts)
    def batch(context: dg.OpExecutionContext) -> None:
        session = session_of(context, names)
        with session.step(context) as run_id:
            score.split_into_batches(session.site, run_id, session.say)

    def worker(number: int) -> dg.OpDefinition:
        @op(f"worker_{number + 1}", ["batches"])
        def score_batches(context: dg.OpExecutionContext) -> None:
            session = session_of(context, names)
            with session.step(context, locks=workers == 1) as run_id:
                score.score(session.site, run_id, session.say, number)

        return score_batches

    @op("board", ["scores"])
    def board(context: dg.OpExecutionContext) -> None:
        session = session_of(context, names)
        with session.step(context) as run_id:
            score.record_board(session.site, run_id, session.say)
        context.add_output_metadata(_run_counts(context, session, run_id)[_SCORES[1]])

    @dg.graph(name=names.name("score"), ins={name: dg.GraphIn() for name in marts})
    def scores(**inputs: Any) -> Any:
        batches = batch(**inputs)
        return board([worker(number)(batches) for number in range(workers)])

    return dg.AssetsDefinition.from_graph(
        scores,
        keys_by_input_name={name: names.key("marts", name) for name in marts},
        keys_by_output_name={"result": names.key(*_SCORES)},
        descriptions_by_output_name={
            "result": "New and revised scores, and the ward board. No reader sees them until they "
            "are published."
        },
        group_name=names.name("scores"),
    )


def _analyses(site: Site, names: Namespace) -> dg.AssetsDefinition:
    scores, group = names.key(*_SCORES), names.name("scores")

    @dg.multi_asset(
        name=names.name("analyse"),
        specs=[
            dg.AssetSpec(
                names.key(*_FORECAST),
                deps=[scores, names.key("marts", "census")],
                group_name=group,
                description="Each ward's occupancy in the next days. Scores publish without it.",
            ),
            dg.AssetSpec(
                names.key(*_MONITORING),
                deps=[scores],
                group_name=group,
                description="Live scores against their outcomes. Scores publish without it.",
            ),
        ],
        check_specs=[
            dg.AssetCheckSpec(name, asset=names.key(*asset), description=description)
            for name, (asset, description, _) in _ANALYSIS_CHECKS.items()
        ],
        can_subset=True,
        required_resource_keys={names.resource},
    )
    def analyses(context: dg.AssetExecutionContext) -> Iterator[Any]:
        session = session_of(context, names)
        with session.step(context) as run_id:
            analyse.analyse(session.site, run_id, session.say)
        counts = _run_counts(context, session, run_id)
        for key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key, metadata=counts[key.path[-1]])
        with connect(session.site) as warehouse:
            for name, (asset, _, query) in _ANALYSIS_CHECKS.items():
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


def _run_counts(context: Context, session: SiteSession, run_id: int) -> row_counts.Metadata:
    tables = {
        _SCORES: "score_revisions",
        _FORECAST: "forecast_rows",
        _MONITORING: "performance_rows",
    }
    return session.metadata(
        context,
        lambda warehouse: {
            asset[1]: row_counts.of_run(warehouse, "{ledger}." + table, run_id)
            for asset, table in tables.items()
        },
    )


def _reporting_views(site: Site, names: Namespace) -> dg.AssetsDefinition:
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
        counts = session.metadata(
            context, partial(row_counts.of_views, views=chosen.values(), run_id=run_id)
        )
        for key, view in chosen.items():
            yield dg.MaterializeResult(
                asset_key=key, metadata={"run_id": run_id, **counts[view.name]}
            )

    return published
