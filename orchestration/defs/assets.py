"""A run's steps as Dagster assets and checks, with lineage from the raw tables to reporting."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, dbt_assets

from orchestration.core.errors import TransientError, WardcastError
from orchestration.core.site import Site
from orchestration.defs.run import Run
from orchestration.ingest.tables import tables_of
from orchestration.ledger.views import VIEW_FILES
from orchestration.steps.quality.checks import CHECKS
from orchestration.transform.dbt import DbtProject

RUN_RESOURCE = "daily_run"
RETRIES_TAG = "wardcast/retries"
CHECKED_ASSET = dg.AssetKey(["marts", "run_profile"])
SCORES_ASSET = dg.AssetKey(["ledger", "scores"])
_PROFILES = [dg.AssetKey(["staging", name]) for name in ("hourly_profile", "place_spells")]
FORECAST_ASSET = dg.AssetKey(["ledger", "bed_forecast"])
MONITORING_ASSET = dg.AssetKey(["ledger", "model_performance"])
_UNIQUE_ID = "dagster_dbt/unique_id"


class RunRequest(dg.Config):
    as_of: str | None = None
    full_refresh: bool = False


class _ByFolder(DagsterDbtTranslator):
    def get_group_name(self, dbt_resource_props: Any) -> str:
        is_seed = dbt_resource_props["resource_type"] == "seed"
        return "seeds" if is_seed else dbt_resource_props["fqn"][1]


@contextmanager
def _step(context: Any) -> Iterator[Run]:
    run: Run = getattr(context.resources, RUN_RESOURCE)
    try:
        yield run
    except TransientError as error:
        schedule = run.site.settings.schedule
        raise dg.RetryRequested(
            max_retries=int(context.run.tags.get(RETRIES_TAG, schedule.retries)),
            seconds_to_wait=schedule.retry_wait_seconds,
        ) from error
    except WardcastError as error:
        raise dg.Failure(str(error)) from None


def _load_assets(site: Site) -> dg.AssetsDefinition:
    names = [
        "files",
        "site_codes",
        "site_words",
        *(table.raw_name for table in tables_of(site)),
    ]

    @dg.multi_asset(
        specs=[
            dg.AssetSpec(["raw", name], group_name="raw", description="Input rows, as text.")
            for name in names
        ],
        required_resource_keys={RUN_RESOURCE},
    )
    def load(context: dg.AssetExecutionContext, config: RunRequest) -> Iterator[Any]:
        with _step(context) as run:
            run.load(config.as_of, config.full_refresh, context.run.run_id)
        for note in run.notes:
            context.log.info(note)
        for key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key, metadata=run.counts)

    return load


def _build_assets(manifest_file: Path) -> dg.AssetsDefinition:
    manifest = json.loads(manifest_file.read_bytes())

    @dbt_assets(
        manifest=manifest,
        dagster_dbt_translator=_ByFolder(),
        required_resource_keys={RUN_RESOURCE},
    )
    def build(context: dg.AssetExecutionContext) -> Iterator[Any]:
        assets = {spec.metadata[_UNIQUE_ID]: spec.key for spec in context.assets_def.specs}
        checks = {spec.metadata[_UNIQUE_ID]: spec for spec in context.assets_def.check_specs}
        with _step(context) as run:
            for result in run.build():
                if result.status == "success" and result.unique_id in assets:
                    yield dg.MaterializeResult(
                        asset_key=assets[result.unique_id], metadata={"seconds": result.seconds}
                    )
                elif result.status != "skipped" and result.unique_id in checks:
                    yield dg.AssetCheckResult(
                        asset_key=checks[result.unique_id].asset_key,
                        check_name=checks[result.unique_id].name,
                        passed=result.status == "pass",
                        metadata={"failing_rows": result.failures or 0},
                    )
            if run.error:
                raise run.error

    return build


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(
            check.name,
            asset=CHECKED_ASSET,
            additional_deps=_PROFILES,
            description=check.description,
            blocking=check.severity == "block",
        )
        for check in CHECKS
    ],
    required_resource_keys={RUN_RESOURCE},
)
def check(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
    with _step(context) as run:
        results = run.check()
    for name, group in groupby(results, lambda result: result.check_name):
        own = list(group)
        blocks = any(result.severity == "block" for result in own)
        yield dg.AssetCheckResult(
            check_name=name,
            passed=all(result.passed for result in own),
            description=" ".join(result.message for result in own),
            severity=dg.AssetCheckSeverity["ERROR" if blocks else "WARN"],
            metadata={"category": own[0].category},
        )


@dg.asset(
    key=SCORES_ASSET,
    group_name="scores",
    deps=[
        CHECKED_ASSET,
        *(
            ["marts", name]
            for name in ("landmark_features", "admission_features", "lab_trajectories")
        ),
    ],
    required_resource_keys={RUN_RESOURCE},
)
def score(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    """New and revised scores, and the ward board. No reader sees them until they are published."""
    with _step(context) as run:
        run.score()
    return dg.MaterializeResult(metadata=run.counts)


@dg.multi_asset(
    specs=[
        dg.AssetSpec(FORECAST_ASSET, deps=[SCORES_ASSET, ["marts", "census"]], group_name="scores"),
        dg.AssetSpec(MONITORING_ASSET, deps=[SCORES_ASSET], group_name="scores"),
    ],
    check_specs=[
        dg.AssetCheckSpec(
            "forecast_did_not_fail",
            asset=FORECAST_ASSET,
            description="There is a forecast, or too little history for one.",
        ),
        dg.AssetCheckSpec(
            "no_sustained_miscalibration",
            asset=MONITORING_ASSET,
            description="No release in use has been miscalibrated for eight weeks.",
        ),
        dg.AssetCheckSpec(
            "no_fall_in_discrimination",
            asset=MONITORING_ASSET,
            description="No release in use has ranked patients clearly worse for eight weeks.",
        ),
    ],
    required_resource_keys={RUN_RESOURCE},
)
def analyse(context: dg.AssetExecutionContext) -> Iterator[Any]:
    """The bed forecast, and live scores against outcomes. Neither holds back the scores."""
    with _step(context) as run:
        warnings = run.analyse()
    yield dg.MaterializeResult(asset_key=FORECAST_ASSET)
    yield dg.MaterializeResult(asset_key=MONITORING_ASSET)
    for key, name, messages in [
        (FORECAST_ASSET, "forecast_did_not_fail", warnings.forecast),
        (MONITORING_ASSET, "no_sustained_miscalibration", warnings.calibration),
        (MONITORING_ASSET, "no_fall_in_discrimination", warnings.discrimination),
    ]:
        yield dg.AssetCheckResult(
            asset_key=key,
            check_name=name,
            passed=not messages,
            description=" ".join(messages) or None,
            severity=dg.AssetCheckSeverity.WARN,
        )


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            ["reporting", file.stem.partition("_")[2]],
            deps=[SCORES_ASSET, FORECAST_ASSET, MONITORING_ASSET],
            group_name="reporting",
        )
        for file in VIEW_FILES
    ],
    can_subset=True,
    required_resource_keys={RUN_RESOURCE},
)
def publish(context: dg.AssetExecutionContext) -> Iterator[Any]:
    """One insert shows the whole run to readers."""
    with _step(context) as run:
        run.publish()
    for key in context.selected_asset_keys:
        yield dg.MaterializeResult(asset_key=key, metadata={"as_of": str(run.as_of)})


def daily_assets(site: Site) -> list[dg.AssetsDefinition]:
    build = _build_assets(DbtProject(site).manifest_file())
    return [_load_assets(site), build, check, score, analyse, publish]
