"""The site's codes.csv, which maps local codes to concepts."""

import pyarrow as pa

from orchestration.errors import ConfigurationError, InputError
from orchestration.loading.files import InputFile
from orchestration.loading.input_table import InputTable
from orchestration.loading.reading import read_file
from orchestration.loading.seeds import seed_rows
from orchestration.site import Site
from orchestration.warehouse import Warehouse

IGNORE = "ignore"
_CODES = InputTable(
    "codes", required=("code", "concept"), optional=("unit", "specimen"), key=("code",), owner=""
)
_SCHEMA = pa.schema([(column, pa.string()) for column in _CODES.columns])


def read_codes(site: Site) -> pa.Table:
    """One row for each code, whatever its letter case, with the concept in lower case."""
    concepts = _concept_names() if site.codes_file.exists() else set()
    mapped: dict[str, tuple[int, dict[str, str]]] = {}
    for row in _rows(site):
        where = f"{site.codes_file}, line {row['_line']}"
        if row["_fault"] or not row["code"]:
            raise ConfigurationError(
                f"{where}: {(row['_fault'] or 'no code').replace('_', ' ')}. "
                "Give each line a code, a concept and as many columns as the header."
            )
        row["concept"] = (row["concept"] or "").lower()
        if row["concept"] not in concepts:
            raise ConfigurationError(
                f'{where}: "{row["concept"]}" is not a concept. '
                f"Use `{IGNORE}` or one of: {', '.join(sorted(concepts - {IGNORE}))}."
            )
        line, earlier = mapped.setdefault(row["code"].lower(), (row["_line"], row))
        if _meaning(earlier) != _meaning(row):
            raise ConfigurationError(
                f'{where}: "{row["code"]}" is mapped another way on line {line}. Keep one of them.'
            )
    return pa.Table.from_pylist([row for _, row in mapped.values()], _SCHEMA)


def _rows(site: Site) -> list[dict]:
    if not site.codes_file.exists():
        return []
    file = InputFile.at(site.codes_file, str(site.codes_file), _CODES)
    # A person edits this file, so it need not have the extracts' separator.
    settings = site.settings.input.model_copy(update={"separator": None})
    try:
        return [row for batch in read_file(file, settings) for row in batch.to_pylist()]
    except InputError as error:
        raise ConfigurationError(str(error)) from None


def _meaning(row: dict[str, str]) -> list[str]:
    return [(row[column] or "").lower() for column in ("concept", "unit", "specimen")]


def _concept_names() -> set[str]:
    return {row["concept"] for row in seed_rows("concepts")} | {IGNORE}


def store_codes(warehouse: Warehouse, codes: pa.Table) -> None:
    warehouse.execute(
        "create table if not exists {raw}.site_codes"
        " (code text, concept text, unit text, specimen text)"
    )
    warehouse.execute("delete from {raw}.site_codes")
    warehouse.append("{raw}.site_codes", codes)
