"""Judging a run with Great Expectations, on small frames, so the same on every engine."""

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from orchestration.quality.checks import CHECKS, Check
from orchestration.quality.profile import Profile
from orchestration.quality.results import CheckResult
from orchestration.settings import Settings


def judge(profile: Profile, settings: Settings) -> list[CheckResult]:
    context = gx.get_context(
        project_config=DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            analytics_enabled=False,
            progress_bars=ProgressBarsConfig(globally=False),
        ),
        mode="ephemeral",
    )
    source = context.data_sources.add_pandas("run")
    measures = {
        check.name: float(check.measure(profile)) for check in CHECKS if callable(check.measure)
    }
    frames = {
        "profile": pd.DataFrame([measures]),
        "features": profile.current_features.drop(columns="prediction_time").astype(float),
    }
    results = {}
    for name, frame in frames.items():
        checks = {_column(check): check for check in CHECKS if _column(check) in frame}
        suite = gx.ExpectationSuite(
            name,
            expectations=[
                gx.expectations.ExpectColumnValuesToBeBetween(
                    column=column,
                    min_value=check.lowest,
                    max_value=check.highest(profile, settings),
                    description=check.description,
                )
                for column, check in checks.items()
            ],
        )
        batches = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
        for result in batches.get_batch({"dataframe": frame}).validate(suite).results:
            assert result.expectation_config
            check = checks[result.expectation_config.kwargs["column"]]
            results[check.name] = CheckResult(
                check.name,
                check.subject,
                check.severity,
                bool(result.success),
                measures.get(check.name, result.result.get("unexpected_count")),
                check.description if result.success else check.failure(profile),
            )
    return [results[check.name] for check in CHECKS]


def _column(check: Check) -> str:
    return check.name if callable(check.measure) else check.measure
