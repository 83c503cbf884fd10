"""Writing a draft for a person to edit, most often in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from orchestration.core.text import spreadsheet_cell

# Rarer text could be a remark about one patient, and a draft outlives `forget`.
COMMON_TEXT_ROWS = 5


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(spreadsheet_cell, row) for row in rows)
