"""The limits that a site may set for its board."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class BoardSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    raised_risk: float = Field(default=0.01, gt=0, lt=1)
    high_risk: float = Field(default=0.05, gt=0, lt=1)
    stale_vitals_hours: float = Field(default=12, gt=0, le=48)
    caution_news2: int = Field(default=3, ge=1, le=5)

    @model_validator(mode="after")
    def _bands_in_order(self) -> Self:
        if self.raised_risk >= self.high_risk:
            raise ValueError("raised_risk must be below high_risk")
        return self
