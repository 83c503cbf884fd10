"""`wardcast serve`"""

import click

from orchestration.cli.alerts import watched_site
from orchestration.cli.output import current_site


@click.command("serve")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The UI has no sign-in, so change this only inside a container.",
)
@click.option(
    "--only",
    type=click.Choice(["daemon", "webserver"]),
    help="Start just the schedule and alerts, or just the UI.",
)
def command(port: int, host: str, only: str | None) -> None:
    """Run the daily schedule, the extract sensor and alerts, with Dagster's UI on loopback."""
    from orchestration.admin.alerts.sending import destinations
    from orchestration.defs.daemon import serve

    site = current_site() if only == "webserver" else watched_site()
    if only != "webserver":
        schedule = site.settings.schedule
        how_often = f"every {step} minutes from" if (step := schedule.every_minutes) else "daily at"
        times = ", ".join(f"{each:%H:%M}" for each in schedule.at)
        click.echo(
            f"The job runs {how_often} {times} {site.settings.timezone}, "
            "and when an extract arrives."
        )
        click.echo(f"Alerts go to: {', '.join(destinations(site)) or 'nobody'}.")
    if only != "daemon":
        click.echo(f"Dagster: http://{host}:{port}. Stop with Ctrl-C.")
    serve(site, None if only == "daemon" else (host, port), with_daemon=only != "webserver")
