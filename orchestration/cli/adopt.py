"""`wardcast adopt`"""

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError


@click.command("adopt")
def command() -> None:
    """After a move, make this folder the one that writes to the site's warehouse."""
    from orchestration.ledger.schema import migrate
    from orchestration.steps.access import holding

    site = current_site()
    if site.is_embedded:
        raise ConfigurationError("A DuckDB site's warehouse is in its folder, and moves with it.")
    with holding(site) as warehouse:
        migrate(site, warehouse, adopts=True)
    click.echo(f"{site.folder} now writes to the warehouse. The site's earlier folder is refused.")
