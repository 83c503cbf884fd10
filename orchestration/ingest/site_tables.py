"""The small tables that a site edits by hand: codes.csv and words.csv."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from orchestration.core.errors import ConfigurationError, InputError
from orchestration.core.site import Site
from orchestration.ingest.input_file import InputFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading import read_file
from orchestration.warehouse import Warehouse


def site_rows(
    site: Site, path: Path, table: InputTable, needed: tuple[str, ...]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row with its line number. A bad line, or one that lacks `needed`, stops it."""
    if not path.exists():
        return
    # A person edits this file, so it need not have the extracts' separator.
    settings = site.settings.input.model_copy(update={"separator": None})
    file = replace(InputFile.at(path, str(path), table), is_typed_by_hand=True)
    try:
        batches = list(read_file(file, settings))
    except InputError as error:
        raise ConfigurationError(str(error)) from None
    for row in (row for batch in batches for row in batch.to_pylist()):
        lacking = (f"no {column}" for column in needed if not row[column])
        if fault := row["_fault"] or next(lacking, None):
            raise ConfigurationError(
                f"{path}, line {row['_line']}: {fault.replace('_', ' ')}. Give each line a "
                f"{', a '.join(table.required)} and no more columns than the header."
            )
        yield row["_line"], row


def store_rows(warehouse: Warehouse, name: str, rows: pa.Table) -> None:
    warehouse.execute(f"delete from {{raw}}.{name}")
    warehouse.append(f"{{raw}}.{name}", rows)
