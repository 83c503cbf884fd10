"""A site: the folder that holds one hospital's settings and state."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from orchestration.core.errors import ConfigurationError
from orchestration.core.settings import Settings
from orchestration.core.settings.formats import upgraded

SETTINGS_FILE = "wardcast.toml"
STATE_FOLDER = "state"
ERASURES_FILE = "erasures.json"
# The names that `tempfile` gives, in the state folder.
SCRATCH_FOLDERS = "tmp????????"


@dataclass(frozen=True)
class Site:
    folder: Path
    settings: Settings

    @classmethod
    def open(cls, folder: Path) -> "Site":
        try:
            return cls(folder.resolve(), read_settings(folder / SETTINGS_FILE))
        except (FileNotFoundError, NotADirectoryError):
            raise ConfigurationError(
                f"There is no {SETTINGS_FILE} in {folder.resolve()}. "
                "Name a site with --site, or make one with `wardcast init` or `wardcast demo`."
            ) from None

    @property
    def input_folder(self) -> Path:
        return self.folder / Path(self.settings.input.path).expanduser()

    @property
    def codes_file(self) -> Path:
        return self.folder / "codes.csv"

    @property
    def words_file(self) -> Path:
        return self.folder / "words.csv"

    @property
    def suites_folder(self) -> Path:
        """Great Expectations suites: wardcast's and the site's own."""
        return self.folder / "expectations"

    @property
    def erasures_file(self) -> Path:
        """Who has been forgotten, as keyed hashes, and their key."""
        return self.folder / ERASURES_FILE

    @property
    def state_folder(self) -> Path:
        """Logs, caches and scratch files: nothing that a run cannot make again."""
        return self.folder / STATE_FOLDER

    @property
    def unpurged_mark(self) -> Path:
        """Exists while an erasure's deleted rows are on disk. Holds that erasure's time."""
        return self.state_folder / "unpurged"

    @property
    def engine(self) -> str:
        """duckdb, postgres or trino, which are also the names of dbt's adapters."""
        url = self.settings.warehouse.url
        return "duckdb" if url is None else "trino" if url.startswith("trino") else "postgres"

    @property
    def is_embedded(self) -> bool:
        return self.engine == "duckdb"

    @property
    def duckdb_file(self) -> Path:
        return self.folder / "warehouse.duckdb"

    @property
    def published_folder(self) -> Path:
        """What readers of a DuckDB site open."""
        return self.folder / "published"

    @property
    def published_file(self) -> Path:
        return self.published_folder / "wardcast.duckdb"


def read_settings(path: Path) -> Settings:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ConfigurationError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    return parse_settings(upgraded(document, str(path)), str(path))


def parse_settings(document: dict[str, Any], origin: str) -> Settings:
    try:
        return Settings.model_validate(document)
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, problem['loc']))}: "
            + (
                "no such setting"
                if problem["type"] == "extra_forbidden"
                else problem["msg"].removeprefix("Value error, ")
            )
            for problem in error.errors()
        )
        raise ConfigurationError(f"Wrong setting in {origin}. {problems}.") from None
