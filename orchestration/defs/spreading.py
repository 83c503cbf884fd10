"""Scoring a run's shares as the steps of a Dagster job, on the executor that the site names."""

import os
import pkgutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from orchestration.core.errors import ConfigurationError, TransientError, WardcastError
from orchestration.core.failures import explained
from orchestration.core.site import Site
from orchestration.steps.scores.scores import Share, score_share
from orchestration.warehouse import connect


def spread(site: Site, shares: list[Share]) -> None:
    # Each worker builds the job again from these, so they are plain text.
    job = dg.build_reconstructable_job(
        __name__,
        scoring_job.__name__,
        reconstructable_kwargs={
            "folder": str(site.folder),
            "shares": [share.model_dump_json() for share in shares],
        },
        reconstructor_working_directory=str(site.folder),
    )
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    with _instance(site) as instance, dg.execute_job(job, instance, run_config=quiet) as result:
        for event in result.get_step_failure_events():
            failure = event.step_failure_data.user_failure_data
            if failure and failure.description:
                kind = TransientError if failure.metadata["passing"].value else WardcastError
                raise kind(failure.description)
        if not result.success:
            raise TransientError(
                "A scoring worker was lost, and the last publication stands. Run again."
            )


def scoring_job(folder: str, shares: list[str]) -> dg.JobDefinition:
    site = Site.open(Path(folder))
    steps = [_step(site, Share.model_validate_json(share)) for share in shares]

    @dg.job(executor_def=_executor(site))
    def score_in_batches() -> None:
        for step in steps:
            step()

    return score_in_batches


def _step(site: Site, share: Share) -> dg.OpDefinition:
    @dg.op(name=f"share_{share.number + 1}")
    def step(context: dg.OpExecutionContext) -> None:
        try:
            with connect(site, is_only_writer=False) as warehouse:
                score_share(site, warehouse, share, context.log.info)
            return
        except Exception as error:
            safe = explained(error, "score")
        # Raised out here, so that Dagster's record has no link to the error that may quote a row.
        raise dg.Failure(str(safe), {"passing": isinstance(safe, TransientError)})

    return step


def _executor(site: Site) -> dg.ExecutorDefinition:
    settings = site.settings.warehouse
    try:
        executor = pkgutil.resolve_name(settings.scoring_executor)
    except (ImportError, AttributeError):
        executor = None
    if not isinstance(executor, dg.ExecutorDefinition):
        raise ConfigurationError(
            f"warehouse.scoring_executor, {settings.scoring_executor}, is not an installed "
            "Dagster executor. Give it as MODULE:NAME."
        )
    if executor is dg.multiprocess_executor:
        return executor.configured({"max_concurrent": settings.scoring_workers})
    return executor


@contextmanager
def _instance(site: Site) -> Iterator[dg.DagsterInstance]:
    """Workers report through an instance: the daemon's, or else one that lasts for this step."""
    if os.environ.get("DAGSTER_HOME"):
        with dg.DagsterInstance.get() as instance:
            yield instance
        return
    with (
        tempfile.TemporaryDirectory(dir=site.state_folder) as home,
        dg.DagsterInstance.local_temp(home, {"telemetry": {"enabled": False}}) as instance,
    ):
        yield instance
