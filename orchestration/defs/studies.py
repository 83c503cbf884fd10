"""Fits, recalibrations and validations as Dagster jobs, with the commands' options as config."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import ValidationError

from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.defs.instance import QUEUE_TAG
from scoring.documents import explain
from scoring.fitting.options import FitOptions, RecalibrationOptions, Scope


def study_jobs(folder: Path) -> list[dg.JobDefinition]:
    model = dg.Field(str, description="dynamic_48h, carm_n, carm_nb or day_4.")
    any_model = dg.Field(str, default_value="all", description="A model's name, or all.")
    release = dg.Field(str, description="A release's id.")
    return [
        _job(folder, "fit", "Fit candidate releases.", "model", any_model, FitOptions),
        _job(folder, "recalibrate", "Update a release.", "model", model, RecalibrationOptions),
        _job(folder, "validate", "Test a release on this site.", "release", release, Scope),
    ]


def _job(
    folder: Path, name: str, description: str, subject: str, field: dg.Field, options: type[Scope]
) -> dg.JobDefinition:
    # Pydantic checks the values, as it does for the command line.
    optional = {
        option: dg.Field(dg.Any, is_required=False, description=details.description)
        for option, details in options.model_fields.items()
    }

    @dg.op(name=f"{name}_model", config_schema={subject: field, **optional})
    def study(context: dg.OpExecutionContext) -> None:
        from orchestration.admin.fitting import studies

        config = dict(context.op_config)
        run: Callable[..., Any] = getattr(studies, name)
        try:
            target, chosen = config.pop(subject), options.model_validate(config)
            results = run(Site.open(folder), target, chosen, context.log.info)
            _announce(context, results if name == "fit" else [results])
        except ValidationError as error:
            raise dg.Failure(f"Wrong option: {explain(error)}.") from None
        except WardcastError as error:
            raise dg.Failure(str(error)) from None

    @dg.job(name=name, description=description, tags={QUEUE_TAG: "studies"})
    def job() -> None:
        study()

    return job


def _announce(context: dg.OpExecutionContext, results: Iterable[Any]) -> None:
    failures = []
    for result in results:
        findings = result.findings
        if findings.release is None:
            failures.append(f"{findings.model}: {findings.failure} See {result.report}.")
            continue
        metadata = {
            "release_id": findings.release.release_id,
            "meets_limits": not findings.refusals,
            "report": dg.MetadataValue.path(result.report),
        }
        context.log_event(dg.AssetMaterialization(["releases", findings.model], metadata=metadata))
    if failures:
        raise WardcastError(" ".join(failures))
