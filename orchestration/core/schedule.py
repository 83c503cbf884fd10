"""When a site that refreshes through the day should next have run."""

from datetime import datetime, timedelta

from orchestration.core.settings import Settings
from orchestration.core.times import to_local, to_utc

# The schedule skips a time at which a run is still going, as this one may be.
_TIME_TO_FINISH = timedelta(minutes=10)


def next_run_at(settings: Settings, clock: datetime) -> datetime | None:
    """Return the next scheduled time after a run that is now ending, or None with one a day."""
    times, zone = settings.schedule.times, settings.zone
    if len(times) == 1:
        return None
    days = [to_local(clock, zone).date() + timedelta(days=ahead) for ahead in range(3)]
    starts = (to_utc(datetime.combine(day, each), zone) for day in days for each in times)
    return min(start for start in starts if start >= clock + _TIME_TO_FINISH)
