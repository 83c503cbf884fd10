"""The days that forecasts start on. A public holiday can count as a Sunday."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scoring.estimators.design import Ints

DAY = pd.Timedelta(hours=24)
# Forecasts that start this near to each other on the clock can share a model.
SAME_TIME_WITHIN = pd.Timedelta(hours=2)
_SUNDAY = 6
# From this time, the next 24 hours hold more of tomorrow's working day than of today's.
_AFTERNOON = time(13)


@dataclass(frozen=True)
class Calendar:
    timezone: str
    time_of_day: time
    holidays: frozenset[date] = frozenset()

    def days(self, times: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Return the local dates whose `time_of_day` is nearest, so that 00:05 can be 23:55's."""
        since_midnight = pd.Timedelta(self.time_of_day.isoformat())
        return (local_times(times, self.timezone) - since_midnight).round("D")

    def weekdays(self, times: pd.DatetimeIndex, ahead: ArrayLike = (0, 1)) -> Ints:
        """Return the weekday, from Monday, that each time (row) is like on each day `ahead`."""
        days, shift = self.days(times), int(self.time_of_day >= _AFTERNOON)
        working_days = days.to_numpy("datetime64[D]")[:, None] + np.asarray(ahead) + shift
        is_holiday = np.isin(working_days, np.array(list(self.holidays), "datetime64[D]"))
        usual = (days.day_of_week.to_numpy()[:, None] + np.asarray(ahead)) % 7
        return np.where(is_holiday, _SUNDAY - shift, usual)


def local_times(times: pd.DatetimeIndex, timezone: str) -> pd.DatetimeIndex:
    return times.tz_localize("UTC").tz_convert(timezone).tz_localize(None)


def daily_origins(
    as_of: datetime, days: int, timezone: str, run_times: Sequence[datetime] = ()
) -> pd.DatetimeIndex:
    """Return this local time on each of the last `days` days, and now, in UTC.

    A nearby run's as-of time is used instead where there is one, because expected discharge
    dates are known only at those times.
    """
    now = local_times(pd.DatetimeIndex([as_of]), timezone)[0]
    earlier = pd.date_range(end=now, periods=days + 1, unit="us")[:-1].tz_localize(
        timezone, ambiguous=False, nonexistent="shift_forward"
    )
    origins = earlier.tz_convert(None)
    if len(runs := pd.DatetimeIndex(sorted(set(run_times))).as_unit("us")):
        nearest = runs.get_indexer(origins, method="nearest", tolerance=SAME_TIME_WITHIN)
        origins = origins.where(nearest < 0, runs[nearest])
    return origins.append(pd.DatetimeIndex([as_of])).as_unit("us")
