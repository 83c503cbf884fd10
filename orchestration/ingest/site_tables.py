"""The tables that a site edits by hand: codes.csv for its codes, and words.csv for its words."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from orchestration.core.errors import ConfigurationError, InputError
from orchestration.core.site import Site
from orchestration.ingest.input_file import InputFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.reading import read_file
from orchestration.ingest.seeds import meanings, seed_rows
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
_WORDS = InputTable("words", ("subject", "word", "meaning"), (), key=("subject", "word"), owner="")
Line = dict[str, str]


def read_codes(site: Site) -> pa.Table:
    """Return one row for each code, whatever its letter case, with the concept in lower case."""
    return _read(site, site.codes_file, _CODES, ("code",), _check_code)


def read_words(site: Site) -> pa.Table:
    """Return one row for each subject and word, with the meaning as the seeds spell it."""
    return _read(site, site.words_file, _WORDS, _WORDS.columns, _check_word)


def store_site_tables(warehouse: Warehouse, codes: pa.Table, words: pa.Table) -> None:
    for table, rows in (("{raw}.site_codes", codes), ("{raw}.site_words", words)):
        warehouse.execute(f"delete from {table}")
        warehouse.append(table, rows)


def _read(
    site: Site,
    path: Path,
    table: InputTable,
    needed: tuple[str, ...],
    check: Callable[[Line, str], None],
) -> pa.Table:
    """Return one row for each key. A bad line, or one that lacks `needed`, stops it."""
    mapped: dict[tuple[str, ...], Line] = {}
    for row in _lines(site, path, table) if path.exists() else ():
        where = f"{path}, line {row['_line']}"
        lacking = (f"no {column}" for column in needed if not row[column])
        if fault := row["_fault"] or next(lacking, None):
            raise ConfigurationError(
                f"{where}: {fault.replace('_', ' ')}. Give each line a "
                f"{', a '.join(table.required)} and no more columns than the header."
            )
        check(row, where)
        first = mapped.setdefault(tuple(row[column].lower() for column in table.key), row)
        if any((first[name] or "").lower() != (row[name] or "").lower() for name in table.columns):
            raise ConfigurationError(
                f'{where}: "{row[table.key[-1]]}" is mapped another way on line {first["_line"]}. '
                "Keep one of them."
            )
    schema = pa.schema([(column, pa.string()) for column in table.columns])
    return pa.Table.from_pylist(list(mapped.values()), schema)


def _lines(site: Site, path: Path, table: InputTable) -> list[Line]:
    # A person edits this file, so it need not have the extracts' separator.
    settings = site.settings.input.model_copy(update={"separator": None})
    file = replace(InputFile.at(path, str(path), table), is_typed_by_hand=True)
    try:
        return [row for batch in read_file(file, settings) for row in batch.to_pylist()]
    except InputError as error:
        raise ConfigurationError(str(error)) from None


def _check_code(row: Line, where: str) -> None:
    """Check a line of codes.csv, and respell it in place."""
    concepts = {each["concept"] for each in seed_rows("concepts")}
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


def _check_word(row: Line, where: str) -> None:
    """Check a line of words.csv, and respell it in place."""
    row["subject"] = _one_of(row["subject"], set(meanings()), f"{where}: the subject")
    row["meaning"] = _one_of(row["meaning"], meanings()[row["subject"]], f"{where}: the meaning")
    if "|" in row["word"]:
        raise ConfigurationError(
            f'{where}: bars separate the labels in "{row["word"]}". Give one of them.'
        )


def _one_of(text: str, names: set[str], what: str) -> str:
    for name in names:
        if _plain(name) == _plain(text):
            return name
    raise ConfigurationError(f'{what} "{text}" is not one of: {", ".join(sorted(names))}.')


def _plain(name: str) -> str:
    return name.lower().translate(str.maketrans(" µμ²⁹", "_uu29", "°^*"))
