"""The contents of a site's wardcast.toml."""

import codecs
import csv
from datetime import time
from importlib.resources import files
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, field_validator

Source = Literal["native", "mimic-iv"]
Population = Literal["covid", "all_adults"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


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


class WarehouseSettings(Section):
    url: str | None = None
    schema_prefix: str = Field(default="", pattern=r"^([a-z][a-z0-9_]{0,29})?$")
    memory_limit_gb: float = Field(default=3, ge=0.5)

    @field_validator("url")
    @classmethod
    def _supported_url(cls, url: str | None) -> str | None:
        if url is not None and not url.startswith(("postgresql://", "postgresql+psycopg://")):
            raise ValueError("use postgresql://USER@HOST:PORT/DATABASE, or leave it out for DuckDB")
        return url


class ScheduleSettings(Section):
    at: time = time(6, 30)
    settle_seconds: int = Field(default=120, ge=0)
    retries: int = Field(default=3, ge=0, le=10)
    retry_wait_seconds: float = Field(default=60, ge=0)


class CheckSettings(Section):
    vital_signs_stale_hours: float = Field(default=18, gt=0)
    admissions_stale_hours: float = Field(default=24, gt=0)
    rejected_share_warning: float = Field(default=0.05, gt=0, le=1)


CodeRange = Annotated[str, Field(pattern=r"^[A-Z][0-9A-Z]{2,6}(-[A-Z][0-9A-Z]{2,6})?$")]


class Settings(Section):
    timezone: str
    population: Population
    demo: bool = False
    input: InputSettings
    warehouse: WarehouseSettings = WarehouseSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    checks: CheckSettings = CheckSettings()
    code_lists: dict[str, tuple[CodeRange, ...]] = {}

    @field_validator("code_lists")
    @classmethod
    def _known_lists(cls, lists: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        seed = files("dbt_project").joinpath("seeds/code_lists.csv").read_text(encoding="utf-8")
        known = {row["list"] for row in csv.DictReader(seed.splitlines())}
        if lists.keys() - known:
            raise ValueError(f"the lists are {', '.join(sorted(known))}")
        return lists

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("use an IANA zone, such as Europe/London or UTC") from None
        return name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
