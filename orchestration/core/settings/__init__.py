"""The contents of a site's wardcast.toml. Each section's commented text is a template here."""

import csv
from importlib.resources import files
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from orchestration.core.calendars import public_holidays
from orchestration.core.settings.checks import CheckSettings
from orchestration.core.settings.formats import SITE_FORMAT
from orchestration.core.settings.sections import (
    AlertSettings,
    InputSettings,
    RetentionSettings,
    ScheduleSettings,
    Section,
    WarehouseSettings,
)
from scoring.board.thresholds import BoardSettings

Population = Literal["covid", "all_adults"]
_ICD_10, _ICD_9 = "[A-Z][0-9A-Z]{2,6}", "[0-9]{3,5}"
CodeRange = Annotated[str, Field(pattern=f"^({_ICD_10}(-{_ICD_10})?|{_ICD_9}(-{_ICD_9})?)$")]


class Settings(Section):
    format_version: int = SITE_FORMAT
    id: str | None = None
    timezone: str
    population: Population
    demo: bool = False
    holidays: str | None = None
    input: InputSettings
    warehouse: WarehouseSettings = WarehouseSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    alerts: AlertSettings = AlertSettings()
    checks: CheckSettings = CheckSettings()
    board: BoardSettings = BoardSettings()
    retention: RetentionSettings = RetentionSettings()
    code_lists: dict[str, tuple[CodeRange, ...]] = Field(default_factory=dict)

    @field_validator("code_lists")
    @classmethod
    def _known_lists(cls, lists: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        seed = files("dbt_project").joinpath("seeds/code_lists.csv").read_text(encoding="utf-8")
        known = {row["list"] for row in csv.DictReader(seed.splitlines())}
        if lists.keys() - known:
            raise ValueError(f"the lists are {', '.join(sorted(known))}")
        return lists

    @field_validator("holidays")
    @classmethod
    def _known_calendar(cls, place: str | None) -> str | None:
        if place is not None:
            public_holidays(place, ())
        return place

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("use an IANA zone, such as Europe/London or UTC") from None
        # PostgreSQL reads these as fixed offsets, with no summer time.
        if name.upper() in ("CET", "EET", "MET", "WET"):
            raise ValueError("name the zone by its city, such as Europe/Vienna")
        return name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
