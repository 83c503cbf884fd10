"""What a person may choose about a fit, a recalibration or a validation. Quick to import."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from scoring.registry import RISK_MODELS
from scoring.specification import DEFAULT_VARIANT

VARIANTS = list(dict.fromkeys(n for each in RISK_MODELS.values() for n in each.fitting.variants))


class OptionError(ValueError):
    """An option names something that this site or model does not have."""


def _known_variant(name: str) -> str:
    if name not in VARIANTS:
        raise ValueError(f"should be one of {', '.join(VARIANTS)}")
    return name


def _models_taking(option: str) -> list[str]:
    """Return the models that list the option. None does so for an option that all of them take."""
    return [name for name, model in RISK_MODELS.items() if option in model.fitting.options]


def _for_some_models(option: str, description: str) -> str:
    return f"{', '.join(_models_taking(option))}: {description}"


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


class StudyDesign(Scope):
    """Which admissions to hold out, and how often to resample the rest."""

    hold_out_from: date | None = Field(
        default=None,
        description="Hold out admissions from this date. Default: the latest quarter of them.",
    )
    hold_out_hospital: str | None = Field(
        default=None, description="Hold out this hospital instead."
    )
    hold_out_share: float | None = Field(
        default=None, gt=0, lt=1, description="Hold out this share of the patients, at random."
    )
    resamples: int | None = Field(
        default=None, ge=20, le=10_000, description="Bootstrap samples. Default: see the manual."
    )
    repeats: int | None = Field(
        default=None,
        ge=1,
        le=100,
        description=_for_some_models("repeats", "repeats of the cross-validation."),
    )
    quick: bool = Field(
        default=False, description="Use few resamples. The release and report say so."
    )

    @model_validator(mode="after")
    def _one_hold_out(self) -> Self:
        if self.hold_out_hospital is not None and (self.hold_out_from or self.hospital):
            raise ValueError("a held-out hospital goes with neither a held-out date nor a hospital")
        if self.hold_out_share and (self.hold_out_from or self.hold_out_hospital is not None):
            raise ValueError("a held-out share goes with neither a held-out date nor a hospital")
        return self


class RecalibrationOptions(StudyDesign):
    release: str | None = Field(
        default=None, description="The release to update. Default: the one in use."
    )
    slope: bool = Field(
        default=False, description="Rescale the coefficients too, not only the level."
    )


class FitOptions(StudyDesign):
    without: tuple[str, ...] = Field(
        default=(), description="Leave out this predictor or feed. Repeatable."
    )
    strict: bool = Field(
        default=False, description="Use only patients who have every input, as the papers did."
    )
    variant: Annotated[str, AfterValidator(_known_variant)] = Field(
        default=DEFAULT_VARIANT,
        description=_for_some_models("variant", "select terms, fit a fixed set, or boost trees."),
    )
    horizon_hours: int = Field(
        default=48, ge=6, le=168, description=_for_some_models("horizon_hours", "the horizon.")
    )
    first_landmarks: int | None = Field(
        default=None,
        ge=1,
        description=_for_some_models("first_landmarks", "use only a stay's first few landmarks."),
    )
    gamma: float = Field(
        default=2.7, gt=2, le=100, description=_for_some_models("gamma", "SCAD's concavity.")
    )

    def check_apply_to(self, models: Sequence[str]) -> None:
        """Refuse an option, or a variant, that none of these models has."""
        for option in self.model_dump(exclude_defaults=True):
            if (takers := _models_taking(option)) and not set(takers) & set(models):
                raise OptionError(f"Only {' or '.join(takers)} has the option {option}.")
        if not any(self.variant in RISK_MODELS[name].fitting.variants for name in models):
            raise OptionError(f"{' or '.join(models)} has no variant {self.variant}.")

    def horizon_of(self, model: str) -> int | None:
        is_chosen = model in _models_taking("horizon_hours")
        return self.horizon_hours if is_chosen else RISK_MODELS[model].horizon_hours

    def first_landmarks_of(self, model: str) -> int | None:
        return self.first_landmarks if model in _models_taking("first_landmarks") else None
