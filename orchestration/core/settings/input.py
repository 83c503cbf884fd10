"""The [input] section."""

import codecs
from typing import Literal

from pydantic import Field, field_validator

from orchestration.core.settings.section import Section

Meaning = Literal[
    "admission",
    "died",
    "ecmo_transfer",
    "emergency",
    "elective",
    "medical",
    "surgical",
    "other_specialty",
    "icu",
    "invasive_ventilation",
    "renal_replacement",
    "end_of_life_care",
    "covid_vaccination",
]
IN_WAREHOUSE = "warehouse:"


def is_database(path: str) -> bool:
    return path.startswith(IN_WAREHOUSE) or "://" in path


class InputSettings(Section):
    path: str = Field(min_length=1)
    source: str = "native"
    """Checked against the registry, by `ingest.sources.source_of`."""
    shifted_dates: bool = False
    laboratory_delay_minutes: int = Field(default=0, ge=0, le=2880)
    snapshots: tuple[str, ...] = ()
    snapshot_loss_share: float = Field(default=0.1, ge=0, le=1)
    database_schema: str | None = None
    change_columns: dict[str, str] = Field(default_factory=dict)
    terms: dict[Meaning, tuple[str | int, ...]] = Field(default_factory=dict)
    date_order: Literal["day_first", "month_first"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    separator: Literal[",", ";", "\t", "|"] | None = None
    encoding: str = "utf-8"

    @property
    def is_database(self) -> bool:
        return is_database(self.path)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            codecs.lookup(name)
        except LookupError:
            raise ValueError("use an encoding's name, such as utf-8 or cp1252") from None
        return name
