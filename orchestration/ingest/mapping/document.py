"""The contents of mapping.toml."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    model_validator,
)

from orchestration.core.errors import ConfigurationError
from orchestration.core.settings.sections import Section
from orchestration.core.site import Site
from orchestration.ingest.contract import CONTRACT

MAPPING_FILE = "mapping.toml"
SQL_FOLDER = "models"

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,29}$")]
Heading = Annotated[str, Field(pattern=r"[^\W_]")]
Text = Annotated[str, BeforeValidator(lambda it: str(it) if type(it) in (int, float) else it)]


def _short_for(key: str) -> BeforeValidator:
    """Let an entry be given as plain text, which stands for its `key`."""
    return BeforeValidator(lambda given: {key: given} if isinstance(given, str) else given)


class ColumnEntry(Section):
    """Where one of the contract's columns comes from."""

    column: Heading | None = None
    fallback: Heading | None = None
    constant: Text | None = None
    date: Heading | None = None
    time: Heading | None = None
    values: dict[str, Text] = Field(default_factory=dict)
    otherwise: Text | None = None
    missing: tuple[Text, ...] = ()
    plus_days: Heading | None = None
    plus_hours: Heading | None = None
    plus_minutes: Heading | None = None

    @property
    def lengths(self) -> dict[str, str]:
        """The heading of the length that is added to a time, by its unit."""
        given = {"days": self.plus_days, "hours": self.plus_hours, "minutes": self.plus_minutes}
        return {unit: heading for unit, heading in given.items() if heading}

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        origins = [self.column, self.constant, self.date]
        if sum(origin is not None for origin in origins) != 1 or bool(self.date) != bool(self.time):
            raise ValueError("give one of `column`, `constant`, or `date` with `time`")
        if self.fallback and not self.column:
            raise ValueError("give `fallback` only with `column`")
        if len(self.lengths) > 1:
            raise ValueError("give only one of `plus_days`, `plus_hours` and `plus_minutes`")
        return self


class WideColumn(Section):
    code: str | None = None
    unit: str | None = None
    specimen: str | None = None
    values: dict[str, Text] = Field(default_factory=dict)
    missing: tuple[Text, ...] = ()


class Part(Section):
    """Rows for one of the contract's tables. Its other keys are that table's columns."""

    model_config = ConfigDict(extra="allow", frozen=True)
    __pydantic_extra__: dict[str, Annotated[ColumnEntry, _short_for("column")]] = Field(init=False)

    table: Name | None = None
    model: Name | None = None
    where: dict[Heading, tuple[Text, ...]] = Field(default_factory=dict)
    unless: dict[Heading, tuple[Text, ...]] = Field(default_factory=dict)
    wide: dict[Heading, Annotated[WideColumn, _short_for("code")]] = Field(default_factory=dict)
    blood_pressure: tuple[Text, ...] = ()

    @property
    def columns(self) -> dict[str, ColumnEntry]:
        return self.__pydantic_extra__

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.table) == bool(self.model):
            raise ValueError("give either `table` or `model`")
        return self


class TableEntry(Section):
    pattern: str | None = Field(default=None, alias="from")
    key: tuple[Heading, ...] = ()
    missing: tuple[Text, ...] = ()
    optional: tuple[Heading, ...] = ()
    columns: tuple[Heading, ...] = ()
    times: tuple[Heading, ...] = ()
    numbers: tuple[Heading, ...] = ()
    patient_id: Heading | None = None
    admission_id: Heading | None = None
    holds: Literal["admissions", "no_patients"] | None = None


class Labels(Section):
    """A table that says what each code stands for. Only `inspect` reads it."""

    table: Name
    code: Heading
    label: Heading
    specimen: Heading | None = None


class Mapping(Section):
    """The whole document. It also has a list of parts for each of the contract's tables."""

    incremental_sql: bool = False
    tables: dict[Name, TableEntry] = Field(default_factory=dict)
    labels: tuple[Labels, ...] = ()

    def parts(self, table: str) -> tuple[Part, ...]:
        return getattr(self, table)


_PARTS: dict[str, Any] = {table.name: (tuple[Part, ...], ()) for table in CONTRACT}
_Document = create_model("Mapping", __base__=Mapping, **_PARTS)
EMPTY_MAPPING = _Document()


def read_mapping(site: Site) -> Mapping:
    path = site.folder / MAPPING_FILE
    try:
        return _Document.model_validate(tomllib.loads(_text_of(path) if path.exists() else ""))
    except tomllib.TOMLDecodeError as error:
        raise ConfigurationError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        problems = [
            " ".join(f"#{step + 1}" if isinstance(step, int) else step for step in each["loc"])
            + ": "
            + _CLEARER.get(each["type"], each["msg"].removeprefix("Value error, "))
            for each in error.errors()
        ]
        raise ConfigurationError(f"Wrong entry in {path}. {'; '.join(problems)}.") from None


def read_site_sql(site: Site) -> dict[str, str]:
    """The site's own dbt models, by name."""
    paths = sorted((site.folder / SQL_FOLDER).glob("*.sql"))
    return {path.stem: _text_of(path) for path in paths if not path.name.startswith(".")}


_CLEARER = {
    "extra_forbidden": "no such key",
    "tuple_type": "give a list in [brackets], or a section in [[double brackets]]",
    "string_pattern_mismatch": (
        "a table's or model's name is up to 30 lower-case letters, digits and _, and a heading "
        "needs a letter or digit"
    ),
}


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigurationError(f"{path} is not text in UTF-8. Save it as UTF-8.") from None
