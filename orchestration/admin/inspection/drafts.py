"""Writing a draft for a person to edit, most often in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

# Rarer text could be a remark about one patient, and a draft outlives `forget`.
COMMON_TEXT_ROWS = 5


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_as_text, row) for row in rows)


def _as_text(value: object) -> str:
    """A spreadsheet would take some text for a formula."""
    text = str(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
