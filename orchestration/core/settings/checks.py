"""The [checks] section."""

import csv
from functools import cache
from importlib.resources import files

from pydantic import Field, field_validator

from orchestration.core.settings.section import Section

TABLE_FEEDS = ("diagnoses", "interventions", "medications", "ward_stays")
# When vital signs were measured and blood was sampled, each with the kind of concept so timed.
TIME_FEEDS = {"vital_sign_times": "bedside", "sampling_times": "blood"}


@cache
def concept_kinds() -> dict[str, str]:
    """Each stored concept, and whether it is bedside, blood or coded."""
    seed = files("dbt_project").joinpath("seeds/concepts.csv").read_text(encoding="utf-8")
    return {row["stored_as"]: row["kind"] for row in csv.DictReader(seed.splitlines())}


class CheckSettings(Section):
    vital_signs_stale_hours: float = Field(default=18, gt=0)
    admissions_stale_hours: float = Field(default=24, gt=0)
    rejected_share_warning: float = Field(default=0.05, gt=0, le=1)
    vital_signs_lowest_share: float = Field(default=0.7, ge=0, lt=1)
    feed_lowest_share: float = Field(default=0.25, ge=0, lt=1)
    feed_unusable_share: float = Field(default=0.25, gt=0, le=1)
    level_shift_deviations: float = Field(default=1, gt=0)
    standard_errors: float = Field(default=5.5, ge=3)
    most_reopened_stays: int = Field(default=2, ge=0)
    most_undone_deaths: int = Field(default=1, ge=0)
    warn_only: tuple[str, ...] = ()

    @field_validator("warn_only")
    @classmethod
    def _known_feeds(cls, feeds: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(feeds) - {*concept_kinds(), *TABLE_FEEDS, *TIME_FEEDS, "vital_signs"}:
            raise ValueError(
                f"{', '.join(sorted(unknown))} is no feed. Name a concept, vital_signs, or one of "
                + ", ".join([*TABLE_FEEDS, *TIME_FEEDS])
            )
        return feeds
