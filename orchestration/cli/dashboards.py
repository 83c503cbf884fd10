"""`wardcast dashboards`"""

import signal
from contextlib import suppress
from pathlib import Path

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import WardcastError
from orchestration.core.text import progress


@click.command("dashboards")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8088,
    show_default=True,
    help="0 takes any free port.",
)
@click.option(
    "--database-url",
    envvar="WARDCAST_DASHBOARDS_URL",
    show_envvar=True,
    metavar="URL",
    help="A PostgreSQL or Trino account for the dashboards, with its password in "
    "WARDCAST_DASHBOARDS_PASSWORD. Default: the job's.",
)
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.zip",
    help="Only write the dashboards to a file, for another Superset to import.",
)
def command(port: int, database_url: str | None, export: Path | None) -> None:
    """Install Apache Superset, and serve the dashboards on loopback."""
    from orchestration.pages.dashboards.bundle import write_bundle
    from orchestration.pages.dashboards.database import database_of
    from orchestration.pages.dashboards.definitions import read_dashboards
    from orchestration.pages.dashboards.server import ACCOUNT, serving
    from orchestration.steps.access import upgrade_if_older

    site = current_site()
    upgrade_if_older(site)
    database = database_of(site, database_url)
    if export:
        write_bundle(export, site, database)
        click.echo(f"Wrote {export}. In Superset, choose Dashboards, then Import dashboards.")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(site, database, port, progress()) as server:
        for dashboard in read_dashboards():
            click.echo(f"{dashboard.title:18} {server.url}/superset/dashboard/{dashboard.slug}/")
        click.echo(
            f"Sign in as {ACCOUNT}, with the password in {server.password_file}. Stop with Ctrl-C."
        )
        server.process.wait()
        raise WardcastError(f"Superset stopped by itself. Its messages are in {server.log}.")
