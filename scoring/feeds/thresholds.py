"""The thresholds of the feed checks that a site can set."""

from pydantic import BaseModel, Field, field_validator

from scoring.feeds.names import CONCEPT_KINDS, TABLE_FEEDS, TIME_FEEDS


class FeedThresholds(BaseModel):
    vital_signs_lowest_share: float = Field(default=0.7, ge=0, lt=1)
    feed_lowest_share: float = Field(default=0.25, ge=0, lt=1)
    feed_unusable_share: float = Field(default=0.25, gt=0, le=1)
    level_shift_deviations: float = Field(default=1, gt=0)
    standard_errors: float = Field(default=5.5, ge=3)
    warn_only: tuple[str, ...] = ()

    @field_validator("warn_only")
    @classmethod
    def _known_feeds(cls, feeds: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(feeds) - {*CONCEPT_KINDS, *TABLE_FEEDS, *TIME_FEEDS, "vital_signs"}:
            raise ValueError(
                f"{', '.join(sorted(unknown))} is no feed. Name a concept, vital_signs, or one of "
                + ", ".join([*TABLE_FEEDS, *TIME_FEEDS])
            )
        return feeds
