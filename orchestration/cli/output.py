"""What the commands share: the chosen site, and progress messages."""

import time
from collections.abc import Callable
from pathlib import Path

import click

from orchestration.core.site import Site
from orchestration.core.text import plain
from orchestration.ingest.sources import source_of


def current_site() -> Site:
    folder: Path = click.get_current_context().obj
    site = Site.open(folder)
    source_of(site)
    return site


def progress() -> Callable[[str], None]:
    """Reports to standard error, with the time since the start."""
    started = time.monotonic()
    return lambda text: click.echo(f"[{time.monotonic() - started:4.0f} s] {plain(text)}", err=True)
