"""What the commands share: the chosen site, and progress messages."""

from pathlib import Path

import click

from orchestration.core.site import Site
from orchestration.ingest.sources import source_of


def current_site() -> Site:
    folder: Path = click.get_current_context().obj
    site = Site.open(folder)
    source_of(site)
    return site
