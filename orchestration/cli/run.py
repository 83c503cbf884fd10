"""`wardcast run`"""

import click

from orchestration.admin.alerts.health import safe_cause
from orchestration.admin.alerts.record import Failure
from orchestration.cli.alerts import watched_site
from orchestration.cli.status import describe_publication
from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.core.text import plain, progress
from orchestration.core.times import now
from orchestration.ledger.reading import reading
from orchestration.steps.running import unfinished_run


@click.command("run")
@click.option(
    "--as-of",
    metavar="TIME|latest",
    help="See nothing later than this local time. Default: the newest event, which must be recent.",
)
@click.option("--full-refresh", is_flag=True, help="Rebuild every patient. History is kept.")
def command(as_of: str | None, full_refresh: bool) -> None:
    """Load what is new, then build, check, score, forecast and publish."""
    from orchestration.admin.alerts.watching import watch

    site, started_at = watched_site(), now()
    if (unfinished := unfinished_run(site)) and not unfinished.is_alive:
        watch(site.folder)
    failure = None
    try:
        run_and_summarise(site, as_of, full_refresh)
    except Exception as error:
        # A wrong as-of time is a slip in the command, which whoever typed it is told of.
        is_slip = as_of not in (None, "latest") and isinstance(error, ConfigurationError)
        # A run that was refused because another is under way leaves nothing undone.
        if not (is_slip or ((other := unfinished_run(site)) and other.is_alive)):
            failure = Failure(started_at=started_at, ended_at=now(), message=safe_cause(error))
        raise
    finally:
        watch(site.folder, failure)


def run_and_summarise(site: Site, as_of: str | None, full_refresh: bool = False) -> None:
    say = progress()
    say("Starting")
    from orchestration.defs.execution import execute

    outcome = execute(site, say, as_of, full_refresh)
    # A file that was not read may be why the run was blocked.
    for note in outcome.notes:
        click.echo(plain(note))
    if outcome.error:
        raise outcome.error
    say("Published")
    with reading(site) as reader:
        (run,) = reader.rows(
            "select * from {reporting}.runs where run_id = :run", run=outcome.run_id
        )
        click.echo(
            "Read {rows_read:,} rows from {files_loaded:,} new files, and stored {rows_stored:,}. "
            "Scored {admissions_scored:,} admissions, adding {revisions_added:,} revisions.".format(
                **run
            )
        )
        click.echo(describe_publication(site, reader))
