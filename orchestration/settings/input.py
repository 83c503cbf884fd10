"""The [input] section."""

import codecs
from typing import Literal

from pydantic import Field, field_validator

from orchestration.settings.section import Section

Source = Literal["native", "mimic-iv"]


class InputSettings(Section):
    path: str = Field(min_length=1)
    source: Source = "native"
    shifted_dates: bool = False
    laboratory_delay_minutes: int = Field(default=0, ge=0, le=2880)
    snapshots: tuple[str, ...] = ()
    date_order: Literal["day_first", "month_first"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    separator: Literal[",", ";", "\t", "|"] | None = None
    encoding: str = "utf-8"

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            codecs.lookup(name)
        except LookupError:
            raise ValueError("use an encoding's name, such as utf-8 or cp1252") from None
        return name
