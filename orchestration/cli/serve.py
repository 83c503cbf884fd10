"""`wardcast serve`"""

import click

from orchestration.cli.output import current_site


@click.command("serve")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
def command(port: int) -> None:
    """Run the daily schedule and the extract sensor, with Dagster's UI on loopback."""
    from orchestration.job.daemon import serve

    site = current_site()
    click.echo(
        f"The job runs daily at {site.settings.schedule.at:%H:%M} {site.settings.timezone}, and "
        f"when an extract arrives. Dagster: http://127.0.0.1:{port}. Stop with Ctrl-C."
    )
    serve(site, port)
