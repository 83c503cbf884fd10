"""`wardcast inspect`"""

import click

from orchestration.cli.output import current_site
from orchestration.core.text import progress


@click.command("inspect")
def command() -> None:
    """Profile the input and draft codes.csv, without touching the warehouse."""
    from orchestration.admin.inspection.report import report

    for section in report(current_site(), progress()):
        click.echo(f"\n{section}")
