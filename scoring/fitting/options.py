"""What a person may choose about a fit, a recalibration or a validation. Quick to import."""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Variant = Literal["full", "no-labs", "crp", "age-frailty", "published-terms"]


class Scope(BaseModel):
    """Which admissions to use. Dates are local dates of admission, and inclusive."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    since: date | None = Field(default=None, description="The first date of admission to use.")
    until: date | None = Field(default=None, description="The last date of admission to use.")
    hospital: str | None = Field(default=None, description="Use this hospital only.")
    max_patients: int = Field(
        default=100_000,
        ge=100,
        description="At a site with more patients, use a random sample this large.",
    )
    seed: int = Field(
        default=1, ge=0, lt=2**31, description="The same seed and data give the same results."
    )

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.since and self.until and self.until < self.since:
            raise ValueError("the period ends before it starts")
        return self


class Design(Scope):
    """Which of them to hold out, and how often to resample the rest."""

    hold_out_from: date | None = Field(
        default=None,
        description="Hold out admissions from this date. Default: the latest quarter of them.",
    )
    hold_out_hospital: str | None = Field(
        default=None, description="Hold out this hospital instead."
    )
    resamples: int | None = Field(
        default=None, ge=20, le=10_000, description="Bootstrap samples. Default: see the manual."
    )
    repeats: int | None = Field(
        default=None,
        ge=1,
        le=100,
        description="Repeats of dynamic_48h's five-fold cross-validation.",
    )
    quick: bool = Field(
        default=False, description="Use few resamples. The release and report say so."
    )

    @model_validator(mode="after")
    def _one_hold_out(self) -> Self:
        if self.hold_out_hospital is not None and (self.hold_out_from or self.hospital):
            raise ValueError("a held-out hospital goes with neither a held-out date nor a hospital")
        return self


class RecalibrationOptions(Design):
    release: str | None = Field(
        default=None, description="The release to update. Default: the one in use."
    )
    slope: bool = Field(
        default=False, description="Rescale the coefficients too, not only the level."
    )


class FitOptions(Design):
    without: tuple[str, ...] = Field(
        default=(), description="Leave out this predictor. Repeatable."
    )
    variant: Variant = Field(
        default="full", description="dynamic_48h: select terms, or fit a fixed set."
    )
    horizon_hours: int = Field(default=48, ge=6, le=168, description="dynamic_48h: the horizon.")
    first_landmarks: int | None = Field(
        default=None, ge=1, description="dynamic_48h: use only this many landmarks of each stay."
    )
    gamma: float = Field(default=2.7, gt=2, le=100, description="dynamic_48h: SCAD's concavity.")


DYNAMIC_OPTIONS = ("variant", "horizon_hours", "first_landmarks", "gamma", "repeats")
