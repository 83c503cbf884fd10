"""The site's codes.csv, which maps local codes to concepts."""

import pyarrow as pa

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.seeds import seed_rows
from orchestration.ingest.site_tables import site_rows, store_rows
from orchestration.warehouse import Warehouse

IGNORE = "ignore"
_ALL_OTHERS = "*"
_CODES = InputTable(
    "codes",
    required=("code", "concept"),
    optional=("unit", "specimen", "unit_override", "specimen_override", "value_map"),
    key=("code",),
    owner="",
)
_SCHEMA = pa.schema([(column, pa.string()) for column in _CODES.columns])


def read_codes(site: Site) -> pa.Table:
    """Return one row for each code, whatever its letter case, with the concept in lower case."""
    concepts = {row["concept"] for row in seed_rows("concepts")}
    mapped: dict[str, tuple[int, dict[str, str]]] = {}
    for number, row in site_rows(site, site.codes_file, _CODES, needed=("code",)):
        where = f"{site.codes_file}, line {number}"
        row["concept"] = (row["concept"] or "").lower()
        if row["concept"] not in {*concepts, IGNORE}:
            raise ConfigurationError(
                f'{where}: "{row["concept"]}" is not a concept. '
                f"Use `{IGNORE}` or one of: {', '.join(sorted(concepts))}."
            )
        if row["code"] == _ALL_OTHERS and row["concept"] != IGNORE:
            raise ConfigurationError(
                f"{where}: `{_ALL_OTHERS}` means all other codes, so it can only be `{IGNORE}`."
            )
        if row["value_map"]:
            row["value_map"] = _value_map(row["value_map"], where)
        line, earlier = mapped.setdefault(row["code"].lower(), (number, row))
        if _meaning(earlier) != _meaning(row):
            raise ConfigurationError(
                f'{where}: "{row["code"]}" is mapped another way on line {line}. Keep one of them.'
            )
    return pa.Table.from_pylist([row for _, row in mapped.values()], _SCHEMA)


def _value_map(text: str, where: str) -> str:
    """Check pairs such as `1=alert | 2=voice`, and return them without the spaces."""
    pairs: dict[str, str] = {}
    for pair in text.split("|"):
        value, *replacements = (part.strip() for part in pair.split("="))
        if len(replacements) != 1 or not replacements[0] or value.lower() in pairs:
            raise ConfigurationError(
                f'{where}: "{pair.strip()}" in value_map cannot be read. Give each value once, '
                "with what it stands for, between bars: 1=alert|2=voice."
            )
        pairs[value.lower()] = f"{value}={replacements[0]}"
    return "|".join(pairs.values())


def _meaning(row: dict[str, str]) -> list[str]:
    return [(row[column] or "").lower() for column in _CODES.columns]


def store_codes(warehouse: Warehouse, codes: pa.Table) -> None:
    store_rows(warehouse, "site_codes", codes)
