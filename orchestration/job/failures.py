"""Turning whatever stopped a step into one message that is safe to store and show."""

import os
import re
import traceback
from pathlib import Path

from orchestration.errors import PassingFaultError, WardcastError
from orchestration.job.dbt import DbtError

DEBUG_VARIABLE = "WARDCAST_DEBUG"
# dbt passes on a driver's error only as text, so every driver's errors are told apart by text.
_PASSING = re.compile(
    r"server closed the connection|terminating connection|connection (refused|already closed|is"
    r" (closed|lost)|to server)|database system is|deadlock detected|could not serialize",
    re.IGNORECASE,
)
_CURES = {
    "no space left|disk full": "Free some disk space, and run again.",
    "out of memory|failed to allocate|could not allocate": (
        "Raise warehouse.memory_limit_gb in wardcast.toml, and run again."
    ),
    "permission denied": "Give this account that permission, and run again.",
}
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\([^()]*\)=\([^()]*\)""")


def explained(
    error: Exception, step: str, effect: str = "and the last publication stands"
) -> WardcastError:
    if isinstance(error, WardcastError) and not isinstance(error, DbtError):
        return error
    if os.environ.get(DEBUG_VARIABLE):
        traceback.print_exception(error)
    text = str(error)
    # An error may quote a patient's row.
    cause = _QUOTED.sub("…", next(iter(text.splitlines()), ""))[:300].rstrip(". ")
    opening = f"The {step} step failed, {effect}"
    if _PASSING.search(text):
        return PassingFaultError(f"{opening}: the warehouse connection was lost. Run again.")
    for signs, cure in _CURES.items():
        if re.search(signs, text, re.IGNORECASE):
            return WardcastError(f"{opening}: {cause}. {cure}")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return WardcastError(
        f"{opening}: {cause} ({type(error).__name__} at {Path(frame.filename).name}:"
        f"{frame.lineno}). Set {DEBUG_VARIABLE}=1 to see the whole error, which may hold patient "
        "data."
    )
