"""A mark that outlives a killed run, which cannot record its own end."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from orchestration.core.site import Site

if TYPE_CHECKING:
    from filelock import BaseFileLock


@dataclass(frozen=True)
class UnfinishedRun:
    started_at: datetime
    is_alive: bool


def mark_running(site: Site) -> None:
    # A lock ends with its process. A process id is reused, and means nothing in another container.
    _held_lock(_mark(site)).acquire()
    _mark(site).write_text(str(os.getpid()), encoding="ascii")


def mark_stopped(site: Site) -> None:
    _mark(site).unlink(missing_ok=True)
    _held_lock(_mark(site)).release(force=True)


def unfinished_run(site: Site) -> UnfinishedRun | None:
    """The run that has started and not ended, if there is one."""
    mark = _mark(site)
    if not mark.exists():
        return None
    try:
        # The wait is for another process that is only looking, as this one is.
        with _lock(mark).acquire(timeout=0.05):
            return _read(mark, is_alive=False)
    except TimeoutError:
        return _read(mark, is_alive=True)


def _read(mark: Path, is_alive: bool) -> UnfinishedRun | None:
    try:
        started_at = datetime.fromtimestamp(mark.stat().st_mtime, UTC)
    except FileNotFoundError:
        return None
    return UnfinishedRun(started_at.replace(tzinfo=None), is_alive)


def _mark(site: Site) -> Path:
    return site.state_folder / "running.pid"


def _lock(mark: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(mark.with_suffix(".lock"), thread_local=False)


_held_lock = cache(_lock)
