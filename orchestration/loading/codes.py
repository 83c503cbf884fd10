"""The site's codes.csv, which maps local codes to concepts."""

import pyarrow as pa

from orchestration.errors import ConfigurationError
from orchestration.loading.input_table import InputTable
from orchestration.loading.seeds import seed_rows
from orchestration.loading.site_tables import site_rows, store_rows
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
    for number, row in site_rows(site, site.codes_file, _CODES, needed=("code",)):
        where = f"{site.codes_file}, line {number}"
        row["concept"] = (row["concept"] or "").lower()
        if row["concept"] not in concepts:
            raise ConfigurationError(
                f'{where}: "{row["concept"]}" is not a concept. '
                f"Use `{IGNORE}` or one of: {', '.join(sorted(concepts - {IGNORE}))}."
            )
        line, earlier = mapped.setdefault(row["code"].lower(), (number, row))
        if _meaning(earlier) != _meaning(row):
            raise ConfigurationError(
                f'{where}: "{row["code"]}" is mapped another way on line {line}. Keep one of them.'
            )
    return pa.Table.from_pylist([row for _, row in mapped.values()], _SCHEMA)


def _meaning(row: dict[str, str]) -> list[str]:
    return [(row[column] or "").lower() for column in ("concept", "unit", "specimen")]


def _concept_names() -> set[str]:
    return {row["concept"] for row in seed_rows("concepts")} | {IGNORE}


def store_codes(warehouse: Warehouse, codes: pa.Table) -> None:
    store_rows(warehouse, "site_codes", codes)
