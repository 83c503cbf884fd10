"""Running the daily job at once, for someone who is waiting for the answer."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import dagster as dg

from orchestration.core import errors
from orchestration.core.site import Site
from orchestration.core.text import progress
from orchestration.defs.assets.raw import RunRequest
from orchestration.defs.definitions import site_definitions
from orchestration.defs.names import JOB_NAME
from orchestration.defs.resource import RETRIES_TAG, error_of
from orchestration.steps.publish import record_stop
from orchestration.steps.state import Say


@dataclass(frozen=True)
class Outcome:
    run_id: int | None
    notes: list[str]
    """On the files that were not read."""
    error: errors.WardcastError | None


def execute(site: Site, say: Say, as_of: str | None = None, full_refresh: bool = False) -> Outcome:
    config = dg.RunConfig(
        ops={"load": RunRequest(as_of=as_of, full_refresh=full_refresh)},
        loggers={"console": {"config": {"log_level": "CRITICAL"}}},
    )
    # A transient fault is reported at once, and not retried.
    tags = {RETRIES_TAG: "0"}
    if site.settings.warehouse.scoring_workers == 1:
        job = site_definitions(site.folder, say=say).resolve_job_def(JOB_NAME)
        return _outcome(site, job.execute_in_process(config, tags=tags, raise_on_error=False))
    rebuilt = dg.build_reconstructable_job(
        __name__,
        job_that_prints.__name__,
        reconstructable_kwargs={"folder": str(site.folder), "started_at": time.time()},
        reconstructor_working_directory=str(site.folder),
    )
    with (
        _instance(site) as instance,
        dg.execute_job(rebuilt, instance, config.to_config_dict(), tags) as result,
    ):
        return _outcome(site, result)


def job_that_prints(folder: str, started_at: float) -> dg.JobDefinition:
    """The job as each of the executor's processes makes it again."""
    return site_definitions(folder, say=progress(started_at)).resolve_job_def(JOB_NAME)


@contextmanager
def _instance(site: Site) -> Iterator[dg.DagsterInstance]:
    """Processes report through an instance: the deployment's, or else one for this run alone."""
    if os.environ.get("DAGSTER_HOME"):
        with dg.DagsterInstance.get() as instance:
            yield instance
        return
    site.state_folder.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=site.state_folder) as home,
        dg.DagsterInstance.local_temp(home, {"telemetry": {"enabled": False}}) as instance,
    ):
        yield instance


def _outcome(site: Site, result: dg.ExecuteInProcessResult | dg.JobExecutionResult) -> Outcome:
    loaded = [
        event.materialization.metadata
        for event in result.get_asset_materialization_events()
        if event.asset_key == dg.AssetKey(["raw", "files"])
    ]
    values: dict[str, Any] = {name: value.value for each in loaded for name, value in each.items()}
    error = None if result.success else _error(result)
    if error:
        record_stop(site, result.run_id, error)
    return Outcome(values.get("run_id"), values.get("notes", "").splitlines(), error)


def _error(result: dg.ExecuteInProcessResult | dg.JobExecutionResult) -> errors.WardcastError:
    for event in result.get_step_failure_events():
        if error := error_of(event):
            return error
        cause = event.step_failure_data.error
        if cause and cause.cls_name == "ChildProcessCrashException":
            return errors.TransientError(
                "A worker was lost, and the last publication stands. Run again."
            )
        if cause and cause.cls_name not in (
            "KeyboardInterrupt",
            "DagsterExecutionInterruptedError",
        ):
            raise RuntimeError(cause.to_string())
    return errors.StoppedError()
