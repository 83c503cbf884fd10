"""Times are naive UTC everywhere, and local only where a person reads or writes them."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from orchestration.core.errors import ConfigurationError


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def to_utc(time: datetime, zone: ZoneInfo) -> datetime:
    """Convert a time, local unless it has an offset. An ambiguous one is the later, as in SQL."""
    readings = [time] if time.tzinfo else [time.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    return max(reading.astimezone(UTC) for reading in readings).replace(tzinfo=None)


def read_time(text: str, zone: ZoneInfo, what: str, keyword: str | None = None) -> datetime:
    """Read a time that a person typed. `keyword` is a word that the caller takes in its place."""
    try:
        return to_utc(datetime.fromisoformat(text), zone)
    except (ValueError, OverflowError):
        use = f"`{keyword}`, or a time" if keyword else "a time"
        raise ConfigurationError(
            f'{what} "{text}" cannot be read. Use {use} such as "2024-07-01 07:00".'
        ) from None


def to_local(time: datetime, zone: ZoneInfo) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(zone)


def shown(time: datetime, zone: ZoneInfo) -> str:
    return f"{to_local(time, zone):%Y-%m-%d %H:%M %Z}"


def hours_between(earlier: datetime, later: datetime) -> float:
    return (later - earlier).total_seconds() / 3600


def duration(hours: float) -> str:
    if hours < 1.5:
        return f"{hours * 60:.0f} minutes"
    return f"{hours:.0f} hours" if hours < 72 else f"{hours / 24:.0f} days"
