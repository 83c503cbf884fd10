"""Fits, recalibrations and validations as Dagster jobs, with the commands' options as config."""

import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import ValidationError

from orchestration.core.errors import TransientError, WardcastError
from orchestration.core.site import Site
from orchestration.defs.names import QUEUE_TAG, Namespace
from orchestration.steps.running import unfinished_run
from scoring.documents import explain
from scoring.fitting.options import FitOptions, RecalibrationOptions, Scope
from scoring.registry import RISK_MODELS

_POLL_SECONDS = 2


def study_jobs(folder: Path, names: Namespace) -> list[dg.JobDefinition]:
    def job(
        kind: str, description: str, subject: str, field: dg.Field, options: type[Scope]
    ) -> dg.JobDefinition:
        # Pydantic checks the values, as it does for the command line.
        optional = {
            option: dg.Field(dg.Any, is_required=False, description=details.description)
            for option, details in options.model_fields.items()
        }

        @dg.op(name=names.name(f"{kind}_model"), config_schema={subject: field, **optional})
        def study(context: dg.OpExecutionContext) -> None:
            from orchestration.admin.fitting import studies

            config, site = dict(context.op_config), Site.open(folder)
            run: Callable[..., Any] = getattr(studies, kind)
            try:
                target, chosen = config.pop(subject), options.model_validate(config)
                _wait_for_daily_run(context, site, names)
                results = run(site, target, chosen, context.log.info)
                _announce(context, names, results if kind == "fit" else [results])
            except ValidationError as error:
                raise dg.Failure(f"Wrong option: {explain(error)}.") from None
            except TransientError as error:
                schedule = site.settings.schedule
                raise dg.RetryRequested(schedule.retries, schedule.retry_wait_seconds) from error
            except WardcastError as error:
                raise dg.Failure(str(error)) from None

        return dg.GraphDefinition(names.name(kind), node_defs=[study]).to_job(
            description=description,
            tags={QUEUE_TAG: names.name("studies")},
            executor_def=dg.in_process_executor,
        )

    model = dg.Field(str, description=f"One of {', '.join(RISK_MODELS)}.")
    any_model = dg.Field(str, default_value="all", description="A model's name, or all.")
    release = dg.Field(str, description="A release's id.")
    return [
        job("fit", "Fit candidate releases.", "model", any_model, FitOptions),
        job("recalibrate", "Update a release.", "model", model, RecalibrationOptions),
        job("validate", "Test a release on this site.", "release", release, Scope),
    ]


def _wait_for_daily_run(context: dg.OpExecutionContext, site: Site, names: Namespace) -> None:
    """A run in progress is changing the marts, whether Dagster or a command started it."""

    def is_running() -> bool:
        run = unfinished_run(site)
        return bool(run and run.is_alive) or names.has_unfinished_run(context.instance)

    if is_running():
        context.log.info("Waiting for the daily run to end")
    while is_running():
        time.sleep(_POLL_SECONDS)


def _announce(context: dg.OpExecutionContext, names: Namespace, results: Iterable[Any]) -> None:
    """Put each report in Dagster's UI, which can neither open nor serve the file."""
    from markdownify import markdownify

    failures = []
    for result in results:
        findings = result.findings
        page = result.report.read_text(encoding="utf-8").partition("<body>")[2]
        # Charts would come out as the loose words of their labels.
        text = markdownify(re.sub(r"<(figure|nav)\b.*?</\1>", "", page, flags=re.DOTALL))
        metadata: dict[str, Any] = {
            "report": dg.MetadataValue.md(text),
            "report_with_charts": dg.MetadataValue.path(result.report),
            "meets_limits": not findings.refusals,
        }
        key = names.key("releases", findings.model)
        if findings.release:
            metadata["release_id"] = findings.release.release_id
            context.log_event(dg.AssetMaterialization(key, metadata=metadata))
        else:
            context.log_event(dg.AssetObservation(key, metadata=metadata))
            failures.append(f"{findings.model}: {findings.failure} See {result.report}.")
    if failures:
        raise WardcastError(" ".join(failures))
