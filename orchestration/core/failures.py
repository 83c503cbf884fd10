"""Turning whatever stopped a step into one message that is safe to store and show.

An error's own text can hold a patient's row anywhere, quoted or not. So it is only searched for
known signs, and never passed on.
"""

import os
import re
import traceback
from pathlib import Path

from orchestration.core.errors import DbtError, StoppedError, TransientError, WardcastError

DEBUG_VARIABLE = "WARDCAST_DEBUG"
_PACKAGES = tuple(Path(__file__).parents[2] / name for name in ("orchestration", "scoring"))
# dbt passes on a driver's error only as text, so every driver's errors are told apart by text.
_PASSING = re.compile(
    r"server closed the connection|terminating connection|connection (refused|already closed|is"
    r" (closed|lost)|to server)|database system is|deadlock detected|could not serialize"
    r"|REMOTE_TASK_(ERROR|MISMATCH)|REMOTE_HOST_GONE|PAGE_TRANSPORT_(ERROR|TIMEOUT)"
    r"|TOO_MANY_REQUESTS_FAILED|NO_NODES_AVAILABLE|SERVER_(STARTING_UP|SHUTTING_DOWN)",
    re.IGNORECASE,
)
# DuckDB raises its own error in place of the one from a signal's handler.
_DUCKDB_INTERRUPTED = "Query interrupted"
_CURES = {
    "no space left( on device)?|disk full|disk quota exceeded": (
        "Free some disk space, and run again."
    ),
    "out of memory|(failed to|could not) allocate": (
        "Raise warehouse.memory_limit_gb in wardcast.toml, and run again."
    ),
    r"(permission denied for|must be owner of) (database|schema|table|view|function) \w+"
    "|permission denied|access denied|read-only (file system|transaction)": (
        "Give this account that permission, and run again."
    ),
    r"EXCEEDED_\w+_LIMIT": "Raise that limit of the Trino cluster, and run again.",
    "canceling statement due to (statement|lock) timeout": (
        "Raise that limit for the job's account, and run again."
    ),
}
_KINDS = re.compile(
    r"\b(Binder|Catalog|Compilation|Constraint|Conversion|IO|Out of Range|Parser) Error"
    r"|syntax error|invalid input syntax|out of range|division by zero|does not exist"
    r"|(?<=name=)[A-Z]+(_[A-Z]+)+(?=, message=)"
    r"|violates (check|foreign key|not-null|unique) constraint"
)
_DBT_NODE = re.compile(r"dbt stopped: [\w ]+? Error in ((model|seed|test) \w+)")


def explained(
    error: Exception, step: str, effect: str = "and the last publication stands"
) -> WardcastError:
    if isinstance(error, WardcastError) and not isinstance(error, DbtError):
        return error
    return unexpected(error, f"The {step} step failed, {effect}")


def unexpected(error: Exception, opening: str) -> WardcastError:
    if os.environ.get(DEBUG_VARIABLE):
        traceback.print_exception(error)
    text = str(error)
    if text == _DUCKDB_INTERRUPTED:
        return StoppedError()
    if _PASSING.search(text):
        return TransientError(f"{opening}: the warehouse connection was lost. Run again.")
    for signs, cure in _CURES.items():
        if sign := re.search(signs, text, re.IGNORECASE):
            path = f" ({error.filename})" if isinstance(error, OSError) and error.filename else ""
            return WardcastError(f"{opening}: {sign[0]}{path}. {cure}")
    return WardcastError(
        f"{opening}: {_kind(error)} in {_place(error)}. Set {DEBUG_VARIABLE}=1 to see the whole "
        "error, which may hold patient data."
    )


def _kind(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    sign = _KINDS.search(str(error))
    # SQLAlchemy wraps the driver's error, whose class says more.
    name = type(getattr(error, "orig", None) or error).__name__
    return f"{name} ({sign[0]})" if sign else name


def _place(error: Exception) -> str:
    if isinstance(error, DbtError) and (node := _DBT_NODE.match(str(error))):
        return f"the {node[1]}"
    own = [
        f"{Path(frame.filename).name}:{frame.lineno}"
        for frame in traceback.extract_tb(error.__traceback__)
        if any(map(Path(frame.filename).is_relative_to, _PACKAGES))
    ]
    # The last is often the warehouse's own helper, which says little without its caller.
    return ", from ".join(own[:-3:-1]) or "a library"
