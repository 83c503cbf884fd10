"""`wardcast dictionary`"""

import click

from orchestration.cli.output import current_site
from orchestration.ledger.reading import reading
from orchestration.pages.reports.dictionary import data_dictionary


@click.command("dictionary")
def command() -> None:
    """Describe every reporting view and column, as Markdown."""
    with reading(current_site()) as reader:
        click.echo(data_dictionary(reader))
