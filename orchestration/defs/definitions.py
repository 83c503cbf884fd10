"""A site's Dagster definitions, for the command line, `serve` and other deployments alike."""

import os
import pkgutil
from collections.abc import Callable, Iterable
from pathlib import Path

import dagster as dg

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.defs.assets import Namespace, daily_assets
from orchestration.defs.daemon import SITE_VARIABLE
from orchestration.defs.instance import QUEUE_TAG
from orchestration.defs.resource import site_resource
from orchestration.defs.studies import study_jobs
from orchestration.defs.triggers import JOB_NAME, schedules, sensors


def site_definitions(
    folder: Path | str,
    *,
    prefix: str = "",
    upstream: Iterable[dg.AssetKey] = (),
    say: Callable[[str], None] | None = None,
) -> dg.Definitions:
    site, names = Site.open(Path(folder)), Namespace(prefix)
    assets = daily_assets(site, names, list(upstream))
    job = dg.define_asset_job(
        names.name(JOB_NAME),
        selection=assets,
        description="Load, build, check, score, forecast and publish.",
        tags={QUEUE_TAG: names.name("daily")},
        executor_def=_executor(site),
    )
    return dg.Definitions(
        assets=assets,
        jobs=[job, *study_jobs(site.folder)],
        schedules=schedules(site),
        sensors=sensors(site),
        resources={names.resource: site_resource(site.folder, say)},
    )


def _executor(site: Site) -> dg.ExecutorDefinition:
    """One process is quickest, unless there are several scoring workers to run at once."""
    settings = site.settings.warehouse
    if settings.scoring_workers == 1:
        return dg.in_process_executor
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


@dg.definitions
def served() -> dg.Definitions:
    """What `wardcast serve` loads."""
    # Dagster's own commands can load this, and they keep the umask that they were given.
    os.umask(0o077)
    return site_definitions(os.environ[SITE_VARIABLE])
