"""The [retention] section."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from orchestration.core.settings.section import Section

FOREVER = "forever"
# The schedule catches up from its last record, so a week of them is always kept.
_FEWEST_DAYS, _MOST_DAYS = 7, 10_000


def _checked(days: object) -> object:
    if days != FOREVER and not (type(days) is int and _FEWEST_DAYS <= days <= _MOST_DAYS):
        raise ValueError(f'give whole days from {_FEWEST_DAYS} to {_MOST_DAYS}, or "{FOREVER}"')
    return days


Days = Annotated[int | Literal["forever"], BeforeValidator(_checked)]


class RetentionSettings(Section):
    log_days: Days = 90
    report_days: Days = 400
