"""`wardcast alerts`"""

import sys

import click

from orchestration.admin.alerts.health import read_health
from orchestration.admin.alerts.record import Alert, editing_record
from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.core.site import Site
from orchestration.core.text import plain
from orchestration.core.times import now
from orchestration.ledger.reading import reading


def watched_site() -> Site:
    """Open the site for a command that runs unattended, alerting if its settings are wrong."""
    from orchestration.admin.alerts.watching import watch

    try:
        return current_site()
    except (ConfigurationError, OSError):
        watch(click.get_current_context().obj)
        raise


@click.group("alerts")
def command() -> None:
    """Send alerts by e-mail or webhook."""


@command.command("check")
def check() -> None:
    """Alert on a killed run or a missed deadline, and send any alert that is waiting.

    This is for cron: `wardcast serve` does it every minute.
    """
    from orchestration.admin.alerts.watching import watch

    site = watched_site()
    _required_destinations(site)
    sys.exit(0 if watch(site.folder) else 1)


@command.command("acknowledge")
@click.argument("problem", type=click.Choice(["withheld", "suspended"]))
def acknowledge(problem: str) -> None:
    """Stop a problem's present causes from failing `status --check`. A new cause still does.

    This is for what cannot be mended, such as a feed that the site does not have. It puts no
    score back.
    """
    site = current_site()
    with reading(site) as reader, editing_record(site.folder) as record:
        health = read_health(site, reader, record)
        if problem not in health.problems:
            raise WardcastError(f"Nothing is {problem} that has not been acknowledged already.")
        record.acknowledged.setdefault(problem, set()).update(health.causes[problem])
        # It has not cleared, so no recovery is due.
        record.alerted_causes.pop(problem, None)
    for line in health.conditions[problem].details:
        click.echo(f"Acknowledged: {plain(line)}")


@command.command("test")
def test() -> None:
    """Send a test alert to every destination."""
    from orchestration.admin.alerts.sending import SendingError, send
    from orchestration.admin.alerts.watching import keep_settings

    site, status = current_site(), 0
    with editing_record(site.folder) as record:
        keep_settings(site, record)
    for destination in _required_destinations(site):
        try:
            send(site, Alert(reasons=["test"], raised_at=now()), destination)
            click.echo(f"Sent to {destination}.")
        except SendingError as error:
            click.echo(f"Error: nothing was sent to {destination}: {error}.", err=True)
            status = 1
    sys.exit(status)


def _required_destinations(site: Site) -> list[str]:
    from orchestration.admin.alerts.sending import destinations

    if found := destinations(site):
        return found
    raise ConfigurationError(
        "Alerts have nowhere to go. Set alerts.email_to or alerts.webhook in wardcast.toml."
    )
