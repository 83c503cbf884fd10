"""A table as the page's template takes it. Cells are text, which the template escapes."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    style: str = ""


@dataclass(frozen=True)
class HtmlTable:
    headers: Sequence[str]
    rows: Sequence[Row]


def heading(text: str) -> Row:
    return Row([text], "heading")
