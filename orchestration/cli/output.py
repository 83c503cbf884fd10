"""Text for a terminal."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from orchestration.site import Site

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def current_site() -> Site:
    folder: Path = click.get_current_context().obj
    return Site.open(folder)


def plain(value: object) -> str:
    """A value as one line, with nothing in it that a terminal would act on."""
    text = "" if value is None else str(value)
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], text)


def table(rows: Iterable[Sequence[Any]], headers: Sequence[str] = ()) -> str:
    from tabulate import tabulate

    cells = [[plain(value) for value in row] for row in rows]
    return tabulate(cells, headers, "simple" if headers else "plain", disable_numparse=True)


def progress() -> Callable[[str], None]:
    """Reports to standard error, with the time since the start."""
    started = time.monotonic()
    return lambda text: click.echo(f"[{time.monotonic() - started:4.0f} s] {plain(text)}", err=True)
