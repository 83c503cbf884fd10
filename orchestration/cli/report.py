"""`wardcast report`"""

from pathlib import Path

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError


@click.command("report")
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="Default: reports/morning.html in the site's folder.",
)
def command(out: Path | None) -> None:
    """Write the morning report, as one HTML file, and print its path."""
    from orchestration.pages.reports.morning import write_morning_report
    from orchestration.steps.access import upgrade_if_older

    # A slip must not replace the warehouse or the settings.
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise ConfigurationError("The report is a web page. Give --out a name that ends in .html.")
    site = current_site()
    upgrade_if_older(site)
    click.echo(write_morning_report(site, out))
