"""Validating the feature rows that a run built, with Great Expectations on pandas frames.

Its results, errors and log can all quote a patient's value, so only counts leave this module.
"""

import logging
import math
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationValidationResult
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.datasource.fluent.interfaces import Batch
from great_expectations.expectations.expectation import (
    ColumnMapExpectation,
    ColumnPairMapExpectation,
    Expectation,
    MulticolumnMapExpectation,
)
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from orchestration.core.failures import DEBUG_VARIABLE
from orchestration.steps.quality.profile import RunProfile
from orchestration.steps.quality.results import CheckResult
from orchestration.steps.quality.suites import (
    OWN_EXPECTATIONS,
    OWN_FILE,
    SuiteError,
    read_suite,
    suite_files,
)
from scoring.feeds.checks import Category

BATCH_ADMISSIONS = 10_000
_COUNTS_ONLY = {"result_format": "BASIC", "partial_unexpected_count": 0}
_POSITION = "wardcast_position"
# None means that the expectation raised an error.
_Outcome = ExpectationValidationResult | None
_OF_ROWS = (ColumnMapExpectation, ColumnPairMapExpectation, MulticolumnMapExpectation)
_CATEGORIES: dict[str, Category] = {
    "null": "completeness",
    "between": "plausibility",
    "greater": "plausibility",
}


@dataclass
class _Rule:
    """One expectation of a suite, with its outcome on each batch."""

    file: Path
    """Relative to the site's folder."""
    number: int
    expectation: Expectation
    outcomes: list[_Outcome] = field(default_factory=list)

    @property
    def mostly(self) -> float:
        return getattr(self.expectation, "mostly", 1)


def validate_features(run: RunProfile) -> list[CheckResult]:
    """Return one result for each expectation, and one for each suite that cannot be used."""
    context = gx.get_context(
        project_config=DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            analytics_enabled=False,
            progress_bars=ProgressBarsConfig(globally=False),
        ),
        mode="ephemeral",
    )
    asset = context.data_sources.add_pandas("run").add_dataframe_asset("features")
    frames = asset.add_batch_definition_whole_dataframe("features")
    results = []
    for mart in OWN_EXPECTATIONS:
        columns = run.warehouse.read(f"select * from {{marts}}.{mart} limit 0").column_names
        rules = []
        for path in suite_files(run.site, mart, columns):
            file = path.relative_to(run.site.folder)
            try:
                rules += _rules(file, read_suite(path, mart), columns)
            except SuiteError as error:
                failure = f"The suite {file} cannot be used: {error}."
                name = _name(file, "suite_usable")
                results.append(
                    CheckResult("great_expectations", name, mart, "block", False, None, failure)
                )
        for frame in _built_rows(run, mart):
            with _silenced():
                _validate(frames.get_batch({"dataframe": frame}), rules)
        results += [_result(rule, mart) for rule in rules]
    return results


def _built_rows(run: RunProfile, mart: str) -> Iterator[pd.DataFrame]:
    """Yield the rows built since the last publication, in equal batches of whole admissions."""
    built = f"{{staging}}.builds where run_id > {run.published_run_id} and admission_id != ''"
    batches = math.ceil(run.warehouse.value(f"select count(*) from {built}") / BATCH_ADMISSIONS)
    for number in range(1, batches + 1):
        rows = run.warehouse.read(
            f"select * from {{marts}}.{mart} where admission_id in (select admission_id from ("
            f" select admission_id, ntile({batches}) over (order by admission_id) as batch"
            f" from {built}) as batches where batch = {number})"
        )
        if len(rows):
            yield rows.to_pandas()


def _rules(file: Path, suite: dict[str, Any], columns: Sequence[str]) -> list[_Rule]:
    # ExpectationSuite would log an expectation that it cannot build, and go on without it.
    rules = []
    for number, document in enumerate(suite["expectations"], 1):
        try:
            configuration = ExpectationConfiguration(**document | {"id": None})
            configuration.process_suite_parameters(suite.get("suite_parameters") or {})
            expectation = configuration.to_domain_obj()
        except Exception as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise SuiteError(f"expectation {number} is wrong: {cause}") from None
        if unknown := [name for name in _columns_of(expectation) if name not in columns]:
            raise SuiteError(f"expectation {number} names {unknown[0]}, which is no column")
        rules.append(_Rule(file, number, expectation))
    return rules


def _columns_of(expectation: Expectation) -> list[str]:
    single = (getattr(expectation, key, None) for key in ("column", "column_A", "column_B"))
    return [*filter(None, single), *getattr(expectation, "column_list", ())]


@contextmanager
def _silenced() -> Iterator[None]:
    logger = logging.getLogger("great_expectations")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _validate(batch: Batch, rules: list[_Rule]) -> None:
    """Add each rule's outcome on one batch. Counting is slower, so is done only where needed."""
    outcomes = _evaluate(batch, [rule.expectation for rule in rules], "BOOLEAN_ONLY")
    for rule, outcome in zip(rules, outcomes, strict=True):
        if outcome is not None and (not outcome.success or rule.mostly < 1):
            (outcome,) = _evaluate(batch, [rule.expectation], _COUNTS_ONLY)
        rule.outcomes.append(outcome)


def _evaluate(batch: Batch, expectations: list[Expectation], result_format: Any) -> list[_Outcome]:
    # Results come back in another order, so each expectation carries its position.
    marked = [
        each.copy(update={"meta": {_POSITION: position}, "result_format": result_format})
        for position, each in enumerate(expectations)
    ]
    try:
        results = batch.validate(gx.ExpectationSuite("all", marked), result_format=result_format)
    except Exception as error:
        # Some errors stop a whole suite. Trying each expectation alone shows which is at fault.
        if len(expectations) > 1:
            return [_evaluate(batch, [each], result_format)[0] for each in expectations]
        _debug(error)
        return [None]
    outcomes = {}
    for result in results.results:
        # This is a flag with its message or, if a metric raised, one such entry for each metric.
        if result.exception_info.get("raised_exception", bool(result.exception_info)):
            _debug(result.exception_info)
        elif result.expectation_config:
            outcomes[result.expectation_config.meta[_POSITION]] = result
    return [outcomes.get(position) for position in range(len(expectations))]


def _debug(error: object) -> None:
    if os.environ.get(DEBUG_VARIABLE):
        print(error, file=sys.stderr)


def _name(file: Path, name: object) -> str:
    """A site's checks are named after their file, so none can take the name of wardcast's own."""
    return str(name) if file.name == OWN_FILE else f"{file.stem}.{name}"


def _result(rule: _Rule, mart: str) -> CheckResult:
    expectation, kind = rule.expectation, rule.expectation.expectation_type
    outcomes = [each for each in rule.outcomes if each is not None]
    failed_batches = sum(not each.success for each in outcomes)
    observed: float | None
    if not isinstance(expectation, _OF_ROWS):
        # It judges a whole column, whose maximum, say, is a patient's own value.
        observed, unit, highest = failed_batches, "failed batches", 0.0
    elif rule.mostly < 1:
        observed = max((each.result.get("unexpected_percent") or 0 for each in outcomes), default=0)
        unit, highest = "% of rows", round(100 * (1 - rule.mostly), 10)
    else:
        observed = sum(each.result.get("unexpected_count", 0) for each in outcomes)
        unit, highest = "rows", 0

    message = expectation.description or f"{kind}({', '.join(_columns_of(expectation))})"
    place = f"expectation {rule.number} of {rule.file}"
    if has_raised := len(outcomes) < len(rule.outcomes):
        observed = None
        message = (
            f"Great Expectations could not evaluate {place}. Check that it suits the column's "
            f"type, and any row_condition. Set {DEBUG_VARIABLE}=1 to see the whole error, which "
            "may hold patient data."
        )
    elif failed_batches:
        message = f"{mart} fails {place} ({unit}: {observed:,.6g}): {message}"
        if rule.file.name == OWN_FILE:
            message += " Run again with --full-refresh, and report it if that does not clear it."
    return CheckResult(
        "great_expectations",
        _name(rule.file, (expectation.meta or {}).get("name") or f"{kind}_{rule.number}"),
        mart,
        "block" if expectation.severity == "critical" else "warn",
        not (has_raised or failed_batches),
        observed,
        message,
        next((each for word, each in _CATEGORIES.items() if word in kind), "conformance"),
        unit,
        highest=highest,
    )
