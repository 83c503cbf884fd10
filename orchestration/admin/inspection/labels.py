"""What a site's look-up tables, named in its mapping, say that each code stands for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from orchestration.core.errors import InputError
from orchestration.core.site import Site
from orchestration.ingest.files import label_files
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading import read_file
from orchestration.ingest.tables import label_tables_of


@dataclass(frozen=True)
class Label:
    name: str
    specimen: str | None = None

    def __str__(self) -> str:
        return f"{self.name} ({self.specimen})" if self.specimen else self.name


def code_key(code: str) -> str:
    """Normalise a code, since only one table's export may have added .0 to a number."""
    return code.lower().removesuffix(".0")


def read_labels(site: Site) -> dict[str, set[Label]]:
    """Return the labels by `code_key`. A code has several if the tables disagree."""
    labels = defaultdict(set)
    for table in label_tables_of(site):
        for batch in _batches(site, table):
            # The table may be that of the results themselves, with a label on every row.
            for row in batch.group_by(table.columns).aggregate([]).to_pylist():
                if row["code"] and row["label"]:
                    label = Label(row["label"], row.get("specimen"))
                    labels[code_key(row["code"])].add(label)
    return dict(labels)


def _batches(site: Site, table: InputTable) -> Iterator[pa.Table]:
    if site.settings.input.is_database:
        from orchestration.ingest.database.readings import read_whole

        yield from read_whole(site, table)
        return
    if not (found := label_files(site, table)):
        raise InputError(
            f"{site.input_folder} has no file of {table.name}, which [[labels]] names in "
            "mapping.toml. Add one, or give the table a `from`."
        )
    for file in found:
        yield from read_file(file, site.settings.input)
