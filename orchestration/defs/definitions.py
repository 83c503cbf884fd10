"""A site's Dagster definitions, for the command line, `serve` and other deployments alike."""

import os
import pkgutil
from collections.abc import Callable, Iterable
from pathlib import Path

import dagster as dg

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.defs.alerts import cancellation_sensor, failure_sensor, health_sensor
from orchestration.defs.assets import analyses, checks, models, raw, reporting, scores
from orchestration.defs.daemon import SITE_VARIABLE
from orchestration.defs.names import QUEUE_TAG, Namespace
from orchestration.defs.resource import site_resource
from orchestration.defs.studies import study_jobs
from orchestration.defs.triggers import daily_schedule, extract_sensor, upstream_sensor


def site_definitions(
    folder: Path | str,
    *,
    prefix: str = "",
    upstream: Iterable[dg.AssetKey] = (),
    watches_health: bool = True,
    say: Callable[[str], None] | None = None,
) -> dg.Definitions:
    """Make a site's definitions, to load as a code location or to merge with others.

    Args:
        folder: The site's folder.
        prefix: Goes before every asset key and name.
        upstream: The assets that make the extract. The job then runs once they have all been
            materialised, and not by the clock or when files arrive.
        watches_health: Whether a sensor raises alerts, such as for a missed deadline.
        say: Takes progress messages, in place of Dagster's log.
    """
    site, names, awaited = Site.open(Path(folder)), Namespace(prefix), list(upstream)
    later = (models, checks, scores, analyses, reporting)
    assets = [raw.assets(site, names, awaited), *(each.assets(site, names) for each in later)]
    job = dg.define_asset_job(
        names.job,
        selection=assets,
        description="Load, build, check, score, forecast and publish.",
        tags={QUEUE_TAG: names.job},
        executor_def=_executor(site),
    )
    sensors = [
        upstream_sensor(awaited, names) if awaited else extract_sensor(site, names),
        failure_sensor(site.folder, names),
        cancellation_sensor(site.folder, names),
        *([health_sensor(site.folder, names)] if watches_health else []),
    ]
    return dg.Definitions(
        assets=assets,
        jobs=[job, *study_jobs(site.folder, names)],
        schedules=[] if awaited else [daily_schedule(site, names)],
        sensors=sensors,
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
    site = Site.open(Path(os.environ[SITE_VARIABLE]))
    # `serve` watches the site itself, so that alerts go out even when Dagster is down.
    definitions = site_definitions(site.folder, watches_health=False)
    # For assets that are materialised outside the job.
    return dg.Definitions.merge(definitions, dg.Definitions(executor=_executor(site)))
