"""One entry of the registry of sources."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from orchestration.ingest.input_table import InputTable

FILE_CURE = (
    "Add one whose name starts with the table's and ends in .csv, .tsv or .txt, gzipped or not, "
    "or in .parquet or .xlsx"
)


@dataclass(frozen=True)
class Source:
    name: str
    """The value of input.source."""
    tables: tuple[InputTable, ...] = ()
    dbt_folder: str | None = None
    """Its folder in dbt_project/models/sources and in dbt_project/seeds. Its models are named
    FOLDER__TABLE, one for each of the contract's tables. None if its tables are the contract's."""
    has_mapping: bool = False
    """Whether the site describes the tables itself, in mapping.toml."""
    keeps_rows: bool = False
    """Whether its models are kept from run to run, by the macros of kept.sql."""

    formats: tuple[str, ...] = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")
    table_by_content: Callable[[Path, str], InputTable | None] | None = None
    """Finds a file's table from its path and name, where the name alone does not tell."""
    missing_file_cure: str = FILE_CURE
    reads_databases: bool = True
    mends_ids: bool = True
    """Whether a spreadsheet or pandas may have written the ids. See exported_ids.py."""

    shifted_dates: bool = False
    """The default that `wardcast init` writes."""
    example_terms: str | None = None
    """Codes of an admission, as TOML, for the comment on [input.terms]. None if it takes none."""
    number_term_prefix: str = ""
    """Tells a number in [input.terms] from the same digits as text."""
    wards_hold_care_levels: bool = False
    """Whether its table of wards also says which are intensive care, and so bears on scores."""

    needs_inspection: bool = False
    """Whether a new site should use `wardcast inspect` before its first run."""
    labels_observations: bool = False
    """Whether its observations model gives each code's name, as `_label`."""
    visit_kinds_sql: str | None = None
    """For `inspect`: each `kind` of visit with its `stays`, and those that are `admissions`."""

    @property
    def is_contract(self) -> bool:
        return self.dbt_folder is None
