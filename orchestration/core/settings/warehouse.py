"""The [warehouse] section."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from orchestration.core.settings.section import Section

PASSWORD_VARIABLE = "WARDCAST_WAREHOUSE_PASSWORD"
_SCHEMES = ("postgresql://", "postgresql+psycopg://", "trino://", "trino+https://")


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
