"""A mark that outlives a killed run, which cannot record its own end."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from orchestration.core.site import Site


@dataclass(frozen=True)
class UnfinishedRun:
    started_at: datetime
    is_alive: bool


@contextmanager
def marked_running(site: Site) -> Iterator[None]:
    """Several scoring workers may hold the mark. The last to end removes it."""
    # A lock ends with its process. A process id is reused, and means nothing in another container.
    with _mark(site).with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        _mark(site).write_text(str(os.getpid()), encoding="ascii")
        try:
            yield
        finally:
            if _is_free(lock):
                _mark(site).unlink(missing_ok=True)


def unfinished_run(site: Site) -> UnfinishedRun | None:
    """The run that has started and not ended, if there is one."""
    with suppress(FileNotFoundError):
        if _mark(site).exists():
            with _mark(site).with_suffix(".lock").open("a") as lock:
                is_alive = not _is_free(lock)
                started_at = datetime.fromtimestamp(_mark(site).stat().st_mtime, UTC)
            return UnfinishedRun(started_at.replace(tzinfo=None), is_alive)
    return None


def _is_free(lock: IO[str]) -> bool:
    # The second try is for another process that is only looking, as this one is.
    for pause in (0, 0.05):
        time.sleep(pause)
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False


def _mark(site: Site) -> Path:
    return site.state_folder / "running.pid"
