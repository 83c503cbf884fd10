"""The site's words.csv, which says what its own words mean, in any source."""

import pyarrow as pa

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.seeds import meanings
from orchestration.ingest.site_tables import site_rows, store_rows
from orchestration.warehouse import Warehouse

_WORDS = InputTable(
    "words", required=("subject", "word", "meaning"), optional=(), key=("word",), owner=""
)
_SCHEMA = pa.schema([(column, pa.string()) for column in _WORDS.columns])


def read_words(site: Site) -> pa.Table:
    """Return one row for each subject and word, with the meaning as the seeds spell it."""
    mapped: dict[tuple[str, str], tuple[int, dict[str, str]]] = {}
    for line, row in site_rows(site, site.words_file, _WORDS, needed=_WORDS.columns):
        where = f"{site.words_file}, line {line}"
        subject = _one_of(row["subject"], set(meanings()), f"{where}: the subject")
        meaning = _one_of(row["meaning"], meanings()[subject], f"{where}: the meaning")
        if "|" in row["word"]:
            raise ConfigurationError(
                f'{where}: bars separate the labels in "{row["word"]}". Give one of them.'
            )
        entry = {"subject": subject, "word": row["word"], "meaning": meaning}
        first_line, first = mapped.setdefault((subject, row["word"].lower()), (line, entry))
        if first["meaning"] != meaning:
            raise ConfigurationError(
                f'{where}: "{row["word"]}" is mapped another way on line {first_line}. '
                "Keep one of them."
            )
    return pa.Table.from_pylist([entry for _, entry in mapped.values()], _SCHEMA)


def _one_of(text: str, names: set[str], what: str) -> str:
    for name in names:
        if _plain(name) == _plain(text):
            return name
    raise ConfigurationError(f'{what} "{text}" is not one of: {", ".join(sorted(names))}.')


def _plain(name: str) -> str:
    return name.lower().translate(str.maketrans(" µμ²⁹", "_uu29", "°^*"))


def store_words(warehouse: Warehouse, words: pa.Table) -> None:
    store_rows(warehouse, "site_words", words)
