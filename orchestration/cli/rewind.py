"""`wardcast rewind`"""

import click

from orchestration.cli.output import current_site
from orchestration.core.times import read_time, shown


@click.command("rewind")
@click.argument("time", required=False)
@click.option("--reason", required=True, help="Why. It is kept, with your name and the time.")
def command(time: str | None, reason: str) -> None:
    """Take a mistaken as-of time back to TIME, or else to the one before it. History is kept."""
    from orchestration.ledger.rewinds import rewind
    from orchestration.steps.access import writing

    site = current_site()
    zone = site.settings.zone
    with writing(site) as warehouse:
        rewound_to = rewind(
            site, warehouse, read_time(time, zone, "The time") if time else None, reason
        )
    click.echo(
        f"The next run can be as of {shown(rewound_to, zone)} or later, and withdraws the scores "
        "that lie after its as-of time. Withdraw any load that caused the mistake, then use "
        "`wardcast run`."
    )
