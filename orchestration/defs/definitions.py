"""A site's Dagster definitions, for the command line and for the daemon alike."""

import os
from collections.abc import Iterator
from pathlib import Path

import dagster as dg
from dagster._core.events import RunFailureReason

from orchestration.admin.retention import prune
from orchestration.core.errors import StoppedError
from orchestration.core.site import Site
from orchestration.defs.assets import RETRIES_TAG, RUN_RESOURCE, RunRequest, daily_assets
from orchestration.defs.daemon import QUEUE_TAG, SITE_VARIABLE
from orchestration.defs.run import Run
from orchestration.defs.studies import study_jobs
from orchestration.defs.triggers import JOB_NAME, schedules, sensors


def site_definitions(site: Site, run: Run | None = None) -> dg.Definitions:
    """`run` lets the caller watch one run. Otherwise each reads the site's settings afresh."""

    @dg.resource
    def daily_run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.log
        this_run = run or Run(Site.open(site.folder), context.log.info)
        try:
            yield this_run
        finally:
            this_run.close()
            try:
                prune(this_run.site, context.instance)
            except OSError as error:
                this_run.say(f"Warning: old logs and reports were not deleted: {error.strerror}.")

    return dg.Definitions(
        assets=daily_assets(site),
        jobs=[
            dg.define_asset_job(
                JOB_NAME,
                description="Load, build, check, score, forecast and publish.",
                tags={QUEUE_TAG: "daily"},
            ),
            *study_jobs(site.folder),
        ],
        schedules=schedules(site),
        sensors=sensors(site),
        resources={RUN_RESOURCE: daily_run},
        # The steps share the site's lock, and a DuckDB file has one writer.
        executor=dg.in_process_executor,
    )


@dg.definitions
def served() -> dg.Definitions:
    """What `wardcast serve` loads."""
    # Dagster's own commands can load this, and they keep the umask that they were given.
    os.umask(0o077)
    return site_definitions(Site.open(Path(os.environ[SITE_VARIABLE])))


def execute(run: Run, as_of: str | None = None, full_refresh: bool = False) -> None:
    """Run the job in this process, and raise whatever stopped it."""
    job = site_definitions(run.site, run).resolve_job_def(JOB_NAME)
    result = job.execute_in_process(
        run_config=dg.RunConfig(
            ops={"load": RunRequest(as_of=as_of, full_refresh=full_refresh)},
            loggers={"console": {"config": {"log_level": "CRITICAL"}}},
        ),
        # Someone is waiting for the answer, so a passing fault is reported at once.
        tags={RETRIES_TAG: "0"},
        raise_on_error=False,
    )
    if run.error:
        raise run.error
    if not result.success:
        ending = next(event for event in result.all_events if event.is_run_failure)
        if ending.job_failure_data.failure_reason == RunFailureReason.UNEXPECTED_TERMINATION:
            raise StoppedError
        failure = result.get_step_failure_events()[0].step_failure_data.error
        raise RuntimeError(failure.to_string() if failure else "The job failed.")
