"""The sections of wardcast.toml, with their defaults and limits."""

import codecs
from datetime import time
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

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
PASSWORD_VARIABLE = "WARDCAST_WAREHOUSE_PASSWORD"
_SCHEMES = ("postgresql://", "postgresql+psycopg://", "trino://", "trino+https://")
Address = Annotated[str, Field(pattern=r"^[\w.+'-]+@[\w.-]+$")]
FOREVER = "forever"
# The schedule catches up from its last record, so a week of them is always kept.
_FEWEST_DAYS, _MOST_DAYS = 7, 10_000
# In minutes.
_SHORTEST_GAP, _DAY = 15, 24 * 60


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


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


class WarehouseSettings(Section):
    url: str | None = None
    schema_prefix: str = Field(default="", pattern=r"^([a-z][a-z0-9_]{0,29})?$")
    memory_limit_gb: float = Field(default=3, ge=0.5)
    transfer_folder: str | None = None
    transfer_catalog: str = Field(default="hive", pattern=r"^[a-z][a-z0-9_]*$")
    scoring_workers: int = Field(default=1, ge=1, le=1000)
    scoring_executor: str = Field(
        default="dagster:multiprocess_executor", pattern=r"^[\w.]+:[\w.]+$"
    )

    @field_validator("url")
    @classmethod
    def _supported_url(cls, url: str | None) -> str | None:
        if url is not None and not url.startswith(_SCHEMES):
            raise ValueError(
                "use postgresql://USER@HOST:PORT/DATABASE or trino+https://USER@HOST:PORT/CATALOG, "
                "or leave it out for DuckDB"
            )
        return url

    @model_validator(mode="after")
    def _workers_need_a_server(self) -> Self:
        if self.scoring_workers > 1 and self.url is None:
            raise ValueError("a DuckDB file has one writer, so scoring_workers must be 1")
        return self


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


class ScheduleSettings(Section):
    at: Annotated[tuple[time, ...], BeforeValidator(_listed), Field(min_length=1)] = (time(6, 30),)
    every_minutes: int | None = None
    settle_seconds: int = Field(default=120, ge=0)
    retries: int = Field(default=3, ge=0, le=10)
    retry_wait_seconds: float = Field(default=60, ge=0)

    @property
    def times(self) -> list[time]:
        """Every local time of day at which the job runs, from midnight."""
        return [time(*divmod(minute, 60)) for minute in self._minutes()]

    def _minutes(self) -> list[int]:
        minutes = {each.hour * 60 + each.minute for each in self.at}
        if self.every_minutes:
            minutes = set(range(min(minutes) % self.every_minutes, _DAY, self.every_minutes))
        return sorted(minutes)

    @model_validator(mode="after")
    def _runs_are_apart(self) -> Self:
        if (step := self.every_minutes) is not None:
            if step < _SHORTEST_GAP or _DAY % step:
                raise ValueError(f"every_minutes must be {_SHORTEST_GAP} or more, and divide a day")
            if len(self.at) > 1:
                raise ValueError("with every_minutes, give one time in `at` to count from")
        minutes = self._minutes()
        if any(b - a < _SHORTEST_GAP for a, b in pairwise([*minutes, minutes[0] + _DAY])):
            raise ValueError(f"the times in `at` must be {_SHORTEST_GAP} minutes or more apart")
        return self


class AlertSettings(Section):
    name: str | None = Field(default=None, pattern=r"^[^\r\n]{1,80}$")
    deadline: time | None = None
    webhook: bool = False
    webhook_format: Literal["json", "teams", "slack"] | None = None
    email_to: tuple[Address, ...] = ()
    email_from: Address | None = None
    smtp_host: str | None = None
    smtp_port: int | None = Field(default=None, ge=1, le=65535)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str | None = None

    @field_validator("deadline")
    @classmethod
    def _local_time(cls, deadline: time | None) -> time | None:
        if deadline and deadline.tzinfo:
            raise ValueError('give a time on the site\'s clocks, such as "08:00", with no offset')
        return deadline

    @model_validator(mode="after")
    def _email_is_complete(self) -> Self:
        needed = [self.email_to, self.email_from, self.smtp_host]
        if any(needed) and not all(needed):
            raise ValueError("e-mail needs email_to, email_from and smtp_host")
        if self.smtp_user and self.smtp_security == "none":
            raise ValueError('a password is sent only with smtp_security "starttls" or "tls"')
        return self


def _checked_days(days: object) -> object:
    if days != FOREVER and not (type(days) is int and _FEWEST_DAYS <= days <= _MOST_DAYS):
        raise ValueError(f'give whole days from {_FEWEST_DAYS} to {_MOST_DAYS}, or "{FOREVER}"')
    return days


Days = Annotated[int | Literal["forever"], BeforeValidator(_checked_days)]


class RetentionSettings(Section):
    log_days: Days = 90
    report_days: Days = 400
