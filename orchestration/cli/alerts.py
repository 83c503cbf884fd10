"""`wardcast alerts`"""

import sys

import click

from orchestration.alerts.record import Alert
from orchestration.cli.output import current_site
from orchestration.errors import ConfigurationError
from orchestration.site import Site
from orchestration.times import now


@click.group("alerts")
def command() -> None:
    """Send alerts by e-mail or webhook."""


@command.command("check")
def check() -> None:
    """Alert on a killed run or a missed deadline, and send any alert that is waiting.

    This is for cron: `wardcast serve` does it every minute.
    """
    from orchestration.alerts.watching import watch

    site = current_site()
    _required_destinations(site)
    sys.exit(0 if watch(site) else 1)


@command.command("test")
def test() -> None:
    """Send a test alert to every destination."""
    from orchestration.alerts.sending import SendingError, send

    site, status = current_site(), 0
    for destination in _required_destinations(site):
        try:
            send(site, Alert(reasons=["test"], raised_at=now()), destination)
            click.echo(f"Sent to {destination}.")
        except SendingError as error:
            click.echo(f"Error: nothing was sent to {destination}: {error}.", err=True)
            status = 1
    sys.exit(status)


def _required_destinations(site: Site) -> list[str]:
    from orchestration.alerts.sending import destinations

    if found := destinations(site):
        return found
    raise ConfigurationError(
        "Alerts have nowhere to go. Set alerts.email_to or alerts.webhook in wardcast.toml."
    )
