"""What the commands share: the chosen site."""

import click

from orchestration.core.site import Site
from orchestration.ingest.sources import source_of


def current_site() -> Site:
    site = Site.open(click.get_current_context().obj)
    source_of(site)
    return site
