"""A mark that outlives a killed run, which cannot record its own end."""

import os
from pathlib import Path

from orchestration.site import Site


def mark_running(site: Site) -> None:
    _mark(site).write_text(str(os.getpid()), encoding="ascii")


def mark_stopped(site: Site) -> None:
    _mark(site).unlink(missing_ok=True)


def unfinished_run(site: Site) -> str | None:
    """A sentence on a run that has started and not ended, if there is one."""
    try:
        os.kill(int(_mark(site).read_text(encoding="ascii")), 0)
    except (FileNotFoundError, PermissionError, ValueError):
        return None
    except ProcessLookupError:
        return "The last run was INTERRUPTED. `wardcast run` takes up its work."
    return "A run is in progress."


def _mark(site: Site) -> Path:
    return site.state_folder / "running.pid"
