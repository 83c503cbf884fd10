"""`wardcast roles`"""

import click

from orchestration.cli.output import current_site


@click.command("roles")
@click.option("--analysts", metavar="ROLE", help="Default: DATABASE_analysts.")
@click.option("--dashboards", metavar="ROLE", help="Default: DATABASE_dashboards.")
def command(analysts: str | None, dashboards: str | None) -> None:
    """Print the SQL that makes PostgreSQL roles for the job, analysts and dashboards."""
    from orchestration.warehouse.postgres.roles import roles_sql

    click.echo(roles_sql(current_site(), analysts, dashboards))
