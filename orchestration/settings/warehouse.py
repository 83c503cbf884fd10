"""The [warehouse] section."""

from pydantic import Field, field_validator

from orchestration.settings.section import Section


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
