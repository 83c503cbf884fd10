"""Values and tables as text that is safe to print."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def plain(value: object) -> str:
    """A value as one line, with nothing in it that a terminal would act on."""
    text = "" if value is None else str(value)
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], text)


def table(rows: Iterable[Sequence[Any]], headers: Sequence[str] = ()) -> str:
    from tabulate import tabulate

    cells = [[plain(value) for value in row] for row in rows]
    return tabulate(cells, headers, "simple" if headers else "plain", disable_numparse=True)


def progress(started_at: float | None = None) -> Callable[[str], None]:
    """Reports to standard error, with the seconds since `started_at`, or else since now."""
    start = started_at or time.time()
    return lambda text: print(f"[{time.time() - start:4.0f} s] {plain(text)}", file=sys.stderr)


def spreadsheet_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
