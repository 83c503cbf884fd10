"""Judging a run with Great Expectations, on one small frame, so the same on every engine."""

from dataclasses import dataclass

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from orchestration.core.settings import Settings
from orchestration.steps.quality.checks import CHECKS
from orchestration.steps.quality.measures import Check, Measure
from orchestration.steps.quality.profile import Profile
from orchestration.steps.quality.results import CheckResult


@dataclass(frozen=True)
class Verdict:
    results: list[CheckResult]
    """One for each check that passed, and one for each failure of the others."""
    validation: ExpectationSuiteValidationResult


def judge(profile: Profile, settings: Settings) -> Verdict:
    context = gx.get_context(
        project_config=DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            analytics_enabled=False,
            progress_bars=ProgressBarsConfig(globally=False),
        ),
        mode="ephemeral",
    )
    measures = {check.name: check.measures(profile, settings) for check in CHECKS}
    frame = pd.DataFrame(
        {
            name: pd.Series([each.value for each in found] or [0], dtype=float)
            for name, found in measures.items()
        }
    )
    suite = gx.ExpectationSuite(
        "wardcast",
        expectations=[
            gx.expectations.ExpectColumnValuesToBeBetween(
                column=check.name,
                min_value=check.lowest,
                max_value=check.highest(profile, settings),
                description=check.description,
            )
            for check in CHECKS
        ],
    )
    asset = context.data_sources.add_pandas("run").add_dataframe_asset("profile")
    batch = asset.add_batch_definition_whole_dataframe("profile").get_batch({"dataframe": frame})
    validation = batch.validate(suite, result_format="COMPLETE")
    failing = {
        result.expectation_config.kwargs["column"]: result.result["unexpected_index_list"]
        for result in validation.results
        if result.expectation_config
    }
    results = [
        result
        for check in CHECKS
        for result in _results(check, measures[check.name], failing[check.name])
    ]
    return Verdict(results, validation)


def _results(check: Check, measures: list[Measure], failing: list[int]) -> list[CheckResult]:
    return [
        CheckResult(
            check.name,
            measure.subject or check.subject,
            measure.severity or check.severity,
            False,
            float(measure.value),
            measure.failure,
            check.category,
            measure.since,
            measure.finding,
        )
        for measure in (measures[row] for row in failing)
    ] or [
        CheckResult(
            check.name,
            check.subject,
            check.severity,
            True,
            float(max((measure.value for measure in measures), default=0)),
            check.description,
            check.category,
        )
    ]
